/* Finds where runs touch, 64 voxels at a time. A link is a bit that stands for one pair of runs:
 * the last ones to start, up to that bit, in the word's own row and in an earlier row.
 *
 * The including file defines follow_links, which calls store_parent for each link if they are the
 * first ones, and unite otherwise. On the device, whole warps go through this code together. */

/* `inner` holds the voxels that are not the first of their row. */
VXG_INLINE uint64_t links_to(const run_graph *graph, int64_t word, int64_t offset, uint64_t inner,
                             uint64_t *contact)
{
    const int64_t voxel = word * WORD_BITS;
    const uint64_t own = graph->bits[word], own_starts = graph->starts[word];
    const uint64_t other = window(graph, graph->bits, voxel + offset);
    const uint64_t other_starts = window(graph, graph->starts, voxel + offset);
    *contact = own & other;
    uint64_t links = *contact & (own_starts | other_starts);
    if (graph->is_fully_connected)
        links |= inner & ((own_starts & window(graph, graph->bits, voxel + offset - 1)) |
                          (other_starts & window(graph, graph->bits, voxel - 1)));
    return links;
}

/* For each run that starts in the word, the first of its links. A carry runs from the start. */
VXG_INLINE uint64_t first_links(uint64_t links, uint64_t starts)
{
    return links & (starts | (~(links | starts) + ((starts & ~links) << 1)));
}

/* Where the two runs of a link are joined anyway, by way of the rows beside them. In smooth shapes
 * that holds for most links between slices, and in a checkerboard for all. */
VXG_INLINE uint64_t detours(const run_graph *graph, int64_t word, const earlier_row *row,
                            uint64_t inner, uint64_t first_rows)
{
    uint64_t one = window(graph, graph->bits, word * WORD_BITS + row->detour[0]);
    uint64_t two = window(graph, graph->bits, word * WORD_BITS + row->detour[1]);
    if (graph->is_fully_connected) {
        one |= one << 1 & inner;
        two |= two << 1 & inner;
    }
    return row->is_diagonal ? one | two : one & two & ~first_rows;
}

/* Where a link to the row before would only close a ring around one voxel of that row. */
VXG_INLINE uint64_t around_pinholes(const run_graph *graph, int64_t word, uint64_t inner)
{
    const int64_t voxel = word * WORD_BITS, row = graph->strides[1];
    const uint64_t before = window(graph, graph->bits, voxel - row);
    const uint64_t left = window(graph, graph->bits, voxel - row - 2);
    const uint64_t hole = ~window(graph, graph->bits, voxel - row - 1);
    const uint64_t above = window(graph, graph->bits, voxel - 2 * row - 1);
    const uint64_t below = window(graph, graph->bits, voxel - 1);
    const uint64_t second_rows = first_along(graph, 1, voxel + graph->strides[2] - row);
    const uint64_t second_voxels = first_along(graph, 0, voxel + row - 1);
    return before & left & hole & above & below & inner & ~second_voxels & ~second_rows;
}

/* Moves marks down by up to 15 bits, each step from a bit of `onward` to the one below it. */
VXG_INLINE uint64_t spread_down(uint64_t marks, uint64_t onward)
{
    onward >>= 1;
    for (int step = 1; step <= 8; step *= 2) {
        marks |= marks >> step & onward;
        onward &= onward >> step;
    }
    return marks;
}

/* The first pass, while every run is a root, needs no search and no atomic operation. */
VXG_INLINE void follow_first_links(const run_graph *graph, int64_t word)
{
    if (graph->row_count == 0 || !IN_ANY_LANE(graph->starts[word]))
        return;
    const int64_t voxel = word * WORD_BITS, offset = graph->rows[0].offset;
    const uint64_t inner = graph->is_fully_connected ? ~first_along(graph, 0, voxel) : 0;
    uint64_t contact = 0, links = links_to(graph, word, offset, inner, &contact);
    links &= ~first_along(graph, 1, voxel);
    follow_links(graph, word, offset, first_links(links, graph->starts[word]), true);
}

VXG_INLINE void follow_other_links(const run_graph *graph, int64_t word)
{
    const int64_t voxel = word * WORD_BITS;
    const bool is_full = graph->is_fully_connected;
    if (!IN_ANY_LANE(graph->bits[word] || (is_full && window(graph, graph->bits, voxel - 1))))
        return;
    /* Beyond the last axis the stream ends by itself. */
    const uint64_t inner = is_full ? ~first_along(graph, 0, voxel) : 0;
    const uint64_t first_y = graph->axes > 2 ? first_along(graph, 1, voxel) : 0;
    const uint64_t first_z = graph->axes > 3 ? first_along(graph, 2, voxel) : 0;
    const uint64_t last_y = is_full && graph->axes > 2 ? last_along(graph, 1, voxel) : 0;
    const uint64_t last_z = is_full && graph->axes > 3 ? last_along(graph, 2, voxel) : 0;

    for (int which = 0; which < graph->row_count; which++) {
        const earlier_row *row = &graph->rows[which];
        uint64_t contact = 0, links = links_to(graph, word, row->offset, inner, &contact);
        links &= ~((row->back & 2 ? first_y : 0) | (row->back & 4 ? first_z : 0) |
                   (row->ahead & 2 ? last_y : 0) | (row->ahead & 4 ? last_z : 0));
        if (which == 0) {
            links &= ~first_links(links, graph->starts[word]);
            if (is_full && links)
                links &= ~around_pinholes(graph, word, inner);
        } else if (links) {
            const uint64_t onward = contact & ~links & ~graph->starts[word];
            links &= ~spread_down(detours(graph, word, row, inner, first_y), onward);
        }
        follow_links(graph, word, row->offset, links, false);
    }
}
