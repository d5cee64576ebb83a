/* ITK's median of a label: the centre of a bin of a histogram over the whole image's range. */
#ifndef FILTERS_LABELS_MEDIANS_H
#define FILTERS_LABELS_MEDIANS_H

#include "labels/label_map.h"

#define BINS                                                                                       \
    {                                                                                              \
        "bins", VXG_INTEGER, .initial = "1"                                                        \
    }

/* In generate_pipeline: sets the BINS of a step, and gives it the bins of in1 as in2, and perhaps
 * their range as in3. */
void connect_bins(vxg_job *job, vxg_filter *step, int64_t bins);
/* In that step's data hook: adds the column `median`. Of two middle voxels it takes the mean, or
 * the upper one. */
vxg_status add_median(vxg_job *job, const label_map *map, bool takes_upper);

#endif
