/* Voxel-driven back-projection: each voxel takes the bilinear sample where its centre falls on the
 * detector. Pixels beyond the detector count as 0. */
#ifndef FILTERS_CONE_BEAM_VOXEL_DRIVEN_H
#define FILTERS_CONE_BEAM_VOXEL_DRIVEN_H

#include "scan.h"

#include <math.h>

#include "kernels/cone_beam/voxel_driven.h"

/* Set the first five members. */
typedef struct back_projector {
    vxg_job *job;
    const vxg_view *volume;
    bool on_device;
    bool is_weighted; /* by the square of the magnification, for FDK */
    bool adds;        /* to what the volume holds; true after the first batch */

    view_batch batch;
    bool is_upright;         /* along the volume's y, only a voxel's row on the detector changes */
    const vxg_view *columns; /* on the host: the batch, transposed */
} back_projector;

/* In generate_output_information: fails if the detector's shape or size is beyond this method. */
vxg_status check_voxel_driven(vxg_job *job, const vxg_info *stack);
/* The most views that voxel_back_project takes at once. */
int64_t views_in_a_batch(const vxg_info *stack);
/* Adds `count` views of the geometry from `first_view` on, which `stack` has from `first_slice` on.
 */
vxg_status voxel_back_project(back_projector *self, const vxg_view *stack, int64_t first_slice,
                              int64_t first_view, int64_t count);

/* voxel_driven_host.c: the batch that is set up. */
vxg_status back_project_batch_on_host(back_projector *projector, const vxg_view *stack);

#endif
