// A row of threads copies a chunk of a row of `unit`s. Each stores RUN aligned packs of 16 bytes.
// They then share the units that are left at the ends.
constexpr int PACK = 16 / sizeof(unit);

// Takes small units out of aligned words, and so reads up to three bytes more on either side.
VXG_INLINE void read_pack(const unit *from, unit *pack)
{
    if constexpr (sizeof(unit) < 4) {
        const unsigned skew = (uint64_t)from % 4;
        const uint32_t *aligned = (const uint32_t *)((const char *)from - skew);
        uint32_t words[5];
#pragma unroll
        for (int i = 0; i < 5; i++)
            words[i] = aligned[i < 4 || skew ? i : 3];
#pragma unroll
        for (int i = 0; i < 4; i++)
            words[i] = __funnelshift_r(words[i], words[i + 1], 8 * skew);
        memcpy(pack, words, 16);
    } else {
        vxg_read<PACK, false>(from, pack);
    }
}

// How far read_pack must keep from a row's ends, if one of its packs starts here.
VXG_INLINE int overreach(const unit *from)
{
    return (uint64_t)from % 4 ? 3 / sizeof(unit) : 0;
}

// The first unit of a row that lies at a multiple of 16 bytes.
VXG_INLINE int first_aligned(const unit *row)
{
    return (0 - (uint64_t)row) % 16 / sizeof(unit);
}

// get_pack(x, pack) serves the packs between `lowest` and `end`, and get_unit(x) all others.
template <class GetPack, class GetUnit>
VXG_INLINE void copy_chunk(unit *row, coordinate width, coordinate chunk, bool is_last,
                           coordinate lowest, coordinate end, GetPack get_pack, GetUnit get_unit)
{
    const int span = blockDim.x * PACK;
    const coordinate first = first_aligned(row) + chunk * span * RUN;
    const int low = (vxg_clamp<coordinate>(lowest - first, 0, span * RUN) + PACK - 1) / PACK * PACK;
    const int high = vxg_clamp<coordinate>(end - first, 0, span * RUN) / PACK * PACK;
    // A spare thread loads some pack again, since a branch would make each load wait for the last.
    unit packs[RUN][PACK];
    if (low < high) {
#pragma unroll
        for (int k = 0, x = threadIdx.x * PACK; k < RUN; k++, x += span)
            get_pack(first + min(max(x, low), high - PACK), packs[k]);
    }

    const coordinate start = chunk ? first : 0, stop = is_last ? width : first + span * RUN;
    const int packed = max(high - low, 0);
#pragma unroll 1
    for (coordinate i = start + threadIdx.x; i < stop - packed; i += blockDim.x) {
        const coordinate x = i < first + low ? i : i + packed;
        row[x] = get_unit(x);
    }
#pragma unroll
    for (int k = 0, x = threadIdx.x * PACK; k < RUN; k++, x += span)
        if (x >= low && x < high)
            vxg_write<PACK, true>(row + first + x, packs[k]);
}
