// The means of blocks. A thread gives RUN output samples, which are spread evenly over a row. Or
// LANES threads share one, and take turns along x.
#include "block_reduction.h"

// Without the axes on which blocks are flat, the innermost loop has loads to overlap.
VXG_INLINE void drop_flat_axes(coordinate *factors, coordinate *strides)
{
#pragma unroll
    for (int turn = 0; turn < 3; turn++) {
        const bool is_flat = factors[0] == 1;
#pragma unroll
        for (int axis = 0; axis < 4; axis++) {
            factors[axis] = !is_flat ? factors[axis] : axis < 3 ? factors[(axis + 1) % 4] : 1;
            strides[axis] = is_flat ? strides[(axis + 1) % 4] : strides[axis];
        }
    }
}

// The result is that of the first of the threads that share it.
VXG_INLINE total add_threads(total result, int lanes)
{
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        result += __shfl_down_sync(~0u, result, distance);
    return result;
}

template <class Input, class Output>
__global__ void reduce_blocks(const Input &in, const Output &out, int64_t count, int given_lanes,
                              const block_plan &plan)
{
    const int lanes = LANES ? LANES : given_lanes;
    if (vxg_thread() / lanes >= count)
        return;
    const coordinate number = (coordinate)(vxg_thread() / lanes);
    const coordinate components = (coordinate)plan.components, width = (coordinate)plan.size[0];
    const coordinate apart = (width + RUN - 1) / RUN, component = number % components;
    const coordinate own_x = number / components % apart, own_row = number / components / apart;
    coordinate first = component, factors[4], strides[4], moves[RUN];
#pragma unroll
    for (coordinate axis = 0, rest = own_row; axis < 4; axis++) {
        factors[axis] = plan.factors[axis];
        strides[axis] = plan.strides[axis];
        if (axis > 0) {
            first += (axis < 3 ? rest % (coordinate)plan.size[axis] : rest) * factors[axis] *
                     strides[axis];
            rest /= (coordinate)plan.size[axis];
        }
    }
    total results[RUN];
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        moves[i] = min(own_x + i * apart, width - 1) * factors[0] * strides[0];
        results[i] = 0;
    }
    drop_flat_axes(factors, strides);

    for (coordinate t = 0; t < factors[3]; t++)
        for (coordinate z = 0; z < factors[2]; z++)
            for (coordinate y = 0; y < factors[1]; y++) {
                const coordinate row = first + t * strides[3] + z * strides[2] + y * strides[1];
#pragma unroll(8 / RUN)
                for (coordinate x = threadIdx.x % lanes; x < factors[0]; x += lanes)
#pragma unroll
                    for (int i = 0; i < RUN; i++)
                        results[i] += in.load(row + x * strides[0] + moves[i]);
            }
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const total result = add_threads(results[i], lanes);
        const coordinate x = own_x + i * apart,
                         sample = (own_row * width + x) * components + component;
        if (threadIdx.x % lanes == 0 && x < width)
            out.store(sample, ROUNDS ? floor(result * plan.weight + 0.5) : result * plan.weight);
    }
}
