#include "labels/components.h"

#include "kernels/labels/connectivity.cu.h"

enum { PAINTED = TILE_VOXELS / 4 };

static vxg_kernel *begin(vxg_job *job, const run_graph *graph, const char *name)
{
    vxg_kernel *kernel = vxg_job_kernel(job, connectivity_cu, name);
    vxg_define_type(kernel, "run_index", graph->is_wide ? VXG_I64 : VXG_I32);
    vxg_define(kernel, "PAINTED", PAINTED);
    vxg_pass_struct(kernel, graph, sizeof *graph);
    return kernel;
}

static vxg_status launch(vxg_kernel *kernel, int64_t blocks)
{
    return vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){TILE_WORDS}, 0);
}

static void accumulate(vxg_job *job, const run_graph *graph, bool of_roots)
{
    vxg_kernel *kernel = begin(job, graph, "accumulate_tiles");
    vxg_pass_integer(kernel, of_roots);
    launch(kernel, 1);
}

static void give_values(vxg_job *job, const components *self)
{
    const run_graph *graph = &self->graph;
    if (self->object_count) {
        accumulate(job, graph, true);
        vxg_kernel *kernel = begin(job, graph, "number_roots");
        vxg_pass_view(kernel, self->object_count);
        launch(kernel, graph->tiles);
    }
    if (self->seeds) {
        vxg_kernel *kernel = begin(job, graph, "reach_seeds");
        vxg_pass_view(kernel, self->seeds);
        vxg_pass_integer(kernel, self->seeds->samples);
        vxg_pass_integer(kernel, self->value);
        vxg_launch_over(kernel, self->seeds->samples);
    }
    if (self->markers) {
        vxg_kernel *kernel = begin(job, graph, "reach_markers");
        vxg_pass_input(kernel, self->markers);
        vxg_pass_integer(kernel, self->value);
        launch(kernel, graph->tiles);
    }
    if (self->is_from_border) {
        vxg_kernel *kernel = begin(job, graph, "reach_border");
        vxg_pass_integer(kernel, self->value);
        launch(kernel, graph->tiles);
    }
}

vxg_status paint_components_on_device(vxg_job *job, const components *self)
{
    const run_graph *graph = &self->graph;
    vxg_kernel *kernel = begin(job, graph, "find_runs");
    vxg_pass_input(kernel, self->mask);
    launch(kernel, graph->tiles);
    accumulate(job, graph, false);

    launch(begin(job, graph, "plant_trees"), graph->tiles);
    /* Flat trees make the searches short, which pays for this pass. */
    launch(begin(job, graph, "flatten_trees"), graph->tiles);
    kernel = begin(job, graph, "join_trees");
    vxg_define(kernel, "VXG_MIN_BLOCKS", 8); /* it mostly waits for memory */
    launch(kernel, graph->tiles);
    launch(begin(job, graph, "flatten_trees"), graph->tiles);
    give_values(job, self);

    kernel = begin(job, graph, "paint");
    vxg_pass_output(kernel, self->out);
    return launch(kernel, parts(graph->voxels, PAINTED));
}
