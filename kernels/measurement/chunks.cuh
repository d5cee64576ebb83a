// A block's walk over its chunk, in packets of WIDTH samples. Packets are counted from the start
// of the whole image, so a thread meets the same samples in the same order in any piece. In a piece
// that starts inside a packet, WHOLE_PACKETS is 0 and the samples are loaded singly.
#include "chunks.h"

// A thread's samples of one input for one round. Loading them all first hides the latency.
template <class Input, int COUNT> struct packets {
    typename Input::type values[COUNT * WIDTH];

    VXG_INLINE packets(const Input &input, int64_t first, int64_t step)
    {
        constexpr int LOADED = WHOLE_PACKETS ? WIDTH : 1;
#pragma unroll
        for (int i = 0; i < COUNT * WIDTH; i += LOADED)
            input.template load<LOADED>(first + i / WIDTH * step + i % WIDTH, values + i);
    }
};

template <int COUNT, class Running, class... Packets>
VXG_INLINE void add_packets(Running &own, const Packets &...loaded)
{
#pragma unroll
    for (int i = 0; i < COUNT * WIDTH; i++)
        own.add(loaded.values[i]...);
}

// `own` has add(), which takes a sample of each input. A block has at least 2 * WIDTH threads.
template <class Running, class... Inputs>
VXG_INLINE void add_chunk(Running &own, const chunks &all, span chunk, const Inputs &...inputs)
{
    const int64_t body = min(chunk.first + (-(all.start + chunk.first) & (WIDTH - 1)), chunk.end);
    const int64_t tail = body + ((chunk.end - body) & -WIDTH), step = blockDim.x * WIDTH;
    int64_t first = body + threadIdx.x * WIDTH;
    for (; first + (PACKETS - 1) * step < tail; first += PACKETS * step)
        add_packets<PACKETS>(own, packets<Inputs, PACKETS>(inputs, first, step)...);
#pragma unroll 1
    for (; first < tail; first += step)
        add_packets<1>(own, packets<Inputs, 1>(inputs, first, step)...);

    int64_t loose = chunk.first + threadIdx.x;
    loose += loose < body ? 0 : tail - body;
    if (loose < chunk.end)
        own.add(inputs.load(loose)...);
}
