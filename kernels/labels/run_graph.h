/* The voxels of a mask as runs along x, for the host and the kernels alike.
 *
 * The mask is one stream of bits in memory order, whatever its shape, so a neighbouring row is the
 * same stream at an offset. Runs are numbered in memory order too: a voxel's run follows from
 * counting the runs that start before it. */
#ifndef KERNELS_RUN_GRAPH_H
#define KERNELS_RUN_GRAPH_H

enum { WORD_BITS = 64, TILE_WORDS = 256, TILE_VOXELS = TILE_WORDS * WORD_BITS };
enum { GRAPH_AXES = 4, MOST_EARLIER_ROWS = 13 };

/* A neighbouring row that comes earlier in memory. Offsets count voxels. */
typedef struct earlier_row {
    int64_t offset;
    int back, ahead;   /* a bit for each axis along which it lies one step that way */
    int is_diagonal;   /* along several axes */
    int64_t detour[2]; /* two rows by way of which it may be reached as well */
} earlier_row;

typedef struct run_graph {
    int64_t voxels, words, tiles;
    int axes;                        /* those of one voxel are left out */
    int64_t strides[GRAPH_AXES + 1]; /* the one after the last axis is `voxels` */
    double inverse_strides[GRAPH_AXES + 1];
    int is_fully_connected, row_count;
    earlier_row rows[MOST_EARLIER_ROWS]; /* the first is the one before along y */

    uint64_t *bits, *starts; /* for each word: its voxels in the mask, and those that start a run */
    uint16_t *runs_in_tile;  /* for each word: the runs that start before it in its tile */
    int64_t *tile_runs, *tile_roots; /* for each tile and the end: how many come before it */
    void *parents;                   /* for each run; i64 if `is_wide`, else i32 */
    int is_wide;
} run_graph;

#if defined(__CUDA_ARCH__) || defined(VXG_SIM)
#define COUNT_BITS(word) __popcll(word)
#define IN_ANY_LANE(condition) __any_sync(~0u, (condition) != 0)
#else
#define COUNT_BITS(word) __builtin_popcountll(word)
#define IN_ANY_LANE(condition) (condition)
#endif

VXG_INLINE uint64_t lowest_bits(int64_t count)
{
    return count >= WORD_BITS ? ~(uint64_t)0 : ((uint64_t)1 << count) - 1;
}

/* All bits up to the lowest one that is set, and that one. */
VXG_INLINE uint64_t through_lowest(uint64_t word)
{
    return word ^ (word - 1);
}

/* A bit for each of 8 bytes that is not 0. */
VXG_INLINE uint64_t bits_of_bytes(const uint8_t *at)
{
    const uint64_t bytes = (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 |
                           (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 |
                           (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
    const uint64_t low = 0x7f7f7f7f7f7f7f7f, gather = 0x0002040810204081;
    return ((((bytes & low) + low) | bytes) & ~low) * gather >> 56;
}

VXG_INLINE uint64_t bits_of_packet(const uint8_t *bytes)
{
    return bits_of_bytes(bytes) | bits_of_bytes(bytes + 8) << 8;
}

VXG_INLINE uint64_t bits_of_word(const uint8_t *bytes)
{
    return bits_of_packet(bytes) | bits_of_packet(bytes + 16) << 16 |
           bits_of_packet(bytes + 32) << 32 | bits_of_packet(bytes + 48) << 48;
}

/* The 64 bits from a voxel on. There are none outside the stream. */
VXG_INLINE uint64_t window(const run_graph *graph, const uint64_t *stream, int64_t voxel)
{
    const int64_t word = voxel >> 6;
    const int shift = (int)(voxel & 63);
    const uint64_t low = (uint64_t)word < (uint64_t)graph->words ? stream[word] : 0;
    const uint64_t high = (uint64_t)(word + 1) < (uint64_t)graph->words ? stream[word + 1] : 0;
    return low >> shift | high << 1 << (63 - shift);
}

/* Which of the 64 voxels from this one on have the index 0 along an axis. */
VXG_INLINE uint64_t first_along(const run_graph *graph, int axis, int64_t voxel)
{
    const int64_t length = graph->strides[axis], period = graph->strides[axis + 1];
    /* Round-off may make the quotient one too large, or one too small, which the loop bears. */
    int64_t from = (int64_t)((double)voxel * graph->inverse_strides[axis + 1]) * period - voxel;
    uint64_t found = 0;
    for (from -= from > 0 ? period : 0; from < WORD_BITS; from += period)
        if (from + length > 0)
            found |= lowest_bits(from + length) & ~lowest_bits(from > 0 ? from : 0);
    return found;
}

VXG_INLINE uint64_t last_along(const run_graph *graph, int axis, int64_t voxel)
{
    return first_along(graph, axis, voxel + graph->strides[axis]);
}

/* `before` is the last bit of the word before. */
VXG_INLINE uint64_t run_starts(const run_graph *graph, int64_t word, uint64_t bits, uint64_t before)
{
    return bits & (~(bits << 1 | before) | first_along(graph, 0, word * WORD_BITS));
}

VXG_INLINE int64_t runs_before_word(const run_graph *graph, int64_t word)
{
    return graph->tile_runs[(uint64_t)word / TILE_WORDS] + graph->runs_in_tile[word];
}

VXG_INLINE int64_t runs_before(const run_graph *graph, int64_t voxel)
{
    if (voxel < 0)
        return 0;
    return runs_before_word(graph, voxel >> 6) +
           COUNT_BITS(graph->starts[voxel >> 6] & lowest_bits(voxel & 63));
}

#endif
