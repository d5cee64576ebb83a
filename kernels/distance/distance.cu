// The passes of the distance transform. A warp takes a row, or a segment of a bundle of 32 lines.
#include "distance.h"

constexpr unsigned ALL = ~0u;
constexpr int FAR = 2 * LONGEST_AXIS;

VXG_INLINE int least_in_warp(int value)
{
#if defined(VXG_SIM) || __CUDA_ARCH__ >= 800
    return __reduce_min_sync(ALL, value);
#else
    for (int flip = 16; flip > 0; flip /= 2)
        value = min(value, __shfl_xor_sync(ALL, value, flip));
    return value;
#endif
}

// `following` gets, for each GROUP voxels of a row, the first contour voxel beyond them.
__global__ void measure_rows(const uint8_t *places, float *out, int *following, distance_pass pass)
{
    constexpr int AT_ONCE = GROUP / 32;
    const int64_t row = vxg_thread() / 32;
    const int lane = threadIdx.x % 32, groups = (pass.length - 1) / GROUP + 1;
    if (row >= pass.outer)
        return;
    places += row * pass.length, out += row * pass.length, following += row * groups;

    int place[AT_ONCE];
    auto load = [&](int group) {
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            const int x = (group * AT_ONCE + k) * 32 + lane;
            place[k] = x < pass.length ? places[x] : (int)OUTSIDE;
        }
    };
    int next = FAR;
    for (int group = groups - 1; group >= 0; group--) {
        if (lane == 0)
            following[group] = next;
        load(group);
#pragma unroll
        for (int k = AT_ONCE - 1; k >= 0; k--)
            next = place[k] == ON_CONTOUR ? (group * AT_ONCE + k) * 32 + lane : next;
        next = least_in_warp(next);
    }
    __syncwarp();

    int previous = -LONGEST_AXIS;
    for (int group = 0; group < groups; group++) {
        if (group > 0)
            load(group);
        unsigned contour[AT_ONCE];
        int ahead[AT_ONCE];
        next = following[group];
#pragma unroll
        for (int k = AT_ONCE - 1; k >= 0; k--) {
            const int x = (group * AT_ONCE + k) * 32 + lane;
            contour[k] = __ballot_sync(ALL, place[k] == ON_CONTOUR);
            next = contour[k] >> lane ? x + __ffs(contour[k] >> lane) - 1 : next;
            ahead[k] = next - x;
            next = __shfl_sync(ALL, next, 0);
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            const int x = (group * AT_ONCE + k) * 32 + lane;
            const unsigned behind = contour[k] << (31 - lane);
            previous = behind ? x - __clz(behind) : previous;
            const float square = square_in_row(&pass, min(x - previous, ahead[k]), place[k]);
            if (x < pass.length)
                out[x] = stored_distance(ENDING, fabsf(square), square);
            previous = __shfl_sync(ALL, previous, 31);
        }
    }
}

// A thread's line in its warp's bundle. The spare threads of a narrow bundle repeat its last line.
struct line {
    const float *in, *first_in_block;
    int64_t start, bundle, task;
    stride pitch; // in bytes
    int last;
    float spacing;
    bool is_spare, is_idle;

    // Each bundle has `tasks` warps. Those of bundles that lie side by side run together.
    VXG_INLINE line(const float *image, const distance_pass &pass, int tasks)
        : pitch(pass.inner * sizeof(float)), last(pass.length - 1), spacing(pass.spacing)
    {
        const int64_t warp = vxg_thread() / 32, across = (pass.width + 31) / 32;
        const int64_t runs = pass.inner / pass.width, run = warp / across / tasks;
        const int64_t x = warp % across * 32 + threadIdx.x % 32;
        task = warp / across % tasks;
        bundle = run * across + warp % across;
        is_spare = x >= pass.width;
        is_idle = run >= runs * pass.outer;
        start = run / runs * pass.length * pass.inner + run % runs * pass.width +
                (is_spare ? pass.width - 1 : x);
        in = image + (is_idle ? 0 : start);
        first_in_block = image + (is_idle ? 0 : run / runs * pass.length * pass.inner);
    }

    template <class T> VXG_INLINE T &at(T *origin, int position) const
    {
        return *(T *)((char *)origin + (uint64_t)(unsigned)position * pitch);
    }

    // Beyond an end the last voxel repeats, which is further away and so never a source.
    template <int N, int DIRECTION> VXG_INLINE void load(int from, float *values) const
    {
#pragma unroll
        for (int k = 0; k < N; k++)
            values[k] = at(in, DIRECTION > 0 ? min(from + k, last) : max(from - k, 0));
    }

    // Where a row or a slice has no contour, all its squares are infinite. So one line tells for
    // all, and the warp looks at 32 positions at once. Gives the first finite one, or one beyond
    // `end`.
    template <int DIRECTION> VXG_INLINE int skip_infinities(int from, int end) const
    {
        for (; DIRECTION * (end - from) >= 0; from += DIRECTION * 32) {
            const int own = vxg_clamp(from + DIRECTION * (int)(threadIdx.x % 32), 0, last);
            if (const unsigned finite =
                    __ballot_sync(ALL, fabsf(at(first_in_block, own)) < INFINITY))
                return from + DIRECTION * (__ffs(finite) - 1);
        }
        return from;
    }

    struct search {
        int anchor, source;
        float best;
    };

    // Tries N more candidates, unless the way alone is longer than the best distance of every line.
    template <int N, int DIRECTION> VXG_INLINE bool advance(search &own, int &from, int end) const
    {
        if (DIRECTION * (end - from) < 0 ||
            !__any_sync(ALL, squared_length(from - own.anchor, spacing) < own.best))
            return false;
        float values[N];
        load<N, DIRECTION>(from, values);
        const float steps = from - own.anchor;
#pragma unroll
        for (int k = 0; k < N; k++) {
            const float length = (steps + DIRECTION * k) * spacing;
            const float square = fmaf(length, length, fabsf(values[k]));
            own.source = square < own.best ? from + DIRECTION * k : own.source;
            own.best = fminf(own.best, square);
        }
        from += DIRECTION * N;
        if (fabsf(values[N - 1]) == INFINITY)
            from = skip_infinities<DIRECTION>(from, end);
        return true;
    }

    // Searches outwards. A long search waits for memory, so it loads more at a time.
    VXG_INLINE sources sources_of(int anchor, sources range) const
    {
        if (range.first > range.last)
            return range;
        search own = {anchor, -1, INFINITY};
        int up = vxg_clamp(anchor, range.first, range.last), down = up - 1;
        bool goes_on = true;
        for (int round = 0; goes_on && round < 2; round++) {
            goes_on = advance<PROBES, 1>(own, up, range.last);
            goes_on |= advance<PROBES, -1>(own, down, range.first);
        }
        while (goes_on) {
            goes_on = advance<FAR_PROBES, 1>(own, up, range.last);
            goes_on |= advance<FAR_PROBES, -1>(own, down, range.first);
        }
        return {least_in_warp(own.source < 0 ? FAR : own.source), -least_in_warp(-own.source)};
    }

    VXG_INLINE void search_window(int first, float *best) const
    {
        float values[NEAR + SEGMENT + NEAR];
#pragma unroll
        for (int k = 0; k < NEAR + SEGMENT + NEAR; k++)
            values[k] =
                fabsf(at(in, k < NEAR ? max(first - NEAR + k, 0) : min(first - NEAR + k, last)));
#pragma unroll
        for (int i = 0; i < SEGMENT; i++) {
            const float *centre = values + NEAR + i;
            best[i] = *centre;
#pragma unroll
            for (int k = 1; k <= NEAR; k++)
                best[i] =
                    fminf(best[i], fmaf(k * k, spacing * spacing, fminf(centre[-k], centre[k])));
        }
    }

    VXG_INLINE bool are_near(const float *best) const
    {
        float longest = 0;
#pragma unroll
        for (int i = 0; i < SEGMENT; i++)
            longest = fmaxf(longest, best[i]);
        return __all_sync(ALL, longest <= squared_length(NEAR + 1, spacing));
    }

    VXG_INLINE void search_range(int first, sources range, float *best) const
    {
#pragma unroll
        for (int i = 0; i < SEGMENT; i++)
            best[i] = INFINITY;
        const float weight = spacing * spacing;
        for (int from = range.first; from <= range.last;) {
            float values[CHUNK];
            load<CHUNK, 1>(from, values);
            const float offset = first - from;
#pragma unroll
            for (int i = 0; i < SEGMENT; i++)
#pragma unroll
                for (int k = 0; k < CHUNK; k++) {
                    const float steps = offset + (i - k);
                    best[i] = fminf(best[i], fmaf(steps * steps, weight, fabsf(values[k])));
                }
            from += CHUNK;
            if (fabsf(values[CHUNK - 1]) == INFINITY)
                from = skip_infinities<1>(from, range.last);
        }
    }

    VXG_INLINE void store(float *out, int first, const float *best) const
    {
        float signs[SEGMENT];
        load<SEGMENT, 1>(first, signs);
#pragma unroll
        for (int i = 0; i < SEGMENT; i++)
            if (first + i <= last && !is_spare)
                at(out + start, first + i) = stored_distance(ENDING, best[i], signs[i]);
    }
};

// Each bundle has an anchor at both ends of each of its spans. This finds every `step`th one,
// within the bounds of every `known`th, if there are any yet.
__global__ void find_anchors(const float *in, int *table, distance_pass pass, int spans, int step,
                             int known)
{
    const line own(in, pass, (spans - 1) / step + 2);
    const int anchor = min((int)own.task * step, spans);
    if (own.is_idle || (known > 0 && (anchor % known == 0 || anchor == spans)))
        return;
    sources *anchors = (sources *)table + own.bundle * (spans + 1), range = {0, own.last};
    if (known > 0) {
        const int left = anchor - anchor % known;
        range = sources_between(anchors[left], anchors[min(left + known, spans)]);
    }
    range = own.sources_of(min(anchor * SPAN, own.last), range);
    if (threadIdx.x % 32 == 0)
        anchors[anchor] = range;
}

__global__ void fill_spans(const float *in, float *out, const int *table, distance_pass pass,
                           int spans)
{
    const line own(in, pass, spans);
    if (own.is_idle)
        return;
    const sources *anchors = (const sources *)table + own.bundle * (spans + 1) + own.task;
    const sources end = anchors[1];
    const int start = (int)own.task * SPAN, stop = min(start + SPAN, pass.length);
    sources left = anchors[0];
    bool is_near =
        left.first <= left.last && start - left.first <= NEAR && left.last - start <= NEAR;
    bool left_is_current = true;
    for (int first = start; first < stop; first += SEGMENT) {
        float best[SEGMENT];
        if (is_near) {
            own.search_window(first, best);
            is_near = own.are_near(best);
        }
        if (is_near) {
            left_is_current = false;
        } else {
            if (!left_is_current)
                left = own.sources_of(first, sources_between(left, end));
            const int anchor = first + SEGMENT;
            const sources right =
                anchor < stop ? own.sources_of(anchor, sources_between(left, end)) : end;
            own.search_range(first, sources_between(left, right), best);
            left = right, left_is_current = true;
            is_near = own.are_near(best);
        }
        own.store(out, first, best);
    }
}
