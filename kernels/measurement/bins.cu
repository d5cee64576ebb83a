#include "bins.h"

// `range` is null if the rule gives both ends.
__global__ void place_edges(binning rule, const double *range, double *edges)
{
    const double none[3] = {NAN, NAN, NAN};
    if (vxg_thread() < rule.bins + 2)
        edges[vxg_thread()] = edge_at(&rule, range ? range : none, vxg_thread());
}

// Each block adds up 32 bins.
__global__ void total_counts(const uint32_t *counts, int64_t chunk_count, int bins, int64_t *totals)
{
    __shared__ int64_t of_rows[32][33];
    const int bin = blockIdx.x * 32 + threadIdx.x;
    int64_t sum = 0;
#pragma unroll 8
    for (int64_t chunk = threadIdx.y; bin < bins && chunk < chunk_count; chunk += 32)
        sum += counts[chunk * bins + bin];
    of_rows[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.y > 0 || bin >= bins)
        return;
    for (int row = 1; row < 32; row++)
        sum += of_rows[row][threadIdx.x];
    totals[bin] = sum;
}

__global__ void list_bins(histogram of, double *lower, double *upper, int64_t *count)
{
    const int64_t bin = vxg_thread();
    if (bin >= of.bins)
        return;
    lower[bin] = of.edges[bin];
    upper[bin] = of.edges[bin + 1];
    count[bin] = of.counts[bin];
}

__global__ void join_landmarks(histogram source, histogram reference, int points, double *segments)
{
    if (vxg_thread() < points + 3)
        ((segment *)segments)[vxg_thread()] = segment_at(&source, &reference, points, vxg_thread());
}

template <class Pixel> VXG_INLINE double matched(const segment *segments, int count, double value)
{
    int found = 1;
    for (int left = count - 1; left > 1; left -= left / 2)
        found = narrowed(segments, found, left, value);
    value = on_segment(segments, found, value);
    return vxg_traits<Pixel>::is_integer ? rint(value) : value;
}

// A block takes several packets a thread, which pays for fetching the segments.
template <class Input, class Segments, class Output>
__global__ void match(const Input &in, int64_t count, const Segments &given, int segment_count,
                      int rounds, const Output &out)
{
    constexpr int WIDTH = 8;
    extern __shared__ double fields[];
    for (int i = threadIdx.x; i < 3 * segment_count; i += blockDim.x)
        fields[i] = given.load(i);
    __syncthreads();
    const segment *segments = (const segment *)fields;
    int64_t first = ((int64_t)blockIdx.x * rounds * blockDim.x + threadIdx.x) * WIDTH;
    for (; rounds > 0 && first + WIDTH <= count; rounds--, first += blockDim.x * WIDTH) {
        double values[WIDTH];
        in.template load<WIDTH>(first, values);
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            values[i] = matched<typename Output::type>(segments, segment_count, values[i]);
        out.template store<WIDTH>(first, values);
    }
    for (; rounds > 0 && first < count; first++)
        out.store(first,
                  matched<typename Output::type>(segments, segment_count, (double)in.load(first)));
}
