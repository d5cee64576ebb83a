// A block stages the keys that it needs in shared memory. Each thread then runs a comparison
// network that gives TILE_Y by TILE_Z outputs. Small keys travel in pairs, THREADS_X voxels apart.
#include "rank_keys.cuh"

constexpr int THREADS = THREADS_X * THREADS_Y * THREADS_Z;
constexpr int KEYS_IN_A_WORD = sizeof(key) <= 2 ? 2 : 1;
constexpr int PLANE = SPAN_X * SPAN_Y;

// COMPARE(min, result, a, b). Inlining thousands of calls would keep either compiler busy for long.
#if !defined(VXG_SIM) && KEY_BYTES == 4
#define COMPARE(which, to, a, b) asm(#which ".u32 %0, %1, %2;" : "=r"(to) : "r"(a), "r"(b))
#elif !defined(VXG_SIM) && KEY_BYTES < 4 && __CUDA_ARCH__ >= 900
#define COMPARE(which, to, a, b) asm(#which ".u16x2 %0, %1, %2;" : "=r"(to) : "r"(a), "r"(b))
#else
#define COMPARE(which, to, a, b) to = which##_of(a, b)
#endif

#ifdef VXG_SIM
#define COMPARISON static __attribute__((noinline))
#else
#define COMPARISON VXG_INLINE
#endif

COMPARISON word min_of(word a, word b)
{
    return KEYS_IN_A_WORD == 2 ? __vminu2(a, b) : min(a, b);
}

COMPARISON word max_of(word a, word b)
{
    return KEYS_IN_A_WORD == 2 ? __vmaxu2(a, b) : max(a, b);
}

// Its text is generated, and follows this file's.
VXG_INLINE void network(const word *in, word *out);

// In a picture, no further planes share the work of finding the borders, so most blocks skip it.
template <class Input>
VXG_INLINE bool stage_if_inside(const Input &in, const rank_window &window,
                                const coordinate *corner, coordinate component, word *staged)
{
    constexpr int SPAN[2] = {SPAN_X + (KEYS_IN_A_WORD - 1) * THREADS_X, SPAN_Y};
    bool is_inside =
        window.input_size[2] * window.input_size[3] == 1 && (corner[2] | corner[3]) == 0;
#pragma unroll
    for (int axis = 0; axis < 2; axis++)
        is_inside &=
            corner[axis] >= 0 && corner[axis] + SPAN[axis] <= (coordinate)window.input_size[axis];
    if (!is_inside)
        return false;
    const coordinate components = HAS_COMPONENTS ? (coordinate)window.components : 1;
    const coordinate width = (coordinate)window.input_size[0];
    const coordinate first = corner[1] * width + corner[0];
    const auto keys_at = [&](int spot) {
        const int64_t offset =
            (first + spot + spot / SPAN_X * (width - SPAN_X)) * components + component;
        word keys = 0;
#pragma unroll
        for (int half = 0; half < KEYS_IN_A_WORD; half++)
            keys |= (word)key_of(in.load(offset + half * THREADS_X * components), window)
                    << 16 * half;
        return keys;
    };
    const word last = keys_at(max(PLANE - 1 - (int)threadIdx.x, 0));
#pragma unroll 24
    for (int done = 0; done + THREADS <= PLANE; done += THREADS)
        staged[done + threadIdx.x] = keys_at(done + (int)threadIdx.x);
    if (threadIdx.x < PLANE % THREADS)
        staged[PLANE - 1 - threadIdx.x] = last;
    return true;
}

template <class Input>
VXG_INLINE void stage(const Input &in, const rank_window &window, const coordinate *corner,
                      coordinate component, word *staged)
{
    const coordinate components = HAS_COMPONENTS ? (coordinate)window.components : 1;
    const coordinate row = (coordinate)window.input_size[0] * components;
    const coordinate slice = row * (coordinate)window.input_size[1];
#pragma unroll(SPAN_Z *SPAN_T > 1 ? 1 : 4)
    for (int spot = threadIdx.x; spot < PLANE; spot += THREADS) {
        const coordinate y = corner[1] + spot / SPAN_X;
        coordinate offsets[KEYS_IN_A_WORD];
        bool is_inside[KEYS_IN_A_WORD];
#pragma unroll
        for (int half = 0; half < KEYS_IN_A_WORD; half++) {
            const coordinate x = corner[0] + spot % SPAN_X + half * THREADS_X;
            offsets[half] = inside(window, 1, y) * row + inside(window, 0, x) * components;
            is_inside[half] = inside(window, 0, x) == x && inside(window, 1, y) == y;
        }
#pragma unroll 24
        for (int plane = 0; plane < SPAN_Z * SPAN_T; plane++) {
            const coordinate z = corner[2] + plane % SPAN_Z, t = corner[3] + plane / SPAN_Z;
            const coordinate number =
                inside(window, 3, t) * (coordinate)window.input_size[2] + inside(window, 2, z);
            const bool plane_is_inside = inside(window, 2, z) == z && inside(window, 3, t) == t;
            word keys = 0;
#pragma unroll
            for (int half = 0; half < KEYS_IN_A_WORD; half++) {
                const key near =
                    key_of(in.load(number * slice + component + offsets[half]), window);
                const bool counts = REPEATS_EDGE || (plane_is_inside && is_inside[half]);
                keys |= (word)(counts ? near : (key)window.outside) << 16 * half;
            }
            staged[plane * PLANE + spot] = keys;
        }
    }
}

template <class Input, class Output>
__global__ void rank_network(const Input &in, const Output &out, const rank_window &window)
{
    __shared__ word staged[SPAN_T * SPAN_Z * PLANE];
    constexpr int block_size[4] = {THREADS_X * KEYS_IN_A_WORD, THREADS_Y * TILE_Y,
                                   THREADS_Z * TILE_Z, 1};
    const coordinate components = HAS_COMPONENTS ? (coordinate)window.components : 1;
    unsigned block = blockIdx.x;
    const coordinate component = take_digit(block, components);
    coordinate size[4], first[4], corner[4];
#pragma unroll
    for (int axis = 0; axis < 4; axis++) {
        size[axis] = (coordinate)window.output_size[axis];
        const coordinate blocks = (size[axis] + block_size[axis] - 1) / block_size[axis];
        first[axis] = (coordinate)take_digit(block, blocks) * block_size[axis];
        corner[axis] = first[axis] + (coordinate)window.corner[axis];
    }
    if (SPAN_Z * SPAN_T > 1 || !stage_if_inside(in, window, corner, component, staged))
        stage(in, window, corner, component, staged);
    __syncthreads();

    const int x = threadIdx.x % THREADS_X, y = threadIdx.x / THREADS_X % THREADS_Y * TILE_Y;
    const int z = threadIdx.x / (THREADS_X * THREADS_Y) * TILE_Z;
    first[0] += x, first[1] += y, first[2] += z;
    if (first[0] >= size[0] || first[1] >= size[1] || first[2] >= size[2])
        return;
    word results[TILE_Y * TILE_Z];
    network(staged + z * PLANE + y * SPAN_X + x, results);

    const coordinate start =
        ((first[3] * size[2] + first[2]) * size[1] + first[1]) * size[0] + first[0];
#pragma unroll
    for (int i = 0; i < TILE_Y * TILE_Z * KEYS_IN_A_WORD; i++) {
        const int half = i % KEYS_IN_A_WORD, result = i / KEYS_IN_A_WORD;
        const int dx = half * THREADS_X, dy = result % TILE_Y, dz = result / TILE_Y;
        if (dx < size[0] - first[0] && dy < size[1] - first[1] && dz < size[2] - first[2])
            out.store((int64_t)((start + (dz * size[1] + dy) * size[0]) * components + component) +
                          dx * components,
                      value_of<typename Output::type>((key)(results[result] >> 16 * half), window));
    }
}
