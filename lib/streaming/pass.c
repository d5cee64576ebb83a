/* An output holds one box at a time. Where two readers want boxes far apart, as around a flip, one
 * of them is computed ahead, in a pass of its own. So is a filter that takes slabs. */
#include "streaming/pass.h"

#include "core/region.h"
#include "plan/demand.h"
#include "plan/fusion.h"
#include "plan/steps.h"
#include "streaming/stage.h"

#include <stdlib.h>

vxg_status parcels_add_outputs(parcel_list *list, vxg_filter *filter, const vxg_region *region)
{
    for (int output = 0; output < filter->type->outputs; output++)
        TRY(LIST_ADD(*list, (parcel){.of = {filter, output}, .region = *region}));
    return filter->type->outputs ? VXG_OK : LIST_ADD(*list, (parcel){.of = {filter, -1}});
}

void parcels_unpack(parcel_list *list)
{
    for (int i = 0; i < list->count; i++) {
        parcel *one = &list->items[i];
        if (!one->image)
            continue;
        outlet *output = outlet_at(one->of);
        image_set(&output->result, one->image);
        image_set(&one->image, NULL);
        output->region = one->region;
        output->is_transient = true;
    }
}

void parcels_free(parcel_list *list)
{
    for (int i = 0; i < list->count; i++)
        vxg_image_unref(list->items[i].image);
    free(list->items);
    *list = (parcel_list){0};
}

void pass_forget(const streamer *self)
{
    demand_reset(self->planner);
    for (int i = 0; i < self->planner->update.visited.count; i++) {
        vxg_filter *filter = self->planner->update.visited.items[i];
        if (!filter->is_stored)
            filter_drop_results(filter);
        for (int output = 0; output < filter->type->outputs; output++)
            filter->outputs[output].is_held = filter->is_stored;
    }
}

/* ---- Planning ---- */

static bool would_stretch_an_input(const vxg_filter *reader)
{
    for (const inlet *input = reader->inputs; input < reader->inputs + reader->input_count;
         input++) {
        const outlet *read = input->from.filter ? outlet_at(producer_of(input)) : NULL;
        if (!read || !read->is_wanted || read->actual.filter->is_stored)
            continue;
        vxg_region both = region_around(&read->wanted, &input->requested);
        if (region_voxels(&both) - region_voxels(&read->wanted) > region_voxels(&input->requested))
            return true;
    }
    return false;
}

/* A piece may ask for a token voxel that the whole has no use for, and that nothing stores. */
static void keep_within_extents(vxg_filter *reader)
{
    for (inlet *input = reader->inputs; input < reader->inputs + reader->input_count; input++)
        if (input->from.filter)
            input->requested =
                region_clamp(&input->requested, &outlet_at(producer_of(input))->extent);
}

static void note_read(streamer *self, vxg_filter *stored)
{
    if (!stored->is_goal)
        return;
    self->latest_read = (int)max_i64(self->latest_read, stored->made_in);
    stored->last_read_in = (int)max_i64(stored->last_read_in, self->stage);
}

static bool reads_all_of_a_larger_input(const vxg_filter *filter)
{
    const inlet *input = filter->inputs;
    return input->from.filter && !filter->takes_slabs &&
           region_equal(&input->requested, &outlet_at(producer_of(input))->extent) &&
           region_voxels(&input->requested) >= region_voxels(&filter->outputs->extent);
}

/* What one thin piece needs all of is computed once, and stored. So is a filter that would go
 * through its whole input for each piece, if it can be cut in a better way. */
static vxg_status consider_storing(vxg_filter *filter)
{
    bool stores = region_equal(&filter->outputs->region, &filter->outputs->extent);
    if (!stores && reads_all_of_a_larger_input(filter)) {
        goal alone = {.filter = filter, .extent = filter->outputs->extent, .axis = UNCUT};
        TRY(goal_choose_axis(&alone, false));
        TRY(demand_regions(filter));
        stores = alone.narrows;
    }
    filter->is_goal = filter->is_stored = stores;
    return VXG_OK;
}

static void note_reader(vxg_filter *reader)
{
    for (const inlet *input = reader->inputs; input < reader->inputs + reader->input_count; input++)
        if (input->from.filter && !producer_of(input).filter->is_stored)
            producer_of(input).filter->stored_for = reader;
}

static void demand_wishes(const streamer *self, const parcel *wishes, int count)
{
    pass_forget(self);
    for (const parcel *wish = wishes; wish < wishes + count; wish++) {
        wish->of.filter->is_needed = true;
        if (wish->of.output >= 0) {
            demand_output(wish->of, &wish->region);
            outlet_at(wish->of)->is_held = true;
        }
    }
}

/* Lists the outputs that must be computed ahead, unless `ahead` is NULL. */
static vxg_status plan(streamer *self, const parcel *wishes, int count, parcel_list *ahead)
{
    demand_wishes(self, wishes, count);
    for (int i = self->planner->update.visited.count - 1; i >= 0; i--) {
        vxg_filter *filter = self->planner->update.visited.items[i];
        if (filter->is_needed && filter->is_stored)
            note_read(self, filter);
        if (!filter->is_needed || filter->is_stored)
            continue;
        TRY(demand_regions(filter));
        if (self->probed && filter != self->probed)
            TRY(consider_storing(filter));
        if (filter->is_stored)
            continue;
        note_reader(filter);
        keep_within_extents(filter);
        filter->runs = !filter->takes_slabs && !would_stretch_an_input(filter);
        if (filter->runs)
            demand_inputs(filter, false);
        else if (ahead)
            TRY(parcels_add_outputs(ahead, filter, &filter->outputs->region));
    }
    return VXG_OK;
}

/* The goal of feeding a filter that takes slabs, for the regions that are wished of it. */
static vxg_status plan_feeding(streamer *self, const parcel *wishes, goal *feeding)
{
    vxg_filter *filter = wishes->of.filter;
    demand_wishes(self, wishes, filter->type->outputs);
    TRY(demand_regions(filter));
    keep_within_extents(filter);
    *feeding = goal_of_feeding(filter);
    return VXG_OK;
}

/* ---- Rehearsing ---- */

static vxg_status rehearse_feeding(streamer *self, const parcel *wishes, footprint *cost)
{
    goal feeding;
    TRY(plan_feeding(self, wishes, &feeding));
    vxg_filter *filter = feeding.filter;
    double held[SIDES] = {0};
    for (const outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs;
         made++)
        held[filter->side] += region_bytes(made, &made->region);
    footprint slab = {0};
    filter->is_stored = true;
    vxg_status status = stage_rehearse(self, &(stage){&feeding, 1}, 1, &slab);
    filter->is_stored = false;
    slab.total[filter->side] += held[filter->side];
    slab.fullest[filter->side] = filter;
    slab.is_fed = true;
    footprint_add(cost, &slab, held);
    return status;
}

static vxg_status rehearse_ahead(streamer *self, const parcel_list *ahead, footprint *cost,
                                 double held[SIDES])
{
    for (int i = 0; i < ahead->count; i++) {
        parcel *wish = &ahead->items[i];
        vxg_filter *filter = wish->of.filter, *probed = self->probed;
        if (wish->of.output == 0 && !filter->is_stored) {
            footprint own = {0};
            self->probed = probed ? filter : NULL;
            vxg_status status = filter->takes_slabs
                                    ? rehearse_feeding(self, wish, &own)
                                    : pass_rehearse(self, wish, filter->type->outputs, &own);
            self->probed = probed;
            TRY(status);
            footprint_add(cost, &own, held);
        }
        held[filter->side] += region_bytes(outlet_at(wish->of), &wish->region);
    }
    return VXG_OK;
}

vxg_status pass_rehearse(streamer *self, parcel *wishes, int count, footprint *cost)
{
    parcel_list ahead = {0};
    double held[SIDES] = {0};
    vxg_status status = plan(self, wishes, count, &ahead);
    if (status == VXG_OK) {
        footprint own = footprint_of_plan(self->planner);
        status = rehearse_ahead(self, &ahead, cost, held);
        footprint_add(cost, &own, held);
    }
    parcels_free(&ahead);
    return status;
}

/* ---- Running ---- */

vxg_status pass_run(streamer *self, span progress)
{
    update *current = &self->planner->update;
    current->step_start = progress.from;
    double left = 1 - progress.from;
    vxg_status status =
        run_steps(self->planner, left > 0 ? (progress.to - progress.from) / left : 0);
    for (int i = current->visited.count - 1; status != VXG_OK && i >= 0; i--) {
        vxg_filter *filter = current->visited.items[i];
        if (leads_a_step(filter) && filter->computed_version != filter->version)
            self->culprit = heart_of_step(filter);
    }
    return status;
}

static void collect(parcel *wishes, int count)
{
    for (parcel *wish = wishes; wish < wishes + count; wish++) {
        if (wish->of.output >= 0 && !wish->of.filter->is_stored) {
            image_set(&wish->image, outlet_at(wish->of)->result);
            wish->region = outlet_at(wish->of)->region;
        }
    }
}

static vxg_status feed(streamer *self, parcel *wishes, span progress)
{
    goal feeding;
    TRY(plan_feeding(self, wishes, &feeding));
    feeding.filter->is_stored = true;
    vxg_status status = stage_run(self, &(stage){&feeding, 1}, progress);
    feeding.filter->is_stored = false;
    if (status == VXG_OK)
        collect(wishes, feeding.filter->type->outputs);
    return status;
}

static vxg_status compute_ahead(streamer *self, const parcel_list *ahead, span progress)
{
    for (int i = 0; i < ahead->count; i += ahead->items[i].of.filter->type->outputs) {
        parcel *wishes = &ahead->items[i];
        int outputs = wishes->of.filter->type->outputs;
        span part = span_part(progress, i, i + outputs, ahead->count);
        TRY(wishes->of.filter->takes_slabs ? feed(self, wishes, part)
                                           : pass_compute(self, wishes, outputs, part));
    }
    return VXG_OK;
}

vxg_status pass_compute(streamer *self, parcel *wishes, int count, span progress)
{
    parcel_list ahead = {0};
    vxg_status status = plan(self, wishes, count, &ahead);
    if (status == VXG_OK && ahead.count > 0) {
        status = compute_ahead(self, &ahead, span_part(progress, 0, 3, 4));
        progress = span_part(progress, 3, 4, 4);
        if (status == VXG_OK)
            status = plan(self, wishes, count, NULL);
        parcels_unpack(&ahead);
    }
    parcels_free(&ahead);
    TRY(status);
    TRY(pass_run(self, progress));
    collect(wishes, count);
    return VXG_OK;
}
