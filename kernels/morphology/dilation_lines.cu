// Dilation by an element whose rows are lines with a common centre along x. As in Horner's rule, a
// thread takes the highest of the widest lines' centres, widens that by a voxel on either side,
// adds the next narrower lines' centres, and so on. So each line costs one aligned load.
#include "../common/store_runs.cuh"
#include "../rank/rank_keys.cuh"
#include "dilation_lines.h"

constexpr int KEYS = 16 / sizeof(key), WORDS = 16 / sizeof(word);

// Small keys are compared in pairs, as the high bits of a word's halves. The two of a pair lie half
// a packet apart. In the table, the low bits of 8-bit keys' halves hold further pairs.
constexpr bool PAIRS = sizeof(key) <= 2;
constexpr int SLOTS = PAIRS ? KEYS / 2 : KEYS;

VXG_INLINE word higher(word a, word b)
{
    return PAIRS ? __vmaxu2(a, b) : max(a, b);
}

struct packet {
    word slots[SLOTS] = {};

    VXG_INLINE void set(int i, key value)
    {
        slots[i % SLOTS] |= (word)value << (PAIRS ? 16 - 8 * sizeof(key) + i / SLOTS * 16 : 0);
    }

    VXG_INLINE key get(int i) const
    {
        return (key)(slots[i % SLOTS] >> (PAIRS ? 16 - 8 * sizeof(key) + i / SLOTS * 16 : 0));
    }

    VXG_INLINE void save(key *table, int64_t place) const
    {
        word words[WORDS];
#pragma unroll
        for (int i = 0; i < WORDS; i++)
            words[i] = SLOTS > WORDS ? __byte_perm(slots[i], slots[(i + WORDS) % SLOTS], 0x3715)
                                     : slots[i];
        vxg_write<WORDS, true>((word *)table + place * WORDS, words);
    }

    VXG_INLINE void add(const word *saved)
    {
        word words[WORDS];
        vxg_read<WORDS, true>(saved, words);
#pragma unroll
        for (int i = 0; i < SLOTS; i++)
            slots[i] = higher(slots[i], words[i % WORDS] << i / WORDS * 8);
    }

    // Takes the last slot of the packet to the left, and the first of that to the right.
    VXG_INLINE void widen(word left, word right)
    {
        word before = PAIRS ? __byte_perm(left, slots[SLOTS - 1], 0x5432) : left;
        const word last = PAIRS ? __byte_perm(slots[0], right, 0x5432) : right;
#pragma unroll
        for (int i = 0; i < SLOTS; i++) {
            const word own = slots[i];
            slots[i] = higher(higher(before, own), i + 1 < SLOTS ? slots[(i + 1) % SLOTS] : last);
            before = own;
        }
    }
};

// `sweep` has the whole table as its box.
template <class Input>
__global__ void make_table(const Input &in, key *table, const rank_window &window,
                           const line_sweep &sweep)
{
    coordinate rest = (coordinate)vxg_thread(), place[4], row = 0;
#pragma unroll
    for (int axis = 0; axis < 4; axis++)
        place[axis] = axis < 3 ? take_digit(rest, sweep.size[axis]) : rest;
    if (place[3] >= sweep.size[3])
        return;
    bool row_is_inside = true;
#pragma unroll
    for (int axis = 3; axis > 0; axis--) {
        const coordinate position = place[axis] + (coordinate)window.corner[axis];
        row_is_inside &= inside(window, axis, position) == position;
        row = (row + inside(window, axis, position)) * (coordinate)window.input_size[axis - 1];
    }
    const coordinate first = (place[0] - (coordinate)sweep.margin) * KEYS +
                             (coordinate)(window.corner[0] + window.width[0] / 2);
    const int low = vxg_clamp<coordinate>(-first, 0, KEYS);
    const int high = row_is_inside
                         ? vxg_clamp<coordinate>((coordinate)window.input_size[0] - first, 0, KEYS)
                         : 0;
    constexpr int AT_ONCE = IS_ALIGNED ? KEYS : 1;
    typename Input::type values[KEYS] = {};
#pragma unroll
    for (int i = 0; i < KEYS; i += AT_ONCE)
        if (i >= low && i < high)
            in.template load<AT_ONCE>((int64_t)(row + first) + i, values + i);
    packet made;
#pragma unroll
    for (int i = 0; i < KEYS; i++) {
        const int leader = i - i % AT_ONCE;
        made.set(i,
                 leader >= low && leader < high ? key_of(values[i], window) : (key)window.outside);
    }
    made.save(table, vxg_thread());
}

// Stores the first `room` keys.
template <class Output>
VXG_INLINE void store_packet(const Output &out, const rank_window &window, coordinate offset,
                             int room, const packet &result)
{
    typename Output::type values[KEYS];
#pragma unroll
    for (int i = 0; i < KEYS; i++)
        values[i] = value_of<typename Output::type>(result.get(i), window);
    if constexpr (!IS_ALIGNED)
        store_runs<KEYS>(out, offset, room, values);
    else if (room > 0)
        out.template store<KEYS>(offset, values);
}

// `lines` starts with the end in it of each group of lines, from the widest to those of one voxel.
// The offsets of their centres follow. Only the last sweep stores the output; others write `to`.
template <class Output>
__global__ void sweep_lines(const key *from, const coordinate *lines, key *to, const Output &out,
                            const rank_window &window, const line_sweep &sweep)
{
    __shared__ word ends[2][2][THREADS + 2];
    unsigned block = blockIdx.x, thread = threadIdx.x;
    coordinate place[4], own = 0;
    bool is_needed = true, is_own = true;
#pragma unroll
    for (int axis = 0; axis < 4; axis++) {
        const int tile = axis < 3 ? (int)sweep.tile[axis] : 1,
                  margin = axis ? 0 : (int)sweep.margin;
        const coordinate size = (coordinate)sweep.size[axis];
        const int within =
            (int)(axis < 3 ? take_digit(thread, tile + 2 * margin) : thread) - margin;
        place[axis] =
            (coordinate)(axis < 3 ? take_digit(block, (size + tile - 1) / tile) : block) * tile +
            within;
        is_needed &= place[axis] < size + margin && within < tile + margin;
        is_own &= place[axis] < size && within >= 0 && within < tile;
        own += (place[axis] + (coordinate)sweep.first[axis]) * (coordinate)sweep.stride[axis];
    }

    const word *centre = (const word *)from + (int64_t)own * WORDS;
    const int widest = (int)sweep.widest;
    packet highest;
    for (int group = 0, line = widest + 1;; group++) {
        const int end = is_needed ? (int)lines[group] : 0;
#pragma unroll 4
        for (; line < end; line++)
            highest.add(centre + (int64_t)lines[line] * WORDS);
        if (group == widest)
            break;
        ends[group % 2][0][threadIdx.x + 1] = highest.slots[0];
        ends[group % 2][1][threadIdx.x + 1] = highest.slots[SLOTS - 1];
        __syncthreads();
        highest.widen(ends[group % 2][1][threadIdx.x], ends[group % 2][0][threadIdx.x + 2]);
    }

    if (IS_LAST) {
        const coordinate width = (coordinate)window.output_size[0], x = place[0] * KEYS;
        const coordinate row =
            (place[3] * (coordinate)sweep.size[2] + place[2]) * (coordinate)sweep.size[1] +
            place[1];
        store_packet(out, window, is_own ? row * width + x : 0,
                     is_own ? min(width - x, (coordinate)KEYS) : 0, highest);
    } else if (is_own) {
        highest.save(to, own);
    }
}
