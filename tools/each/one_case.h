/* Running one case, up to the point where only printing and the commit are left. */
#ifndef TOOLS_EACH_ONE_CASE_H
#define TOOLS_EACH_ONE_CASE_H

#include "template.h"

/* Starts zeroed. A case that has failed has its error alone. */
typedef struct case_outcome {
    char *printed, *cost, *error;
    vxg_transaction *files;
} case_outcome;

/* Builds its pipeline, reads the headers, and makes the folders for its files. */
vxg_status case_prepare(const each_request *request, const path_templates *paths, const char *path,
                        vxg_pipeline *pipeline, int64_t *input_samples);
vxg_status case_compute(const each_request *request, const char *path, vxg_pipeline *pipeline,
                        case_outcome *outcome);
/* Abandons the files, unless they were committed. The pipeline must be gone. */
void case_outcome_free(case_outcome *outcome);

#endif
