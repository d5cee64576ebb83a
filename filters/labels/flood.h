/* Grows a small region span by span on the host, and reads only the part of the image around it.
 * It gives up once labelling the whole image would be quicker. */
#ifndef FILTERS_LABELS_FLOOD_H
#define FILTERS_LABELS_FLOOD_H

#include "steps.h"

typedef struct flood {
    /* A voxel may join if all values in the box around it lie from ends[0] to ends[1]. */
    const vxg_view *image;
    double ends[2];
    int64_t radius[VXG_AXES];
    bool is_fully_connected;
    bool takes_any_seed; /* whatever its values */

    uint8_t *marks;   /* for each voxel, but valid only in the blocks that have been read */
    uint8_t *is_read; /* for each block */
    struct flood_span {
        int64_t first, last; /* along x */
        int64_t distance;    /* in steps to the goal */
    } * queue;               /* a heap, with the nearest first */
    int64_t goal;
    int64_t queued, joined, room; /* the last two count voxels */
} flood;

/* In a data hook, once the settings are made: borrows the memory. Without that, on a device or for
 * 64-bit integers, every run gives up at once. */
void flood_prepare(vxg_job *job, flood *self);
/* Starts anew from the voxels at these offsets. Says whether it has found the whole region, or the
 * voxel `goal`, which may be -1. */
bool flood_run(flood *self, int64_t count, const int64_t *seeds, int64_t goal);
bool flood_holds(const flood *self, int64_t voxel);
/* Writes `value` in the region and 0 elsewhere. */
vxg_status flood_paint(vxg_job *job, const flood *self, const vxg_view *out, uint8_t value);

#endif
