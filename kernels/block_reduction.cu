// OPERATION, LANES and ROUNDS are defined by the launch, and so are the types `coordinate` and
// `total`. LANES threads share an output sample, and take turns along x.
#include "block_reduction.h"

VXG_INLINE total combine(total result, total value)
{
    return OPERATION == BLOCK_MEAN ? result + value : value > result ? value : result;
}

template <class Input, class Output>
__global__ void reduce_blocks(const Input &in, const Output &out, int64_t count,
                              const block_plan &plan)
{
    const int64_t sample = vxg_thread() / LANES;
    if (sample >= count)
        return;
    coordinate rest = (coordinate)sample / (coordinate)plan.components;
    coordinate first = sample - rest * plan.components;
    coordinate factors[4], strides[4];
#pragma unroll
    for (int axis = 0; axis < 4; axis++) {
        factors[axis] = plan.factors[axis];
        strides[axis] = plan.strides[axis];
        first += rest % (coordinate)plan.size[axis] * factors[axis] * strides[axis];
        rest /= (coordinate)plan.size[axis];
    }
    // Without the axes on which blocks are flat, the innermost loop has loads to overlap.
#pragma unroll
    for (int turn = 0; turn < 3; turn++) {
        const bool is_flat = factors[0] == 1;
#pragma unroll
        for (int axis = 0; axis < 4; axis++) {
            factors[axis] = !is_flat ? factors[axis] : axis < 3 ? factors[(axis + 1) % 4] : 1;
            strides[axis] = is_flat ? strides[(axis + 1) % 4] : strides[axis];
        }
    }

    total result = OPERATION == BLOCK_MEAN ? 0 : vxg_traits<total>::lowest;
    for (coordinate t = 0; t < factors[3]; t++)
        for (coordinate z = 0; z < factors[2]; z++)
            for (coordinate y = 0; y < factors[1]; y++) {
                const coordinate row = first + t * strides[3] + z * strides[2] + y * strides[1];
#pragma unroll 8
                for (coordinate x = threadIdx.x % LANES; x < factors[0]; x += LANES)
                    result = combine(result, in.load(row + x * strides[0]));
            }
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        result = combine(result, __shfl_down_sync(~0u, result, distance));
    if constexpr (OPERATION == BLOCK_MEAN)
        result = ROUNDS ? floor(result * plan.weight + 0.5) : result * plan.weight;
    if (threadIdx.x % LANES == 0)
        out.store(sample, result);
}
