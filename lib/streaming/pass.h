/* A pass computes some regions of some outputs, from what is stored and from sources. */
#ifndef STREAMING_PASS_H
#define STREAMING_PASS_H

#include "streaming/footprint.h"

/* A region that is wanted, and then the voxels of a region around it. A stored output needs no
 * image. An `output` of -1 asks only that the filter run. */
typedef struct tile {
    node *of; /* never a twin, which lasts for one plan only */
    int twin; /* but its number, counting from 1 */
    int output;
    vxg_region region;
    vxg_image *image;
} tile;

typedef LIST(tile) tile_list;

/* Adds a tile for each output's `region`, or one for the filter's effect if it has none. */
vxg_status tiles_add_outputs(tile_list *list, node *of, const vxg_region *region);
/* Moves their images into the plan. */
void tiles_unpack(tile_list *list);
void tiles_free(tile_list *list);

/* Forgets the last pass, and all results that are not stored. */
void pass_forget(const streamer *run);
/* Runs what is planned. */
vxg_status pass_run(streamer *run, span progress);
vxg_status pass_compute(streamer *run, tile *tiles, int count, span progress);
/* Adds to `cost` what that would take. */
vxg_status pass_estimate(streamer *run, tile *tiles, int count, footprint *cost);

#endif
