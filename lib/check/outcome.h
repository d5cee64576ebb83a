/* All that one run of a filter gives, copied so that it holds none of the pipeline's memory. */
#ifndef CHECK_OUTCOME_H
#define CHECK_OUTCOME_H

#include "trial.h"

enum { MOST_MEASUREMENTS = 256 };

typedef struct outcome {
    int image_count, measurement_count;
    vxg_image *images[VXG_MAX_INPUTS]; /* its outputs and columns, or else the file that it wrote */
    double measurements[MOST_MEASUREMENTS];
} outcome;

/* From a rig that has been updated. An outcome must be freed even after a failure. */
vxg_status outcome_take(outcome *self, const rig *updated);
void outcome_free(outcome *self);

/* These allow for the filter's tolerance. */
vxg_status outcome_check(const rig *updated, const outcome *wanted);
vxg_status outcome_check_region(const rig *updated, const outcome *whole, const int64_t *index,
                                const int64_t *size);

#endif
