// A block counts one chunk, in up to WINDOW bins that it holds in shared memory. `edge` holds
// every value of the input, and the edges are rounded up to it, which changes no comparison.
#include "bins.h"

#include "chunks.cuh"

struct counter {
    const edge *edges;
    uint32_t *counts;
    int bins;
    edge first, end, scale;

    template <class T> VXG_INLINE void add(T sample)
    {
        const edge value = (edge)sample;
        if (value >= first && value < end)
            atomicAdd(&counts[bin_of(edges, bins, first, scale, value)], 1u);
    }
};

template <class Input, class Edges, class Output>
__global__ void count_bins(const Input &in, chunks all, const Edges &exact, int all_bins,
                           const Output &out)
{
    __shared__ edge edges[WINDOW + 1];
    __shared__ uint32_t counts[WINDOW + 1];
    const int start = blockIdx.y * WINDOW, bins = min(WINDOW, all_bins - start);
    for (int i = threadIdx.x; i <= bins; i += blockDim.x) {
        const double given = exact.load(start + i);
        const double wanted = start + i < all_bins ? given : nextafter(given, (double)INFINITY);
        edges[i] = (edge)wanted < wanted ? nextafter((edge)wanted, (edge)INFINITY) : (edge)wanted;
        counts[i] = 0;
    }
    __syncthreads();
    counter own = {edges, counts, bins, edges[0], edges[bins], bins / (edges[bins] - edges[0])};
    add_chunk(own, all, chunk_at(&all, blockIdx.x), in);
    __syncthreads();
    for (int i = threadIdx.x; i < bins; i += blockDim.x)
        out.store((int64_t)blockIdx.x * all_bins + start + i, counts[i]);
}
