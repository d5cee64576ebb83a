/* One or two images of labels as runs along x, sorted by label, for the host and the kernels alike.
 * Each label has a row of a table, and its runs are in the order of memory, image after image.
 *
 * A label's runs are cut into pieces, so that a huge label is shared out as well as many small
 * ones. Each piece has a tally, and those of a label are merged in a fixed order. */
#ifndef KERNELS_LABEL_MAP_H
#define KERNELS_LABEL_MAP_H

#include "changes.h"

enum { RUNS_IN_A_PIECE = 16, MERGED_AT_ONCE = 16 };

typedef struct label_map {
    samples images[2];
    int64_t size[3], voxels;
    int64_t words;              /* of each image */
    uint64_t *changes, *filled; /* a run also ends with its word and its row */
    bool has_background;

    int64_t runs, rows, pieces;
    samples labels;   /* of each run */
    uint64_t *places; /* of each run: its first bit in the streams, and 6 bits of length less 1 */
    int64_t *first_runs; /* of each row */
    int64_t *rows_of_pieces;
} label_map;

typedef struct label_run {
    int64_t voxel;
    int image, length;
} label_run;

VXG_INLINE label_run run_at(const label_map *map, int64_t run)
{
    const int64_t bit = (int64_t)(map->places[run] / WORD_BITS), bits = map->words * WORD_BITS;
    const label_run found = {bit < bits ? bit : bit - bits, bit >= bits,
                             (int)(map->places[run] % WORD_BITS) + 1};
    return found;
}

VXG_INLINE int64_t end_of_row(const label_map *map, int64_t row)
{
    return row + 1 < map->rows ? map->first_runs[row + 1] : map->runs;
}

/* As an i64, or as the bits of a u64. */
VXG_INLINE int64_t label_of_row(const label_map *map, int64_t row)
{
    return integer_at(map->labels, map->first_runs[row]);
}

/* Pieces end at multiples of their length and with their rows. A few are empty. */
VXG_INLINE int64_t first_piece(const label_map *map, int64_t row)
{
    return row + map->first_runs[row] / RUNS_IN_A_PIECE;
}

typedef struct label_piece {
    int64_t row, first, end;
} label_piece;

VXG_INLINE label_piece piece_at(const label_map *map, int64_t piece)
{
    const int64_t row = map->rows_of_pieces[piece], start = (piece - row) * RUNS_IN_A_PIECE;
    const label_piece found = {row, most_of(start, map->first_runs[row]),
                               least_of(start + RUNS_IN_A_PIECE, end_of_row(map, row))};
    return found;
}

/* A label's runs lie scattered, so the host asks for the next piece's while it works on one. */
VXG_INLINE void prefetch_ahead(const label_map *map, samples image, int64_t run)
{
    if (BY_PROCESSOR(run + RUNS_IN_A_PIECE < map->runs, false))
        prefetch_sample(image, run_at(map, run + RUNS_IN_A_PIECE).voxel);
}

VXG_INLINE uint64_t bits_from(const uint64_t *stream, int64_t bit, int length)
{
    const uint64_t *word = stream + (bit >> 6);
    const int shift = (int)(bit & 63);
    const uint64_t later = word[shift + length > WORD_BITS] << 1 << (63 - shift);
    return (word[0] >> shift | later) & lowest_bits(length);
}

/* Which of up to 64 voxels of an image have a label, given by its bits. */
VXG_INLINE uint64_t voxels_with(const label_map *map, int image, int64_t voxel, int length,
                                uint64_t label)
{
    const int64_t bit = image * map->words * WORD_BITS + voxel;
    const uint64_t filled = bits_from(map->filled, bit, length);
    const uint64_t changes = bits_from(map->changes, bit, length) | 1;
    uint64_t found = 0;
    for (uint64_t starts = changes & filled; starts; starts &= starts - 1) {
        const int start = LOWEST_BIT(starts);
        const bool is_same = bits_at(map->images[image], voxel + start) == label;
        found |= (lowest_bits(length_from(changes, start)) << start) & -(uint64_t)is_same;
    }
    return found & filled;
}

/* A tally is a struct of 64-bit words: integer sums, then maxima, then pairs of which the greatest
 * is kept, and then sums of doubles. */
typedef struct tally_layout {
    int32_t sums, maxima, pairs, reals;
} tally_layout;

#endif
