/* What the kernels of bodies are told, for the host and the kernels alike. */
#ifndef KERNELS_BODY_LAUNCH_H
#define KERNELS_BODY_LAUNCH_H

enum { BODY_STATES = 16, BODY_THREADS = 256, BODY_MERGE_THREADS = 512 };

/* Where a body's partial results lie: rows of 64-bit words, each with bins and then with slots of
 * totals. A chunk is as many slices as a block covers, and each of its blocks has a slot. */
typedef struct body_partials {
    int64_t rows, row_words;
    int64_t chunks_in_a_row, slots_in_a_chunk, slots;
    int64_t bins;
    double bin_scale, largest_weight;
} body_partials;

VXG_INLINE int64_t body_slot_offset(const body_partials *layout, int64_t slot, int totals)
{
    const uint32_t in_a_row = (uint32_t)(layout->chunks_in_a_row * layout->slots_in_a_chunk);
    return (uint32_t)slot / in_a_row * layout->row_words + layout->bins +
           (int64_t)((uint32_t)slot % in_a_row) * totals;
}

typedef struct body_launch {
    vxg_body_grid grid;
    int64_t index[VXG_AXES], size[VXG_AXES]; /* of the piece */
    int64_t tiles[VXG_AXES];                 /* blocks along each axis */
    int64_t repeats;                         /* how many tiles a block marches through */
    int64_t width, depth, march;             /* of a thread's voxels, for a general kernel */
    body_partials partials;
    uint64_t body; /* names it when a requirement fails */
} body_launch;

/* The view of an input that IN reads. */
typedef struct body_view {
    int64_t index[VXG_AXES], size[VXG_AXES];
} body_view;

/* Tells a body's messages apart. */
#define BODY_MESSAGE_HASH(hash, character) (((hash) ^ (unsigned char)(character)) * 16777619U)

#endif
