#include "matrix.h"

#include <math.h>
#include <string.h>

/* Gaussian elimination takes so many columns at a time, whose pivot rows stay in the cache. */
enum { PANEL = 32, ROWS_IN_A_TASK = 16 };

typedef struct elimination {
    double *system;
    int64_t rows, width, first, end; /* the last two bound the panel */
} elimination;

VXG_VECTORIZED static void subtract_row(double *row, const double *other, double factor,
                                        int64_t from, int64_t to)
{
#pragma omp simd
    for (int64_t column = from; column < to; column++)
        row[column] -= factor * other[column];
}

static void swap(double *a, double *b, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const double kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

/* Leaves each row's factors in the panel. */
static bool eliminate_panel(const elimination *self, double least_pivot)
{
    const int64_t width = self->width;
    for (int64_t column = self->first; column < self->end; column++) {
        double *pivot = self->system + column * width, *best = pivot;
        const double *end = self->system + self->rows * width;
        for (double *row = pivot; row < end; row += width)
            best = fabs(row[column]) > fabs(best[column]) ? row : best;
        swap(pivot, best, width);
        if (!(fabs(pivot[column]) > least_pivot))
            return false;
        for (double *row = pivot + width; row < end; row += width) {
            row[column] /= pivot[column];
            subtract_row(row, pivot, row[column], column + 1, self->end);
        }
    }
    return true;
}

static void apply_factors(const elimination *self, int64_t row)
{
    double *own = self->system + row * self->width;
    for (int64_t pivot = self->first; pivot < smaller(row, self->end); pivot++)
        subtract_row(own, self->system + pivot * self->width, own[pivot], self->end, self->width);
}

static void apply_to_rows(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const elimination *self = data;
    const int64_t first = self->end + task * ROWS_IN_A_TASK;
    for (int64_t row = first; row < smaller(first + ROWS_IN_A_TASK, self->rows); row++)
        apply_factors(self, row);
}

bool matrix_solve(vxg_job *job, int64_t rows, int64_t sides, double *system)
{
    elimination self = {system, rows, .width = rows + sides};
    double largest = 0;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < rows; column++)
            largest = fmax(largest, fabs(system[row * self.width + column]));
    for (; self.first < rows; self.first = self.end) {
        self.end = smaller(self.first + PANEL, rows);
        if (!eliminate_panel(&self, 1e-13 * largest))
            return false;
        for (int64_t row = self.first; row < self.end; row++)
            apply_factors(&self, row);
        vxg_job_stage(job, (double)self.first / (double)rows, (double)self.end / (double)rows);
        if (vxg_job_parallel(job, parts(rows - self.end, ROWS_IN_A_TASK), 0, apply_to_rows,
                             &self) != VXG_OK)
            return false;
    }
    for (int64_t row = rows - 1; row >= 0; row--) {
        double *own = system + row * self.width;
        for (int64_t later = row + 1; later < rows; later++)
            subtract_row(own, system + later * self.width, own[later], rows, self.width);
        for (int64_t side = rows; side < self.width; side++)
            own[side] /= own[row];
    }
    return true;
}

static void rotate(double *a, double *b, double cosine, double sine)
{
    const double first = *a;
    *a = cosine * first + sine * *b;
    *b = cosine * *b - sine * first;
}

/* Jacobi's method converges quadratically, so a few sweeps leave only round-off. */
void matrix_eigen(int size, const double matrix[VXG_AXES][VXG_AXES], double values[VXG_AXES],
                  double vectors[VXG_AXES][VXG_AXES])
{
    enum { SWEEPS = 12 };
    double a[VXG_AXES][VXG_AXES];
    memcpy(a, matrix, sizeof a);
    for (int i = 0; i < VXG_AXES * VXG_AXES; i++)
        vectors[i / VXG_AXES][i % VXG_AXES] = i / VXG_AXES == i % VXG_AXES;
    for (int turn = 0; turn < SWEEPS * size * size; turn++) {
        const int p = turn / size % size, q = turn % size;
        if (p >= q || a[p][q] == 0)
            continue;
        const double angle = atan(2 * a[p][q] / (a[p][p] - a[q][q])) / 2;
        for (int k = 0; k < size; k++) {
            rotate(&a[p][k], &a[q][k], cos(angle), sin(angle));
            rotate(&vectors[p][k], &vectors[q][k], cos(angle), sin(angle));
        }
        for (int k = 0; k < size; k++)
            rotate(&a[k][p], &a[k][q], cos(angle), sin(angle));
    }
    for (int i = 0; i < size; i++) {
        values[i] = a[i][i];
        for (int k = i; k > 0 && values[k] < values[k - 1]; k--) {
            swap(&values[k], &values[k - 1], 1);
            swap(vectors[k], vectors[k - 1], VXG_AXES);
        }
    }
}
