/* Union-find over the runs of a mask, for the host and the kernels alike. A run's parent is an
 * earlier run of its component, so the root is the component's first run in whatever order the
 * threads work. At the end a root may get a value, which it holds as a negative parent.
 *
 * The including file defines `run_index`, load_parent, store_parent and replace_parent, which
 * compares and swaps. A load may give an outdated parent: that is an ancestor still. */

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

/* The links of a word to one row, to be taken one by one. */
typedef struct link_list {
    uint64_t links, own_starts, other_starts;
    run_index own_before, other_before; /* the last runs that start before the word */
} link_list;

VXG_INLINE link_list list_links(const run_graph *graph, int64_t word, int64_t offset,
                                uint64_t links)
{
    const link_list list = {links, graph->starts[word],
                            window(graph, graph->starts, word * WORD_BITS + offset),
                            (run_index)(runs_before_word(graph, word) - 1),
                            (run_index)(runs_before(graph, word * WORD_BITS + offset) - 1)};
    return list;
}

VXG_INLINE void take_link(link_list *list, run_index *own, run_index *other)
{
    *own = list->own_before + COUNT_BITS(list->own_starts & through_lowest(list->links));
    *other = list->other_before + COUNT_BITS(list->other_starts & through_lowest(list->links));
    list->links &= list->links - 1;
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

/* An axis of one voxel has no border, but a lone voxel is all border. */
VXG_INLINE void reach_from_border(const run_graph *graph, int64_t word, int64_t value)
{
    uint64_t border = graph->axes == 0 ? ~(uint64_t)0 : 0;
    for (int axis = 0; axis < graph->axes; axis++)
        border |=
            first_along(graph, axis, word * WORD_BITS) | last_along(graph, axis, word * WORD_BITS);
    reach(graph, word, border, value);
}
