/* The steps that make a label map, and merge its tallies. */
#include "label_map.h"

enum { WORDS_AHEAD = 24 };

typedef struct mapping {
    label_map map;
    int64_t *runs_before; /* each word; at first the runs in it */
    uint8_t *is_first;    /* each run, of its label */
    uint64_t *tallies;
    tally_layout layout;
    int64_t stride; /* between the pieces to merge */
} mapping;

VXG_INLINE void count_runs(const mapping *self, int64_t word)
{
    const label_map *map = &self->map;
    const int64_t voxel = (word < map->words ? word : word - map->words) * WORD_BITS;
    if (!map->has_background)
        map->filled[word] = lowest_bits(map->voxels - voxel);
    uint64_t changes = map->changes[word] | 1;
    if (map->filled[word]) {
        int64_t index[3];
        find_index(map->size, voxel, index);
        for (int64_t bit = map->size[0] - index[0]; bit < WORD_BITS; bit += map->size[0])
            changes |= (uint64_t)1 << bit;
    }
    map->changes[word] = changes;
    self->runs_before[word] = COUNT_BITS(changes & map->filled[word]);
}

VXG_INLINE void list_runs(const mapping *self, int64_t word)
{
    const label_map *map = &self->map;
    const int image = word >= map->words;
    const uint64_t changes = map->changes[word];
    const int64_t later = word + BY_PROCESSOR(WORDS_AHEAD, map->words);
    for (uint64_t starts = later < map->words ? map->changes[later] & map->filled[later] : 0;
         starts; starts &= starts - 1)
        prefetch_sample(map->images[0], later * WORD_BITS + LOWEST_BIT(starts));
    int64_t run = self->runs_before[word];
    for (uint64_t starts = changes & map->filled[word]; starts; starts &= starts - 1, run++) {
        const int start = LOWEST_BIT(starts);
        const int64_t bit = word * WORD_BITS + start;
        map->places[run] = (uint64_t)(bit * WORD_BITS + length_from(changes, start) - 1);
        put_bits(map->labels, run,
                 bits_at(map->images[image], bit - image * map->words * WORD_BITS));
    }
}

VXG_INLINE void mark_first_runs(const mapping *self, int64_t run)
{
    self->is_first[run] =
        run == 0 || bits_at(self->map.labels, run) != bits_at(self->map.labels, run - 1);
}

/* A label has at least one piece, and so the row is near the piece's number if there are many. */
VXG_INLINE void find_rows(const mapping *self, int64_t piece)
{
    const label_map *map = &self->map;
    int64_t low = most_of(piece - map->runs / RUNS_IN_A_PIECE, 0);
    int64_t high = least_of(piece, map->rows - 1);
    while (low < high) {
        const int64_t middle = (low + high + 1) / 2;
        const bool is_later = first_piece(map, middle) > piece;
        high = is_later ? middle - 1 : high;
        low = is_later ? low : middle;
    }
    map->rows_of_pieces[piece] = low;
}

VXG_INLINE void merge_tally(tally_layout layout, uint64_t *all, const uint64_t *more)
{
    int at = 0;
    for (int i = 0; i < layout.sums; i++, at++)
        all[at] += more[at];
    for (int i = 0; i < layout.maxima; i++, at++)
        all[at] = more[at] > all[at] ? more[at] : all[at];
    for (int i = 0; i < layout.pairs; i++, at += 2)
        if (more[at] > all[at] || (more[at] == all[at] && more[at + 1] > all[at + 1]))
            all[at] = more[at], all[at + 1] = more[at + 1];
    for (int i = 0; i < layout.reals; i++, at++)
        ((double *)all)[at] += ((const double *)more)[at];
}

VXG_INLINE void merge_pieces(const mapping *self, int64_t piece)
{
    const label_map *map = &self->map;
    const tally_layout layout = self->layout;
    const int64_t row = map->rows_of_pieces[piece], span = self->stride * MERGED_AT_ONCE;
    if ((piece - first_piece(map, row)) & (span - 1))
        return;
    const int64_t last = row + (end_of_row(map, row) - 1) / RUNS_IN_A_PIECE;
    const int64_t words = layout.sums + layout.maxima + 2 * layout.pairs + layout.reals;
    for (int64_t other = piece + self->stride; other <= last && other < piece + span;
         other += self->stride)
        merge_tally(layout, self->tallies + piece * words, self->tallies + other * words);
}

#define MAPPING_STEPS(STEP)                                                                        \
    STEP(count_runs) STEP(list_runs) STEP(mark_first_runs) STEP(find_rows) STEP(merge_pieces)
DEFINE_STEPS(mapping, MAPPING_STEPS)
