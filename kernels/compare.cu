// Each block sums its own stretch of samples, and one block then sums those sums. The order is
// fixed, so every run gives the same bits.
#include "compare.h"

constexpr int PACKETS = 2; // that a thread has in flight from each image

VXG_INLINE differences merge_warp(differences own)
{
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        const auto other = [&](double value) { return __shfl_down_sync(~0u, value, distance); };
        own = merge_differences(own, {other(own.squares), other(own.absolutes), other(own.largest),
                                      other(own.lowest), other(own.highest)});
    }
    return own;
}

// The result is thread 0's.
VXG_INLINE differences merge_block(differences own)
{
    __shared__ differences of_warps[32];
    own = merge_warp(own);
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = own;
    __syncthreads();
    if (threadIdx.x < 32)
        own = merge_warp(threadIdx.x < blockDim.x / 32 ? of_warps[threadIdx.x] : no_differences());
    return own;
}

template <class T> struct running_sums {
    double squares = 0, absolutes = 0, largest = 0;
    T lowest = vxg_traits<T>::highest, highest = vxg_traits<T>::lowest;

    VXG_INLINE void add(exact a, T reference)
    {
        const exact b = (exact)reference;
        double distance;
        if constexpr (vxg_traits<exact>::is_integer)
            distance = (double)(a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a);
        else
            distance = fabs(a - b);
        squares = fma(distance, distance, squares);
        absolutes += distance;
        largest = distance > largest ? distance : largest;
        lowest = reference < lowest ? reference : lowest;
        highest = reference > highest ? reference : highest;
    }
};

template <class A, class B>
__global__ void sum_differences(const A &a, const B &b, int64_t count, int64_t stretch,
                                double *sums)
{
    running_sums<typename B::type> own;
    const int64_t end = min((blockIdx.x + 1) * stretch, count), step = blockDim.x * 4;
    int64_t first = blockIdx.x * stretch + threadIdx.x * 4;
    for (; first + (PACKETS - 1) * step + 4 <= end; first += PACKETS * step) {
        typename A::type from_a[PACKETS][4];
        typename B::type from_b[PACKETS][4];
#pragma unroll
        for (int packet = 0; packet < PACKETS; packet++) {
            a.template load<4>(first + packet * step, from_a[packet]);
            b.template load<4>(first + packet * step, from_b[packet]);
        }
#pragma unroll
        for (int i = 0; i < PACKETS * 4; i++)
            own.add((exact)from_a[i / 4][i % 4], from_b[i / 4][i % 4]);
    }
    for (; first < end; first += step)
#pragma unroll 1
        for (int64_t i = first; i < min(first + 4, end); i++)
            own.add((exact)a.load(i), b.load(i));

    const differences all = merge_block(
        {own.squares, own.absolutes, own.largest, (double)own.lowest, (double)own.highest});
    if (threadIdx.x == 0)
        ((differences *)sums)[blockIdx.x] = all;
}

__global__ void report(const double *sums, int blocks, double count, double peak,
                       double *measurements)
{
    differences own = no_differences();
    for (int block = threadIdx.x; block < blocks; block += blockDim.x)
        own = merge_differences(own, ((const differences *)sums)[block]);
    own = merge_block(own);
    if (threadIdx.x == 0)
        report_differences(own, count, peak, measurements);
}
