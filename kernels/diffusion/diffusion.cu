// A thread has ROWS voxels of one column, and marches along z with three slices of them and of
// their neighbours in registers. It loads single samples, so that no width is slower than another.
#include "../common/block_sum.cuh"
#include "../common/window.h"
#include "diffusion_step.h"

// In f32, each of these is one instruction, good to two units in the last place.
#ifndef VXG_SIM
#define APPROXIMATE(name, instruction)                                                             \
    VXG_INLINE float name(float x)                                                                 \
    {                                                                                              \
        asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x));                                      \
        return x;                                                                                  \
    }
APPROXIMATE(power_of_two, "ex2")
APPROXIMATE(inverse_root, "rsqrt")
APPROXIMATE(root, "sqrt")

// Division proper has a branch for extreme values, which would keep later loads waiting.
VXG_INLINE double quotient(double dividend, double divisor)
{
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(divisor));
    const double error = fma(-divisor, inverse, 1.0);
    return dividend * fma(fma(error, error, error), inverse, inverse);
}
#endif

template <class T> VXG_INLINE T power_of_two(T x)
{
    return exp2(x);
}

template <class T> VXG_INLINE T inverse_root(T x)
{
    return rsqrt(x);
}

template <class T> VXG_INLINE T root(T x)
{
    return sqrt(x);
}

template <class T> VXG_INLINE T quotient(T dividend, T divisor)
{
    return dividend / divisor;
}

VXG_INLINE real positive_part(real x)
{
    return fmax(x, (real)0);
}

#include "diffusion.h"

constexpr int SLICE = NEXT_ROW * (ROWS + 2), NEXT_SLICE = IS_VOLUME ? SLICE : 0;

template <class T> struct column {
    const T *in;
    const window &box;
    coordinate first[3]; // in the piece of output
    // The parts of an offset in the input. Unsigned ones spare the arithmetic in 64 bits.
    offset columns[NEXT_ROW], rows[ROWS + 2], prefetched;
    real values[3 * SLICE];

    VXG_INLINE column(const T *in, const window &box, int march) : in(in), box(box)
    {
        const unsigned spans[3] = {blockDim.x, blockDim.y * ROWS, (unsigned)march};
        const unsigned within[3] = {threadIdx.x, threadIdx.y * ROWS, 0};
        unsigned block = blockIdx.x;
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            const unsigned blocks = (unsigned)((size(axis) - 1) / spans[axis] + 1);
            first[axis] = (coordinate)(block % blocks) * spans[axis] + within[axis];
            block /= blocks;
        }
#pragma unroll
        for (int x = 0; x < NEXT_ROW; x++)
            columns[x] = source(0, x);
#pragma unroll
        for (int y = 0; y < ROWS + 2; y++)
            rows[y] = source(1, y) * (offset)box.input_size[0];
        prefetched = source(1, 1 + threadIdx.x % ROWS) * (offset)box.input_size[0] + columns[1];
    }

    VXG_INLINE coordinate size(int axis) const
    {
        return (coordinate)box.output_size[axis];
    }

    VXG_INLINE offset source(int axis, int tap) const
    {
        const coordinate moved =
            first[axis] + (coordinate)(box.start[axis] - box.input_index[axis]) + tap;
        return max(min(moved, (coordinate)box.input_size[axis] - 1), (coordinate)0);
    }

    VXG_INLINE offset slice(int z) const
    {
        return source(2, z) * (offset)(box.input_size[0] * box.input_size[1]);
    }

    VXG_INLINE void advance_to(int z)
    {
#pragma unroll
        for (int i = 0; i < SLICE; i++) {
            values[i] = values[SLICE + i];
            values[SLICE + i] = values[2 * SLICE + i];
            values[2 * SLICE + i] = (real)in[slice(z) + rows[i / NEXT_ROW] + columns[i % NEXT_ROW]];
        }
        if (IS_VOLUME && PREFETCHED)
            vxg_prefetch(in + (slice(z + PREFETCHED) + prefetched));
    }

    // Calls visit(u, its offset in the output, is_inside) for each voxel. DEPTH slices at a time
    // have no branch between them, so that they share their faces.
    template <class Visit> VXG_INLINE void traverse(int march, Visit visit)
    {
        if (first[0] >= size(0) || first[1] >= size(1))
            return;
        const int slices = IS_VOLUME ? (int)min(size(2) - first[2], (coordinate)march) : 1;
        if (IS_VOLUME) {
            advance_to(0);
            advance_to(1);
        }
#pragma unroll 1
        for (int group = 0; group < slices; group += DEPTH) {
#pragma unroll
            for (int z = group; z < group + DEPTH; z++) {
                advance_to(z + 2);
                const offset top =
                    (((offset)first[2] + z) * size(1) + first[1]) * size(0) + first[0];
#pragma unroll
                for (int y = 0; y < ROWS; y++)
                    visit(values + 2 * SLICE - NEXT_SLICE + (y + 1) * NEXT_ROW + 1,
                          top + (offset)y * size(0), z < slices && first[1] + y < size(1));
            }
        }
    }
};

template <class T>
__global__ void take_step(const T *__restrict__ in, real *__restrict__ out, const double *found,
                          const window &box, const diffusion_step &step, int march)
{
    const conductance flow =
        SCHEME > CURVATURE_FLOW ? *(const conductance *)found : plain_conductance(1);
    const coefficients by = coefficients_for(&step, flow);
    column<T>(in, box, march).traverse(march, [&](const real *u, offset at, bool is_inside) {
        const real value = stepped((diffusion_scheme)SCHEME, u, NEXT_SLICE, by);
        if (is_inside)
            out[at] = value;
    });
}

template <class T>
__global__ void sum_squared_gradients(const T *__restrict__ in, double *sums, const double *found,
                                      int turn, const window &box, const diffusion_step &step,
                                      int march)
{
    const double scale = measuring_scale((const conductance *)found, turn);
    if (scale == 0)
        return;
    const coefficients by = coefficients_for(&step, plain_conductance(scale));
    real own = 0;
    column<T>(in, box, march).traverse(march, [&](const real *u, offset, bool is_inside) {
        const real squares = counted_gradient(u, NEXT_SLICE, by);
        own += is_inside ? squares : 0;
    });
    const double sum = block_sum(own);
    if (threadIdx.x == 0 && threadIdx.y == 0)
        sums[blockIdx.x] = sum;
}
