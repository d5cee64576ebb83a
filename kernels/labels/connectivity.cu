// Connected components. Unless it says otherwise, a kernel has a block for each tile and a thread
// for each word. `run_index` is i32 or i64.
#include "../common/block_scan.cuh"
#include "run_graph.h"

// Loads go through the L1 cache, or all threads would queue up for the root of a large component.
VXG_INLINE run_index load_parent(const run_graph *graph, run_index run)
{
    return __ldca((const run_index *)graph->parents + run);
}

VXG_INLINE void store_parent(const run_graph *graph, run_index run, run_index parent)
{
    ((run_index *)graph->parents)[run] = parent;
}

VXG_INLINE run_index replace_parent(const run_graph *graph, run_index root, run_index parent)
{
    if constexpr (sizeof(run_index) == 4)
        return atomicCAS((int32_t *)graph->parents + root, (int32_t)root, (int32_t)parent);
    else
        return atomicCAS((uint64_t *)graph->parents + root, (uint64_t)root, (uint64_t)parent);
}

#include "run_forest.h"

// Words differ much in their number of links. The warp pools them, so that all lanes have work, and
// neighbouring lanes have neighbouring runs.
VXG_INLINE void follow_links(const run_graph *graph, int64_t word, int64_t offset, uint64_t links,
                             bool are_first)
{
    constexpr int MOST_OF_A_LANE = 8;
    __shared__ run_index pools[BLOCK / 32][2][32 * MOST_OF_A_LANE];
    run_index *own = pools[threadIdx.x / 32][0], *other = pools[threadIdx.x / 32][1];
    link_list list = links ? list_links(graph, word, offset, links) : link_list{};
    while (IN_ANY_LANE(list.links)) {
        const int count = min(COUNT_BITS(list.links), MOST_OF_A_LANE),
                  end = sum_through_lane(count);
        for (int i = end - count; i < end; i++)
            take_link(&list, own + i, other + i);
        __syncwarp();
        for (int i = threadIdx.x % 32, all = __shfl_sync(~0u, end, 31); i < all; i += 32)
            if (are_first)
                store_parent(graph, own[i], other[i]);
            else
                unite(graph, own[i], other[i]);
        __syncwarp();
    }
}

#include "run_links.h"

// Lanes beyond the end repeat the last word, which does no harm and keeps the warp whole.
VXG_INLINE int64_t own_word(const run_graph &graph)
{
    return min(vxg_thread(), graph.words - 1);
}

enum { PACKET = 16 };

template <class Input> VXG_INLINE uint64_t load_bits(const Input &in, int64_t first, int64_t end)
{
    uint64_t bits = 0;
    if (first + PACKET <= end) {
        uint8_t bytes[PACKET];
        in.template load<PACKET>(first, bytes);
        return bits_of_packet(bytes);
    }
#pragma unroll 1
    for (int i = 0; first + i < end; i++)
        bits |= (uint64_t)(in.load(first + i) != 0) << i;
    return bits;
}

// Each thread gets its word of the block's tile, and the last bit of the word before.
template <class Input>
VXG_INLINE uint64_t load_tile(const Input &in, int64_t voxels, uint64_t *before)
{
    constexpr int PARTS = WORD_BITS / PACKET;
    __shared__ uint16_t parts[TILE_WORDS * PARTS];
    const int64_t first = (int64_t)blockIdx.x * TILE_VOXELS;
    *before = threadIdx.x == 0 && first > 0 && in.load(first - 1) != 0;
#pragma unroll
    for (int round = 0; round < PARTS; round++) {
        const int part = round * BLOCK + threadIdx.x;
        parts[part] = load_bits(in, first + part * PACKET, voxels);
    }
    __syncthreads();
    uint64_t bits = 0;
#pragma unroll
    for (int part = 0; part < PARTS; part++)
        bits |= (uint64_t)parts[threadIdx.x * PARTS + part] << part * PACKET;
    if (threadIdx.x > 0)
        *before = parts[threadIdx.x * PARTS - 1] >> (PACKET - 1);
    return bits;
}

template <class Input> __global__ void find_runs(const run_graph &graph, const Input &in)
{
    const int64_t word = vxg_thread();
    uint64_t before;
    const uint64_t bits = load_tile(in, graph.voxels, &before);
    const uint64_t starts = run_starts(&graph, word, bits, before);
    int total;
    const int earlier = sum_before(COUNT_BITS(starts), &total);
    if (word < graph.words) {
        graph.bits[word] = bits;
        graph.starts[word] = starts;
        graph.runs_in_tile[word] = earlier;
    }
    if (threadIdx.x == 0)
        graph.tile_runs[blockIdx.x] = total;
}

// One block.
__global__ void accumulate_tiles(const run_graph &graph, bool of_roots)
{
    int64_t *counts = of_roots ? graph.tile_roots : graph.tile_runs;
    const int64_t total = accumulate(counts, graph.tiles);
    if (threadIdx.x == 0)
        counts[graph.tiles] = total;
}

// The runs that start in the block's tile.
struct tile_runs {
    run_index first;
    int count;
    VXG_INLINE tile_runs(const run_graph &graph)
        : first(graph.tile_runs[blockIdx.x]), count(graph.tile_runs[blockIdx.x + 1] - first)
    {
    }
};

__global__ void plant_trees(const run_graph &graph)
{
    const tile_runs runs(graph);
    for (int i = threadIdx.x; i < runs.count; i += BLOCK)
        store_parent(&graph, runs.first + i, runs.first + i);
    __syncthreads();
    if (vxg_thread() / 32 * 32 < graph.words)
        follow_first_links(&graph, own_word(graph));
}

__global__ void join_trees(const run_graph &graph)
{
    if (vxg_thread() / 32 * 32 < graph.words)
        follow_other_links(&graph, own_word(graph));
}

__global__ void flatten_trees(const run_graph &graph)
{
    const tile_runs runs(graph);
    int roots = 0, total;
    for (int i = threadIdx.x; i < runs.count; i += BLOCK)
        roots += flatten(&graph, runs.first + i);
    sum_before(roots, &total);
    if (threadIdx.x == 0)
        graph.tile_roots[blockIdx.x] = total;
}

// Each warp takes a chunk of the tile's runs: it counts the roots there, and then numbers them.
__global__ void number_roots(const run_graph &graph, double *object_count)
{
    if (vxg_thread() == 0)
        *object_count = (double)graph.tile_roots[graph.tiles];
    int64_t label = graph.tile_roots[blockIdx.x] + 1;
    if (label > graph.tile_roots[blockIdx.x + 1])
        return;
    const tile_runs runs(graph);
    const int lane = threadIdx.x % 32, rounds = (runs.count + BLOCK - 1) / BLOCK;
    const int first = (threadIdx.x - lane) * rounds + lane;
    uint64_t are_roots = 0;
#pragma unroll 4
    for (int round = 0; round < rounds; round++) {
        const int i = first + round * 32;
        if (i < runs.count && load_parent(&graph, runs.first + i) == runs.first + i)
            are_roots |= (uint64_t)1 << round;
    }
    int total;
    label += __shfl_sync(~0u, sum_before(COUNT_BITS(are_roots), &total), 0);
    for (int round = 0; round < rounds; round++) {
        const unsigned roots = __ballot_sync(~0u, are_roots >> round & 1);
        if (roots >> lane & 1)
            give_value(&graph, runs.first + first + round * 32,
                       label + __popc(roots & ((1u << lane) - 1)));
        label += __popc(roots);
    }
}

// A thread for each seed.
__global__ void reach_seeds(const run_graph &graph, const int64_t *seeds, int64_t count, int value)
{
    if (vxg_thread() < count)
        reach_from_seed(&graph, seeds[vxg_thread()], value);
}

__global__ void reach_border(const run_graph &graph, int value)
{
    if (vxg_thread() < graph.words)
        reach_from_border(&graph, vxg_thread(), value);
}

template <class Input>
__global__ void reach_markers(const run_graph &graph, const Input &markers, int value)
{
    uint64_t before;
    const uint64_t bits = load_tile(markers, graph.voxels, &before);
    if (bits)
        reach(&graph, vxg_thread(), bits, value);
}

// A block for each PAINTED voxels. It first looks up the values of their runs.
template <class Output> __global__ void paint(const run_graph &graph, const Output &out)
{
    typedef typename Output::type T;
    constexpr int WIDTH = 16 / sizeof(T), WORDS = PAINTED / WORD_BITS;
    __shared__ T values[PAINTED + 1];
    __shared__ uint64_t bits[WORDS], starts[WORDS];
    __shared__ int runs_before[WORDS];

    const int64_t first_word = (int64_t)blockIdx.x * WORDS;
    const int64_t end_word = min(first_word + WORDS, graph.words);
    const int in_tile = graph.runs_in_tile[first_word];
    const int count =
        graph.runs_in_tile[end_word - 1] + COUNT_BITS(graph.starts[end_word - 1]) - in_tile;
    const run_index entering = runs_before_word(&graph, first_word) - 1;
    if (first_word + threadIdx.x < end_word) {
        bits[threadIdx.x] = graph.bits[first_word + threadIdx.x];
        starts[threadIdx.x] = graph.starts[first_word + threadIdx.x];
        runs_before[threadIdx.x] = graph.runs_in_tile[first_word + threadIdx.x] - in_tile;
    }
#pragma unroll 4
    for (int i = threadIdx.x + (entering < 0); i <= count; i += BLOCK)
        values[i] = value_of(&graph, entering + i);
    __syncthreads();

#pragma unroll
    for (int round = 0; round < PAINTED / (BLOCK * WIDTH); round++) {
        const unsigned at = (round * BLOCK + threadIdx.x) * WIDTH;
        const int64_t voxel = first_word * WORD_BITS + at;
        if (voxel >= graph.voxels)
            return;
        const unsigned word = at / WORD_BITS, shift = at % WORD_BITS;
        const unsigned own_bits = bits[word] >> shift, own_starts = starts[word] >> shift;
        int run = runs_before[word] + COUNT_BITS(starts[word] & lowest_bits(shift));
        T packet[WIDTH];
#pragma unroll
        for (int i = 0; i < WIDTH; i++) {
            run += own_starts >> i & 1;
            packet[i] = own_bits >> i & 1 ? values[run] : 0;
        }
        if (voxel + WIDTH <= graph.voxels) {
            out.template store<WIDTH>(voxel, packet);
            continue;
        }
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            if (voxel + i < graph.voxels)
                out.store(voxel + i, packet[i]);
    }
}
