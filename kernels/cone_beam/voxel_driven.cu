// Voxel-driven back-projection. A block has 16 by 16 columns of voxels along y, the axis of
// rotation, and each thread sums one column's COLUMN voxels in registers. For each view, the block
// copies its shadow on the detector into shared memory, where the four reads of a voxel cost least.
// A shadow that is too large is read where it lies.
#include "voxel_driven.h"

constexpr int SIDE = 16, THREADS = SIDE * SIDE;
// A warp's 8 by 4 columns meet about 16 pixels in a few rows, which this pitch puts in other banks.
constexpr int WIDEST = 64, PITCH = 80, TALLEST = 3 * COLUMN;

enum shadow_kind { OFF_DETECTOR, IN_TILE, TOO_LARGE };

struct shadow {
    int left, top, width, height;
    shadow_kind kind;
};

VXG_INLINE shadow shadow_of(const view_batch &batch, const view_matrix &view, const int first[3])
{
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    bool is_before_source = true;
#pragma unroll 1
    for (int corner = 0; corner < 8; corner++) {
        const detector_point point = project_voxel(&view, first[0] + (corner & 1 ? SIDE - 1 : 0),
                                                   first[1] + (corner & 2 ? COLUMN - 1 : 0),
                                                   first[2] + (corner & 4 ? SIDE - 1 : 0));
        is_before_source &= point.magnification > 0;
        low[0] = fminf(low[0], point.a), high[0] = fmaxf(high[0], point.a);
        low[1] = fminf(low[1], point.b), high[1] = fmaxf(high[1], point.b);
    }
    if (IS_CYLINDRICAL || !is_before_source)
        return {0, 0, 0, 0, TOO_LARGE};
    if (!(high[0] > -1 && high[1] > -1 && low[0] < batch.width && low[1] < batch.height))
        return {0, 0, 0, 0, OFF_DETECTOR};
    // The margins cover the second sample, packets and rounding.
    if (!(high[0] - low[0] < WIDEST - 7 && high[1] - low[1] < TALLEST - 4))
        return {0, 0, 0, 0, TOO_LARGE};
    const int left = (int)floorf(low[0] - 0.25f) & ~3, top = (int)floorf(low[1] - 0.25f);
    return {left, top, (int)floorf(high[0] + 0.25f) + 2 - left,
            (int)floorf(high[1] + 0.25f) + 2 - top, IN_TILE};
}

template <class Input>
VXG_INLINE void fill_tile(const Input &in, int64_t slice, const view_batch &batch, shadow part,
                          float *tile)
{
    constexpr int LANES = WIDEST / 4, ROWS = THREADS / LANES;
    const int x = threadIdx.x % LANES * 4, a = part.left + x;
    float values[TALLEST / ROWS][4] = {};
#pragma unroll
    for (int i = 0; i < TALLEST / ROWS; i++) {
        const int y = threadIdx.x / LANES + i * ROWS, b = part.top + y;
#pragma unroll
        for (int k = 0; k < 4; k += PACKET)
            if (x < part.width && y < part.height && (unsigned)b < batch.height &&
                (unsigned)(a + k) < batch.width)
                in.template load<PACKET>(slice + (b * batch.width + a + k), values[i] + k);
    }
    __syncthreads(); // the last view's tile has been read
#pragma unroll
    for (int i = 0; i < TALLEST / ROWS; i++) {
        const int y = threadIdx.x / LANES + i * ROWS;
        if (x < part.width && y < part.height)
            vxg_write<4, true>(tile + y * PITCH + x, values[i]);
    }
    __syncthreads();
}

// The whole and the fractional part of a value from 1/4 on, without the slow conversion unit.
VXG_INLINE int split(float value, float &fraction)
{
    const float shift = 12582912.0f,
                rounded = (value - 0.5f) + shift; // 1.5 * 2^23 leaves no fraction
    fraction = value - (rounded - shift);
    return __float_as_int(rounded) - __float_as_int(shift);
}

VXG_INLINE float weight_of(detector_point point)
{
    return IS_WEIGHTED ? point.magnification * point.magnification : 1;
}

VXG_INLINE void add_from_tile(const float *tile, shadow part, const view_matrix &view, float x,
                              float y, float z, float sums[COLUMN])
{
    detector_point point = project_voxel(&view, x, y, z);
    const float step = view.rows[1][1] * point.magnification, start = point.b - part.top;
#pragma unroll
    for (int i = 0; i < COLUMN; i++) {
        if (!IS_UPRIGHT)
            point = project_voxel(&view, x, y + i, z);
        float across, down;
        const int column = split(point.a - part.left, across);
        const int row = split(IS_UPRIGHT ? fmaf(step, (float)i, start) : point.b - part.top, down);
        const float right = across * weight_of(point), left = weight_of(point) - right;
        const float *pixel = tile + column + row * PITCH;
        const float upper = fmaf(right, pixel[1], left * pixel[0]);
        const float lower = fmaf(right, pixel[PITCH + 1], left * pixel[PITCH]);
        sums[i] = fmaf(down, lower - upper, sums[i] + upper);
    }
}

template <class Input>
__device__ __noinline__ float from_memory(const Input &in, int64_t slice, const view_batch &batch,
                                          const view_matrix &view, float x, float y, float z)
{
    detector_point point = project_voxel(&view, x, y, z);
    if (IS_CYLINDRICAL)
        point = onto_cylinder(&batch, &view, point);
    if (!is_on_detector(&batch, point))
        return 0;
    const float left = floorf(point.a), top = floorf(point.b);
    const auto pixel = [&](int a, int b) {
        const bool exists = (unsigned)a < batch.width && (unsigned)b < batch.height;
        return exists ? (float)in.load(slice + (b * batch.width + a)) : 0.0f;
    };
    const auto row = [&](int b) {
        const float first = pixel((int)left, b);
        return fmaf(point.a - left, pixel((int)left + 1, b) - first, first);
    };
    const float upper = row((int)top);
    return weight_of(point) * fmaf(point.b - top, row((int)top + 1) - upper, upper);
}

template <class Input>
__global__ void back_project(const Input &in, float *volume, const view_batch &batch)
{
    __shared__ __align__(16) float tile[TALLEST * PITCH];
    __shared__ shadow shadows[VIEWS_IN_A_BATCH];

    // Blocks that run together lie at one height, and so share a band of the detector in the cache.
    const int64_t *size = batch.volume_size;
    const unsigned across = (size[0] + SIDE - 1) / SIDE, deep = (size[2] + SIDE - 1) / SIDE;
    const int first[3] = {(int)(blockIdx.x % across) * SIDE,
                          (int)(blockIdx.x / across / deep) * COLUMN,
                          (int)(blockIdx.x / across % deep) * SIDE};
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int x = first[0] + warp % 2 * 8 + lane % 8, z = first[2] + warp / 2 * 4 + lane / 8;
    if (threadIdx.x < batch.count)
        shadows[threadIdx.x] = shadow_of(batch, batch.views[threadIdx.x], first);
    __syncthreads();

    float sums[COLUMN] = {};
#pragma unroll 1
    for (int number = 0; number < batch.count; number++) {
        const shadow part = shadows[number];
        const view_matrix &view = batch.views[number];
        const int64_t slice = (batch.first_slice + number) * batch.width * batch.height;
        if (part.kind == IN_TILE) {
            fill_tile(in, slice, batch, part, tile);
            add_from_tile(tile, part, view, x, first[1], z, sums);
        } else if (part.kind == TOO_LARGE) {
#pragma unroll
            for (int i = 0; i < COLUMN; i++)
                sums[i] += from_memory(in, slice, batch, view, x, first[1] + i, z);
        }
    }
    if (x >= size[0] || z >= size[2])
        return;
    float *voxel = volume + (z * size[1] + first[1]) * size[0] + x;
#pragma unroll
    for (int i = 0; i < COLUMN; i++)
        if (batch.adds && first[1] + i < size[1])
            sums[i] += voxel[i * size[0]];
#pragma unroll
    for (int i = 0; i < COLUMN; i++)
        if (first[1] + i < size[1])
            voxel[i * size[0]] = sums[i];
}
