#include "strip.h"

#include <string.h>

VXG_VECTORIZED void strip_map(strip *self, const double map[3][4], const int64_t index[3],
                              int dimension)
{
    const int begin = self->begin, end = self->end;
    const double y = (double)index[1], z = (double)index[2];
    for (int axis = 0; axis < dimension; axis++) {
        const double row[4] = {map[axis][0], map[axis][1], map[axis][2], map[axis][3]};
        EACH_VOXEL(i) self->position[axis][i] = position_along(row, self->x[i], y, z);
    }
}

/* As place_of, without leaving the vector registers: after the addition, the low bits of a double
 * are the fixed-point number. Positions beyond NEAR stay far outside. */
enum { NEAR = 1 << 19 };

INLINED void find_near_places(strip *self, int axis)
{
    typedef double two_doubles __attribute__((vector_size(16)));
    enum { LOW = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, HIGH = 1 - LOW };
#pragma GCC unroll 4
    for (int i = self->begin & -16, end = (self->end + 15) & -16; i < end; i += 4) {
        two_doubles positions[2];
        memcpy(positions, &self->position[axis][i], sizeof positions);
        const four_words a = (four_words)(positions[0] + 0x1.8p20);
        const four_words b = (four_words)(positions[1] + 0x1.8p20);
        const four_words high = SHUFFLED(a, b, HIGH, 2 + HIGH, 4 + HIGH, 6 + HIGH);
        const four_words part = SHUFFLED(a, b, LOW, 2 + LOW, 4 + LOW, 6 + LOW);
        /* A negative sum or a NaN counts as a sum of 0. */
        const four_words below = (high & (four_words)(high <= 0x7ff00000)) - 0x41380000;
        memcpy(&self->below[axis][i], &below, sizeof below);
        memcpy(&self->part[axis][i], &part, sizeof part);
    }
}

static void find_far_places(strip *self, int axis)
{
    for (int i = self->begin & -16; i < ((self->end + 15) & -16); i++) {
        place at = place_of(self->position[axis][i]);
        self->below[axis][i] = at.below;
        self->part[axis][i] = at.part;
    }
}

INLINED int cell_along(strip *self, int axis, int i, const lookup_axis *along, bool nearest,
                       int *inside)
{
    const place at = {self->below[axis][i], self->part[axis][i]};
    *inside &= is_inside(at, along);
    if (!nearest)
        self->part[axis][i] = is_between(at, along) ? at.part : 0;
    return index_in_view(nearest ? nearest_index(at) : at.below, along);
}

INLINED void locate_voxel(strip *self, int i, const lookup_axis *axes, bool has_depth, bool nearest,
                          bool is_small)
{
    int inside = 1;
    const int x = cell_along(self, 0, i, &axes[0], nearest, &inside);
    const int y = cell_along(self, 1, i, &axes[1], nearest, &inside);
    const int z = has_depth ? cell_along(self, 2, i, &axes[2], nearest, &inside) : 0;
    self->offset[i] =
        is_small ? x * (int)axes[0].stride + y * (int)axes[1].stride + z * (int)axes[2].stride
                 : x * axes[0].stride + y * axes[1].stride + z * axes[2].stride;
    self->inside[i] = inside;
}

VXG_VECTORIZED void strip_locate(strip *self, const lookup_axis *axes, int dimension, bool nearest)
{
    const int begin = self->begin, end = self->end;
    const lookup_axis along[3] = {axes[0], axes[1], axes[2]};
    for (int axis = 0; axis < dimension; axis++) {
        if (along[axis].length < NEAR)
            find_near_places(self, axis);
        else
            find_far_places(self, axis);
    }
    if (along[2].stride * (along[2].last - along[2].first + 1) > INT32_MAX) {
        EACH_VOXEL(i) locate_voxel(self, i, along, true, nearest, false);
    } else if (dimension == 3 && nearest) {
        EACH_VOXEL(i) locate_voxel(self, i, along, true, true, true);
    } else if (dimension == 3) {
        EACH_VOXEL(i) locate_voxel(self, i, along, true, false, true);
    } else if (nearest) {
        EACH_VOXEL(i) locate_voxel(self, i, along, false, true, true);
    } else {
        EACH_VOXEL(i) locate_voxel(self, i, along, false, false, true);
    }
}

/* One component of a view, and the number of axes along which its cells are blended. */
typedef struct source {
    const char *samples;
    int64_t strides[3], last;
    int axes;
} source;

/* Where a cell reaches beyond its row or slice, the fraction is 0 and any sample will do. */
INLINED void gather_edges(strip *self, source from, int edges, bool is_packed, int64_t bytes)
{
    const int64_t *strides = from.strides, ahead = self->ahead;
    const int64_t starts[4] = {0, strides[1], strides[2], strides[1] + strides[2]};
    const int64_t last_whole = from.last - starts[edges - 1] - strides[0];
    for (int64_t i = self->begin, end = self->end; i < end; i++) {
        const int64_t offset = self->offset[i];
        __builtin_prefetch(from.samples + (offset + ahead) * bytes, 0, 2);
        if (__builtin_expect(offset > last_whole, false)) {
            for (int64_t corner = 0; corner < 2 * edges; corner++) {
                int64_t sample =
                    smaller(offset + starts[corner / 2] + corner % 2 * strides[0], from.last);
                memcpy((char *)self->pairs[corner / 2] + (corner % 2 + 2 * i) * bytes,
                       from.samples + sample * bytes, (size_t)bytes);
            }
            continue;
        }
#pragma GCC unroll 4
        for (int edge = 0; edge < edges; edge++) {
            char *pair = (char *)self->pairs[edge] + 2 * bytes * i;
            const char *low = from.samples + (offset + starts[edge]) * bytes;
            memcpy(pair, low, (is_packed ? 2 : 1) * (size_t)bytes);
            if (!is_packed)
                memcpy(pair + bytes, low + strides[0] * bytes, (size_t)bytes);
        }
    }
}

INLINED void gather(strip *self, source from, int64_t bytes)
{
    if (from.axes == 0)
        for (int i = self->begin, end = self->end; i < end; i++)
            memcpy((char *)self->pairs[0] + bytes * i, from.samples + self->offset[i] * bytes,
                   (size_t)bytes);
    else if (from.strides[0] == 1 && from.axes == 3)
        gather_edges(self, from, 4, true, bytes);
    else if (from.strides[0] == 1)
        gather_edges(self, from, 2, true, bytes);
    else if (from.axes == 3)
        gather_edges(self, from, 4, false, bytes);
    else
        gather_edges(self, from, 2, false, bytes);
}

/* A neighbour that has no weight does not spread its infinity or NaN. A mask sees to that, since
 * the compiler would turn a condition into a branch. */
#define DEFINE_BLEND(name, T, Bits)                                                                \
    INLINED T name(T low, T high, T fraction)                                                      \
    {                                                                                              \
        union {                                                                                    \
            T value;                                                                               \
            Bits bits;                                                                             \
        } change = {fraction * (low - high)};                                                      \
        change.bits &= -(Bits)(fraction != 0);                                                     \
        return low - change.value;                                                                 \
    }
DEFINE_BLEND(blend_singles, float, uint32_t)
DEFINE_BLEND(blend, double, uint64_t)

#define ALONG_X(mix, edge) mix(pairs[edge][2 * i], pairs[edge][2 * i + 1], FRACTION(0))
#define ALONG_Y(mix, edge) mix(ALONG_X(mix, edge), ALONG_X(mix, (edge) + 1), FRACTION(1))
#define BLEND(mix, T)                                                                              \
    typedef T __attribute__((may_alias)) sample;                                                   \
    const sample *pairs[4] = {(const sample *)self->pairs[0], (const sample *)self->pairs[1],      \
                              (const sample *)self->pairs[2], (const sample *)self->pairs[3]};     \
    if (axes == 3) {                                                                               \
        EACH_VOXEL(i) values[i] = mix(ALONG_Y(mix, 0), ALONG_Y(mix, 2), FRACTION(2));              \
    } else if (axes == 2) {                                                                        \
        EACH_VOXEL(i) values[i] = ALONG_Y(mix, 0);                                                 \
    } else {                                                                                       \
        EACH_VOXEL(i) values[i] = pairs[0][i];                                                     \
    }
#define BLEND_CASE(TYPE, T)                                                                        \
    case TYPE: {                                                                                   \
        BLEND(blend, T) break;                                                                     \
    }

VXG_VECTORIZED void strip_blend_f32(strip *self, int axes, float *values)
{
    const int begin = self->begin, end = self->end;
#define FRACTION(axis) single_fraction(self->part[axis][i])
    BLEND(blend_singles, float)
#undef FRACTION
}

VXG_VECTORIZED void strip_blend_f64(strip *self, vxg_type type, int axes, double *values)
{
    const int begin = self->begin, end = self->end;
#define FRACTION(axis) self->fraction[axis][i]
    switch (type) {
        BLEND_CASE(VXG_U8, uint8_t)
        BLEND_CASE(VXG_I8, int8_t)
        BLEND_CASE(VXG_U16, uint16_t)
        BLEND_CASE(VXG_I16, int16_t)
        BLEND_CASE(VXG_U32, uint32_t)
        BLEND_CASE(VXG_I32, int32_t)
        BLEND_CASE(VXG_U64, uint64_t)
        BLEND_CASE(VXG_I64, int64_t)
        BLEND_CASE(VXG_F32, float)
        BLEND_CASE(VXG_F64, double)
    default:
        break;
    }
#undef FRACTION
}

static bool has_fractions(const strip *self, int axis)
{
    for (int i = self->begin; i < self->end; i++)
        if (self->part[axis][i] != 0)
            return true;
    return false;
}

VXG_VECTORIZED int strip_find_fractions(strip *self, int dimension, vxg_type type)
{
    const int begin = self->begin, end = self->end;
    int axes = dimension == 3 && has_fractions(self, 2)           ? 3
               : has_fractions(self, 0) || has_fractions(self, 1) ? 2
                                                                  : 0;
    for (int axis = 0; type == VXG_F64 && axis < axes; axis++) {
        EACH_VOXEL(i)
        self->fraction[axis][i] = fraction_of(self->position[axis][i],
                                              (place){self->below[axis][i], self->part[axis][i]});
    }
    return axes;
}

void strip_gather(strip *self, const vxg_view *view, const lookup_axis *along, int64_t component,
                  int axes)
{
    int64_t bytes = (int64_t)vxg_type_size(view->type);
    source from = {(const char *)view->read + component * bytes,
                   {along[0].stride, along[1].stride, along[2].stride},
                   view->samples - 1 - component,
                   axes};
    FOR_SIZE(bytes, gather, self, from);
}

/* Sums along y and z first, so that the four columns along x fill a vector. */
INLINED double spline_value(const void *samples, vxg_type type, int64_t component,
                            const spline_taps taps[3], int depth, bool is_packed)
{
    typedef double four_doubles __attribute__((vector_size(32)));
    four_doubles columns = {0};
    double sum = 0;
    for (int z = 0; z < depth; z++) {
        four_doubles plane = {0};
#pragma GCC unroll 4
        for (int y = 0; y < 4; y++) {
            const int64_t row = component + taps[2].offsets[z] + taps[1].offsets[y];
            double values[4];
#pragma GCC unroll 4
            for (int x = 0; x < 4; x++) {
                int64_t at = row + (is_packed ? taps[0].offsets[0] + x : taps[0].offsets[x]);
                values[x] =
                    type == VXG_F32 ? ((const float *)samples)[at] : ((const double *)samples)[at];
            }
            plane +=
                taps[1].weights[y] * (four_doubles){values[0], values[1], values[2], values[3]};
        }
        columns += taps[2].weights[z] * plane;
    }
#pragma GCC unroll 4
    for (int x = 0; x < 4; x++)
        sum += taps[0].weights[x] * columns[x];
    return sum;
}

VXG_VECTORIZED void strip_read_spline(strip *self, const vxg_view *view, const lookup_axis *axes)
{
    int dimension = view->info->dimension, depth = dimension == 3 ? 4 : 1;
    int64_t components = view->info->components, bytes = (int64_t)vxg_type_size(view->type);
    spline_taps taps[3] = {[1] = {.weights = {1}}, [2] = {.weights = {1}}};
    for (int i = self->begin; i < self->end; i++) {
        __builtin_prefetch((const char *)view->read + (self->offset[i] + self->ahead) * bytes, 0,
                           2);
        for (int axis = 0; self->inside[i] && axis < dimension; axis++)
            taps[axis] = spline_taps_of(self->position[axis][i], place_of(self->position[axis][i]),
                                        &axes[axis]);
        bool is_packed = components == 1 && taps[0].offsets[3] == taps[0].offsets[0] + 3;
        for (int64_t c = 0; c < components; c++)
            self->results[i * components + c] =
                !self->inside[i] ? 0
                : !is_packed     ? spline_value(view->read, view->type, c, taps, depth, false)
                : view->type == VXG_F32 ? spline_value(view->read, VXG_F32, 0, taps, depth, true)
                                        : spline_value(view->read, VXG_F64, 0, taps, depth, true);
    }
}
