#include "fft/host.h"

#include "core/error.h"
#include "core/lock.h"
#include "core/region.h"
#include "fft/fftw.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMNS_IN_A_TASK = 16, POINTS_IN_A_TASK = 16384, ROWS_AHEAD = 12 };

struct host_fft {
    fft_shape shape;
    line_plan lines[3];
};

/* The transforms along one axis. A task takes `bundle` neighbouring lines of one sheet. */
typedef struct pass {
    const fft_shape *shape;
    const line_plan *line;
    int axis;
    int64_t sheets, lines, bundle;
    size_t line_bytes; /* in scratch memory */
    const char *from;
    char *to;
} pass;

vxg_status host_fft_new(const fft_shape *shape, host_fft **plan)
{
    host_fft *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory();
    made->shape = *shape;
    bool forward = shape->kind == VXG_FFT_FORWARD || shape->kind == VXG_FFT_REAL_FORWARD;
    vxg_fft_kind across = forward ? VXG_FFT_FORWARD : VXG_FFT_BACKWARD;
    vxg_status status = VXG_OK;
    for (int axis = 0; axis < shape->axes && status == VXG_OK; axis++)
        status = line_plan_make(&made->lines[axis], axis ? across : shape->kind, shape->type,
                                (int)shape->size[axis]);
    if (status == VXG_OK)
        *plan = made;
    else
        host_fft_free(made);
    return status;
}

void host_fft_free(host_fft *plan)
{
    for (int axis = 0; axis < plan->shape.axes; axis++)
        line_plan_free(&plan->lines[axis]);
    free(plan);
}

/* Rows go from one array to the other. Columns stay in the one that holds the spectrum. */
static pass pass_number(const host_fft *plan, int number, void *from, void *to)
{
    const fft_shape *shape = &plan->shape;
    bool rows_last = shape->kind == VXG_FFT_REAL_BACKWARD;
    int axis = rows_last ? shape->axes - 1 - number : number;
    pass made = {.shape = shape, .line = &plan->lines[axis], .axis = axis, .from = from, .to = to};
    int64_t points = axis ? shape->size[axis] : fft_width(shape);
    /* One more unit keeps the lines of a bundle in different sets of the cache. */
    int64_t units = divide_up(2 * points * (int64_t)vxg_type_size(shape->type), LINE_ALIGNMENT) + 1;
    made.line_bytes = (size_t)units * LINE_ALIGNMENT;
    if (axis == 0) {
        made.sheets = 1;
        made.lines = fft_rows(shape);
        made.bundle = divide_up(POINTS_IN_A_TASK, points);
    } else {
        made.from = made.to = rows_last ? from : to;
        made.sheets = shape->batch * (axis == 1 ? shape->size[2] : 1);
        made.lines = fft_width(shape) * (axis == 2 ? shape->size[1] : 1);
        made.bundle = min_i64(COLUMNS_IN_A_TASK, made.lines);
    }
    return made;
}

static int64_t task_count(const pass *self)
{
    return self->sheets * divide_up(self->lines, self->bundle);
}

static size_t scratch_bytes(const pass *self)
{
    return (size_t)(self->axis ? self->bundle + 1 : 2) * self->line_bytes;
}

static size_t row_bytes(const fft_shape *shape, fft_end end)
{
    int64_t samples = fft_is_real(shape, end) ? shape->size[0] : 2 * fft_width(shape);
    return (size_t)samples * vxg_type_size(shape->type);
}

static void transform_row(const pass *self, int64_t row, char *scratch)
{
    const fft_shape *shape = self->shape;
    size_t sample = vxg_type_size(shape->type);
    char *result = scratch + self->line_bytes;
    memcpy(scratch, self->from + row * fft_pitch(shape, FFT_FROM) * sample,
           row_bytes(shape, FFT_FROM));
    self->line->execute(self->line->handle, scratch, result);
    memcpy(self->to + row * fft_pitch(shape, FFT_TO) * sample, result, row_bytes(shape, FFT_TO));
}

/* Each result takes the place in `scratch` that the column before it has left. With a constant
 * `point`, each copy is one move. */
__attribute__((always_inline)) static inline void transform_columns(const pass *self, int64_t sheet,
                                                                    int64_t first, int64_t count,
                                                                    size_t point, char *scratch)
{
    size_t line = self->line_bytes, stride = (size_t)self->lines * point;
    int64_t points = self->shape->size[self->axis];
    char *corner = self->to + sheet * points * stride + first * point;
    for (int64_t at = 0; at < points; at++) {
        /* The processor foresees no stride that crosses pages. */
        const char *later = corner + min_i64(at + ROWS_AHEAD, points - 1) * stride;
        for (size_t byte = 0; byte < count * point; byte += LINE_ALIGNMENT)
            __builtin_prefetch(later + byte);
        __builtin_prefetch(later + count * point - 1);
#pragma GCC unroll 4
        for (int64_t column = 0; column < count; column++)
            memcpy(scratch + (column + 1) * line + at * point,
                   corner + at * stride + column * point, point);
    }
    for (int64_t column = 0; column < count; column++)
        self->line->execute(self->line->handle, scratch + (column + 1) * line,
                            scratch + column * line);
    for (int64_t at = 0; at < points; at++)
#pragma GCC unroll 4
        for (int64_t column = 0; column < count; column++)
            memcpy(corner + at * stride + column * point, scratch + column * line + at * point,
                   point);
}

static void run_task(void *data, int64_t task, void *scratch)
{
    const pass *self = data;
    int64_t bundles = divide_up(self->lines, self->bundle);
    int64_t first = task % bundles * self->bundle;
    int64_t count = min_i64(self->bundle, self->lines - first);
    fork_block();
    if (self->axis && self->shape->type == VXG_F32)
        transform_columns(self, task / bundles, first, count, 2 * sizeof(float), scratch);
    else if (self->axis)
        transform_columns(self, task / bundles, first, count, 2 * sizeof(double), scratch);
    else
        for (int64_t row = first; row < first + count; row++)
            transform_row(self, row, scratch);
    fork_unblock();
}

size_t host_fft_scratch_bytes(const host_fft *plan)
{
    size_t most = 0;
    for (int number = 0; number < plan->shape.axes; number++) {
        pass one = pass_number(plan, number, NULL, NULL);
        most = scratch_bytes(&one) > most ? scratch_bytes(&one) : most;
    }
    return most;
}

vxg_status host_fft_run(const host_fft *plan, vxg_job *job, void *from, void *to)
{
    for (int number = 0; number < plan->shape.axes; number++) {
        pass one = pass_number(plan, number, from, to);
        /* The threads' scratch memory is taken after the check, so it counts too. */
        size_t workers = (size_t)min_i64(vxg_job_threads(job), task_count(&one));
        size_t scratch = host_fft_scratch_bytes(plan);
        TRY(check_room_for_fftw(workers * (scratch + one.line->most_bytes)));
        TRY(vxg_job_parallel(job, task_count(&one), scratch, run_task, &one));
    }
    return VXG_OK;
}

vxg_status host_fft_run_alone(const host_fft *plan, void *from, void *to, void *scratch)
{
    for (int number = 0; number < plan->shape.axes; number++) {
        pass one = pass_number(plan, number, from, to);
        TRY(check_room_for_fftw(one.line->most_bytes));
        for (int64_t task = 0; task < task_count(&one); task++)
            run_task(&one, task, scratch);
    }
    return VXG_OK;
}
