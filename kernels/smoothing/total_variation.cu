// One launch is one iteration, which reads the image and the dual field once and writes the field.
// A thread has WIDTH voxels in a row, and marches along z. It computes the estimate for their
// neighbours in the plane anew, from the L1 cache, which costs less than waiting for other threads.
#include "total_variation.h"

// Where some voxels of a row lie in the field and in the image, and how many the row has left.
struct place {
    int64_t in_field, in_image;
    int room;

    VXG_INLINE place along_x(int step) const
    {
        return {in_field + step, in_image + step, room - step};
    }

    VXG_INLINE place along(const dual_grid &grid, int axis, bool moves = true) const
    {
        const int64_t stride =
            grid.size[0] * (axis > 1 ? grid.size[1] : 1) * (axis > 2 ? grid.size[2] : 1);
        const int64_t moved = in_field + (moves ? grid.stride[axis] : 0);
        return {moved, IS_PADDED ? in_image + (moves ? stride : 0) : moved, room};
    }
};

// The image less the field's divergence. The field is 0 on each axis's last face.
template <int N, bool HAS_FIELD> struct estimate {
    float value[N], field[AXES][N] = {};

    template <class Image>
    VXG_INLINE estimate(const Image &image, const float *dual, const dual_grid &grid, place at,
                        unsigned on_first_faces)
    {
        if constexpr (IS_PADDED && N > 1) {
#pragma unroll
            for (int i = 0; i < N; i++)
                value[i] = i == 0 || i < at.room ? (float)image.load(at.in_image + i) : 0;
        } else {
            image.template load<N>(at.in_image, value);
        }
#pragma unroll
        for (int axis = 0; HAS_FIELD && axis < AXES; axis++) {
            const float *own = dual + axis * grid.voxels + at.in_field;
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
    place first = {};
    int planes; // 0 outside the image
    unsigned on_first_faces = 0, on_last_faces = 0;
    bool reaches_end;

    VXG_INLINE column(const dual_grid &grid, int march)
    {
        const unsigned spans[4] = {blockDim.x * WIDTH, blockDim.y, (unsigned)march, 1};
        const unsigned within[4] = {threadIdx.x * WIDTH, threadIdx.y, 0, 0};
        unsigned block = blockIdx.x;
        int64_t stride = 1;
        planes = 1;
        reaches_end = true;
#pragma unroll
        for (int axis = 0; axis < AXES; axis++) {
            const unsigned blocks = (unsigned)((grid.size[axis] + spans[axis] - 1) / spans[axis]);
            const int64_t index = (int64_t)(block % blocks) * spans[axis] + within[axis];
            const int64_t left = grid.size[axis] - index;
            block /= blocks;
            first.in_field += index * grid.stride[axis];
            first.in_image += index * (IS_PADDED ? stride : grid.stride[axis]);
            first.room = axis == 0 ? (int)min(left, (int64_t)WIDTH) : first.room;
            stride *= grid.size[axis];
            on_first_faces |= (index == 0) << axis;
            on_last_faces |= (left <= (axis == 0 ? WIDTH : 1)) << axis;
            planes = left <= 0 ? 0 : axis == 2 ? planes * (int)min(left, (int64_t)march) : planes;
            reaches_end = axis == 2 ? left <= march : reaches_end;
        }
    }

    VXG_INLINE void advance(const dual_grid &grid)
    {
        first = first.along(grid, 2);
        on_first_faces &= ~4u;
    }
};

// The estimate, with its field moved a step along every axis but z.
template <bool HAS_FIELD, class Image>
VXG_INLINE estimate<WIDTH, HAS_FIELD> step_in_plane(const Image &image, const float *dual,
                                                    const dual_grid &grid, const column &at)
{
    estimate<WIDTH, HAS_FIELD> own(image, dual, grid, at.first, at.on_first_faces);
#pragma unroll
    for (int axis = 0; axis < AXES; axis++) {
        if (axis == 2)
            continue;
        // On the last face, a voxel is its own neighbour.
        const bool is_last = at.on_last_faces >> axis & 1;
        const unsigned faces = is_last && (axis > 0 || WIDTH == 1)
                                   ? at.on_first_faces
                                   : at.on_first_faces & ~(1u << axis);
        const float step = grid.step[axis];
        if (axis == 0) {
            const estimate<1, HAS_FIELD> next(
                image, dual, grid, at.first.along_x(IS_PADDED && is_last ? 0 : WIDTH - is_last),
                IS_PADDED && is_last ? at.on_first_faces : faces);
#pragma unroll
            for (int i = 0; i < WIDTH; i++) {
                const float right = i + 1 < WIDTH ? own.value[i + 1] : next.value[0];
                const bool ends_row = IS_PADDED && is_last && i + 1 >= at.first.room;
                own.field[0][i] -= step * ((ends_row ? own.value[i] : right) - own.value[i]);
            }
        } else {
            const estimate<WIDTH, HAS_FIELD> next(image, dual, grid,
                                                  at.first.along(grid, axis, !is_last), faces);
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
        float *target = next_dual + at.first.in_field;
        auto next = own;
        if constexpr (AXES > 2) {
            at.advance(grid);
            if (left > 1)
                next = step_in_plane<!IS_FIRST>(image, dual, grid, at);
            else if (!at.reaches_end)
                next = estimate<WIDTH, !IS_FIRST>(image, dual, grid, at.first, at.on_first_faces);
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
                own.field[2 % AXES][i] -= grid.step[2] * (next.value[i] - own.value[i]);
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
    for (int left = at.planes; left > 0; left--, at.advance(grid)) {
        const estimate<WIDTH, true> result(image, dual, grid, at.first, at.on_first_faces);
        constexpr int AT_ONCE = IS_PADDED ? 1 : WIDTH;
#pragma unroll
        for (int i = 0; i < WIDTH; i += AT_ONCE)
            if (i < at.first.room)
                out.template store<AT_ONCE>(at.first.in_image + i, result.value + i);
    }
}
