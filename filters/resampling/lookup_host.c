/* The host's way through the output: bricks of strips, and the stages of each strip. */
#include "smoothing/weighted_sum.h"
#include "strip.h"
#include "tiling.h"

#include <string.h>

/* A task takes a brick, whose source stays in the cache however it is turned. */
enum { ROWS = 16, SLICES = 32, ROWS_IN_A_PICTURE = 128 };

typedef struct bricks {
    const lookup_work *work;
    tiling tiles;
    int64_t ahead;
} bricks;

vxg_region lookup_reach(const double map[3][4], const vxg_region *piece, const vxg_info *image)
{
    vxg_region box = {.size = {1, 1, 1, 1}};
    for (int axis = 0; axis < space_axes(image); axis++) {
        int64_t low = INT64_MAX, high = INT64_MIN, last = image->size[axis] - 1;
        for (int corner = 0; corner < 8; corner++) {
            double index[3];
            for (int k = 0; k < 3; k++)
                index[k] = (double)(piece->index[k] + (corner >> k & 1) * (piece->size[k] - 1));
            place at = place_of(position_along(map[axis], index[0], index[1], index[2]));
            low = smaller(low, clamped(at.below, 0, last));
            high = larger(high, clamped(at.below + (at.part > 0), 0, last));
        }
        box.index[axis] = low;
        box.size[axis] = high - low + 1;
    }
    return box;
}

VXG_VECTORIZED static void find_positions(strip *self, const lookup_work *work,
                                          const int64_t index[3])
{
    const resampling_plan *plan = &work->plan;
    const int begin = self->begin, end = self->end, dimension = work->in->info->dimension;
    const int rule = work->settings->field_rule;
    double(*by)[STRIP] = self->displacement;
    if (rule != NO_FIELD) {
        strip_map(self, plan->to_field, index, dimension);
        strip_locate(self, plan->field, dimension, false);
        int axes = strip_find_fractions(self, dimension, VXG_F64);
        for (int axis = 0; axis < dimension; axis++) {
            strip_gather(self, work->field, plan->field, axis, axes);
            strip_blend_f64(self, work->field->type, axes, by[axis]);
        }
    }
    strip_map(self, plan->to_input, index, dimension);
    for (int axis = 0; rule != NO_FIELD && axis < dimension; axis++) {
        EACH_VOXEL(i)
        {
            const double shift =
                position_along(plan->displaced[axis], by[0][i], by[1][i], by[2][i]);
            self->position[axis][i] += (rule == FIELD_CONTINUES) | self->inside[i] ? shift : 0;
        }
    }
}

INLINED void interleave(strip *self, int64_t component, int64_t components, int64_t bytes)
{
    for (int i = self->begin; i < self->end; i++)
        memcpy((char *)self->results + (i * components + component) * bytes,
               (const char *)self->values + i * bytes, (size_t)bytes);
}

/* `offset` is that of the strip in the output. */
static void interpolate(strip *self, const lookup_work *work, const vxg_view *in, int interpolator,
                        int64_t offset)
{
    vxg_type type = interpolator == LINEAR ? work->real : VXG_F64;
    int64_t components = in->info->components, first = self->begin * components;
    int64_t bytes = (int64_t)vxg_type_size(type);
    int axes = interpolator == LINEAR ? strip_find_fractions(self, in->info->dimension, type) : 0;
    void *values = components == 1 ? self->results : self->values;
    if (interpolator == BSPLINE)
        strip_read_spline(self, in, work->plan.input);
    if (interpolator == WINDOWED)
        strip_sum_windows(self, in, &work->plan);
    bool is_done =
        interpolator == BSPLINE || interpolator == WINDOWED ||
        (type == VXG_F32 && strip_read_singles(self, in, work->plan.input, axes, values));
    for (int64_t c = 0; !is_done && c < components; c++) {
        strip_gather(self, in, work->plan.input, c, axes);
        if (type == VXG_F32)
            strip_blend_f32(self, axes, values);
        else
            strip_blend_f64(self, in->type, axes, values);
        if (components > 1)
            FOR_SIZE(bytes, interleave, self, c, components);
    }
    char *results = (char *)self->results + first * bytes;
    if (vxg_type_is_integer(work->out->type))
        finish_sums(type, results, self->end * components - first, ROUND, 1);
    vxg_store(work->out, offset + first, self->end * components - first, type, results);
}

INLINED void copy_nearest(const strip *self, const lookup_work *work, int64_t offset, int64_t bytes)
{
    const int64_t size = (int64_t)vxg_type_size(work->out->type), ahead = self->ahead;
    const char *from = work->original->read;
    char *to = (char *)work->out->write + offset * size;
    for (int i = self->begin, end = self->end; i < end; i++) {
        __builtin_prefetch(from + (self->offset[i] + ahead) * size, 0, 2);
        memcpy(to + i * bytes, from + self->offset[i] * size, (size_t)bytes);
    }
}

/* Where the type stays, samples keep all of their bits. */
static void take_nearest(strip *self, const lookup_work *work, int64_t offset)
{
    int64_t voxel = work->out->info->components * (int64_t)vxg_type_size(work->out->type);
    if (work->original->type != work->out->type)
        interpolate(self, work, work->original, NEAREST_NEIGHBOR, offset);
    else if (voxel == 3)
        copy_nearest(self, work, offset, 3);
    else if (voxel <= 4 || voxel == 8)
        FOR_SIZE(voxel, copy_nearest, self, work, offset);
    else
        copy_nearest(self, work, offset, voxel);
}

INLINED void fill(const strip *self, const lookup_work *work, int64_t offset, int64_t bytes)
{
    const int64_t components = work->out->info->components, end = self->end * components;
    const uint64_t outside = work->settings->outside;
    char *to = (char *)work->out->write + offset * bytes;
#pragma omp simd
    for (int64_t sample = self->begin * components; sample < end; sample++)
        memcpy(to + sample * bytes, &outside, (size_t)bytes);
}

/* Writes the voxels from `begin` to `end`, which lie outside the input. */
static void write_outside(strip *self, const lookup_work *work, int64_t offset, int begin, int end)
{
    self->begin = begin;
    self->end = end;
    if (!work->settings->extrapolates) {
        FOR_SIZE(vxg_type_size(work->out->type), fill, self, work, offset);
        return;
    }
    strip_locate(self, work->plan.input, work->in->info->dimension, true);
    take_nearest(self, work, offset);
}

/* Narrows the strip to the voxels that an affine map may take inside the input. */
static void clip_strip(strip *self, const lookup_work *work, const int64_t index[3])
{
    double begin = 0, end = self->end;
    for (int axis = 0; axis < work->in->info->dimension; axis++) {
        const double *row = work->plan.to_input[axis];
        double start = position_along(row, (double)index[0], (double)index[1], (double)index[2]);
        double enters = (-1 - start) / row[0],
               leaves = (work->plan.input[axis].length - start) / row[0];
        double low = row[0] < 0 ? leaves : enters, high = row[0] < 0 ? enters : leaves;
        if (row[0] == 0) {
            low = 0;
            high = start > -1 && start < work->plan.input[axis].length ? STRIP : -1;
        }
        begin = low > begin ? low : begin;
        end = high + 1 < end ? high + 1 : end;
    }
    self->begin = begin < end ? (int)begin : 0;
    self->end = begin < end ? (int)end : 0;
}

static void follow_chain(strip *self, const lookup_work *work, const int64_t index[3])
{
    for (int i = self->begin; i < self->end; i++) {
        double position[3];
        map_position(&work->plan, &work->map,
                     (double[]){self->x[i], (double)index[1], (double)index[2]}, 3, position);
        for (int axis = 0; axis < work->in->info->dimension; axis++)
            self->position[axis][i] = position[axis];
    }
}

static void resample_strip(strip *self, const lookup_work *work, const int64_t index[VXG_AXES],
                           int count)
{
    int interpolator = work->settings->interpolator;
    int64_t offset = vxg_offset(work->out, index);
    self->begin = 0;
    self->end = count;
    if (work->settings->field_rule == NO_FIELD && !work->settings->extrapolates)
        clip_strip(self, work, index);
    (work->settings->field_rule == ANY_CHAIN ? follow_chain : find_positions)(self, work, index);
    strip_locate(self, work->plan.input, work->in->info->dimension, interpolator != LINEAR);
    while (self->begin < self->end && !self->inside[self->begin])
        self->begin++;
    while (self->begin < self->end && !self->inside[self->end - 1])
        self->end--;
    if (self->begin == self->end) {
        write_outside(self, work, offset, 0, count);
        return;
    }
    int begin = self->begin, end = self->end;
    if (interpolator == VOTED)
        strip_vote(self, work->in, &work->plan);
    if (interpolator == NEAREST_NEIGHBOR || interpolator == VOTED)
        take_nearest(self, work, offset);
    else
        interpolate(self, work, work->in, interpolator, offset);

    if (begin > 0)
        write_outside(self, work, offset, 0, begin);
    if (end < count)
        write_outside(self, work, offset, end, count);
    /* Only a field can lead outside and back in. */
    for (int i = begin; work->settings->field_rule != NO_FIELD && i < end; i++)
        if (!self->inside[i])
            write_outside(self, work, offset, i, i + 1);
}

/* One volume of a series. The strips read it only through its fields. */
static vxg_view frame_of(const vxg_view *view, const vxg_info *info, const resampling_plan *plan,
                         int64_t frame)
{
    const int64_t first = plan->first_frame + frame * plan->frame;
    return (vxg_view){(const char *)view->read + first * (int64_t)vxg_type_size(view->type),
                      .type = view->type, .samples = plan->frame, .info = info};
}

static void resample_brick(void *data, int64_t task, void *scratch)
{
    const bricks *all = data;
    const int64_t *origin = all->work->plan.index;
    vxg_region brick = tiling_tile(&all->tiles, task);
    lookup_work work = *all->work;
    vxg_info space = *work.in->info;
    space.dimension = space_axes(&space);
    const vxg_view in = frame_of(work.in, &space, &work.plan, brick.index[3]);
    const vxg_view original = frame_of(work.original, &space, &work.plan, brick.index[3]);
    work.in = &in;
    work.original = &original;
    const int64_t t = work.out->region.index[3] + brick.index[3];
    /* The axes that the image lacks stay 0. */
    strip *self = memset(scratch, 0, sizeof *self);
    self->ahead = all->ahead;
    for (int i = 0; i < STRIP; i++)
        self->x[i] = (double)(origin[0] + brick.index[0] + i);
    for (int64_t z = brick.index[2]; z < brick.index[2] + brick.size[2]; z++)
        for (int64_t y = brick.index[1]; y < brick.index[1] + brick.size[1]; y++)
            resample_strip(self, &work,
                           (int64_t[]){origin[0] + brick.index[0], origin[1] + y, origin[2] + z, t},
                           (int)brick.size[0]);
}

/* How far the input's samples move for some steps along an axis of the output. */
static int64_t samples_ahead(const resampling_plan *plan, int axis, int steps)
{
    int64_t samples = 0;
    for (int k = 0; k < 3; k++) {
        double most = plan->input[k].last - plan->input[k].first;
        samples += llround(fmin(fmax(steps * plan->to_input[k][axis], -most), most)) *
                   plan->input[k].stride;
    }
    return samples;
}

vxg_status lookup_on_host(vxg_job *job, lookup_work *work)
{
    const int64_t *size = work->out->region.size;
    bool is_flat = size[2] == 1;
    bricks all = {work,
                  tiling_for_threads(
                      job, size, (int64_t[]){STRIP, is_flat ? ROWS_IN_A_PICTURE : ROWS, SLICES, 1},
                      (int64_t[]){0, 2, 2, 0}),
                  is_flat ? samples_ahead(&work->plan, 1, 8) : samples_ahead(&work->plan, 2, 2)};
    size_t results = STRIP * (size_t)work->out->info->components * sizeof(double);
    return vxg_job_parallel(job, tiling_tasks(&all.tiles), sizeof(strip) + results, resample_brick,
                            &all);
}
