#include "streaming/goal.h"

#include "core/info.h"
#include "core/region.h"
#include "job/job.h"
#include "plan/demand.h"

#include <string.h>

/* A guess at a fed filter's scratch, in slabs. It only steers the size of pieces. */
enum { SLABS_OF_SCRATCH = 6 };

goal goal_of_feeding(vxg_filter *filter)
{
    return (goal){.filter = filter,
                  .is_fed = true,
                  .extent = filter->inputs->requested,
                  .axis = filter->input_infos[0]->dimension - 1};
}

static bool can_assemble(const goal *self, const vxg_region *slab)
{
    for (int output = 0; output < self->filter->type->outputs; output++)
        if (self->filter->outputs[output].home == ON_DEVICE && !region_is_run(&self->extent, slab))
            return false;
    return true;
}

static vxg_status request_for(vxg_filter *filter, const vxg_region *region)
{
    for (int output = 0; output < filter->type->outputs; output++)
        filter->outputs[output].region = *region;
    return filter_blame(filter, request_inputs(filter));
}

vxg_status goal_choose_axis(goal *self, bool longest)
{
    vxg_filter *filter = self->filter;
    if (filter->type->outputs == 0 || !can_compute_a_piece(filter))
        return VXG_OK;
    TRY(request_for(filter, &self->extent));
    vxg_region all_input = filter->inputs->requested;
    const int64_t *size = self->extent.size;
    for (int axis = VXG_AXES - 1; axis >= 0; axis--) {
        if (self->narrows && !(longest && axis > 0 && size[axis] > size[self->axis]))
            continue;
        vxg_region slice = self->extent;
        slice.size[axis] = 1;
        TRY(request_for(filter, &slice));
        if (filter->outputs->region.size[axis] >= size[axis] || !can_assemble(self, &slice))
            continue;
        bool narrows =
            !filter->inputs->from.filter || !region_equal(&filter->inputs->requested, &all_input);
        if (narrows || self->axis == UNCUT)
            self->axis = axis;
        self->narrows |= narrows;
    }
    return VXG_OK;
}

int64_t goal_slices(const goal *self)
{
    return self->axis == UNCUT ? 1 : self->extent.size[self->axis];
}

static vxg_region slab_of(const goal *self, int64_t first, int64_t count)
{
    vxg_region slab = self->extent;
    if (self->axis != UNCUT) {
        slab.index[self->axis] += first;
        slab.size[self->axis] = count;
    }
    return slab;
}

static int stored_outputs(const goal *self)
{
    return self->is_fed ? 0 : self->filter->type->outputs;
}

vxg_status goal_wish(const goal *self, int64_t first, int64_t count, parcel_list *wishes)
{
    vxg_region slab = slab_of(self, first, count);
    if (!self->is_fed)
        return parcels_add_outputs(wishes, self->filter, &slab);
    for (int which = 0; which < (first == 0 ? self->filter->input_count : 1); which++) {
        const inlet *input = &self->filter->inputs[which];
        if (input->from.filter)
            TRY(LIST_ADD(*wishes, (parcel){.of = producer_of(input),
                                           .region = which ? input->requested : slab}));
    }
    return VXG_OK;
}

static void add_cost(footprint *cost, vxg_filter *filter, side where, double bytes)
{
    cost->peak[where] += bytes;
    cost->total[where] += bytes;
    if (!cost->fullest[where])
        cost->fullest[where] = filter;
}

void goal_rehearse(const goal *self, int64_t first, int64_t count, footprint *cost)
{
    vxg_filter *filter = self->filter;
    vxg_region slab = slab_of(self, first, count);
    for (const outlet *made = filter->outputs; made < filter->outputs + stored_outputs(self);
         made++)
        if (filter->side == ON_DEVICE && !region_is_run(&self->extent, &slab))
            add_cost(cost, filter, ON_HOST, region_bytes(made, &slab));
    if (!self->is_fed)
        return;
    const outlet *read = outlet_at(producer_of(filter->inputs));
    const vxg_filter *producer = read->actual.filter;
    if (producer->is_stored ? !lies_on(read, filter->side) : producer->side != filter->side)
        add_cost(cost, filter, filter->side, region_bytes(read, &slab));
    if (filter->type->outputs > 0)
        cost->total[filter->side] += SLABS_OF_SCRATCH * region_bytes(read, &slab);
}

/* ---- Assembling ---- */

static vxg_status open_assembly(outlet *made, queue *user)
{
    vxg_info info = info_of_region(&made->info, &made->extent);
    const vxg_image *bound = made->receiver;
    made->assembly = bound ? image_new_view(bound, &info, 0) : image_new_result(&info, true);
    if (!made->assembly)
        return VXG_ERROR_MEMORY;
    void *memory = NULL;
    if (bound) {
        TRY(buffer_acquire_home(bound->buffer, user, vxg_info_bytes(&info), &memory));
    } else {
        buffer_make_lasting(made->assembly->buffer);
        TRY(buffer_acquire(made->assembly->buffer, user, made->home, TO_WRITE, &memory));
    }
    made->assembly_memory = (char *)memory + made->assembly->offset;
    return VXG_OK;
}

vxg_status goal_open(goal *self)
{
    vxg_filter *filter = self->filter;
    for (int output = 0; output < stored_outputs(self); output++)
        TRY(filter_blame(filter, open_assembly(&filter->outputs[output], queue_of(filter))));
    return VXG_OK;
}

/* A slab across another axis than the last is many runs. Only the host assembles those. */
static vxg_status paste(const outlet *made, vxg_image *piece, const vxg_region *slab, int axis,
                        queue *user)
{
    size_t voxel = info_voxel_bytes(&made->info), bytes = vxg_info_bytes(&piece->info);
    char *to = made->assembly_memory + (size_t)region_offset(&made->extent, slab) * voxel;
    if (region_is_run(&made->extent, slab))
        return buffer_copy_into(made->assembly->buffer, made->home, to, piece->buffer,
                                piece->offset, bytes, user);
    void *from = NULL;
    TRY(image_acquire(piece, user, ON_HOST, TO_READ, &from));
    size_t across = voxel;
    for (int below = 0; below < axis; below++)
        across *= (size_t)slab->size[below];
    size_t run = across * (size_t)slab->size[axis],
           stride = across * (size_t)made->extent.size[axis];
    for (size_t i = 0; i < bytes / run; i++)
        memcpy(to + i * stride, (const char *)from + i * run, run);
    return VXG_OK;
}

static vxg_status assemble(vxg_pipeline *planner, outlet_link link, const vxg_region *slab,
                           int axis)
{
    vxg_image *piece = NULL;
    TRY(job_crop_result(planner, link, slab, &piece));
    vxg_status status = paste(outlet_at(link), piece, slab, axis, &planner->queue);
    vxg_image_unref(piece);
    return status;
}

void goal_complete(goal *self)
{
    vxg_filter *filter = self->filter;
    for (outlet *made = filter->outputs; made < filter->outputs + stored_outputs(self); made++) {
        if (made->assembly)
            image_set(&made->result, made->assembly);
        image_set(&made->assembly, NULL);
        made->region = made->extent;
        made->result_stamp = buffer_stamp(made->result->buffer);
        made->is_transient = made->asked_pass != filter->pipeline->top->update.pass;
    }
    filter->computed_version = filter->version;
    filter->is_stored = true;
}

/* ---- Feeding ---- */

static vxg_status feed(streamer *run, goal *self, const vxg_region *slab, vxg_slab told,
                       span progress)
{
    vxg_filter *filter = self->filter;
    filter->inputs->requested = *slab;
    filter->slab = told;
    filter->runs = true;
    demand_inputs(filter, false);
    vxg_status status = pass_run(run, progress);
    filter->runs = false;
    filter->slab.count = 0;
    return status;
}

vxg_status goal_take(streamer *run, goal *self, int64_t first, int64_t count, span progress)
{
    vxg_region slab = slab_of(self, first, count);
    if (self->is_fed)
        return feed(run, self, &slab,
                    (vxg_slab){slab.index[self->axis], count, first == 0,
                               first + count == goal_slices(self)},
                    progress);
    for (int output = 0; output < stored_outputs(self); output++)
        TRY(filter_blame(self->filter, assemble(run->planner, (outlet_link){self->filter, output},
                                                &slab, self->axis)));
    return VXG_OK;
}

void goal_stop_feeding(goal *self)
{
    if (self->is_fed)
        filter_drop_results(self->filter);
}

void goal_abandon(goal *self)
{
    goal_stop_feeding(self);
    for (int output = 0; output < stored_outputs(self); output++)
        image_set(&self->filter->outputs[output].assembly, NULL);
}

/* ---- In one piece ---- */

static vxg_status move_home(streamer *run, outlet_link link)
{
    outlet *made = outlet_at(link);
    if (!made->receiver && lies_on(made, made->home))
        return VXG_OK;
    TRY(open_assembly(made, &run->planner->queue));
    return assemble(run->planner, link, &made->extent, 0);
}

vxg_status goal_run_uncut(streamer *run, goal *self, span progress)
{
    vxg_filter *filter = self->filter;
    parcel_list wishes = {0};
    vxg_status status = goal_wish(self, 0, 1, &wishes);
    if (status == VXG_OK)
        status = pass_compute(run, wishes.items, wishes.count, progress);
    parcels_free(&wishes);
    for (int output = 0; status == VXG_OK && output < filter->type->outputs; output++)
        status = filter_blame(filter, move_home(run, (outlet_link){filter, output}));
    if (status == VXG_OK)
        status = queue_wait(&run->planner->queue);
    if (status == VXG_OK)
        goal_complete(self);
    else
        goal_abandon(self);
    return status;
}
