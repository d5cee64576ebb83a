// Each block summarises its own stretch of samples, and one block then merges those summaries. The
// order is fixed, so every run gives the same bits.
//
// The including file defines `summary`, a struct of doubles, with no_summary, merge_summaries and
// report_summary, and a kernel `summarise` that calls summarise_stretch.

VXG_INLINE summary merge_warp(summary own)
{
    constexpr int FIELDS = sizeof(summary) / sizeof(double);
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) {
        union {
            summary whole;
            double fields[FIELDS];
        } other = {own};
#pragma unroll
        for (int i = 0; i < FIELDS; i++)
            other.fields[i] = __shfl_down_sync(~0u, other.fields[i], distance);
        own = merge_summaries(own, other.whole);
    }
    return own;
}

// The result is thread 0's.
VXG_INLINE summary merge_block(summary own)
{
    __shared__ summary of_warps[32];
    own = merge_warp(own);
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = own;
    __syncthreads();
    if (threadIdx.x < 32)
        own = merge_warp(threadIdx.x < blockDim.x / 32 ? of_warps[threadIdx.x] : no_summary());
    return own;
}

// A thread's samples of one input for one round. Loading them all first hides the latency.
template <class Input> struct packets {
    typename Input::type values[PACKETS * WIDTH];

    VXG_INLINE packets(const Input &input, int64_t first, int64_t step)
    {
#pragma unroll
        for (int packet = 0; packet < PACKETS; packet++)
            input.template load<WIDTH>(first + packet * step, values + packet * WIDTH);
    }
};

template <class Running, class... Packets>
VXG_INLINE void add_packets(Running &own, const Packets &...loaded)
{
#pragma unroll
    for (int i = 0; i < PACKETS * WIDTH; i++)
        own.add(loaded.values[i]...);
}

// `own` has add(), which takes a sample of each input, and result(), which gives its summary.
template <class Running, class... Inputs>
VXG_INLINE void summarise_stretch(Running own, int64_t count, int64_t stretch, double *summaries,
                                  const Inputs &...inputs)
{
    const int64_t end = min((blockIdx.x + 1) * stretch, count), step = blockDim.x * WIDTH;
    int64_t first = blockIdx.x * stretch + threadIdx.x * WIDTH;
    for (; first + (PACKETS - 1) * step + WIDTH <= end; first += PACKETS * step)
        add_packets(own, packets<Inputs>(inputs, first, step)...);
    for (; first < end; first += step)
#pragma unroll 1
        for (int64_t i = first; i < min(first + WIDTH, end); i++)
            own.add(inputs.load(i)...);

    const summary all = merge_block(own.result());
    if (threadIdx.x == 0)
        ((summary *)summaries)[blockIdx.x] = all;
}

__global__ void report(const double *summaries, int stretches, double count, double setting,
                       double *measurements)
{
    summary own = no_summary();
    for (int stretch = threadIdx.x; stretch < stretches; stretch += blockDim.x)
        own = merge_summaries(own, ((const summary *)summaries)[stretch]);
    own = merge_block(own);
    if (threadIdx.x == 0)
        report_summary(own, count, setting, measurements);
}
