/* Finds the bins of each label's two middle voxels, one hexadecimal digit after another. That takes
 * 32 counters where a whole histogram would take hundreds. */
#include "label_map.h"

enum { DIGIT_BITS = 4, DIGIT_VALUES = 1 << DIGIT_BITS };

/* The digits found so far, and the rank among the voxels that have them. */
typedef struct selection {
    uint64_t digits, rank;
} selection;

typedef struct medians {
    label_map map;
    const uint16_t *bins; /* of each voxel */
    const double *centres;
    uint64_t *counts;      /* for each piece, middle voxel and value of a digit */
    selection *selections; /* two for each row */
    double *median;
    int32_t shift;
    bool is_first, takes_upper;
} medians;

/* Counters share registers: bytes for a run, and 16 bits for a piece. */
VXG_INLINE void count_middle(const medians *self, label_piece runs, uint64_t digits,
                             uint64_t *counts)
{
    const uint64_t even_bytes = 0x00ff00ff00ff00ff;
    uint64_t packed[4] = {0, 0, 0, 0};
    for (int64_t which = runs.first; which < runs.end; which++) {
        const label_run run = run_at(&self->map, which);
        uint64_t low = 0, high = 0;
        IN_LANES(reduction(+ : low, high) simdlen(8))
        for (int i = 0; i < run.length; i++) {
            const uint64_t digit =
                ((uint64_t)self->bins[run.voxel + i] >> self->shift) - digits * DIGIT_VALUES;
            low += (uint64_t)(digit < 8) << digit % 8 * 8;
            high += (uint64_t)(digit - 8 < 8) << digit % 8 * 8;
        }
        packed[0] += low & even_bytes, packed[1] += low >> 8 & even_bytes;
        packed[2] += high & even_bytes, packed[3] += high >> 8 & even_bytes;
    }
    for (int digit = 0; digit < DIGIT_VALUES; digit++)
        counts[digit] = packed[digit / 8 * 2 + digit % 2] >> digit % 8 / 2 * 16 & 0xffff;
}

/* The two middle voxels nearly always have the same digits, and then share their counts. */
VXG_INLINE void count_digits(const medians *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    const selection *own = self->selections + 2 * runs.row;
    uint64_t *counts = self->counts + piece * 2 * DIGIT_VALUES;
    count_middle(self, runs, self->is_first ? 0 : own[0].digits, counts);
    if (!self->is_first && own[1].digits != own[0].digits)
        count_middle(self, runs, own[1].digits, counts + DIGIT_VALUES);
    else
        for (int digit = 0; digit < DIGIT_VALUES; digit++)
            counts[DIGIT_VALUES + digit] = counts[digit];
}

VXG_INLINE void choose_digits(const medians *self, int64_t row)
{
    const uint64_t *counts = self->counts + first_piece(&self->map, row) * 2 * DIGIT_VALUES;
    selection *own = self->selections + 2 * row;
    if (self->is_first) {
        uint64_t all = 0;
        for (int digit = 0; digit < DIGIT_VALUES; digit++)
            all += counts[digit];
        own[0].digits = own[1].digits = 0;
        own[0].rank = (all - !self->takes_upper) / 2, own[1].rank = all / 2;
    }
    for (int middle = 0; middle < 2; middle++, counts += DIGIT_VALUES) {
        uint64_t digit = 0, rank = own[middle].rank;
        for (; digit + 1 < DIGIT_VALUES && rank >= counts[digit]; digit++)
            rank -= counts[digit];
        own[middle].digits = own[middle].digits * DIGIT_VALUES + digit;
        own[middle].rank = rank;
    }
    if (self->shift == 0)
        self->median[row] = self->centres[own[0].digits] / 2 + self->centres[own[1].digits] / 2;
}

#define MEDIAN_STEPS(STEP) STEP(count_digits) STEP(choose_digits)
DEFINE_STEPS(medians, MEDIAN_STEPS)
