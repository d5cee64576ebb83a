/* The host works in f64, on strips of a row, one stage at a time so that each can be vectorised. */
#include "lookup.h"

#include <math.h>
#include <string.h>

typedef double real;
typedef int64_t coordinate;
#include "kernels/resampling.h"

#define INLINED static inline __attribute__((always_inline))
#define EACH_VOXEL(i) _Pragma("omp simd") for (int i = 0; i < count; i++)

/* A task takes a brick, whose source stays in the cache however it is turned. */
enum { STRIP = 128, ROWS = 16, SLICES = 8 };

typedef struct strip {
    int count;
    double position[3][STRIP], fraction[3][STRIP];
    int64_t offset[STRIP], above[STRIP], step[3][STRIP];
    int inside[STRIP];
    double planes[2][STRIP], displacement[3][STRIP];
    double results[]; /* of every component */
} strip;

vxg_region lookup_reach(const double map[3][4], const vxg_region *piece, const vxg_info *image)
{
    vxg_region box = {.size = {1, 1, 1, 1}};
    for (int axis = 0; axis < image->dimension; axis++) {
        int64_t low = INT64_MAX, high = INT64_MIN, last = image->size[axis] - 1;
        for (int corner = 0; corner < 8; corner++) {
            double index[3];
            for (int k = 0; k < 3; k++)
                index[k] = (double)(piece->index[k] + (corner >> k & 1) * (piece->size[k] - 1));
            place at = place_of(position_along(map[axis], index[0], index[1], index[2]));
            low = smaller(low, clamped(at.below, 0, last));
            high = larger(high, clamped(at.below + (at.fraction > 0), 0, last));
        }
        box.index[axis] = low;
        box.size[axis] = high - low + 1;
    }
    return box;
}

VXG_VECTORIZED static void map_strip(strip *self, const double map[3][4], const int64_t index[3])
{
    const int count = self->count, x = (int)index[0];
    const double y = (double)index[1], z = (double)index[2];
    for (int axis = 0; axis < 3; axis++) {
        const double row[4] = {map[axis][0], map[axis][1], map[axis][2], map[axis][3]};
        EACH_VOXEL(i) self->position[axis][i] = position_along(row, x + i, y, z);
    }
}

/* Finds the voxels around each position, or the nearest one. */
VXG_VECTORIZED static void locate(strip *self, const lookup_axis *axes, int dimension, bool nearest)
{
    const int count = self->count;
    EACH_VOXEL(i)
    {
        self->offset[i] = 0;
        self->inside[i] = 1;
    }
    for (int axis = 0; axis < dimension; axis++) {
        const lookup_axis along = axes[axis];
        if (nearest) {
            EACH_VOXEL(i)
            {
                const place at = place_of(self->position[axis][i]);
                self->inside[i] &= is_inside(at, &along);
                self->offset[i] += clamped_offset(at.nearest, &along);
            }
            continue;
        }
        EACH_VOXEL(i)
        {
            const place at = place_of(self->position[axis][i]);
            const neighbours pair = neighbours_of(at, &along);
            self->inside[i] &= is_inside(at, &along);
            self->offset[i] += pair.offset;
            self->step[axis][i] = pair.step;
            self->fraction[axis][i] = pair.fraction;
        }
    }
}

/* ---- Reading. With a constant for the type, each loop is compiled for that type alone. ---- */

#define EACH_TYPE(CASE)                                                                            \
    CASE(VXG_U8, uint8_t)                                                                          \
    CASE(VXG_I8, int8_t)                                                                           \
    CASE(VXG_U16, uint16_t)                                                                        \
    CASE(VXG_I16, int16_t) CASE(VXG_U32, uint32_t) CASE(VXG_I32, int32_t) CASE(VXG_U64, uint64_t)  \
        CASE(VXG_I64, int64_t) CASE(VXG_F32, float) CASE(VXG_F64, double)

INLINED double read_sample(const void *samples, vxg_type type, int64_t offset)
{
    switch (type) {
#define READ(TYPE, T)                                                                              \
    case TYPE:                                                                                     \
        return (double)((const T *)samples)[offset];
        EACH_TYPE(READ)
#undef READ
    default:
        return 0;
    }
}

INLINED void read_typed(const strip *self, const void *samples, vxg_type type, bool blends,
                        const int64_t *offsets, double *restrict values)
{
    const int count = self->count;
    if (!blends) {
        EACH_VOXEL(i) values[i] = read_sample(samples, type, offsets[i]);
        return;
    }
    EACH_VOXEL(i)
    {
        const int64_t low = offsets[i], high = low + self->step[1][i], x = self->step[0][i];
        const double fraction = self->fraction[0][i];
        values[i] = blend(
            blend(read_sample(samples, type, low), read_sample(samples, type, low + x), fraction),
            blend(read_sample(samples, type, high), read_sample(samples, type, high + x), fraction),
            self->fraction[1][i]);
    }
}

/* One component at each offset, or blended over the square that starts there. */
VXG_VECTORIZED static void read_plane(const strip *self, const vxg_view *view, int64_t component,
                                      bool blends, const int64_t *offsets, double *values)
{
    switch (view->type) {
#define READ(TYPE, T)                                                                              \
    case TYPE:                                                                                     \
        read_typed(self, (const T *)view->read + component, TYPE, blends, offsets, values);        \
        break;
        EACH_TYPE(READ)
#undef READ
    default:
        break;
    }
}

VXG_VECTORIZED static bool has_fractions(const strip *self, int axis)
{
    int found = 0;
#pragma omp simd reduction(| : found)
    for (int i = 0; i < self->count; i++)
        found |= self->fraction[axis][i] != 0;
    return found;
}

VXG_VECTORIZED static void read_linear(strip *self, const vxg_view *view, int64_t component,
                                       double *values)
{
    const int count = self->count;
    bool blends = has_fractions(self, 0) || has_fractions(self, 1);
    read_plane(self, view, component, blends, self->offset, values);
    if (view->info->dimension < 3 || !has_fractions(self, 2))
        return;
    EACH_VOXEL(i) self->above[i] = self->offset[i] + self->step[2][i];
    read_plane(self, view, component, blends, self->above, self->planes[1]);
    EACH_VOXEL(i) values[i] = blend(values[i], self->planes[1][i], self->fraction[2][i]);
}

INLINED double spline_value(const void *samples, vxg_type type, int64_t component,
                            const spline_taps taps[3], int depth)
{
    double sum = 0;
    for (int z = 0; z < depth; z++) {
        double plane = 0;
#pragma GCC unroll 4
        for (int y = 0; y < 4; y++) {
            int64_t start = component + taps[2].offsets[z] + taps[1].offsets[y];
            double row = 0;
#pragma GCC unroll 4
            for (int x = 0; x < 4; x++)
                row += taps[0].weights[x] * read_sample(samples, type, start + taps[0].offsets[x]);
            plane += taps[1].weights[y] * row;
        }
        sum += taps[2].weights[z] * plane;
    }
    return sum;
}

VXG_VECTORIZED static void read_spline(strip *self, const vxg_view *view, const lookup_axis *axes)
{
    int dimension = view->info->dimension, depth = dimension == 3 ? 4 : 1;
    int64_t components = view->info->components;
    spline_taps taps[3] = {[1] = {.weights = {1}}, [2] = {.weights = {1}}};
    for (int i = 0; i < self->count; i++) {
        for (int axis = 0; self->inside[i] && axis < dimension; axis++)
            taps[axis] = spline_taps_of(place_of(self->position[axis][i]), &axes[axis]);
        for (int64_t c = 0; c < components; c++)
            self->results[i * components + c] =
                !self->inside[i]        ? 0
                : view->type == VXG_F32 ? spline_value(view->read, VXG_F32, c, taps, depth)
                                        : spline_value(view->read, VXG_F64, c, taps, depth);
    }
}

/* ---- The stages of a strip ---- */

VXG_VECTORIZED static void find_positions(strip *self, const lookup_work *work,
                                          const int64_t index[3])
{
    const resampling_plan *plan = &work->plan;
    const int count = self->count, dimension = work->out->info->dimension;
    const int rule = work->settings->field_rule;
    double(*by)[STRIP] = self->displacement;
    if (rule != NO_FIELD) {
        map_strip(self, plan->to_field, index);
        locate(self, plan->field, dimension, false);
        for (int axis = 0; axis < dimension; axis++)
            read_linear(self, work->field, axis, by[axis]);
    }
    map_strip(self, plan->to_input, index);
    for (int axis = 0; rule != NO_FIELD && axis < dimension; axis++)
        EACH_VOXEL(i)
        {
            const double shift =
                position_along(plan->displaced[axis], by[0][i], by[1][i], by[2][i]);
            self->position[axis][i] += (rule == FIELD_CONTINUES) | self->inside[i] ? shift : 0;
        }
}

static void interpolate(strip *self, const lookup_work *work)
{
    int64_t components = work->in->info->components;
    if (work->settings->interpolator == BSPLINE) {
        read_spline(self, work->in, work->plan.input);
        return;
    }
    for (int64_t c = 0; c < components; c++) {
        double *values = components == 1 ? self->results : self->planes[0];
        if (work->settings->interpolator == LINEAR)
            read_linear(self, work->in, c, values);
        else
            read_plane(self, work->in, c, false, self->offset, values);
        for (int i = 0; components > 1 && i < self->count; i++)
            self->results[i * components + c] = values[i];
    }
}

INLINED void copy_sized(const strip *self, const lookup_work *work, char *to, bool copies_inside,
                        size_t bytes)
{
    const char *nearest = work->original->read;
    const int64_t components = work->out->info->components;
    const bool extrapolates = work->settings->extrapolates;
    const uint64_t outside = work->settings->outside;
    for (int i = 0, count = self->count; i < count; i++, to += components * bytes) {
        if (self->inside[i] && !copies_inside)
            continue;
        for (int64_t c = 0; c < components; c++)
            if (self->inside[i] || extrapolates)
                memcpy(to + c * bytes, nearest + (self->offset[i] + c) * bytes, bytes);
            else
                memcpy(to + c * bytes, &outside, bytes);
    }
}

/* Writes the voxels that need no arithmetic, so that they keep all of their bits. */
static void copy_voxels(const strip *self, const lookup_work *work, int64_t offset,
                        bool copies_inside)
{
    size_t bytes = vxg_type_size(work->out->type);
    char *to = (char *)work->out->write + (size_t)offset * bytes;
    if (bytes == 1)
        copy_sized(self, work, to, copies_inside, 1);
    else if (bytes == 2)
        copy_sized(self, work, to, copies_inside, 2);
    else if (bytes == 4)
        copy_sized(self, work, to, copies_inside, 4);
    else
        copy_sized(self, work, to, copies_inside, 8);
}

static void convert_nearest_outside(strip *self, const lookup_work *work, int64_t offset)
{
    int64_t components = work->out->info->components;
    for (int i = 0; i < self->count; i++) {
        if (self->inside[i])
            continue;
        vxg_load(work->original, self->offset[i], components, VXG_F64, self->results);
        vxg_store(work->out, offset + i * components, components, VXG_F64, self->results);
    }
}

static void resample_strip(strip *self, const lookup_work *work, const int64_t index[VXG_AXES])
{
    const lookup *settings = work->settings;
    int64_t offset = vxg_offset(work->out, index);
    bool keeps_type = work->original->type == work->out->type;
    bool copies_inside = settings->interpolator == NEAREST_NEIGHBOR && keeps_type;
    find_positions(self, work, index);
    locate(self, work->plan.input, settings->output.dimension, settings->interpolator != LINEAR);
    int inside = 0;
#pragma omp simd reduction(+ : inside)
    for (int i = 0; i < self->count; i++)
        inside += self->inside[i];

    if (inside > 0 && !copies_inside) {
        interpolate(self, work);
        vxg_store(work->out, offset, self->count * settings->output.components, VXG_F64,
                  self->results);
        if (inside == self->count)
            return;
    }
    if (settings->extrapolates && settings->interpolator == LINEAR)
        locate(self, work->plan.input, settings->output.dimension, true);
    if (settings->extrapolates && !keeps_type)
        convert_nearest_outside(self, work, offset);
    else
        copy_voxels(self, work, offset, copies_inside);
}

static void resample_brick(void *data, int64_t task, void *scratch)
{
    const lookup_work *work = data;
    const int64_t sides[3] = {STRIP, ROWS, SLICES};
    int64_t first[3], end[3];
    for (int axis = 0; axis < 3; axis++) {
        int64_t bricks = parts(work->plan.size[axis], sides[axis]), start = work->plan.index[axis];
        first[axis] = start + task % bricks * sides[axis];
        end[axis] = smaller(first[axis] + sides[axis], start + work->plan.size[axis]);
        task /= bricks;
    }
    /* The axes that the image lacks stay 0. */
    strip *self = memset(scratch, 0, sizeof *self);
    self->count = (int)(end[0] - first[0]);
    for (int64_t z = first[2]; z < end[2]; z++)
        for (int64_t y = first[1]; y < end[1]; y++)
            resample_strip(self, work, (int64_t[VXG_AXES]){first[0], y, z});
}

vxg_status lookup_on_host(vxg_job *job, lookup_work *work)
{
    const int64_t *size = work->plan.size;
    size_t results = STRIP * (size_t)work->out->info->components * sizeof(double);
    return vxg_job_parallel(job,
                            parts(size[0], STRIP) * parts(size[1], ROWS) * parts(size[2], SLICES),
                            sizeof(strip) + results, resample_brick, work);
}
