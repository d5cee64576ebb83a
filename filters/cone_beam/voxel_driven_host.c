/* The projections are transposed and framed with zeros. A column of voxels along y then needs two
 * runs of memory, which are blended once for all of its voxels. */
#include "voxel_driven.h"

#include <string.h>

enum { PATCH = 8, PATCH_COLUMNS = PATCH * PATCH, TRANSPOSED_AT_ONCE = 16, WINDOW = 16 };

typedef struct work {
    const back_projector *projector;
    const vxg_view *stack;
    float *columns;
    int64_t pitch, view_pitch; /* between the detector's columns, and between views */
} work;

/* Pixel (0, 0) of a view. */
static float *pixels_of(const work *self, int64_t view)
{
    return self->columns + view * self->view_pitch + self->pitch + 1;
}

static void transpose_view(void *data, int64_t view, void *scratch)
{
    const work *self = data;
    const view_batch *batch = &self->projector->batch;
    int64_t width = batch->width, height = batch->height;
    float *rows = scratch, *pixels = pixels_of(self, view);
    memset(self->columns + view * self->view_pitch, 0, (size_t)self->view_pitch * sizeof(float));
    for (int64_t top = 0; top < height; top += TRANSPOSED_AT_ONCE) {
        int64_t count = smaller(TRANSPOSED_AT_ONCE, height - top);
        vxg_load(self->stack, ((batch->first_slice + view) * height + top) * width, count * width,
                 VXG_F32, rows);
        for (int64_t a = 0; a < width; a++)
            for (int64_t b = 0; b < count; b++)
                pixels[a * self->pitch + top + b] = rows[b * width + a];
    }
}

static float weight_of(const work *self, detector_point point)
{
    return self->projector->is_weighted ? point.magnification * point.magnification : 1;
}

static void add_any_column(const work *self, int view, float x, float z, float *sums)
{
    const view_batch *batch = &self->projector->batch;
    for (int64_t y = 0; y < batch->volume_size[1]; y++) {
        detector_point point = project_voxel(&batch->views[view], x, (float)y, z);
        if (batch->radius != 0)
            point = onto_cylinder(batch, &batch->views[view], point);
        if (!is_on_detector(batch, point))
            continue;
        float left = floorf(point.a), top = floorf(point.b);
        const float *pixel = pixels_of(self, view) + (int64_t)left * self->pitch + (int64_t)top;
        float upper = pixel[0] + (point.a - left) * (pixel[self->pitch] - pixel[0]);
        float lower = pixel[1] + (point.a - left) * (pixel[self->pitch + 1] - pixel[1]);
        sums[y] += weight_of(self, point) * (upper + (point.b - top) * (lower - upper));
    }
}

static inline float within_frame(float place, float frame)
{
    place = place > 0 ? place : 0;
    return place < frame ? place : frame;
}

/* Eight voxels at most two rows apart lie within sixteen rows, and picking those from registers is
 * several times as fast as gathering them from memory. Returns how many voxels it has done. */
__attribute__((always_inline)) static inline int32_t add_in_eights(const float *blended,
                                                                   float start, float step,
                                                                   float frame, int32_t count,
                                                                   float *sums)
{
    int32_t y = 0;
#if defined(__GNUC__) && !defined(__clang__)
    typedef float floats __attribute__((vector_size(32), aligned(4), may_alias));
    typedef int32_t integers __attribute__((vector_size(32)));
    floats heights = {0, 1, 2, 3, 4, 5, 6, 7};
    for (; step > 0 && step < 1.99F && y + 8 <= count; y += 8, heights += 8) {
        floats places = start + step * heights;
        if (places[0] < 0 || places[7] > frame)
            for (int i = 0; i < 8; i++)
                places[i] = within_frame(places[i], frame);
        integers rows = __builtin_convertvector(places, integers), picks = rows - rows[0];
        const floats *window = (const floats *)(blended + rows[0]);
        const floats *next = (const floats *)(blended + rows[0] + 1);
        floats upper = __builtin_shuffle(window[0], window[1], picks);
        floats lower = __builtin_shuffle(next[0], next[1], picks);
        *(floats *)(sums + y) +=
            upper + (places - __builtin_convertvector(rows, floats)) * (lower - upper);
    }
#else
    (void)blended, (void)start, (void)step, (void)frame, (void)count, (void)sums;
#endif
    return y;
}

/* Rows count from the frame, and a voxel beyond it is moved onto it, where it takes 0. */
VXG_VECTORIZED static void add_upright_column(const work *self, int view, float x, float z,
                                              float *sums, float *blended)
{
    const view_batch *batch = &self->projector->batch;
    detector_point point = project_voxel(&batch->views[view], x, 0, z);
    if (!(point.magnification > 0 && point.a > -1 && point.a < (float)batch->width))
        return;
    int32_t count = (int32_t)batch->volume_size[1];
    float step = batch->views[view].rows[1][1] * point.magnification, start = point.b + 1;
    float end = start + step * (float)(count - 1), frame = (float)batch->height + 1;
    int32_t lowest = (int32_t)within_frame(step > 0 ? start : end, frame);
    int32_t highest = (int32_t)within_frame(step > 0 ? end : start, frame) + 1;

    float column = floorf(point.a), right = (point.a - column) * weight_of(self, point);
    float left = weight_of(self, point) - right;
    const float *first = pixels_of(self, view) + (int64_t)column * self->pitch - 1,
                *second = first + self->pitch;
#pragma omp simd
    for (int32_t row = lowest; row <= highest; row++)
        blended[row] = left * first[row] + right * second[row];
    int32_t done = add_in_eights(blended, start, step, frame, count, sums);
#pragma omp simd
    for (int32_t y = done; y < count; y++) {
        float place = within_frame(start + step * (float)y, frame);
        int32_t row = (int32_t)place;
        sums[y] += blended[row] + (place - (float)row) * (blended[row + 1] - blended[row]);
    }
}

static void back_project_patch(void *data, int64_t patch, void *scratch)
{
    const work *self = data;
    const view_batch *batch = &self->projector->batch;
    const int64_t *size = batch->volume_size, across = parts(size[0], PATCH);
    int64_t left = patch % across * PATCH, front = patch / across * PATCH;
    int64_t width = smaller(PATCH, size[0] - left), depth = smaller(PATCH, size[2] - front);
    float *sums = scratch, *blended = sums + PATCH_COLUMNS * size[1];
    memset(sums, 0, (size_t)(width * depth * size[1]) * sizeof *sums);

    for (int view = 0; view < batch->count; view++) {
        for (int64_t i = 0; i < width * depth; i++) {
            int64_t x = left + i % width, z = front + i / width;
            if (self->projector->is_upright)
                add_upright_column(self, view, (float)x, (float)z, sums + i * size[1], blended);
            else
                add_any_column(self, view, (float)x, (float)z, sums + i * size[1]);
        }
    }
    for (int64_t row = 0; row < depth * size[1]; row++) {
        float *voxels =
            (float *)self->projector->volume->write + (front * size[1] + row) * size[0] + left;
        const float *first = sums + row / size[1] * width * size[1] + row % size[1];
        for (int64_t x = 0; x < width; x++)
            voxels[x] = first[x * size[1]] + (batch->adds ? voxels[x] : 0);
    }
}

vxg_status back_project_batch_on_host(back_projector *projector, const vxg_view *stack)
{
    const view_batch *batch = &projector->batch;
    const int64_t *size = batch->volume_size;
    work self = {.projector = projector, .stack = stack, .pitch = batch->height + 3};
    self.view_pitch = self.pitch * (batch->width + 2);
    /* The first batch is the largest. */
    if (!projector->columns)
        projector->columns =
            vxg_job_scratch(projector->job, VXG_F32, batch->count * self.view_pitch);
    if (!projector->columns)
        return vxg_job_status(projector->job);
    self.columns = projector->columns->write;
    vxg_job_parallel(projector->job, batch->count,
                     TRANSPOSED_AT_ONCE * (size_t)batch->width * sizeof(float), transpose_view,
                     &self);
    return vxg_job_parallel(projector->job, parts(size[0], PATCH) * parts(size[2], PATCH),
                            (size_t)(PATCH_COLUMNS * size[1] + self.pitch + WINDOW) * sizeof(float),
                            back_project_patch, &self);
}
