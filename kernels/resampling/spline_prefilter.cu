// A thread gives a segment of coefficients along the axis, RUN at a time, from a window of samples
// that slides through its registers. Unless a line IS_SHORT, one reflection brings each inside.
#include "../common/store_runs.cuh"
#include "resampling_plan.h"

// The samples that a window holds before a run's, in whole runs.
constexpr int KEPT = (2 * RADIUS + RUN - 1) / RUN * RUN;

VXG_INLINE int source_of(int index, const prefilter_pass &pass)
{
    const int wanted = pass.shift + index, last = pass.input_length - 1;
    return IS_SHORT ? reflected(wanted, last) : last - abs(last - abs(wanted));
}

// As the host does it, so that both give the same integers.
VXG_INLINE void convolve_run(const double *samples, double *results, const prefilter_pass &pass)
{
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const double *centre = samples + i;
        double sum = 0;
#pragma unroll
        for (int j = RADIUS; j > 0; j--)
            sum = (sum + (centre[-j] + centre[j])) * pass.pole;
        results[i] = (sum + *centre) * pass.gain;
    }
}

// Three taps that lie STEP apart. The outer two are 1 / divisor.
template <int STEP> VXG_INLINE void apply_factor(const float *from, float *to, float divisor)
{
#pragma unroll
    for (int i = 0; i < RUN + 2 * (STEP - 1); i++)
        to[i] = fmaf(1 / divisor, from[i] + from[i + 2 * STEP], from[i + STEP]);
}

// Cyclic reduction factors the filter, which saves most of its arithmetic.
VXG_INLINE void convolve_run(const float *samples, float *results, const prefilter_pass & = {})
{
    static_assert(RADIUS >= 8 + 4 + 2 + 1, "the factors reach this far");
    float values[RUN + 14];
    apply_factor<8>(samples - 15, values, 37634);
    apply_factor<4>(values, values, 194);
    apply_factor<2>(values, values, 14);
    apply_factor<1>(values, values, -4);
#pragma unroll
    for (int i = 0; i < RUN; i++)
        results[i] = values[i] * (float)SPLINE_GAIN;
}

#if ROWS_FIRST
// A block filters RUN rows along x, a run to a thread, and gives each thread one column of that.
struct row_filter {
    static constexpr int MARGIN = KEPT / 2, WARPS = THREADS / 32;
    static_assert(2 * MARGIN == 32, "a warp loads both margins of a row");
    int own, spot, beside; // the thread's columns: one of the block's, and one in a margin
    float loaded[RUN + RUN / WARPS];

    VXG_INLINE row_filter(const prefilter_pass &rows, int x)
    {
        const int lane = threadIdx.x % 32, end = rows.output_length + RADIUS;
        spot = lane < MARGIN ? lane : lane + THREADS;
        own = source_of(min(x, end), rows);
        beside = source_of(min(x - (int)threadIdx.x - MARGIN + spot, end), rows);
    }

    template <class Sample> VXG_INLINE void load(Sample sample)
    {
#pragma unroll
        for (int i = 0; i < RUN; i++)
            loaded[i] = sample(own, i);
#pragma unroll
        for (int i = 0; i < RUN / WARPS; i++)
            loaded[RUN + i] = sample(beside, i * WARPS + threadIdx.x / 32);
    }

    // Calls `meanwhile` as soon as the next rows can be loaded.
    template <class Meanwhile> VXG_INLINE void filter(float *column, Meanwhile meanwhile)
    {
        // Four spare floats put the rows' runs into different banks.
        __shared__ __align__(16) float raw[RUN][THREADS + 2 * MARGIN + 4],
            filtered[RUN][THREADS + 4];
#pragma unroll
        for (int i = 0; i < RUN; i++)
            raw[i][MARGIN + threadIdx.x] = loaded[i];
#pragma unroll
        for (int i = 0; i < RUN / WARPS; i++)
            raw[i * WARPS + threadIdx.x / 32][spot] = loaded[RUN + i];
        __syncthreads();
        meanwhile();
        const int row = threadIdx.x % RUN, first = threadIdx.x - row;
        float samples[RUN + 2 * MARGIN], results[RUN];
        vxg_read<RUN + 2 * MARGIN, true>(&raw[row][first], samples);
        convolve_run(samples + MARGIN, results);
        vxg_write<RUN, true>(&filtered[row][first], results);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < RUN; i++)
            column[i] = filtered[i][threadIdx.x];
    }
};
#endif

// With ROWS_FIRST, the pass along y takes in `rows`, the pass along x before it.
template <class Input, class Output>
__global__ void prefilter(const Input &in, const Output &out, const prefilter_pass &pass,
                          const prefilter_pass &rows, int segment, int64_t count)
{
    typedef typename Output::type real;
    const coordinate thread = (coordinate)min(vxg_thread(), count - 1);
    const coordinate segments = (pass.output_length + segment - 1) / segment;
    const coordinate inner = IS_CONTIGUOUS ? 1 : (coordinate)pass.inner;
    const coordinate lanes = ROWS_FIRST ? (inner + THREADS - 1) / THREADS * THREADS : inner;
    const coordinate number = (ROWS_FIRST ? (coordinate)blockIdx.x * THREADS : thread) / lanes;
    const coordinate across = thread % lanes, line = number / segments;
    int first = number % segments * segment;
    const int end = min(first + segment, pass.output_length);
    const bool stores = vxg_thread() < count && across < inner;
    const coordinate pitch = ROWS_FIRST ? rows.input_length : inner;
    // Gives `use` the samples of a run. Most runs need no reflection.
    const auto with_samples = [&](int start, auto use) {
        const coordinate top = line * pass.input_length * pitch;
        const int wanted = pass.shift + start;
        if (!IS_CONTIGUOUS && wanted >= 0 && wanted + RUN <= pass.input_length)
            use([&](coordinate column, int i) {
                return (real)in.load(top + wanted * pitch + column + i * pitch);
            });
        else
            use([&](coordinate column, int i) {
                return (real)in.load(top + column + source_of(start + i, pass) * pitch);
            });
    };
#if ROWS_FIRST
    row_filter along_x(rows, (int)across);
    const auto load = [&](int start) {
        with_samples(start, [&](auto sample) { along_x.load(sample); });
    };
    load(first + RADIUS - KEPT);
    const auto fetch = [&](int start, real *values) {
        along_x.filter(values, [&] {
            if (start + RUN < end + RADIUS)
                load(start + RUN);
        });
    };
#else
    const auto fetch = [&](int start, real *values) {
        with_samples(start, [&](auto sample) {
#pragma unroll
            for (int i = 0; i < RUN; i++)
                values[i] = sample(across, i);
        });
    };
#endif

    real window[KEPT + RUN], results[RUN];
#pragma unroll
    for (int i = 0; i < KEPT; i += RUN)
        fetch(first + RADIUS - KEPT + i, window + i);
#pragma unroll 1
    do {
        fetch(first + RADIUS, window + KEPT);
        convolve_run(window + KEPT - RADIUS, results, pass);
        const coordinate to = (line * pass.output_length + first) * inner + across;
        const int room = stores ? end - first : 0;
        if constexpr (IS_CONTIGUOUS) {
            store_runs<RUN>(out, to, room, results);
        } else if (room >= RUN) {
#pragma unroll
            for (int i = 0; i < RUN; i++)
                out.store(to + i * inner, results[i]);
        } else {
#pragma unroll
            for (int i = 0; i < RUN; i++)
                if (i < room)
                    out.store(to + i * inner, results[i]);
        }
#pragma unroll
        for (int i = 0; i < KEPT; i++)
            window[i] = window[i + RUN];
    } while (!IS_CONTIGUOUS && (first += RUN) < end);
}
