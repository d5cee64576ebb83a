/* A filter that takes slabs goes through its input in passes of its own, so it is computed ahead.
 */
#include "streaming/pass.h"

#include "core/region.h"
#include "passes/demand.h"
#include "passes/steps.h"
#include "streaming/stage.h"

#include <stdlib.h>

vxg_status tiles_add_outputs(tile_list *list, node *of, const vxg_region *region)
{
    int twin = 0;
    for (const node *one = of->first; one != of; one = one->twin)
        twin++;
    for (int output = 0; output < of->output_count; output++)
        TRY(LIST_ADD(*list, (tile){of->first, twin, output, .region = *region}));
    return of->output_count ? VXG_OK : LIST_ADD(*list, (tile){of->first, .output = -1});
}

void tiles_unpack(tile_list *list)
{
    for (int i = 0; i < list->count; i++) {
        tile *one = &list->items[i];
        if (!one->image)
            continue;
        const node *holder = one->of;
        for (int twin = 0; twin < one->twin; twin++)
            holder = holder->twin;
        held_image *result = holder->outputs[one->output].result;
        vxg_image_unref(result->image);
        *result = (held_image){one->image, one->region, .is_transient = true};
        one->image = NULL;
    }
}

void tiles_free(tile_list *list)
{
    for (int i = 0; i < list->count; i++)
        vxg_image_unref(list->items[i].image);
    free(list->items);
    *list = (tile_list){0};
}

void pass_forget(const streamer *run)
{
    demand_reset(run->update);
    FOR_EACH_NODE (one, run->update->plan.nodes) {
        if (!is_stored(run, one))
            cache_drop_results(one->filter);
        FOR_EACH_OUTPUT (output, one)
            output->is_held = is_stored(run, one);
    }
}

/* ---- Planning ---- */

/* Whether the box around both would be larger than the two together. */
static bool lie_far_apart(const vxg_region *wanted, const vxg_region *requested)
{
    vxg_region both = region_around(wanted, requested);
    return region_voxels(&both) - region_voxels(wanted) > region_voxels(requested);
}

/* Reads from the producer, or from the first of its twins, whose box is near enough. */
static vxg_status demand_input(const streamer *run, node_input *input)
{
    node *producer = input->from->node;
    ptrdiff_t output = input->from - producer->outputs;
    while (!is_stored(run, producer) && input->from->is_wanted &&
           lie_far_apart(&input->from->wanted, &input->requested)) {
        if (producer->twin)
            producer = producer->twin;
        else
            TRY(plan_add_twin(producer, &producer));
        input->from = &producer->outputs[output];
    }
    demand_output(input->from, &input->requested);
    input->from->readers++;
    return VXG_OK;
}

/* A piece may ask for a token voxel that the whole has no use for, and that nothing stores. */
static void keep_within_extents(const streamer *run, node *reader)
{
    FOR_EACH_INPUT (input, reader)
        if (input->from)
            input->requested =
                region_clamp(&input->requested, &output_state(run, input->from)->extent);
}

static void note_read(streamer *run, streamed_node *stored)
{
    if (!stored->is_terminal)
        return;
    run->latest_read = (int)max_i64(run->latest_read, stored->made_in);
    stored->last_read_in = (int)max_i64(stored->last_read_in, run->stage);
}

static bool reads_all_of_a_larger_input(const streamer *run, const node *one)
{
    const node_input *input = one->inputs;
    return one->input_count > 0 && input->from && !one->takes_slabs &&
           region_equal(&input->requested, &output_state(run, input->from)->extent) &&
           region_voxels(&input->requested) >=
               region_voxels(&output_state(run, one->outputs)->extent);
}

/* What one thin piece needs all of is computed once, and stored. So is a filter that would go
 * through its whole input for each piece, if it can be cut in a better way. */
static vxg_status consider_storing(streamer *run, node *one)
{
    const vxg_region *extent = &output_state(run, one->outputs)->extent;
    bool stores = region_equal(&one->outputs->region, extent);
    if (!stores && reads_all_of_a_larger_input(run, one)) {
        terminal alone = {.node = one, .extent = *extent, .axis = UNCUT};
        TRY(terminal_choose_axis(run, &alone, false));
        TRY(demand_regions(run->update, one));
        stores = alone.narrows;
    }
    node_state(run, one)->is_terminal = stores;
    set_stored(run, one, stores);
    return VXG_OK;
}

static void demand_tiles(const streamer *run, const tile *tiles, int count)
{
    pass_forget(run);
    for (const tile *one = tiles; one < tiles + count; one++) {
        one->of->is_needed = true;
        if (one->output >= 0) {
            demand_output(&one->of->outputs[one->output], &one->region);
            one->of->outputs[one->output].is_held = true;
        }
    }
}

static vxg_status plan_node(streamer *run, node *one, tile_list *ahead)
{
    if (is_stored(run, one)) {
        note_read(run, node_state(run, one));
        return VXG_OK;
    }
    TRY(demand_regions(run->update, one));
    if (run->probed && one->first != run->probed)
        TRY(consider_storing(run, one));
    if (is_stored(run, one))
        return VXG_OK;
    keep_within_extents(run, one);
    one->runs = !one->takes_slabs;
    FOR_EACH_INPUT (input, one) {
        if (input->from && !is_stored(run, input->from->node))
            node_state(run, input->from->node)->stored_for = one->first;
        if (input->from && one->runs)
            TRY(demand_input(run, input));
    }
    if (one->runs || !ahead)
        return VXG_OK;
    return tiles_add_outputs(ahead, one, one->output_count ? &one->outputs->region : NULL);
}

/* Lists the outputs that must be computed ahead, unless `ahead` is NULL. */
static vxg_status plan_pass(streamer *run, const tile *tiles, int count, tile_list *ahead)
{
    demand_tiles(run, tiles, count);
    const node_list *nodes = &run->update->plan.nodes;
    for (int i = nodes->count - 1; i >= 0; i--)
        for (node *one = nodes->items[i]; one; one = one->twin)
            if (one->is_needed)
                TRY(plan_node(run, one, ahead));
    return VXG_OK;
}

/* Feeding a filter that takes slabs, for the tiles that are wanted of it. */
static vxg_status plan_feeding(streamer *run, const tile *tiles, terminal *feeding)
{
    demand_tiles(run, tiles, tiles->of->output_count);
    TRY(demand_regions(run->update, tiles->of));
    keep_within_extents(run, tiles->of);
    *feeding = terminal_of_feeding(tiles->of);
    return VXG_OK;
}

/* ---- Estimating ---- */

static vxg_status estimate_feeding(streamer *run, const tile *tiles, footprint *cost)
{
    terminal feeding;
    TRY(plan_feeding(run, tiles, &feeding));
    node *fed = feeding.node;
    double held[SIDES] = {0};
    FOR_EACH_OUTPUT (made, fed)
        held[fed->side] += region_bytes(made, &made->region);
    footprint slab = {0};
    set_stored(run, fed, true);
    vxg_status status = stage_estimate(run, &(stage){&feeding, 1}, 1, &slab);
    set_stored(run, fed, false);
    slab.total[fed->side] += held[fed->side];
    slab.fullest[fed->side] = fed;
    slab.is_fed = true;
    footprint_add(cost, &slab, held);
    return status;
}

static vxg_status estimate_ahead(streamer *run, const tile_list *ahead, footprint *cost,
                                 double held[SIDES])
{
    for (int i = 0; i < ahead->count; i++) {
        const tile *one = &ahead->items[i];
        if (one->output == 0 && !is_stored(run, one->of)) {
            footprint own = {0};
            node *probed = run->probed;
            run->probed = probed ? one->of : NULL;
            vxg_status status = estimate_feeding(run, one, &own);
            run->probed = probed;
            TRY(status);
            footprint_add(cost, &own, held);
        }
        if (one->output >= 0)
            held[one->of->side] += region_bytes(&one->of->outputs[one->output], &one->region);
    }
    return VXG_OK;
}

vxg_status pass_estimate(streamer *run, tile *tiles, int count, footprint *cost)
{
    tile_list ahead = {0};
    double held[SIDES] = {0};
    vxg_status status = plan_pass(run, tiles, count, &ahead);
    if (status == VXG_OK)
        status = make_steps(run->update);
    if (status == VXG_OK) {
        footprint own = footprint_of_plan(&run->update->plan, run);
        status = estimate_ahead(run, &ahead, cost, held);
        footprint_add(cost, &own, held);
    }
    tiles_free(&ahead);
    return status;
}

/* ---- Running ---- */

vxg_status pass_run(streamer *run, span progress)
{
    update *current = run->update;
    current->step_start = progress.from;
    current->failed = NULL;
    double left = 1 - progress.from;
    TRY(make_steps(current));
    vxg_status status = run_steps(current, left > 0 ? (progress.to - progress.from) / left : 0);
    if (current->failed)
        run->culprit = current->failed;
    return status;
}

static void collect(const streamer *run, tile *tiles, int count)
{
    for (tile *one = tiles; one < tiles + count; one++) {
        if (one->output >= 0 && !is_stored(run, one->of)) {
            const held_image *result = one->of->outputs[one->output].result;
            image_set(&one->image, result->image);
            one->region = result->region;
        }
    }
}

static vxg_status feed(streamer *run, tile *tiles, span progress)
{
    terminal feeding;
    TRY(plan_feeding(run, tiles, &feeding));
    set_stored(run, feeding.node, true);
    vxg_status status = stage_run(run, &(stage){&feeding, 1}, progress);
    set_stored(run, feeding.node, false);
    if (status == VXG_OK)
        collect(run, tiles, feeding.node->output_count);
    return status;
}

static vxg_status compute_ahead(streamer *run, const tile_list *ahead, span progress)
{
    for (int i = 0; i < ahead->count; i += ahead->items[i].of->output_count) {
        tile *tiles = &ahead->items[i];
        TRY(feed(run, tiles, span_part(progress, i, i + tiles->of->output_count, ahead->count)));
    }
    return VXG_OK;
}

vxg_status pass_compute(streamer *run, tile *tiles, int count, span progress)
{
    tile_list ahead = {0};
    vxg_status status = plan_pass(run, tiles, count, &ahead);
    if (status == VXG_OK && ahead.count > 0) {
        status = compute_ahead(run, &ahead, span_part(progress, 0, 3, 4));
        progress = span_part(progress, 3, 4, 4);
        if (status == VXG_OK)
            status = plan_pass(run, tiles, count, NULL);
        if (status == VXG_OK)
            tiles_unpack(&ahead);
    }
    tiles_free(&ahead);
    TRY(status);
    TRY(pass_run(run, progress));
    collect(run, tiles, count);
    return VXG_OK;
}
