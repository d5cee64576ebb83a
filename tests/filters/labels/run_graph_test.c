/* What only images of billions of voxels reach, tried without such an image. */
#include "support/runner.h"

#include <voxgraft/sampler.h>

#include "kernels/labels/run_graph.h"

typedef int64_t run_index;

static run_index load_parent(const run_graph *graph, run_index run)
{
    return ((run_index *)graph->parents)[run];
}

static void store_parent(const run_graph *graph, run_index run, run_index parent)
{
    ((run_index *)graph->parents)[run] = parent;
}

static run_index replace_parent(const run_graph *graph, run_index root, run_index parent)
{
    return __sync_val_compare_and_swap((run_index *)graph->parents + root, root, parent);
}

#include "kernels/labels/run_forest.h"

START_TEST(labels_beyond_u32_saturate)
{
    run_graph graph = {.parents = (run_index[]){0, 1, 2, 2}};
    give_value(&graph, 0, UINT32_MAX - 1);
    give_value(&graph, 2, (int64_t)UINT32_MAX + 5);
    ck_assert_uint_eq(value_of(&graph, 0), UINT32_MAX - 1);
    ck_assert_uint_eq(value_of(&graph, 1), 0);
    ck_assert_uint_eq(value_of(&graph, 3), UINT32_MAX);
}
END_TEST

START_TEST(finds_the_first_rows_of_distant_slices)
{
    for (int64_t row = 3; row < 100000; row = 7 * row + 2) {
        int64_t slice = row * 49;
        run_graph graph = {.strides = {1, row, slice}, .inverse_strides[2] = 1 / (double)slice};
        for (int64_t near = -70; near < 70; near++) {
            int64_t voxel = ((int64_t)1 << 44) / slice * slice + near;
            uint64_t wanted = 0;
            for (int bit = 0; bit < WORD_BITS; bit++)
                wanted |= (uint64_t)((voxel + bit) % slice < row) << bit;
            ck_assert_uint_eq(first_along(&graph, 1, voxel), wanted);
        }
    }
}
END_TEST

TESTS(run_graph)
{
    ADD(labels_beyond_u32_saturate);
    ADD(finds_the_first_rows_of_distant_slices);
}
