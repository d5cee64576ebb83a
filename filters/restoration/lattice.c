#include "lattice.h"

#include "kernels/restoration/banded.cu.h"
#include "kernels/restoration/banded.h"

#include <stdlib.h>
#include <string.h>

enum { WARP = 32, LONG_SUM = 64, TERMS_IN_A_TASK = 1 << 16, CHUNK = 1024 };

/* ---- The rows of the matrices. Each function fills in the weights, and gives the first column. */

typedef int64_t row_maker(const lattice *self, int axis, lattice_weight weight, int64_t row,
                          double *weights);

static int64_t samples_along(const lattice *self, int axis)
{
    return self->size[axis] / self->step[axis];
}

/* In spans. */
static double position_of(const lattice *self, int axis, int64_t sample)
{
    const int64_t extent = self->size[axis] - 1;
    const int64_t doubled =
        extent + (2 * sample + 1 - samples_along(self, axis)) * self->step[axis];
    return (double)doubled * (double)self->spans[axis] / (double)larger(2 * extent, 1);
}

static int64_t span_of(const lattice *self, int axis, int64_t sample)
{
    return smaller((int64_t)position_of(self, axis, sample), self->spans[axis] - 1);
}

/* By the recurrence of Cox and de Boor. */
static int64_t sample_row(const lattice *self, int axis, lattice_weight weight, int64_t sample,
                          double *weights)
{
    const int64_t span = span_of(self, axis, sample);
    const double t = position_of(self, axis, sample) - (double)span;
    weights[0] = 1;
    for (int order = 1; order <= self->order; order++)
        for (int k = order; k >= 0; k--)
            weights[k] = ((k > 0 ? (t + order - k) * weights[k - 1] : 0) +
                          (k < order ? (k + 1 - t) * weights[k] : 0)) /
                         order;
    double squares = 0;
    for (int k = 0; k <= self->order; k++)
        squares += weights[k] * weights[k];
    for (int k = 0; weight != LATTICE_VALUE && k <= self->order; k++)
        weights[k] *= weight == LATTICE_NUMERATOR ? weights[k] * weights[k] / squares : weights[k];
    return span;
}

static int64_t segments_in_a_span(const lattice *self)
{
    const int last = self->axes - 1;
    return parts((self->size[last] - 1) / (self->spans[last] * self->step[last]) + 1,
                 LATTICE_SEGMENT);
}

/* Each sum of a segment belongs to one control point. */
static int64_t segment_row(const lattice *self, int axis, lattice_weight weight, int64_t row,
                           double *weights)
{
    (void)axis, (void)weight;
    for (int k = 0; k <= self->order; k++)
        weights[k] = k == row % (self->order + 1);
    return row / (self->order + 1) / segments_in_a_span(self);
}

/* A basis function is a binomial sum of those of half its width. */
static int64_t refining_row(const lattice *self, int axis, lattice_weight weight, int64_t row,
                            double *weights)
{
    (void)weight;
    const int64_t first = smaller(row / 2, self->spans[axis] / 2 - 1);
    for (int k = 0; k <= self->order; k++) {
        const int64_t term = row + self->order - 2 * (first + k);
        weights[k] = term < 0 ? 0 : 1.0 / (1 << self->order);
        for (int factor = 1; factor <= term; factor++)
            weights[k] *= (double)(self->order + 2 - factor) / factor;
    }
    return first;
}

static const vxg_view *table_of(vxg_job *job, const lattice *self, int axis, lattice_weight weight,
                                row_maker *make_row, const banded *matrix)
{
    const int64_t pitch = matrix->taps + 1, count = matrix->rows * pitch + 2 * matrix->columns;
    double *table = calloc(count, sizeof *table);
    if (!table)
        return NULL;
    double *ends = table + matrix->rows * pitch;
    for (int64_t row = 0; row < matrix->rows; row++) {
        const int64_t first = make_row(self, axis, weight, row, table + row * pitch + 1);
        table[row * pitch] = (double)first;
        for (double *end = ends + 2 * first; end < ends + 2 * (first + matrix->taps); end += 2) {
            end[0] = end[1] > 0 ? end[0] : (double)row;
            end[1] = (double)row + 1;
        }
    }
    const vxg_view *view = vxg_job_table(job, VXG_F64, count, VXG_F64, table);
    free(table);
    return view;
}

/* ---- Their products ---- */

typedef struct product {
    banded matrix;
    const double *table;
    const float *from;
    float *to;
    int64_t chunks, pieces, pieces_in_a_task; /* a piece is a chunk of one line of output */
} product;

VXG_VECTORIZED static void multiply_pieces(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const product *self = data;
    const banded matrix = self->matrix;
    const int64_t last = smaller((task + 1) * self->pieces_in_a_task, self->pieces);
    for (int64_t piece = task * self->pieces_in_a_task; piece < last; piece++) {
        const int64_t line = piece / self->chunks, first = piece % self->chunks * CHUNK;
        const int64_t outer = line / banded_outputs(&matrix);
        const int64_t output = line % banded_outputs(&matrix);
        const int64_t count = smaller(CHUNK, matrix.inner - first);
        const int64_t end = banded_end(&matrix, self->table, output, 1);
        float *to = self->to + line * matrix.inner + first;
        memset(to, 0, count * sizeof *to);
        for (int64_t i = banded_end(&matrix, self->table, output, 0); i < end; i++) {
            const float weight = banded_weight(&matrix, self->table, output, i);
            const float *from =
                self->from + (outer * banded_inputs(&matrix) + i) * matrix.inner + first;
#pragma omp simd
            for (int64_t x = 0; x < (weight == 0 ? 0 : count); x++)
                to[x] += weight * from[x];
        }
    }
}

static const vxg_view *multiply(vxg_job *job, const lattice *self, int axis, lattice_weight weight,
                                row_maker *make_row, banded matrix, const vxg_view *from,
                                const vxg_view *to)
{
    if (!from)
        return NULL;
    matrix.taps = self->order + 1;
    matrix.outer = from->samples / matrix.inner / banded_inputs(&matrix);
    const int64_t lines = matrix.outer * banded_outputs(&matrix);
    const int64_t terms = matrix.taps * parts(banded_inputs(&matrix), banded_outputs(&matrix));
    const vxg_view *table = table_of(job, self, axis, weight, make_row, &matrix);
    to = to ? to : vxg_job_scratch(job, VXG_F32, lines * matrix.inner);
    if (!table || !to)
        return NULL;
    if (vxg_job_on_device(job)) {
        const int lanes = make_row == sample_row && terms >= LONG_SUM ? WARP : 1;
        vxg_kernel *kernel = vxg_job_kernel(job, banded_cu, "multiply");
        vxg_define(kernel, "LANES", lanes);
        vxg_pass_view(kernel, from);
        vxg_pass_view(kernel, to);
        vxg_pass_view(kernel, table);
        vxg_pass_struct(kernel, &matrix, sizeof matrix);
        vxg_launch_over(kernel, lanes * lines * matrix.inner);
    } else {
        product work = {matrix, table->read, from->read, to->write,
                        .chunks = parts(matrix.inner, CHUNK)};
        work.pieces = lines * work.chunks;
        work.pieces_in_a_task = parts(TERMS_IN_A_TASK, terms * smaller(matrix.inner, CHUNK));
        vxg_job_parallel(job, parts(work.pieces, work.pieces_in_a_task), 0, multiply_pieces, &work);
    }
    return vxg_job_status(job) == VXG_OK ? to : NULL;
}

/* ---- Along all axes ---- */

int64_t lattice_controls(const lattice *self)
{
    int64_t count = 1;
    for (int axis = 0; axis < self->axes; axis++)
        count *= self->spans[axis] + self->order;
    return count;
}

/* In a slice across an axis, of that axis and the ones before it. */
static int64_t samples_before(const lattice *self, int axis)
{
    int64_t count = 1;
    while (axis-- > 0)
        count *= samples_along(self, axis);
    return count;
}

lattice_columns lattice_columns_of(vxg_job *job, const lattice *self, lattice_weight weight)
{
    const int last = self->axes - 1;
    const int64_t slices = samples_along(self, last), per_span = segments_in_a_span(self);
    lattice_columns made = {samples_before(self, last), per_span * self->spans[last], per_span,
                            .taps = self->order + 1};
    double *weights = malloc((slices * made.taps + made.segments + 1) * sizeof *weights);
    if (!weights)
        return made;
    double *bounds = weights + slices * made.taps;
    for (int64_t span = 0, slice = 0; span < self->spans[last]; span++) {
        const int64_t first = slice;
        for (; slice < slices && span_of(self, last, slice) == span; slice++)
            sample_row(self, last, weight, slice, weights + slice * made.taps);
        for (int64_t part = 0; part <= per_span; part++) {
            const int64_t bound = first + (slice - first) * part / per_span;
            bounds[span * per_span + part] = (double)bound;
        }
    }
    made.weights = vxg_job_table(job, VXG_F32, slices * made.taps, VXG_F64, weights);
    made.bounds = vxg_job_table(job, VXG_I64, made.segments + 1, VXG_F64, bounds);
    free(weights);
    return made;
}

const vxg_view *lattice_evaluate(vxg_job *job, const lattice *self, int axes,
                                 const vxg_view *controls, const vxg_view *result)
{
    for (int axis = 0; axis < axes; axis++) {
        const banded matrix = {samples_along(self, axis), self->spans[axis] + self->order,
                               .inner = samples_before(self, axis)};
        controls = multiply(job, self, axis, LATTICE_VALUE, sample_row, matrix, controls,
                            axis == axes - 1 ? result : NULL);
    }
    return controls;
}

const vxg_view *lattice_gather(vxg_job *job, const lattice *self, lattice_weight weight,
                               const vxg_view *sums, const vxg_view *result)
{
    for (int axis = self->axes - 1; axis >= 0; axis--) {
        const bool is_last = axis == self->axes - 1;
        const banded matrix = {is_last ? segments_in_a_span(self) * self->spans[axis] *
                                             (self->order + 1)
                                       : samples_along(self, axis),
                               self->spans[axis] + self->order, .is_transposed = true,
                               .inner = samples_before(self, axis)};
        sums = multiply(job, self, axis, weight, is_last ? segment_row : sample_row, matrix, sums,
                        axis == 0 ? result : NULL);
    }
    return sums;
}

const vxg_view *lattice_refine(vxg_job *job, const lattice *self, const vxg_view *coarse,
                               const vxg_view *result)
{
    int64_t inner = 1;
    for (int axis = 0; axis < self->axes; axis++) {
        const banded matrix = {self->spans[axis] + self->order, self->spans[axis] / 2 + self->order,
                               .inner = inner};
        coarse = multiply(job, self, axis, LATTICE_VALUE, refining_row, matrix, coarse,
                          axis == self->axes - 1 ? result : NULL);
        inner *= matrix.rows;
    }
    return coarse;
}
