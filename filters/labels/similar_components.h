/* Connected components whose neighbours are linked by their values. */
#ifndef FILTERS_LABELS_SIMILAR_COMPONENTS_H
#define FILTERS_LABELS_SIMILAR_COMPONENTS_H

#include "steps.h"

/* A generate_output_information: voxels are numbered in u32, and the output is scalar. */
vxg_status check_voxel_count(vxg_job *job);
/* In a data hook, for integer labels on the grid of in0: gives each voxel the first one that it
 * reaches through faces without a change of label. */
const uint32_t *find_fragments(vxg_job *job, samples labels);

#endif
