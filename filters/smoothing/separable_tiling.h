/* How kernels/smoothing/separable_tile.cu cuts a pass into tiles, and lays out its shared memory.
 */
#ifndef FILTERS_SEPARABLE_TILING_H
#define FILTERS_SEPARABLE_TILING_H

#include "separable.h"

typedef struct tile_shape {
    int width, height;
    int columns, rows;  /* of a thread's patch */
    int run;            /* samples that a thread filters along x at a time */
    int side_by_side;   /* blocks that a multiprocessor shall hold; 0 leaves it to the compiler */
    int blocks;         /* how many to aim for; 0 fills whole waves */
    int prefetched;     /* how many slices ahead */
    bool fetches_early; /* a whole step ahead, which takes more registers */
} tile_shape;

typedef struct tiling {
    tile_shape tile;
    tile_results results;
    int64_t halo[VXG_AXES];
    int64_t blocks, threads;
    /* In shared memory, counted in samples. */
    int64_t input_pitch, rows_start, rows_pitch, ring_start, ring_pitch, ring_slice;
    size_t shared_bytes;
} tiling;

/* With a stencil, `filtered` is the region of the pass's output. Without, both may be NULL. */
tiling tiling_for(const separable_pass *pass, vxg_type real, const vxg_stencil *stencil,
                  const vxg_region *filtered);
void tiling_define(const tiling *self, const separable_pass *pass, vxg_kernel *kernel);

#endif
