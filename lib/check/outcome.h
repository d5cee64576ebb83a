/* All that one run of a filter gives, copied so that it holds none of the pipeline's memory. */
#ifndef CHECK_OUTCOME_H
#define CHECK_OUTCOME_H

#include "trial.h"

enum { MOST_MEASUREMENTS = 256, MOST_LISTS = 3 * VXG_MAX_INPUTS };

typedef struct outcome {
    int image_count, measurement_count;
    /* Its outputs, or the file that it wrote, and then its objects and columns as lists. */
    vxg_image *images[MOST_LISTS];
    char names[MOST_LISTS][24]; /* of the lists; empty for an image */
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
