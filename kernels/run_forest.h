/* Union-find over the runs of a mask, for the host and the kernels alike. A run's parent is an
 * earlier run of its component, so the root is the component's first run in whatever order the
 * threads work. At the end a root may get a value, which it holds as a negative parent.
 *
 * The including file defines `run_index`, load_parent, store_parent and replace_parent, which
 * compares and swaps. A load may give an outdated parent: that is an ancestor still. */

/* ---- Links: one bit for each pair of runs that touch ---- */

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

/* ---- The forest ---- */

VXG_INLINE run_index find_root(const run_graph *graph, run_index run)
{
    for (run_index parent = load_parent(graph, run); parent != run;) {
        const run_index grandparent = load_parent(graph, parent);
        if (grandparent != parent)
            store_parent(graph, run, grandparent);
        run = parent;
        parent = grandparent;
    }
    return run;
}

VXG_INLINE void unite(const run_graph *graph, run_index one, run_index other)
{
    while (one != other) {
        one = find_root(graph, one);
        other = find_root(graph, other);
        const run_index later = one > other ? one : other, earlier = one > other ? other : one;
        if (later == earlier)
            return;
        one = replace_parent(graph, later, earlier);
        other = earlier;
        if (one == later)
            return;
    }
}

VXG_INLINE void follow_links(const run_graph *graph, int64_t word, int64_t offset, uint64_t links,
                             bool are_first)
{
    if (!links)
        return;
    const uint64_t own_starts = graph->starts[word];
    const uint64_t other_starts = window(graph, graph->starts, word * WORD_BITS + offset);
    const run_index own_before = (run_index)runs_before_word(graph, word) - 1;
    const run_index other_before = (run_index)runs_before(graph, word * WORD_BITS + offset) - 1;
    for (; links; links &= links - 1) {
        const run_index own = own_before + COUNT_BITS(own_starts & through_lowest(links));
        const run_index other = other_before + COUNT_BITS(other_starts & through_lowest(links));
        if (are_first)
            store_parent(graph, own, other);
        else
            unite(graph, own, other);
    }
}

/* The first pass, while every run is a root, needs no search and no atomic operation. */
VXG_INLINE void follow_first_links(const run_graph *graph, int64_t word)
{
    if (graph->row_count == 0 || !graph->starts[word])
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
    if (!graph->bits[word] && !(is_full && window(graph, graph->bits, voxel - 1)))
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
        } else if (links) {
            const uint64_t onward = contact & ~links & ~graph->starts[word];
            links &= ~spread_down(detours(graph, word, row, inner, first_y), onward);
        }
        follow_links(graph, word, row->offset, links, false);
    }
}

/* Makes the root a run's parent, and says whether it is the root itself. Storing each step lets the
 * threads on a long path leap over each other. */
VXG_INLINE bool flatten(const run_graph *graph, run_index run)
{
    for (run_index ancestor = load_parent(graph, load_parent(graph, run));;) {
        const run_index next = load_parent(graph, ancestor);
        store_parent(graph, run, next);
        if (next == ancestor)
            return next == run;
        ancestor = next;
    }
}

/* ---- Values, once the forest is flat ---- */

VXG_INLINE void give_value(const run_graph *graph, run_index root, int64_t value)
{
    store_parent(graph, root, (run_index)~value);
}

/* 0 for a component that was given none. Values saturate. */
VXG_INLINE uint32_t value_of(const run_graph *graph, run_index run)
{
    const run_index parent = load_parent(graph, run);
    const int64_t value = ~load_parent(graph, parent < 0 ? run : parent), most = 0xffffffff;
    return (uint32_t)(value < 0 ? 0 : value > most ? most : value);
}

/* Gives a value to the components that hold any of these voxels of a word. */
VXG_INLINE void reach(const run_graph *graph, int64_t word, uint64_t voxels, int64_t value)
{
    const uint64_t starts = graph->starts[word];
    voxels &= graph->bits[word];
    for (voxels &= ~(voxels << 1) | starts; voxels; voxels &= voxels - 1) {
        const int64_t run =
            runs_before_word(graph, word) - 1 + COUNT_BITS(starts & through_lowest(voxels));
        const run_index root = load_parent(graph, (run_index)run);
        if (root >= 0 && load_parent(graph, root) >= 0)
            give_value(graph, root, value);
    }
}

VXG_INLINE void reach_from_seed(const run_graph *graph, int64_t voxel, int64_t value)
{
    reach(graph, voxel >> 6, (uint64_t)1 << (voxel & 63), value);
}

/* `is_flat` says that an axis has one voxel, so that all lie on the border. */
VXG_INLINE void reach_from_border(const run_graph *graph, int64_t word, bool is_flat, int64_t value)
{
    uint64_t border = is_flat ? ~(uint64_t)0 : 0;
    for (int axis = 0; axis < graph->axes; axis++)
        border |=
            first_along(graph, axis, word * WORD_BITS) | last_along(graph, axis, word * WORD_BITS);
    reach(graph, word, border, value);
}
