/* A filter's measurements, objects and table, as the program prints them. */
#ifndef TOOLS_RESULTS_H
#define TOOLS_RESULTS_H

#include "json.h"

#include <voxgraft/voxgraft.h>

/* Its measurements and objects, if it has any. */
vxg_status add_results(json_line *line, vxg_filter *filter);

bool makes_table(const vxg_filter *filter);
vxg_status add_table(json_line *line, vxg_filter *filter);
/* The filter whose table --table saves, or NULL. */
vxg_filter *last_table(const vxg_pipeline *pipeline);
vxg_status fail_without_table(void);
vxg_status table_save(vxg_filter *filter, const char *path, vxg_transaction *files);

/* What --explain prints. */
void print_explanation(FILE *to, const vxg_context *context, vxg_pipeline *pipeline);

#endif
