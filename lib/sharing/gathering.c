#include "sharing/gathering.h"

#include "core/info.h"
#include "job/job.h"
#include "memory/pool.h"
#include "plan/demand.h"
#include "plan/plan.h"
#include "plan/share.h"
#include "streaming/footprint.h"
#include "streaming/streaming.h"

#include <string.h>

/* How much of the host's room gathered images may take, beside a plan that fits or is streamed. */
static const double ROOM_BESIDE_WHOLE = 0.4, ROOM_BESIDE_PIECES = 0.125;

/* ---- Voting ---- */

/* Leaves the filter's regions, and those that it requests, as they would be for one slice. */
static vxg_status probe(vxg_filter *filter)
{
    if (filter->type->outputs == 0)
        return VXG_OK;
    vxg_region slice = region_whole(&filter->outputs->info);
    slice.size[axis_to_cut(&filter->outputs->info)] = 1;
    for (int output = 0; output < filter->type->outputs; output++)
        filter->outputs[output].is_wanted = false;
    demand_output((outlet_link){filter, 0}, &slice);
    return demand_regions(filter);
}

static bool is_whole(const vxg_region *region, const vxg_info *image)
{
    vxg_region whole = region_whole(image);
    return region_equal(region, &whole);
}

/* A source, such as a file, is no slower to read than to gather. */
static bool is_worth_sharing(const vxg_filter *filter)
{
    return filter->runs && filter->input_count > 0 && filter->type->outputs > 0 &&
           !is_whole(&filter->outputs->region, &filter->outputs->info);
}

static bool is_needed_whole(const update *current, const vxg_filter *producer)
{
    for (int i = 0; i < current->visited.count; i++) {
        const vxg_filter *reader = current->visited.items[i];
        for (int which = reader->takes_slabs; reader->runs && which < reader->input_count;
             which++) {
            const inlet *input = &reader->inputs[which];
            if (input->from.filter && producer_of(input).filter == producer &&
                is_whole(&input->requested, &producer->outputs->info))
                return true;
        }
    }
    return false;
}

vxg_status cast_votes(vxg_pipeline *planner, uint8_t *votes)
{
    const update *current = &planner->update;
    double room = (plan_fits(planner) ? ROOM_BESIDE_WHOLE : ROOM_BESIDE_PIECES) *
                  (double)pool_room(planner->queue.context, ON_HOST);
    for (int i = 0; i < current->visited.count; i++)
        if (current->visited.items[i]->runs)
            TRY(probe(current->visited.items[i]));
    for (int i = 0; i < current->visited.count; i++) {
        const vxg_filter *filter = current->visited.items[i];
        double bytes = 0;
        for (int output = 0; output < filter->type->outputs; output++)
            bytes += (double)vxg_info_bytes(&filter->outputs[output].info);
        votes[i] = (filter->runs ? VOTE_RUNS : 0) | (bytes > room ? VOTE_NO_ROOM : 0);
        if (bytes <= room && is_worth_sharing(filter) && is_needed_whole(current, filter)) {
            votes[i] |= VOTE_GATHER;
            room -= bytes;
        }
    }
    return VXG_OK;
}

/* ---- Gathering ---- */

/* The streamer keeps what the caller has asked for, so for this run the share counts as such. */
static vxg_status compute_share(vxg_pipeline *planner, vxg_filter *filter, double share)
{
    update *current = &planner->update;
    for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs; made++) {
        made->was_asked_pass = made->asked_pass;
        made->pinned_pass = made->asked_pass = current->pass;
    }
    current->gathered = filter;
    vxg_status status = make_plan(planner);
    if (status == VXG_OK)
        status = run_whole_or_streamed(planner, share);
    current->gathered = NULL;
    for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs; made++)
        made->asked_pass = made->was_asked_pass;
    return status;
}

static vxg_status copy_share(vxg_pipeline *planner, outlet_link from, char *whole)
{
    const vxg_info *image = &outlet_at(from)->info;
    vxg_region all = region_whole(image),
               share = share_to_gather(planner->update.team, &from.filter->outputs->info);
    if (region_voxels(&share) == 0)
        return VXG_OK;
    vxg_image *piece = NULL;
    void *voxels = NULL;
    TRY(job_crop_result(planner, from, &share, &piece));
    vxg_status status = image_acquire(piece, &planner->queue, ON_HOST, TO_READ, &voxels);
    if (status == VXG_OK)
        memcpy(whole + (size_t)region_offset(&all, &share) * info_voxel_bytes(image), voxels,
               vxg_info_bytes(&piece->info));
    vxg_image_unref(piece);
    return status;
}

static vxg_status merge_shares(vxg_pipeline *planner, outlet_link link, vxg_image *whole)
{
    team *members = planner->update.team;
    size_t bytes = vxg_info_bytes(&whole->info);
    void *memory = NULL;
    buffer_make_lasting(whole->buffer);
    TRY(image_acquire(whole, &planner->queue, ON_HOST, TO_WRITE, &memory));
    TRY(copy_share(planner, link, memset(memory, 0, bytes)));
    TRY(members->merge(members, memory, bytes));
    outlet *made = outlet_at(link);
    image_set(&made->result, whole);
    made->region = region_whole(&made->info);
    made->result_stamp = buffer_stamp(whole->buffer);
    made->is_transient = made->asked_pass != planner->update.pass;
    return VXG_OK;
}

vxg_status gather_results(vxg_pipeline *planner, vxg_filter *filter, double share)
{
    TRY(compute_share(planner, filter, share));
    for (int output = 0; output < filter->type->outputs; output++) {
        vxg_image *whole = image_new_result(&filter->outputs[output].info, true);
        vxg_status status =
            whole ? merge_shares(planner, (outlet_link){filter, output}, whole) : VXG_ERROR_MEMORY;
        vxg_image_unref(whole);
        TRY(filter_blame(filter, status));
        filter->outputs[output].pinned_pass = planner->update.pass;
    }
    filter->computed_version = filter->version;
    return VXG_OK;
}
