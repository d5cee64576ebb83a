// Stores the ITEMS items of each thread, in blocks of at most 256 threads. `is_whole_warp` says
// that all 32 threads do so, and that their items follow one another.

// A thread's vectors span several packets. Passing them through shared memory lets each store of
// the warp write one unbroken run.
template <int ITEMS, int PACKET, class Output, class T>
VXG_INLINE void write_as_warp(const Output &out, int64_t item, const T *results)
{
    constexpr int SAMPLES = ITEMS * Output::result_components;
    __shared__ __align__(16) T stage[256 * SAMPLES];
    const int lane = threadIdx.x % 32;
    T *of_warp = stage + (threadIdx.y * blockDim.x + threadIdx.x - lane) * SAMPLES;
    T *run = out.program.result + (item - lane * ITEMS) * Output::result_components;
    vxg_write<SAMPLES, true>(of_warp + lane * SAMPLES, results);
    __syncwarp();
#pragma unroll
    for (int first = 0; first < SAMPLES * 32; first += PACKET * 32) {
        T packet[PACKET];
        vxg_read<PACKET, true>(of_warp + first + lane * PACKET, packet);
        vxg_write<PACKET, true>(run + first + lane * PACKET, packet);
    }
    __syncwarp();
}

template <int ITEMS, class Output, class T>
VXG_INLINE void write_items(const Output &out, int64_t item, bool is_whole_warp, const T *results)
{
    constexpr int SAMPLES = ITEMS * Output::result_components;
    constexpr int PACKET = vxg_packing<T, SAMPLES, decltype(out.program)::aligned>::count;
    if constexpr (SAMPLES > PACKET && SAMPLES * sizeof(T) <= 128) {
        if (is_whole_warp)
            return write_as_warp<ITEMS, PACKET>(out, item, results);
    }
    out.template write<ITEMS>(item, results);
}
