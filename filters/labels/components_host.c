/* Each pass runs over all tiles before the next begins. */
#include "labels/components.h"
#include "vectors.h"

#include <stdalign.h>
#include <string.h>

typedef int64_t run_index;

static inline run_index load_parent(const run_graph *graph, run_index run)
{
    return graph->is_wide ? __atomic_load_n((int64_t *)graph->parents + run, __ATOMIC_RELAXED)
                          : __atomic_load_n((int32_t *)graph->parents + run, __ATOMIC_RELAXED);
}

static inline void store_parent(const run_graph *graph, run_index run, run_index parent)
{
    if (graph->is_wide)
        __atomic_store_n((int64_t *)graph->parents + run, parent, __ATOMIC_RELAXED);
    else
        __atomic_store_n((int32_t *)graph->parents + run, (int32_t)parent, __ATOMIC_RELAXED);
}

static inline run_index replace_parent(const run_graph *graph, run_index root, run_index parent)
{
    return graph->is_wide
               ? __sync_val_compare_and_swap((int64_t *)graph->parents + root, root, parent)
               : __sync_val_compare_and_swap((int32_t *)graph->parents + root, (int32_t)root,
                                             (int32_t)parent);
}

#include "kernels/labels/run_forest.h"

static inline void follow_links(const run_graph *graph, int64_t word, int64_t offset,
                                uint64_t links, bool are_first)
{
    if (!links)
        return;
    for (link_list list = list_links(graph, word, offset, links); list.links;) {
        run_index own = 0, other = 0;
        take_link(&list, &own, &other);
        (are_first ? store_parent : unite)(graph, own, other);
    }
}

#include "kernels/labels/run_links.h"

/* What a pass calls is compiled into it, and so gets the processor's bit instructions too. A pass
 * works on a copy of the graph, which the compiler can hold in registers across atomic accesses. */
#define PASS VECTORIZED_THROUGHOUT static void
typedef void tile_pass(const components *self, int64_t tile);

enum { STRIP_WORDS = 32, STRIP = STRIP_WORDS * WORD_BITS, STROKE = 16 };

static inline int64_t end_word(const run_graph *graph, int64_t tile)
{
    return smaller((tile + 1) * TILE_WORDS, graph->words);
}

static inline void load_tile(const vxg_view *mask, int64_t tile, uint64_t *words)
{
    alignas(CACHE_LINE_BYTES) uint8_t bytes[TILE_VOXELS];
    int64_t count = smaller(TILE_VOXELS, mask->samples - tile * TILE_VOXELS);
    vxg_load(mask, tile * TILE_VOXELS, count, VXG_U8, bytes);
    memset(bytes + count, 0, (size_t)(-count & (WORD_BITS - 1)));
    for (int64_t word = 0; word < parts(count, WORD_BITS); word++)
        words[word] = bits_of_word(bytes + word * WORD_BITS);
}

PASS find_runs(const components *self, int64_t tile)
{
    const run_graph graph = self->graph;
    uint8_t last = 0;
    if (tile > 0)
        vxg_load(self->mask, tile * TILE_VOXELS - 1, 1, VXG_U8, &last);
    load_tile(self->mask, tile, graph.bits + tile * TILE_WORDS);
    uint64_t before = last != 0;
    int runs = 0;
    for (int64_t word = tile * TILE_WORDS; word < end_word(&graph, tile); word++) {
        graph.starts[word] = run_starts(&graph, word, graph.bits[word], before);
        graph.runs_in_tile[word] = (uint16_t)runs;
        runs += COUNT_BITS(graph.starts[word]);
        before = graph.bits[word] >> (WORD_BITS - 1);
    }
    graph.tile_runs[tile] = runs;
}

PASS plant_trees(const components *self, int64_t tile)
{
    const run_graph graph = self->graph;
    for (run_index run = graph.tile_runs[tile], end = graph.tile_runs[tile + 1]; run < end; run++)
        store_parent(&graph, run, run);
    for (int64_t word = tile * TILE_WORDS; word < end_word(&graph, tile); word++)
        follow_first_links(&graph, word);
}

PASS join_trees(const components *self, int64_t tile)
{
    const run_graph graph = self->graph;
    for (int64_t word = tile * TILE_WORDS; word < end_word(&graph, tile); word++)
        follow_other_links(&graph, word);
}

PASS flatten_trees(const components *self, int64_t tile)
{
    const run_graph graph = self->graph;
    int64_t roots = 0;
    for (run_index run = graph.tile_runs[tile], end = graph.tile_runs[tile + 1]; run < end; run++)
        roots += flatten(&graph, run);
    graph.tile_roots[tile] = roots;
}

PASS number_roots(const components *self, int64_t tile)
{
    const run_graph graph = self->graph;
    int64_t label = graph.tile_roots[tile], last = graph.tile_roots[tile + 1];
    for (run_index run = graph.tile_runs[tile]; label < last; run++)
        if (load_parent(&graph, run) == run)
            give_value(&graph, run, ++label);
}

PASS reach_tile(const components *self, int64_t tile)
{
    const run_graph graph = self->graph;
    uint64_t markers[TILE_WORDS] = {0};
    if (self->markers)
        load_tile(self->markers, tile, markers);
    for (int64_t word = tile * TILE_WORDS; word < end_word(&graph, tile); word++) {
        reach(&graph, word, markers[word % TILE_WORDS], self->value);
        if (self->is_from_border)
            reach_from_border(&graph, word, self->value);
    }
}

static inline void stroke(uint32_t *values, uint32_t value)
{
#pragma omp simd
    for (int i = 0; i < STROKE; i++)
        values[i] = value;
}

/* Strokes of one length spare the branches. Zeros then wipe out what went beyond the run. */
static inline void paint_word(const run_graph *graph, int64_t word, uint32_t *values)
{
    uint64_t bits = graph->bits[word], starts = graph->starts[word];
    uint64_t firsts = starts | (bits & 1), lasts = bits & ~((bits & ~starts) >> 1);
    run_index run = runs_before_word(graph, word) - (firsts != starts);
    for (; firsts; firsts &= firsts - 1, lasts &= lasts - 1) {
        uint32_t value = value_of(graph, run++);
        int at = __builtin_ctzll(firsts), end = __builtin_ctzll(lasts) + 1;
        do
            stroke(values + at, value);
        while ((at += STROKE) < end);
        stroke(values + end, 0);
    }
}

PASS paint(const components *self, int64_t tile)
{
    const run_graph graph = self->graph;
    alignas(CACHE_LINE_BYTES) uint32_t values[STRIP + STROKE];
    for (int64_t first = tile * TILE_WORDS; first < end_word(&graph, tile); first += STRIP_WORDS) {
        memset(values, 0, STRIP * sizeof *values);
        for (int64_t word = first; word < smaller(first + STRIP_WORDS, graph.words); word++)
            paint_word(&graph, word, values + (word - first) * WORD_BITS);
        int64_t voxel = first * WORD_BITS;
        vxg_store(self->out, voxel, smaller(STRIP, graph.voxels - voxel), VXG_U32, values);
    }
}

/* ---- The passes in turn ---- */

typedef struct sweep {
    const components *of;
    tile_pass *pass;
    int64_t tiles_in_a_task;
} sweep;

static void run_task(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const sweep *self = data;
    int64_t end = smaller((task + 1) * self->tiles_in_a_task, self->of->graph.tiles);
    for (int64_t tile = task * self->tiles_in_a_task; tile < end; tile++)
        self->pass(self->of, tile);
}

/* Long tasks keep the threads out of each other's slices. */
static bool run_pass(vxg_job *job, const components *self, tile_pass *pass, double from, double to)
{
    enum { FEWEST_TASKS = 64, LONGEST_TASK = 256 };
    sweep work = {self, pass, clamped(self->graph.tiles / FEWEST_TASKS, 1, LONGEST_TASK)};
    vxg_job_stage(job, from, to);
    return vxg_job_parallel(job, parts(self->graph.tiles, work.tiles_in_a_task), 0, run_task,
                            &work) == VXG_OK;
}

static int64_t accumulate(int64_t *counts, int64_t length)
{
    int64_t sum = 0;
    for (int64_t i = 0; i < length; i++) {
        int64_t count = counts[i];
        counts[i] = sum;
        sum += count;
    }
    return counts[length] = sum;
}

static void give_values(vxg_job *job, const components *self)
{
    const run_graph *graph = &self->graph;
    if (self->object_count) {
        *(double *)self->object_count->write = (double)accumulate(graph->tile_roots, graph->tiles);
        run_pass(job, self, number_roots, 0.6, 0.65);
    }
    for (int64_t seed = 0; self->seeds && seed < self->seeds->samples; seed++)
        reach_from_seed(graph, ((const int64_t *)self->seeds->read)[seed], self->value);
    if (self->markers || self->is_from_border)
        run_pass(job, self, reach_tile, 0.6, 0.65);
}

vxg_status paint_components_on_host(vxg_job *job, const components *self)
{
    if (!run_pass(job, self, find_runs, 0, 0.1))
        return vxg_job_status(job);
    accumulate(self->graph.tile_runs, self->graph.tiles);
    if (run_pass(job, self, plant_trees, 0.1, 0.2) &&
        run_pass(job, self, flatten_trees, 0.2, 0.25) &&
        run_pass(job, self, join_trees, 0.25, 0.5) &&
        run_pass(job, self, flatten_trees, 0.5, 0.6)) {
        give_values(job, self);
        run_pass(job, self, paint, 0.65, 1);
    }
    return vxg_job_status(job);
}
