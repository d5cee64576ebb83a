// Medians by radix selection on bit planes. Each thread turns one section, the keys at one x that
// a tile of TILE_Y by TILE_Z windows covers, into a mask for each bit of a key. A window is a part
// of WIDTH_X sections in a row. From the top bit down, a population count of its candidates tells
// the median's bit, and those with the other bit drop out.
#include "rank_keys.cuh"

constexpr int BITS = 8 * sizeof(key), OUTPUTS = TILE_Y * TILE_Z;
constexpr int SPAN_Y = WIDTH_Y + TILE_Y - 1, SPAN_Z = WIDTH_Z + TILE_Z - 1;
constexpr int SECTION = SPAN_Y * SPAN_Z * WIDTH_T, WORDS = (SECTION + 31) / 32;
constexpr int SIDE = BITS < 32 ? BITS : 32;

// Transposes the squares of SIDE by SIDE bits that lie side by side in these words.
VXG_INLINE void transpose_bits(uint32_t *rows)
{
#pragma unroll
    for (int step = SIDE / 2; step > 0; step /= 2) {
        const uint32_t low = ~0u / ((1u << step) + 1);
#pragma unroll
        for (int i = 0; i < SIDE; i++) {
            if (i & step)
                continue;
            const uint32_t a = rows[i], b = rows[i + step];
            rows[i] = (a & low) | (b << step & ~low);
            rows[i + step] = (a >> step & low) | (b & ~low);
        }
    }
}

// `first` is the position of the tile's first output, and `planes` that of the thread's own masks.
template <class Input>
VXG_INLINE void slice_section(const Input &in, const rank_window &window, const coordinate *first,
                              coordinate component, uint32_t *planes)
{
    const auto offset_along = [&](int axis, int step) {
        coordinate offset =
            inside(window, axis, first[axis] + (coordinate)window.corner[axis] + step);
        for (int before = 0; before < axis; before++)
            offset *= (coordinate)window.input_size[before];
        return offset * (coordinate)window.components;
    };
#pragma unroll
    for (int word = 0; word < WORDS; word++) {
        uint32_t rows[BITS] = {};
#pragma unroll
        for (int i = 0; i < 32; i++) {
            const int voxel = 32 * word + i;
            if (voxel >= SECTION)
                continue;
            const coordinate line =
                component + offset_along(0, 0) + offset_along(1, voxel % SPAN_Y);
            const coordinate plane = offset_along(2, voxel / SPAN_Y % SPAN_Z) +
                                     offset_along(3, voxel / (SPAN_Y * SPAN_Z));
            const key loaded = key_of(in.load(line + plane), window);
            rows[i % SIDE] |= (uint32_t)loaded << i / SIDE * SIDE;
            if constexpr (BITS > 32)
                rows[32 + i] = (uint32_t)((uint64_t)loaded >> 32);
        }
#pragma unroll
        for (int square = 0; square < BITS; square += SIDE)
            transpose_bits(rows + square);
#pragma unroll
        for (int bit = 0; bit < BITS; bit++)
            planes[bit * THREADS * WORDS + word] = rows[bit];
    }
}

// Left to itself, the compiler merges these steps with their neighbours into more instructions.
VXG_INLINE void full_adder(uint32_t &sum, uint32_t &carry, uint32_t a, uint32_t b)
{
#ifdef VXG_SIM
    carry = (a & b) | (sum & (a | b));
    sum ^= a ^ b;
#else
    asm("lop3.b32 %0, %1, %2, %3, 0xe8;" : "=r"(carry) : "r"(sum), "r"(a), "r"(b));
    asm("lop3.b32 %0, %0, %1, %2, 0x96;" : "+r"(sum) : "r"(a), "r"(b));
#endif
}

// As a subtraction under a predicate, it runs beside the busy unit for logic.
VXG_INLINE void complement_if(bool condition, uint32_t &subset, uint32_t set)
{
#ifdef VXG_SIM
    subset = condition ? set - subset : subset;
#else
    asm("{.reg .pred p; setp.ne.u32 p, %2, 0; @p sub.u32 %0, %1, %0;}"
        : "+r"(subset)
        : "r"(set), "r"((int)condition));
#endif
}

// A population count is slow, so full adders first halve the number of words.
template <int COUNT> VXG_INLINE int count_bits(const uint32_t *words)
{
    uint32_t sum = words[0], carry;
    int twos = 0;
#pragma unroll
    for (int i = 1; i + 1 < COUNT; i += 2) {
        full_adder(sum, carry, words[i], words[i + 1]);
        twos += __popc(carry);
    }
    return 2 * twos + __popc(sum) + (COUNT % 2 ? 0 : __popc(words[COUNT - 1]));
}

// `in_window` marks the voxels of a section that the window holds.
VXG_INLINE key select_median(const uint32_t *planes, const uint32_t *in_window)
{
    constexpr int COUNT = WIDTH_X * WORDS;
    uint32_t candidates[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        candidates[i] = in_window[i % WORDS];
    int below = WIDTH_X * WIDTH_Y * WIDTH_Z * WIDTH_T / 2;
    key median = 0;
#pragma unroll 2
    for (int bit = BITS - 1; bit >= 0; bit--) {
        uint32_t ones[COUNT], kept[COUNT];
#pragma unroll
        for (int x = 0; x < WIDTH_X; x++)
            vxg_read<WORDS, true>(planes + (bit * THREADS + x) * WORDS, ones + x * WORDS);
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            kept[i] = candidates[i] & ~ones[i];
        const int zeros = count_bits<COUNT>(kept);
        const bool is_one = zeros <= below;
        below -= is_one ? zeros : 0;
        median = 2 * median + is_one;
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            complement_if(is_one, kept[i], candidates[i]);
            candidates[i] = kept[i];
        }
    }
    return median;
}

// The sections of all rows of tiles are numbered through, so that blocks are full at any width.
template <class Input, class Output>
__global__ void median_planes(const Input &in, const Output &out, const rank_window &window,
                              int64_t sections)
{
    VXG_DYNAMIC_SHARED(uint32_t, all_planes);
    uint32_t *const planes = all_planes + threadIdx.x * WORDS;
    constexpr int tile[4] = {1, TILE_Y, TILE_Z, 1}, USEFUL = THREADS - WIDTH_X + 1;
    const coordinate section = (coordinate)blockIdx.x * USEFUL + (int)threadIdx.x;
    coordinate rest = min(section, (coordinate)sections - 1);
    coordinate size[4], first[4];
#pragma unroll
    for (int axis = 0; axis < 4; axis++) {
        size[axis] = (coordinate)window.output_size[axis];
        const coordinate count =
            axis ? (size[axis] + tile[axis] - 1) / tile[axis] : size[0] + WIDTH_X - 1;
        first[axis] = take_digit(rest, count) * tile[axis];
    }
    const coordinate component = rest;
    slice_section(in, window, first, component, planes);
    __syncthreads();
    const bool has_outputs = threadIdx.x < USEFUL && section < sections && first[0] < size[0];

#pragma unroll 1
    for (int output = 0; output < OUTPUTS; output++) {
        const unsigned dy = output % TILE_Y, dz = output / TILE_Y;
        uint32_t in_window[WORDS];
#pragma unroll
        for (int word = 0; word < WORDS; word++) {
            const unsigned voxel = 32 * word + threadIdx.x % 32;
            in_window[word] = __ballot_sync(~0u, voxel < SECTION && voxel % SPAN_Y - dy < WIDTH_Y &&
                                                     voxel / SPAN_Y % SPAN_Z - dz < WIDTH_Z);
        }
        const coordinate y = first[1] + dy, z = first[2] + dz;
        if (!has_outputs || y >= size[1] || z >= size[2])
            continue;
        const coordinate voxel = ((first[3] * size[2] + z) * size[1] + y) * size[0] + first[0];
        out.store(voxel * (coordinate)window.components + component,
                  value_of<typename Output::type>(select_median(planes, in_window), window));
    }
}
