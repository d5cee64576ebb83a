/* Lays out the graph of a mask's runs, which both processors then work on in the same passes. */
#include "labels/connectivity.h"

#include "labels/components.h"
#include "labels/flood.h"

#include <stdlib.h>

int64_t most_runs_with_narrow_indices = INT32_MAX;

static void set_axes(run_graph *graph, const vxg_info *info)
{
    graph->voxels = graph->strides[0] = 1;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        graph->voxels *= info->size[axis];
        if (info->size[axis] > 1)
            graph->strides[++graph->axes] = graph->voxels;
    }
    for (int axis = 1; axis <= GRAPH_AXES; axis++) {
        if (axis > graph->axes)
            graph->strides[axis] = graph->voxels;
        graph->inverse_strides[axis] = 1 / (double)graph->strides[axis];
    }
    graph->words = parts(graph->voxels, WORD_BITS);
    graph->tiles = parts(graph->words, TILE_WORDS);
}

/* One step back along `axis`. Each digit of `steps`, in base 3, is for an axis below that: it
 * stays, goes back or goes ahead. */
static earlier_row row_at(const run_graph *graph, int axis, int steps)
{
    earlier_row row = {.back = 1 << axis, .is_diagonal = steps != 0};
    int64_t aside = 0, behind = -graph->strides[axis];
    for (int lower = 1; lower < axis; lower++, steps /= 3) {
        row.back |= (steps % 3 == 1) << lower;
        row.ahead |= (steps % 3 == 2) << lower;
        aside += graph->strides[lower] * ((steps % 3 == 2) - (steps % 3 == 1));
    }
    row.offset = behind + aside;
    row.detour[0] = row.is_diagonal ? aside : -graph->strides[1];
    row.detour[1] = row.is_diagonal ? behind : behind - graph->strides[1];
    return row;
}

static void list_earlier_rows(run_graph *graph)
{
    for (int axis = 1, ways = 1; axis < graph->axes; axis++, ways *= 3)
        for (int steps = 0; steps < (graph->is_fully_connected ? ways : 1); steps++)
            graph->rows[graph->row_count++] = row_at(graph, axis, steps);
}

static void *scratch(vxg_job *job, vxg_type type, int64_t count)
{
    const vxg_view *view = vxg_job_scratch(job, type, count);
    return view ? view->write : NULL;
}

/* There is room for the most runs that the shape allows, so the contents never matter. */
static components components_of(vxg_job *job)
{
    components self = {.mask = vxg_job_input(job, 0, VXG_U8),
                       .out = vxg_job_output(job, 0, VXG_ANY_TYPE)};
    run_graph *graph = &self.graph;
    graph->is_fully_connected = (int)vxg_job_integer(job, "fully_connected");
    set_axes(graph, vxg_job_input_info(job, 0));
    list_earlier_rows(graph);

    int64_t most_runs = graph->voxels / graph->strides[1] * parts(graph->strides[1], 2);
    graph->is_wide = most_runs > most_runs_with_narrow_indices;
    graph->parents = scratch(job, graph->is_wide ? VXG_I64 : VXG_I32, most_runs);
    graph->bits = scratch(job, VXG_U64, graph->words);
    graph->starts = scratch(job, VXG_U64, graph->words);
    graph->runs_in_tile = scratch(job, VXG_U16, graph->words);
    graph->tile_runs = scratch(job, VXG_I64, graph->tiles + 1);
    graph->tile_roots = scratch(job, VXG_I64, graph->tiles + 1);
    return self;
}

/* ---- Numbering ---- */

static components to_number(vxg_job *job)
{
    components self = components_of(job);
    self.object_count = vxg_job_measurements(job);
    return self;
}

static vxg_status paint(vxg_job *job, const components *self)
{
    return vxg_job_on_device(job) ? paint_components_on_device(job, self)
                                  : paint_components_on_host(job, self);
}

static vxg_status number(vxg_job *job)
{
    components self = to_number(job);
    return paint(job, &self);
}

#define NUMBERING(NAME, count)                                                                     \
    const vxg_filter_type NAME = {                                                                 \
        .struct_size = sizeof(vxg_filter_type),                                                    \
        .name = #NAME,                                                                             \
        .help = "Numbers the connected components of a mask.",                                     \
        .inputs = 1,                                                                               \
        .outputs = 1,                                                                              \
        .flags = VXG_FUSES | VXG_REPEATABLE,                                                       \
        .types = VXG_BIT(VXG_U8),                                                                  \
        .output_type = VXG_U32,                                                                    \
        .parameters = PARAMETERS(FULLY_CONNECTED),                                                 \
        .measurements = (const char *const[]){count, NULL},                                        \
        .generate_data = number,                                                                   \
        .gpu_generate_data = number,                                                               \
    }

NUMBERING(numbered_components, "object_count");
NUMBERING(numbered_objects, "number_of_objects");

/* ---- Reaching ---- */

static int64_t offset_of(const vxg_info *info, const int64_t *index)
{
    int64_t offset = 0;
    for (int axis = info->dimension - 1; axis >= 0; axis--)
        offset = offset * info->size[axis] + index[axis];
    return offset;
}

static vxg_status add_seeds(vxg_job *job, components *self)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    int count = vxg_job_count(job, "seed_list"), seeds = count / info->dimension;
    if (count == 0)
        return VXG_OK;
    int64_t *numbers = malloc((size_t)count * sizeof *numbers);
    if (!numbers)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for seed_list");
    vxg_job_integers(job, "seed_list", count, numbers);
    for (int64_t seed = 0; seed < seeds; seed++)
        numbers[seed] = offset_of(info, numbers + seed * info->dimension);
    self->seeds = vxg_job_table(job, VXG_I64, seeds, VXG_I64, numbers);
    free(numbers);
    return VXG_OK;
}

/* A threshold that is fused into the mask is then computed only around the region. */
static bool floods(vxg_job *job, const components *self, flood *region)
{
    if (vxg_job_on_device(job) || !self->seeds || self->markers || self->is_from_border)
        return false;
    *region =
        (flood){self->mask, {1, UINT8_MAX}, .is_fully_connected = self->graph.is_fully_connected};
    flood_prepare(job, region);
    return flood_run(region, self->seeds->samples, self->seeds->read, -1);
}

static vxg_status reach(vxg_job *job)
{
    components self = components_of(job);
    self.value = vxg_job_integer(job, "value");
    self.markers = vxg_job_inputs(job) > 1 ? vxg_job_input(job, 1, VXG_U8) : NULL;
    self.is_from_border = vxg_job_integer(job, "from_border");
    vxg_status status = add_seeds(job, &self);
    flood region;
    if (status == VXG_OK && floods(job, &self, &region))
        return flood_paint(job, &region, self.out, (uint8_t)self.value);
    return status == VXG_OK ? paint(job, &self) : status;
}

const vxg_filter_type reached_components = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "reached_components",
    .help = "Keeps the connected components of a mask that hold certain voxels.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_FUSES | VXG_REPEATABLE,
    .types = VXG_BIT(VXG_U8),
    .parameters = PARAMETERS(
        FULLY_CONNECTED, SEED_LIST,
        {"from_border", VXG_BOOLEAN, .initial = "0", .help = "Makes the image's border a seed."},
        {"value", VXG_INTEGER, 0, "1", "[0, 255]", .help = "What these components become."}),
    .generate_data = reach,
    .gpu_generate_data = reach,
};
