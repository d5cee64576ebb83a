/* The steps of label_intensity_statistics. Values and places count from those of a label's first
 * voxel, so that large ones cost no digits. */
#include "inertia.h"
#include "label_map.h"

typedef struct intensity_tally {
    uint64_t count;
    uint64_t darkest[2], brightest[2]; /* ordered bits, the former's complement; and the voxel */
    double powers[4];                  /* of deviations, from the first power up */
    double sum, sums[3], products[6];  /* weighted by the values */
} intensity_tally;

typedef struct intensities {
    label_map map;
    label_space space;
    samples values;
    intensity_tally *tallies;

    double *minimum, *maximum, *mean, *sum, *variance, *deviation, *skewness, *kurtosis;
    int64_t *minimum_index[3], *maximum_index[3];
    double *centre[3];
    inertia_columns inertia;
} intensities;

VXG_INLINE double pivot_of(const intensities *self, int64_t row, int64_t index[3])
{
    const int64_t voxel = run_at(&self->map, self->map.first_runs[row]).voxel;
    const double value = real_at(self->values, voxel);
    find_index(self->map.size, voxel, index);
    return isfinite(value) ? value : 0;
}

VXG_INLINE void tally_intensities(const intensities *self, int64_t piece)
{
    const label_piece runs = piece_at(&self->map, piece);
    int64_t start[3], index[3], darkest_at = -1, brightest_at = -1;
    const double pivot = pivot_of(self, runs.row, start);
    double darkest = INFINITY, brightest = -INFINITY;
    intensity_tally own = {0};
    for (int64_t which = runs.first; which < runs.end; which++) {
        const label_run run = run_at(&self->map, which);
        find_index(self->map.size, run.voxel, index);
        prefetch_ahead(&self->map, self->values, which);
        const double y = (double)(index[1] - start[1]), z = (double)(index[2] - start[2]);
        double x = (double)(index[0] - start[0]), sum = 0, along = 0;
        for (int64_t voxel = run.voxel; voxel < run.voxel + run.length; voxel++) {
            const double value = real_at(self->values, voxel), deviation = value - pivot;
            const double square = deviation * deviation;
            own.powers[0] += deviation, own.powers[1] += square;
            own.powers[2] += square * deviation, own.powers[3] += square * square;
            sum += value, along += value * x, own.products[0] += value * x * x;
            x++;
            if (value <= darkest)
                darkest = value, darkest_at = voxel;
            if (value >= brightest)
                brightest = value, brightest_at = voxel;
        }
        own.count += (uint64_t)run.length;
        own.sum += sum, own.sums[0] += along, own.sums[1] += sum * y, own.sums[2] += sum * z;
        own.products[1] += sum * y * y, own.products[2] += sum * z * z;
        own.products[3] += along * y, own.products[4] += along * z, own.products[5] += sum * y * z;
    }
    if (darkest_at >= 0) {
        own.darkest[0] = ~ordered_bits(darkest + 0), own.darkest[1] = (uint64_t)darkest_at;
        own.brightest[0] = ordered_bits(brightest + 0), own.brightest[1] = (uint64_t)brightest_at;
    }
    self->tallies[piece] = own;
}

VXG_INLINE double report_extreme(const intensities *self, int64_t row, const uint64_t pair[2],
                                 int64_t *const columns[3])
{
    int64_t index[3];
    find_index(self->map.size, (int64_t)pair[1], index);
    for (int axis = 0; axis < 3 && axis < self->space.dimension; axis++)
        columns[axis][row] = pair[0] ? index[axis] : -1;
    return pair[0] ? real_at(self->values, (int64_t)pair[1]) : NAN;
}

/* As in ITK, the third and fourth moments divide by the count, and the variance by one less. */
VXG_INLINE void report_distribution(const intensities *self, int64_t row,
                                    const intensity_tally *all, double pivot)
{
    const double count = (double)all->count, shift = all->powers[0] / count;
    const double second = all->powers[1] / count, third = all->powers[2] / count;
    const double spread = second - shift * shift;
    const double variance = spread <= 0 ? 0 : spread * count / (count - 1);
    const double skew = third - shift * (3 * second - 2 * shift * shift);
    const double peak =
        all->powers[3] / count - shift * (4 * third - shift * (6 * second - 3 * shift * shift));
    self->sum[row] = all->sum;
    self->mean[row] = shift == 0 ? pivot : all->sum / count;
    self->variance[row] = variance;
    self->deviation[row] = sqrt(variance);
    self->skewness[row] = variance == 0 ? 0 : skew / variance / sqrt(variance);
    self->kurtosis[row] = variance == 0 ? 0 : peak / variance / variance - 3;
}

VXG_INLINE void report_intensities(const intensities *self, int64_t row)
{
    const intensity_tally *all = &self->tallies[first_piece(&self->map, row)];
    const label_space *space = &self->space;
    int64_t start[3];
    report_distribution(self, row, all, pivot_of(self, row, start));
    self->minimum[row] = report_extreme(self, row, all->darkest, self->minimum_index);
    self->maximum[row] = report_extreme(self, row, all->brightest, self->maximum_index);

    const double mass = all->sum == 0 ? NAN : all->sum;
    double centre[3], moments[6], matrix[3][3];
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = all->sums[axis] / mass;
    for (int i = 0; i < 6; i++)
        moments[i] =
            all->products[i] / mass - centre[i < 3 ? i : i == 5] * centre[i < 3 ? i : 1 + (i > 3)];
    moments_in_space(space, moments, matrix);
    for (int axis = 0; axis < 3; axis++) {
        matrix[axis][axis] += space->spacing[axis] * space->spacing[axis] / 12; /* a voxel's own */
        centre[axis] += (double)start[axis];
    }
    const inertia own = inertia_of(matrix, space->dimension);
    report_inertia(&self->inertia, row, &own, space->dimension);
    for (int axis = 0; axis < 3 && axis < space->dimension; axis++)
        self->centre[axis][row] = space->origin[axis] + coordinate_of(space, axis, centre);
}

#define INTENSITY_STEPS(STEP) STEP(tally_intensities) STEP(report_intensities)
DEFINE_STEPS(intensities, INTENSITY_STEPS)
