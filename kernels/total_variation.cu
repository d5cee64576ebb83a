// One launch is one iteration, which reads the image and the dual field once and writes the field.
// A thread has WIDTH voxels in a row, and marches along z. It computes the estimate for their
// neighbours in the plane anew, from the L1 cache, which costs less than waiting for other threads.
#include "total_variation.h"

// The image less the field's divergence. The field is 0 on each axis's last face.
template <int N, bool HAS_FIELD> struct estimate {
    float value[N], field[AXES][N] = {};

    template <class Image>
    VXG_INLINE estimate(const Image &image, const float *dual, const dual_grid &grid,
                        int64_t offset, unsigned on_first_faces)
    {
        image.template load<N>(offset, value);
#pragma unroll
        for (int axis = 0; HAS_FIELD && axis < AXES; axis++) {
            const float *own = dual + axis * grid.voxels + offset;
            const bool is_first = on_first_faces >> axis & 1;
            float before[N] = {};
            vxg_read<N, true>(own, field[axis]);
            if (axis > 0 && !is_first)
                vxg_read<N, true>(own - grid.stride[axis], before);
            if (axis == 0 && !is_first)
                before[0] = own[-1];
#pragma unroll
            for (int i = 0; i < N; i++)
                value[i] -= (field[axis][i] - (axis == 0 && i ? field[0][i - 1] : before[i])) *
                            grid.rate[axis];
        }
    }
};

// The voxels of a thread. Each face has a bit for its axis.
struct column {
    int64_t offset;
    int planes; // 0 outside the image
    unsigned on_first_faces = 0, on_last_faces = 0;
    bool reaches_end;

    VXG_INLINE column(const dual_grid &grid, int march)
    {
        const unsigned spans[4] = {blockDim.x * WIDTH, blockDim.y, (unsigned)march, 1};
        const unsigned within[4] = {threadIdx.x * WIDTH, threadIdx.y, 0, 0};
        unsigned block = blockIdx.x;
        offset = 0;
        planes = 1;
        reaches_end = true;
#pragma unroll
        for (int axis = 0; axis < AXES; axis++) {
            const unsigned blocks = (unsigned)((grid.size[axis] + spans[axis] - 1) / spans[axis]);
            const int64_t index = (int64_t)(block % blocks) * spans[axis] + within[axis];
            const int64_t left = grid.size[axis] - index;
            block /= blocks;
            offset += index * grid.stride[axis];
            on_first_faces |= (index == 0) << axis;
            on_last_faces |= (left == (axis == 0 ? WIDTH : 1)) << axis;
            planes = left <= 0 ? 0 : axis == 2 ? planes * (int)min(left, (int64_t)march) : planes;
            reaches_end = axis == 2 ? left <= march : reaches_end;
        }
    }

    VXG_INLINE void advance(const dual_grid &grid)
    {
        offset += grid.stride[2];
        on_first_faces &= ~4u;
    }
};

// The estimate, with its field moved a step along every axis but z.
template <bool HAS_FIELD, class Image>
VXG_INLINE estimate<WIDTH, HAS_FIELD> step_in_plane(const Image &image, const float *dual,
                                                    const dual_grid &grid, const column &at)
{
    estimate<WIDTH, HAS_FIELD> own(image, dual, grid, at.offset, at.on_first_faces);
#pragma unroll
    for (int axis = 0; axis < AXES; axis++) {
        if (axis == 2)
            continue;
        // On the last face, a voxel is its own neighbour.
        const bool is_last = at.on_last_faces >> axis & 1;
        const unsigned faces = is_last && (axis > 0 || WIDTH == 1)
                                   ? at.on_first_faces
                                   : at.on_first_faces & ~(1u << axis);
        const float step = grid.step * grid.rate[axis];
        if (axis == 0) {
            const estimate<1, HAS_FIELD> next(image, dual, grid, at.offset + WIDTH - is_last,
                                              faces);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                own.field[0][i] -=
                    step * ((i + 1 < WIDTH ? own.value[i + 1] : next.value[0]) - own.value[i]);
        } else {
            const estimate<WIDTH, HAS_FIELD> next(
                image, dual, grid, at.offset + (is_last ? 0 : grid.stride[axis]), faces);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                own.field[axis][i] -= step * (next.value[i] - own.value[i]);
        }
    }
    return own;
}

VXG_INLINE void store_shrunk(float *dual, const dual_grid &grid, float (&field)[AXES][WIDTH])
{
#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
        float squares = 0;
#pragma unroll
        for (int axis = 0; axis < AXES; axis++)
            squares += field[axis][i] * field[axis][i];
        const float factor = shrinkage(squares, grid.gamma);
#pragma unroll
        for (int axis = 0; axis < AXES; axis++)
            field[axis][i] *= factor;
    }
#pragma unroll
    for (int axis = 0; axis < AXES; axis++)
        vxg_write<WIDTH, true>(dual + axis * grid.voxels, field[axis]);
}

template <class Image>
__global__ void iterate(const Image &image, const float *__restrict__ dual,
                        float *__restrict__ next_dual, const dual_grid &grid, int march)
{
    column at(grid, march);
    if (at.planes == 0)
        return;
    auto own = step_in_plane<!IS_FIRST>(image, dual, grid, at);
    for (int left = at.planes; left > 0; left--) {
        float *target = next_dual + at.offset;
        auto next = own;
        if constexpr (AXES > 2) {
            at.advance(grid);
            if (left > 1)
                next = step_in_plane<!IS_FIRST>(image, dual, grid, at);
            else if (!at.reaches_end)
                next = estimate<WIDTH, !IS_FIRST>(image, dual, grid, at.offset, at.on_first_faces);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                own.field[2 % AXES][i] -= grid.step * grid.rate[2] * (next.value[i] - own.value[i]);
        }
        store_shrunk(target, grid, own.field);
        own = next;
    }
}

template <class Image, class Output>
__global__ void finish(const Image &image, const float *__restrict__ dual, const Output &out,
                       const dual_grid &grid, int march)
{
    column at(grid, march);
    for (int left = at.planes; left > 0; left--, at.advance(grid))
        out.template store<WIDTH>(
            at.offset,
            estimate<WIDTH, true>(image, dual, grid, at.offset, at.on_first_faces).value);
}
