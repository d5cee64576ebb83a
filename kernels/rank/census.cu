// Counts and decides for all the samples of a word at once, each in its own lane. A thread has
// WORDS words of TILE_Y rows, and goes through TILE_Z planes.
#include "../common/words.cuh"
#include "census_rule.h"
#include "rank_window.h"

constexpr int BITS = 8 * sizeof(key), LANES = sizeof(word) / sizeof(key);
constexpr word FULL = (key)~0ull, ONES = ~(word)0 / FULL, TOPS = ONES << (BITS - 1);

// ---- Lanes. A test leaves its answer in their top bits. ----

VXG_INLINE word test_equal(word samples, uint64_t value)
{
    const word difference = samples ^ (word)value * ONES;
    return ~(((difference & ~TOPS) + ~TOPS) | difference);
}

VXG_INLINE word test_at_least(word counts, uint32_t threshold)
{
    return counts + (TOPS - threshold * ONES);
}

VXG_INLINE word ones_where(word test)
{
    return (test & TOPS) >> (BITS - 1);
}

VXG_INLINE word put_where(word test, uint64_t value, word others)
{
    const word mask = ones_where(test) * FULL;
    return ((word)value * ONES & mask) | (others & ~mask);
}

// Each lane's neighbour on the left, or on the right, where `low` lies before `high`.
VXG_INLINE word shift(word low, word high, int side)
{
    if constexpr (LANES == 1)
        return side < 0 ? low : high;
    else
        return __funnelshift_r(low, high, side < 0 ? 32 - BITS : BITS);
}

// What is known of a set of samples in each lane.
#if COUNTS_A_VALUE
struct tally {
    word count;

    static VXG_INLINE tally of_word(word samples, uint64_t counted)
    {
        return {ones_where(test_equal(samples, counted))};
    }
    static VXG_INLINE tally of_sample(key sample, uint64_t counted)
    {
        return {sample == (key)counted ? ONES : 0};
    }
    VXG_INLINE tally operator+(tally other) const
    {
        return {count + other.count};
    }
    VXG_INLINE tally before(tally high, int side) const
    {
        return {shift(count, high.count, side)};
    }
    VXG_INLINE word result() const
    {
        return count;
    }
};
#else
// Samples are all alike if each bit that any has is one that all have.
struct tally {
    word any, all;

    static VXG_INLINE tally of_word(word samples, uint64_t)
    {
        return {samples, samples};
    }
    static VXG_INLINE tally of_sample(key sample, uint64_t)
    {
        return {sample * ONES, sample * ONES};
    }
    VXG_INLINE tally operator+(tally other) const
    {
        return {any | other.any, all & other.all};
    }
    VXG_INLINE tally before(tally high, int side) const
    {
        return {shift(any, high.any, side), shift(all, high.all, side)};
    }
    VXG_INLINE word result() const
    {
        return ones_where(test_equal(any ^ all, 0));
    }
};
#endif

VXG_INLINE word decide(const census_rule &rule, word own, word counts)
{
    word result = KEEPS_REST ? own : (word)rule.rest * ONES;
    if (HAS_DEATHS)
        result = put_where(test_equal(own, rule.dying) & ~test_at_least(counts, rule.survival),
                           rule.dead, result);
    const word is_open = BIRTHS == CENSUS_ALL ? TOPS : test_equal(own, rule.born_from);
    return BIRTHS ? put_where(is_open & test_at_least(counts, rule.birth), rule.born_as, result)
                  : result;
}

// ---- Tiles ----

VXG_INLINE coordinate inside(const rank_window &window, int axis, coordinate position)
{
    return max((coordinate)0, min(position + (coordinate)window.corner[axis],
                                  (coordinate)window.input_size[axis] - 1));
}

// A thread's rows of one plane, with a row and a sample more on each side.
template <int WORDS> struct plane {
    word words[TILE_Y + 2][WORDS];
    key before[TILE_Y + 2], after[TILE_Y + 2];

    template <class Input>
    VXG_INLINE void load(const Input &in, const rank_window &window, const coordinate *first, int z)
    {
        const coordinate slice = inside(window, 3, first[3]) * (coordinate)window.input_size[2] +
                                 inside(window, 2, first[2] + z);
#pragma unroll
        for (int y = 0; y < TILE_Y + 2; y++) {
            const coordinate row =
                (slice * (coordinate)window.input_size[1] + inside(window, 1, first[1] + y)) *
                (coordinate)window.input_size[0];
            const auto sample = [&](int x) {
                return (key)in.load(row + inside(window, 0, first[0] + 1 + x));
            };
            before[y] = sample(-1), after[y] = sample(WORDS * LANES);
            if constexpr (IS_ALIGNED) {
                load_words<WORDS>(in, row + first[0], words[y]);
            } else {
                words[y][0] = 0;
#pragma unroll
                for (int x = 0; x < LANES; x++)
                    words[y][0] |= (word)sample(x) << x * BITS;
            }
        }
    }
};

template <int WORDS> struct marks {
    tally words[TILE_Y + 2][WORDS + 2];

    VXG_INLINE marks(const plane<WORDS> &samples, uint64_t counted)
    {
#pragma unroll
        for (int y = 0; y < TILE_Y + 2; y++) {
            words[y][0] = tally::of_sample(samples.before[y], counted);
            words[y][WORDS + 1] = tally::of_sample(samples.after[y], counted);
#pragma unroll
            for (int i = 0; i < WORDS; i++)
                words[y][i + 1] = tally::of_word(samples.words[y][i], counted);
        }
    }

    // Over the neighbours in the plane that are a step away along up to `axes` axes.
    VXG_INLINE tally sum(int axes, int y, int i) const
    {
        tally columns[3];
#pragma unroll
        for (int x = 0; x < 3; x++)
            columns[x] = words[y][i + x] + words[y + 1][i + x] + words[y + 2][i + x];
        const tally *row = axes > 1 ? columns : &words[y + 1][i];
        return axes == 0 ? row[1]
                         : columns[1] + row[0].before(row[1], -1) + row[1].before(row[2], 1);
    }
};

template <int WORDS, class Output>
VXG_INLINE void store_row(const Output &out, const rank_window &window, const coordinate *first,
                          int y, int z, const word *words)
{
    const int64_t *size = window.output_size;
    if (first[1] + y >= (coordinate)size[1] || first[2] + z >= (coordinate)size[2])
        return;
    const coordinate slice = first[3] * (coordinate)size[2] + first[2] + z;
    const coordinate at =
        (slice * (coordinate)size[1] + first[1] + y) * (coordinate)size[0] + first[0];
    if constexpr (IS_ALIGNED) {
        store_words<WORDS>(out, at, words);
    } else {
#pragma unroll
        for (int x = 0; x < LANES; x++)
            if (first[0] + x < (coordinate)size[0])
                out.store(at + x, (typename Output::type)(*words >> x * BITS));
    }
}

template <int WORDS, class Input, class Output>
VXG_INLINE void count_tile(const Input &in, const Output &out, const rank_window &window,
                           const census_rule &rule, coordinate number)
{
    constexpr int tile[4] = {WORDS * LANES, TILE_Y, TILE_Z, 1}, PLANES = TILE_Z + 2 * RADIUS_Z;
    coordinate first[4];
#pragma unroll
    for (int axis = 0; axis < 4; axis++) {
        const coordinate tiles =
            ((coordinate)window.output_size[axis] + tile[axis] - 1) / tile[axis];
        first[axis] = number % tiles * tile[axis];
        number /= tiles;
    }
    if (number > 0)
        return;

    word own[TILE_Y][WORDS] = {};
    // What the planes so far give to the counts of the last one, and to those of the next.
    tally begun[TILE_Y][WORDS] = {}, behind[TILE_Y][WORDS] = {};
    plane<WORDS> next;
    next.load(in, window, first, 0);
#pragma unroll
    for (int z = 0; z < PLANES; z++) {
        const plane<WORDS> now = next;
        const marks<WORDS> counted(now, rule.counted);
        if (z + 1 < PLANES)
            next.load(in, window, first, z + 1);
#pragma unroll
        for (int y = 0; y < TILE_Y; y++) {
            word results[WORDS];
#pragma unroll
            for (int i = 0; i < WORDS; i++) {
                const tally within = counted.sum(AXES, y, i), across = counted.sum(AXES - 1, y, i);
                results[i] = RADIUS_Z ? decide(rule, own[y][i], (begun[y][i] + across).result())
                                      : decide(rule, now.words[y + 1][i], within.result());
                own[y][i] = now.words[y + 1][i];
                begun[y][i] = behind[y][i] + within;
                behind[y][i] = across;
            }
            if (z >= 2 * RADIUS_Z)
                store_row<WORDS>(out, window, first, y, z - 2 * RADIUS_Z, results);
        }
    }
}

// Fused filters take the words apart, often into wider samples, and do better with narrow tiles.
template <class Input, class Output>
__global__ void census(const Input &in, const Output &out, const rank_window &window,
                       const census_rule &rule)
{
    constexpr int TILES = MOST_WORDS * LANES > 8 && !(is_plain<Input> && is_plain<Output>) ? 2 : 1;
#pragma unroll 1
    for (int tile = 0; tile < TILES; tile++)
        count_tile<MOST_WORDS / TILES>(in, out, window, rule,
                                       ((coordinate)blockIdx.x * TILES + tile) *
                                               (coordinate)blockDim.x +
                                           (coordinate)threadIdx.x);
}
