/* A front on its way to the fixed point. On both processors it goes in rounds over tiles: a tile
 * applies the rule until nothing changes, and wakes the neighbours that may change in turn. */
#ifndef ALGORITHMS_FRONT_H
#define ALGORITHMS_FRONT_H

#include "algorithms/common.h"

#include "kernels/common/front.h"

typedef struct propagation {
    const vxg_front *front;
    stage whole;
    front_grid grid;
    int dimension, neighbours;
    bool on_keys;
    vxg_type value_type, input_type; /* as the rule sees them */
} propagation;

/* Sets the grid's number of tiles along each axis, and gives their product. */
int64_t cut_into_tiles(propagation *self, const int sides[VXG_AXES]);
/* Nobody knows how many rounds are left, so this counts the ways across the image as half. */
vxg_status report_round(vxg_job *job, const propagation *self, int64_t round);

/* The host works on padded copies, in which every strip has all its neighbours. */
typedef struct padded_front {
    const propagation *of;
    vxg_front_images images;
    int64_t steps[80];
    int64_t pitch[VXG_AXES + 1]; /* after the last axis: of a whole copy */
    int64_t margin;              /* before the first voxel */
} padded_front;

vxg_status pad_front(vxg_job *job, const propagation *of, padded_front *self);
/* Copies the values back. */
vxg_status unpad_front(vxg_job *job, padded_front *self);

vxg_status propagate_on_host(vxg_job *job, propagation *of);
vxg_status propagate_on_device(vxg_job *job, propagation *of);

#endif
