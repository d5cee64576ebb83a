// Fills the arrays of a convolution by Fourier transforms, combines them, and takes the result.
#include "../common/window.h"

#include "padded.h"

template <class Input>
__global__ void pad(const Input &in, real *__restrict__ array, const padded_grid &grid)
{
    const chunk at = chunk_number(vxg_thread() / 32, grid.pitch, grid.size[1]);
    if (at.z >= grid.size[2])
        return;
    const int64_t row = source_row(&grid, at);
    const chunk copied = copied_part(&grid, at);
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
    const chunk at = chunk_number(vxg_thread() / 32, result.size[0], result.size[1]);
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

__global__ void multiply(real *__restrict__ spectrum, const real *__restrict__ transfer,
                         int64_t count, real points, bool normalizes, bool conjugates)
{
    const int64_t offset = 2 * vxg_thread();
    if (offset >= count)
        return;
    real own[2], others[2];
    vxg_read<2, true>(spectrum + offset, own);
    vxg_read<2, true>(transfer + offset, others);
    apply_transfer(own, others, 1 / points / (normalizes ? transfer[0] : 1), conjugates);
    vxg_write<2, true>(spectrum + offset, own);
}
