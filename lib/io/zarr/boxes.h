/* Chunks as boxes of an image's samples. A layer is the chunks that share their slices along the
 * image's last axis. */
#ifndef IO_ZARR_BOXES_H
#define IO_ZARR_BOXES_H

#include <voxgraft/info.h>

/* A box has the image's axes, and then the components. */
enum { COMPONENTS = VXG_AXES, BOX_AXES };

typedef struct chunking {
    int64_t size[BOX_AXES], chunk[BOX_AXES];
    int last; /* the image's last axis */
    size_t sample_bytes;
} chunking;

/* Samples in memory. Steps count samples. */
typedef struct box_memory {
    char *start;
    int64_t step[BOX_AXES];
} box_memory;

/* The part of a chunk that lies in the image, and in some of its slices. */
typedef struct chunk_box {
    int64_t index[BOX_AXES]; /* of the chunk */
    int64_t start[BOX_AXES], size[BOX_AXES];
    int64_t skipped_slices; /* of the chunk */
} chunk_box;

/* Consecutive slices of the image, packed. */
typedef struct slab {
    int64_t first, end;
    char *voxels;
} slab;

/* Its chunks are single samples, for the caller to enlarge. */
chunking chunking_of(const vxg_info *info);
int64_t layer_chunks(const chunking *grid);
/* The part of `whole` that lies in these layers. */
slab slab_in_layers(const chunking *grid, slab whole, int64_t first, int64_t end);
/* Chunks are numbered from the slab's first layer on. */
int64_t slab_chunks(const chunking *grid, slab part);
chunk_box slab_box(const chunking *grid, slab part, int64_t number);
box_memory slab_memory(const chunking *grid, slab part, const chunk_box *box);

/* A box of this size with x fastest and the last axis slowest. `bytes` gets those of a slice. */
box_memory packed_memory(const chunking *grid, const int64_t size[BOX_AXES], void *start,
                         int64_t *slice_bytes);
void box_copy(const chunking *grid, const int64_t size[BOX_AXES], box_memory to, box_memory from);

#endif
