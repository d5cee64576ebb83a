// Fills the arrays of a convolution by Fourier transforms, combines them, and takes the result.
#include "../common/window.h"

#include "padded.h"

template <class Input>
__global__ void pad(const Input &in, real *__restrict__ array, const padded_grid &grid)
{
    const stretch at = stretch_number(vxg_thread() / 32, grid.pitch, grid.size[1]);
    if (at.z >= grid.size[2])
        return;
    const int64_t row = source_row(&grid, at);
    const stretch copied = copied_part(&grid, at);
    const int count = (int)(at.end - at.first);
    const int first = (int)(copied.first - at.first);
    const int end = row < 0 ? first : (int)(copied.end - at.first);
    const int64_t source = row + padded_source(&grid, 0, copied.first) - first;
    real *to = array + (at.z * grid.size[1] + at.y) * grid.pitch + at.first;

    // With no branch between the loads of a round, all of them are in flight at once.
    constexpr int ROUND = 6;
    for (int start = threadIdx.x % 32; start < count; start += 32 * ROUND) {
        real values[ROUND];
#pragma unroll
        for (int i = 0, x = start; i < ROUND; i++, x += 32)
            values[i] = x >= first && x < end ? (real)in.load(source + x) : 0;
#pragma unroll
        for (int i = 0, x = start; i < ROUND; i++, x += 32)
            if (x < count && (row < 0 || (x >= first && x < end)))
                to[x] = values[i];
    }
    for (int rest = threadIdx.x % 32; row >= 0 && rest < count - (end - first); rest += 32) {
        const int x = rest < first ? rest : rest + end - first;
        const int64_t column = padded_source(&grid, 0, at.first + x);
        to[x] = column < 0 ? 0 : (real)in.load(row + column);
    }
}

template <class Output>
__global__ void crop(const real *__restrict__ array, const Output &out, const padded_result &result)
{
    const stretch at = stretch_number(vxg_thread() / 32, result.size[0], result.size[1]);
    if (at.z >= result.size[2])
        return;
    const real *from = array + result.offset + at.z * result.slice + at.y * result.pitch + at.first;
    const int64_t to = (at.z * result.size[1] + at.y) * result.size[0] + at.first;
    const int count = (int)(at.end - at.first);
    constexpr int ROUND = 8;
    for (int start = threadIdx.x % 32; start < count; start += 32 * ROUND) {
        real values[ROUND];
#pragma unroll
        for (int i = 0, x = start; i < ROUND; i++, x += 32)
            values[i] = from[min(x, count - 1)];
#pragma unroll
        for (int i = 0, x = start; i < ROUND; i++, x += 32)
            if (x < count)
                out.store(to + x, vxg_traits<typename Output::type>::is_integer ? rint(values[i])
                                                                                : values[i]);
    }
}

__global__ void combine(real *__restrict__ work, real *__restrict__ other, int64_t count, int how,
                        real points, const real *kernel_sum, bool normalizes, real *mean)
{
    const int64_t offset = 2 * vxg_thread();
    if (offset >= count)
        return;
    real own[2], others[2];
    vxg_read<2, true>(work + offset, own);
    vxg_read<2, true>(other + offset, others);
    const real factor = how == TAKE_RATIO ? least_divisor(*mean)
                                          : spectrum_factor(points, normalizes ? *kernel_sum : 1);
    combine_pair((combination)how, factor, own, others);
    if (how == CONVOLVE && offset == 0)
        *mean = own[0];
    vxg_write<2, true>(work + offset, own);
    if (how == CORRECT)
        vxg_write<2, true>(other + offset, others);
}
