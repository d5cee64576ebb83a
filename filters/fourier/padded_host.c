#include "padded.h"
#include "smoothing/weighted_sum.h"

#include <string.h>

enum { CHUNKS_IN_A_TASK = 32 };

typedef struct pass {
    /* `values` has room for two chunks. */
    void (*run)(const struct pass *self, int64_t chunk, double *values);
    int64_t chunks;
    const vxg_view *array, *other;
    const padded_grid *grid;
    const padded_result *result;
    bool conjugates;
    double factor;
} pass;

static void run_task(void *data, int64_t task, void *scratch)
{
    const pass *self = data;
    int64_t end = smaller((task + 1) * CHUNKS_IN_A_TASK, self->chunks);
    for (int64_t number = task * CHUNKS_IN_A_TASK; number < end; number++)
        self->run(self, number, scratch);
}

static void run_pass(vxg_job *job, pass *self)
{
    vxg_job_parallel(job, parts(self->chunks, CHUNKS_IN_A_TASK), sizeof(double[2][PADDED_CHUNK]),
                     run_task, self);
}

static void pad_chunk(const pass *self, int64_t number, double *values)
{
    (void)values;
    const padded_grid *grid = self->grid;
    const chunk at = chunk_number(number, grid->pitch, grid->size[1]);
    const chunk copied = copied_part(grid, at);
    int64_t row = source_row(grid, at);
    size_t sample = vxg_type_size(self->array->type);
    char *to = (char *)self->array->write + (at.z * grid->size[1] + at.y) * grid->pitch * sample;
    for (int64_t x = at.first, run; x < at.end; x += run) {
        int64_t column = padded_source(grid, 0, x);
        run = row < 0 ? at.end - x : x == copied.first ? larger(copied.end - x, 1) : 1;
        if (row < 0 || column < 0)
            memset(to + x * sample, 0, run * sample);
        else
            vxg_load(self->other, row + column, run, self->array->type, to + x * sample);
    }
}

static void pad(vxg_job *job, const vxg_view *in, const vxg_view *array, const padded_grid *grid)
{
    run_pass(job,
             &(pass){pad_chunk, chunk_count(grid->pitch, grid->size), array, in, .grid = grid});
}

VXG_VECTORIZED static void multiply_chunk(const pass *self, int64_t number, double *spectrum)
{
    const int64_t first = number * PADDED_CHUNK;
    const int64_t count = smaller(PADDED_CHUNK, self->array->samples - first);
    const double factor = self->factor;
    const bool conjugates = self->conjugates;
    double *transfer = spectrum + PADDED_CHUNK;
    vxg_load(self->array, first, count, VXG_F64, spectrum);
    vxg_load(self->other, first, count, VXG_F64, transfer);
#pragma omp simd
    for (int64_t pair = 0; pair < count / 2; pair++)
        apply_transfer(spectrum + 2 * pair, transfer + 2 * pair, factor, conjugates);
    vxg_store(self->array, first, count, VXG_F64, spectrum);
}

static void multiply(vxg_job *job, const vxg_view *spectrum, const vxg_view *transfer,
                     double points, bool conjugates)
{
    double sum = 1;
    if (vxg_job_integer(job, "normalize"))
        vxg_load(transfer, 0, 1, VXG_F64, &sum);
    run_pass(job, &(pass){multiply_chunk, parts(spectrum->samples, PADDED_CHUNK), spectrum,
                          transfer, .conjugates = conjugates, .factor = 1 / points / sum});
}

static void crop_chunk(const pass *self, int64_t number, double *values)
{
    const padded_result *result = self->result;
    const chunk at = chunk_number(number, result->size[0], result->size[1]);
    int64_t count = at.end - at.first;
    vxg_load(self->array, result->offset + at.z * result->slice + at.y * result->pitch + at.first,
             count, VXG_F64, values);
    finish_sums(VXG_F64, values, count, vxg_type_is_integer(self->other->type) ? ROUND : KEEP, 1);
    vxg_store(self->other, (at.z * result->size[1] + at.y) * result->size[0] + at.first, count,
              VXG_F64, values);
}

static void crop(vxg_job *job, const vxg_view *array, const vxg_view *out,
                 const padded_result *result)
{
    run_pass(job, &(pass){crop_chunk, chunk_count(result->size[0], result->size), array, out,
                          .result = result});
}

const padded_processor padded_on_host = {pad, multiply, crop};
