/* The arithmetic of label_statistics, for the host and the kernels alike.
 *
 * A thread walks along a line of voxels, and tallies the two labels that it met last in registers.
 * A tally that must make room is added to its label's totals by atomics on integers, whose order
 * does not matter. Intensities are summed in fixed point, which a first walk finds the scale for.
 */
#include "../common/atomics.h"

/* Labels as unsigned keys in the same order: `flip` is the top bit, or 0 for u64. */
typedef uint64_t label_key;

/* Lines of up to `length` voxels along `axis`, on which neighbours lie `stride` apart. */
typedef struct walk {
    int64_t size[4], stride, in_an_axis, count;
    label_key flip;
    int32_t axis, length;
} walk;

typedef struct line {
    int64_t start, stride, index[4];
    int32_t axis, length;
} line;

VXG_INLINE line line_at(const walk *all, int64_t which)
{
    line own = {0, all->stride, {0, 0, 0, 0}, all->axis, all->length};
    int64_t stride = 1;
    for (int axis = 0; axis < 4; axis++) {
        const int64_t count = axis == all->axis ? all->in_an_axis : all->size[axis];
        const int64_t rest = count == 1 ? which : which / count;
        own.index[axis] = (which - rest * count) * (axis == all->axis ? all->length : 1);
        if (axis == all->axis && all->size[axis] - own.index[axis] < own.length)
            own.length = (int32_t)(all->size[axis] - own.index[axis]);
        own.start += own.index[axis] * stride;
        stride *= all->size[axis];
        which = rest;
    }
    return own;
}

/* ---- Which labels there are ---- */

/* A hash set of 2 * room slots, then one for the key 0, then the count. It gives up when that
 * passes `room`. */
typedef struct census {
    uint64_t *slots;
    label_key *found; /* `room` of them, in any order */
    int64_t room;     /* a power of two */
} census;

VXG_INLINE uint64_t *census_count(const census *self)
{
    return &self->slots[2 * self->room + 1];
}

VXG_INLINE bool census_is_full(const census *self)
{
    return atomic_read(census_count(self)) > (uint64_t)self->room;
}

VXG_INLINE void census_add(const census *self, label_key key)
{
    const uint64_t slots = 2 * (uint64_t)self->room, mark = key ? key : 1;
    const uint64_t mixed = (key ^ key >> 32) * 0x9E3779B97F4A7C15ULL;
    uint64_t slot = key ? (mixed ^ mixed >> 32) & (slots - 1) : slots, held = 0;
    while ((held = atomic_swap_if_zero(&self->slots[slot], mark)) != 0) {
        if (held == mark || census_is_full(self))
            return;
        slot = (slot + 1) & (slots - 1);
    }
    const uint64_t position = atomic_add(census_count(self), 1);
    if (position < (uint64_t)self->room)
        self->found[position] = key;
}

/* ---- Totals. All start as 0, so a minimum is held as the maximum of its complement. ---- */

typedef struct label_shape {
    uint64_t count, first_offset, index_sums[4], lowest[4], highest[4];
    uint64_t darkest, brightest, has_nan;
} label_shape;

/* Two words of fixed point each, the coarse one first. */
typedef struct label_sums {
    uint64_t deviations[2], squares[2];
} label_sums;

/* (value - pivot) * scale lies within 1 of 0, and a sum of such times `weight` fits a word. */
typedef struct label_scale {
    double pivot, scale, weight;
} label_scale;

/* Threads are spread over copies of the totals, so that a few large labels are no bottleneck. */
typedef struct ledger {
    const label_key *keys; /* sorted */
    label_shape *shapes;
    label_sums *sums;
    label_scale *scales;
    int64_t rows, copies;
} ledger;

VXG_INLINE int64_t row_of(const ledger *self, label_key key)
{
    const uint64_t if_dense = key - self->keys[0];
    int64_t low = 0, high = if_dense < (uint64_t)self->rows ? (int64_t)if_dense : self->rows - 1;
    if (self->keys[high] == key)
        return high;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (self->keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Where a thread's tallies go. */
typedef struct walker {
    const ledger *totals;
    int64_t copy; /* its first row */
    line on;
    int32_t dimension;
    bool has_intensity;
} walker;

/* ---- The first walk ---- */

typedef struct shape_tally {
    label_key key;
    int32_t count, sum, first, last; /* of positions in the line */
    double darkest, brightest;
    bool has_nan;
} shape_tally;

VXG_INLINE void bank_shape(const walker *self, const shape_tally *own)
{
    if (own->count == 0)
        return;
    label_shape *total = &self->totals->shapes[self->copy + row_of(self->totals, own->key)];
    atomic_add(&total->count, (uint64_t)own->count);
    for (int axis = 0; axis < 4 && axis < self->dimension; axis++) {
        const int64_t index = self->on.index[axis], moves = axis == self->on.axis;
        atomic_add(&total->index_sums[axis], (uint64_t)(index * own->count + moves * own->sum));
        atomic_raise(&total->lowest[axis], ~(uint64_t)(index + moves * own->first));
        atomic_raise(&total->highest[axis], (uint64_t)(index + moves * own->last));
    }
    if (!self->has_intensity)
        return;
    atomic_raise(&total->first_offset, ~(uint64_t)(self->on.start + own->first * self->on.stride));
    atomic_raise(&total->darkest, ~ordered_bits(own->darkest));
    atomic_raise(&total->brightest, ordered_bits(own->brightest));
    if (own->has_nan)
        atomic_raise(&total->has_nan, 1);
}

/* `two` start zeroed, and are banked at the end of the line. */
VXG_INLINE void tally_shape(const walker *self, shape_tally two[2], label_key key, int32_t position,
                            double value)
{
    if (key != two[0].key || two[0].count == 0) {
        const shape_tally other = two[1];
        two[1] = two[0];
        two[0] = other;
        if (key != other.key || other.count == 0) {
            const shape_tally fresh = {key, 0, 0, position, 0, INFINITY, -INFINITY, false};
            bank_shape(self, &other);
            two[0] = fresh;
        }
    }
    two->count++;
    two->sum += position;
    two->last = position;
    if (self->has_intensity) {
        two->darkest = value < two->darkest ? value : two->darkest;
        two->brightest = value > two->brightest ? value : two->brightest;
        two->has_nan |= isnan(value) != 0;
    }
}

VXG_INLINE uint64_t greater(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

VXG_INLINE void merge_shapes(label_shape *all, const label_shape *more)
{
    all->count += more->count;
    for (int axis = 0; axis < 4; axis++) {
        all->index_sums[axis] += more->index_sums[axis];
        all->lowest[axis] = greater(all->lowest[axis], more->lowest[axis]);
        all->highest[axis] = greater(all->highest[axis], more->highest[axis]);
    }
    all->first_offset = greater(all->first_offset, more->first_offset);
    all->darkest = greater(all->darkest, more->darkest);
    all->brightest = greater(all->brightest, more->brightest);
    all->has_nan |= more->has_nan;
}

/* Gathers a label's copies in the first. */
VXG_INLINE const label_shape *gather_shape(const ledger *self, int64_t row)
{
    label_shape all = self->shapes[row];
    for (int64_t copy = 1; copy < self->copies; copy++)
        merge_shapes(&all, &self->shapes[copy * self->rows + row]);
    self->shapes[row] = all;
    return &self->shapes[row];
}

/* ---- The second walk ---- */

/* The pivot is the label's first value. The scale is 0 if not all values are finite. */
VXG_INLINE label_scale scale_for(const label_shape *shape, double pivot)
{
    const double half = ordered_value(shape->brightest) / 2 - ordered_value(~shape->darkest) / 2;
    label_scale made = {pivot, 0, ldexp(1.0, 61 - ilogb((double)shape->count))};
    if (!shape->has_nan && isfinite(half))
        made.scale = half > 0 ? ldexp(1.0, -2 - ilogb(fmax(half, 1e-300))) : 1;
    return made;
}

typedef struct sum_tally {
    label_key key;
    int64_t row; /* plus 1; 0 while the tally is unused */
    double scale, shift, deviations, squares;
} sum_tally;

VXG_INLINE void add_fixed(uint64_t words[2], double value, double weight)
{
    const double coarse = rint(value * weight), fine = rint((value * weight - coarse) * weight);
    if (coarse != 0)
        atomic_add(&words[0], (uint64_t)(int64_t)coarse);
    if (fine != 0)
        atomic_add(&words[1], (uint64_t)(int64_t)fine);
}

VXG_INLINE double fixed_value(const uint64_t words[2], double weight)
{
    return ((double)(int64_t)words[0] + (double)(int64_t)words[1] / weight) / weight;
}

VXG_INLINE void bank_sums(const walker *self, const sum_tally *own)
{
    if (own->scale == 0)
        return;
    label_sums *total = &self->totals->sums[self->copy + own->row - 1];
    const double weight = self->totals->scales[own->row - 1].weight;
    add_fixed(total->deviations, own->deviations, weight);
    add_fixed(total->squares, own->squares, weight);
}

VXG_INLINE void tally_sums(const walker *self, sum_tally two[2], label_key key, double value)
{
    if (key != two[0].key || two[0].row == 0) {
        const sum_tally other = two[1];
        two[1] = two[0];
        two[0] = other;
        if (key != other.key || other.row == 0) {
            const int64_t row = row_of(self->totals, key);
            const label_scale by = self->totals->scales[row];
            const sum_tally fresh = {key, row + 1, by.scale, by.pivot * by.scale, 0, 0};
            bank_sums(self, &other);
            two[0] = fresh;
        }
    }
    const double deviation = value * two->scale - two->shift;
    two->deviations += deviation;
    two->squares += deviation * deviation;
}

/* ---- The table ---- */

enum { MINIMUM, MAXIMUM, MEAN, SIGMA, VARIANCE, SUM, INTENSITY_COLUMNS };

typedef struct label_table {
    uint64_t *label;
    int64_t *count, *box_index[4], *box_size[4];
    double *volume, *centroid[4], *intensity[INTENSITY_COLUMNS];
    double voxel_volume, origin[4], steps[4][4]; /* [coordinate][axis] */
    int64_t dimension;
} label_table;

VXG_INLINE void report_shape(const label_table *to, int64_t row, const label_shape *shape)
{
    to->count[row] = (int64_t)shape->count;
    to->volume[row] = (double)shape->count * to->voxel_volume;
    for (int axis = 0; axis < 4 && axis < to->dimension; axis++) {
        double coordinate = 0;
        for (int along = 0; along < 4; along++)
            coordinate +=
                to->steps[axis][along] * ((double)shape->index_sums[along] / (double)shape->count);
        to->centroid[axis][row] = to->origin[axis] + coordinate;
        to->box_index[axis][row] = (int64_t)~shape->lowest[axis];
        to->box_size[axis][row] = (int64_t)(shape->highest[axis] - ~shape->lowest[axis] + 1);
    }
}

VXG_INLINE void report_intensity(const label_table *to, const ledger *totals, int64_t row)
{
    label_sums all = {{0, 0}, {0, 0}};
    for (int64_t copy = 0; copy < totals->copies; copy++) {
        for (int word = 0; word < 2; word++) {
            all.deviations[word] += totals->sums[copy * totals->rows + row].deviations[word];
            all.squares[word] += totals->sums[copy * totals->rows + row].squares[word];
        }
    }
    const label_shape *shape = &totals->shapes[row];
    const label_scale by = totals->scales[row];
    const double count = (double)shape->count, deviations = fixed_value(all.deviations, by.weight);
    const double darkest = ordered_value(~shape->darkest);
    const double brightest = ordered_value(shape->brightest);
    double sum = shape->has_nan ? NAN : darkest + brightest, mean = sum, variance = NAN,
           sigma = NAN;
    if (by.scale > 0) {
        const double shift = by.pivot * by.scale, scaled_sum = shift * count + deviations;
        const double scatter =
            fixed_value(all.squares, by.weight) - deviations * (deviations / count);
        const double spread = count > 1 ? fmax(scatter, 0.0) / (count - 1) : 0;
        sum = scaled_sum / by.scale;
        mean = deviations == 0 ? by.pivot : scaled_sum / count / by.scale;
        variance = spread / by.scale / by.scale;
        sigma = sqrt(spread) / by.scale;
    }
    to->intensity[MINIMUM][row] = darkest <= brightest ? darkest : NAN;
    to->intensity[MAXIMUM][row] = darkest <= brightest ? brightest : NAN;
    to->intensity[MEAN][row] = mean;
    to->intensity[SIGMA][row] = sigma;
    to->intensity[VARIANCE][row] = variance;
    to->intensity[SUM][row] = sum;
}

VXG_INLINE void report_label(const label_table *to, const ledger *totals, label_key flip,
                             int64_t row)
{
    to->label[row] = totals->keys[row] ^ flip;
    report_shape(to, row, totals->scales ? &totals->shapes[row] : gather_shape(totals, row));
    if (totals->scales)
        report_intensity(to, totals, row);
}
