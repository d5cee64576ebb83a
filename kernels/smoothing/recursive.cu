// A thread filters one line, in chunks. Going forward, it only notes the sums at each chunk's
// start. Coming back, it runs both directions over a chunk in registers. So the image is read twice
// and written once. With TRANSPOSES the lines lie along memory, and a warp moves its chunks
// together. A block that KEEPS_IN_STEP moves the sectors that its warps share only once.
#include "recursive.h"

struct recursion {
    real sums[4], previous;

    VXG_INLINE void advance(const real *poles, real value)
    {
        ADVANCE_POLE(real, sums[0], sums[1], poles, previous - value);
        ADVANCE_POLE(real, sums[2], sums[3], poles + 2, previous - value);
        previous = value;
    }

    VXG_INLINE real added_to(real start, const real *weights) const
    {
        return ADD_WEIGHTED(start, weights, sums[0], sums[1], sums[2], sums[3]);
    }
};

struct recursion_factors {
    real poles[4], weights[2][4], gain, unused;
};

// Moves chunks between memory and their threads. Past the end of a line its last sample repeats,
// and threads past the last line share that one.
struct mover {
    const recursive_pass &pass;
    coordinate input, output; // where this thread's line starts
    real (*stage)[CHUNK + 1]; // this and the next two have an entry for each thread of the warp
    const coordinate *inputs, *outputs;
    int lane, lines;

    static constexpr int AT_ONCE = 32 / CHUNK; // lines in one access of a warp

    // Touches each sector of a chunk. Where the lines lie side by side, eight of them share one.
    template <class Input> VXG_INLINE void prefetch(const Input &in, coordinate at) const
    {
#pragma unroll
        for (int i = 0; PREFETCHED && i < CHUNK; i += 8) {
            const coordinate row = at + i + (TRANSPOSES && pass.inner == 1 ? 0 : lane % 8);
            in.prefetch(input +
                        vxg_clamp<coordinate>(row, 0, pass.length - 1) * (coordinate)pass.inner);
        }
    }

    template <class Input> VXG_INLINE void load(const Input &in, coordinate at, real *values) const
    {
        const coordinate last = (coordinate)pass.length - 1, inner = (coordinate)pass.inner;
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            values[i] = (real)in.load(TRANSPOSES ? inputs[i * AT_ONCE + lane / CHUNK] +
                                                       min(at + lane % CHUNK, last) * inner
                                                 : input + min(at + i, last) * inner);
        if (!TRANSPOSES)
            return;
        __syncwarp();
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            stage[i * AT_ONCE + lane / CHUNK][lane % CHUNK] = values[i];
        __syncwarp();
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            values[i] = stage[lane][i];
    }

    template <class Output>
    VXG_INLINE void store(const Output &out, coordinate at, const real *values) const
    {
        if (TRANSPOSES) {
#pragma unroll
            for (int i = 0; i < CHUNK; i++)
                stage[lane][i] = values[i];
            __syncwarp();
        }
#pragma unroll
        for (int i = 0; i < CHUNK; i++) {
            const int line = TRANSPOSES ? i * AT_ONCE + lane / CHUNK : lane;
            const int step = TRANSPOSES ? lane % CHUNK : i;
            const coordinate row = at + step - (coordinate)pass.first;
            if (line < lines && row >= 0 && row < (coordinate)pass.count)
                out.store((TRANSPOSES ? outputs[line] : output) + row * (coordinate)pass.inner,
                          TRANSPOSES ? stage[line][step] : values[i]);
        }
    }
};

// `notes` has room for four sums for each thread, for each chunk of the output but the last.
template <class Input, class Output>
__global__ void recursive(const Input &in, const Output &out, real *notes,
                          const recursive_pass &pass, const recursion_factors &factors)
{
    __shared__ real stage[TRANSPOSES ? THREADS : 1][CHUNK + 1];
    __shared__ coordinate inputs[THREADS], outputs[THREADS];
    const coordinate inner = (coordinate)pass.inner, lines = inner * (coordinate)pass.outer;
    const coordinate thread = (coordinate)vxg_thread(), line = min(thread, lines - 1);
    const int lane = threadIdx.x % 32, warp = threadIdx.x - lane;
    if (thread - lane >= lines)
        return;
    const mover chunks = {pass,
                          line / inner * (coordinate)pass.length * inner + line % inner,
                          line / inner * (coordinate)pass.count * inner + line % inner,
                          stage + (TRANSPOSES ? warp : 0),
                          inputs + warp,
                          outputs + warp,
                          lane,
                          (int)min(lines - (thread - lane), (coordinate)32)};
    if (TRANSPOSES) {
        inputs[threadIdx.x] = chunks.input;
        outputs[threadIdx.x] = chunks.output;
        __syncwarp();
    }
    const coordinate first = (coordinate)(pass.first / CHUNK);
    const coordinate last = (coordinate)((pass.first + pass.count - 1) / CHUNK);
    const auto note = [&](coordinate chunk) {
        return notes + ((int64_t)(chunk - first) * lines + line) * 4;
    };
    const auto sample = [&](coordinate row) {
        return (real)in.load(chunks.input + max(row, (coordinate)0) * inner);
    };

    real values[CHUNK], results[CHUNK];
    recursion forward = {{}, sample(0)}, backward = {{}, sample((coordinate)pass.length - 1)};
    for (coordinate chunk = 0; chunk < last; chunk++) {
        if (chunk >= first && thread < lines)
            vxg_write<4, true>(note(chunk), forward.sums);
        if (KEEPS_IN_STEP)
            __syncthreads();
        chunks.prefetch(in, (chunk + PREFETCHED) * CHUNK);
        chunks.load(in, chunk * CHUNK, values);
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            forward.advance(factors.poles, values[i]);
    }
    for (coordinate chunk = (coordinate)((pass.length - 1) / CHUNK); chunk >= first; chunk--) {
        if (chunk < last && thread < lines) {
            vxg_read<4, true>(note(chunk), forward.sums);
            forward.previous = sample(chunk * CHUNK - 1);
        }
        chunks.prefetch(in, (chunk - PREFETCHED) * CHUNK);
        if (PREFETCHED && chunk - PREFETCHED >= first && chunk <= last)
            vxg_prefetch(note(chunk - PREFETCHED));
        chunks.load(in, chunk * CHUNK, values);
        if (chunk > last) {
#pragma unroll
            for (int i = CHUNK - 1; i >= 0; i--)
                backward.advance(factors.poles, values[i]);
            continue;
        }
#pragma unroll
        for (int i = 0; i < CHUNK; i++) {
            forward.advance(factors.poles, values[i]);
            results[i] = forward.added_to(0, factors.weights[0]);
        }
#pragma unroll
        for (int i = CHUNK - 1; i >= 0; i--) {
            backward.advance(factors.poles, values[i]);
            results[i] =
                fma(factors.gain, values[i], backward.added_to(results[i], factors.weights[1]));
        }
        if (KEEPS_IN_STEP)
            __syncthreads();
        chunks.store(out, chunk * CHUNK, results);
    }
}
