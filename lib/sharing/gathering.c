#include "sharing/gathering.h"

#include "core/info.h"
#include "job/job.h"
#include "memory/pool.h"
#include "passes/demand.h"
#include "plan/share.h"
#include "streaming/footprint.h"
#include "streaming/streaming.h"

#include <string.h>

/* How much of the host's room gathered images may take, beside a plan that fits or is streamed. */
static const double ROOM_BESIDE_WHOLE = 0.4, ROOM_BESIDE_PIECES = 0.125;

/* ---- Voting ---- */

/* Leaves the node's regions, and those that it requests, as they would be for one slice. */
static vxg_status probe(update *current, node *one)
{
    if (one->output_count == 0)
        return VXG_OK;
    vxg_region slice = region_whole(&one->outputs->outlet->info);
    slice.size[axis_to_cut(&one->outputs->outlet->info)] = 1;
    FOR_EACH_OUTPUT (output, one)
        output->is_wanted = false;
    demand_output(one->outputs, &slice);
    return demand_regions(current, one);
}

static bool is_whole(const vxg_region *region, const vxg_info *image)
{
    vxg_region whole = region_whole(image);
    return region_equal(region, &whole);
}

/* A source, such as a file, is no slower to read than to gather. */
static bool is_worth_sharing(const node *one)
{
    return one->runs && one->input_count > 0 && one->output_count > 0 &&
           !is_whole(&one->outputs->region, &one->outputs->outlet->info);
}

static bool is_needed_whole(const plan *planned, const node *producer)
{
    FOR_EACH_NODE (reader, planned->running) {
        for (int which = reader->takes_slabs; which < reader->input_count; which++) {
            const node_input *input = &reader->inputs[which];
            if (input->from && input->from->node == producer &&
                is_whole(&input->requested, &producer->outputs->outlet->info))
                return true;
        }
    }
    return false;
}

vxg_status cast_votes(update *current, uint8_t *votes)
{
    double room = (plan_fits(current) ? ROOM_BESIDE_WHOLE : ROOM_BESIDE_PIECES) *
                  (double)pool_room(current->queue->context, ON_HOST);
    FOR_EACH_NODE (one, current->plan.running)
        TRY(probe(current, one));
    FOR_EACH_NODE (one, current->plan.nodes) {
        double bytes = 0;
        FOR_EACH_OUTPUT (output, one)
            bytes += (double)vxg_info_bytes(&output->outlet->info);
        votes[one->number] = (one->runs ? VOTE_RUNS : 0) | (bytes > room ? VOTE_NO_ROOM : 0);
        if (bytes <= room && is_worth_sharing(one) && is_needed_whole(&current->plan, one)) {
            votes[one->number] |= VOTE_GATHER;
            room -= bytes;
        }
    }
    return VXG_OK;
}

/* ---- Gathering ---- */

/* The streamer keeps what the caller has asked for, so for this run the share counts as such. */
static vxg_status compute_share(update *current, node *gathered, double share)
{
    bool was_asked_for[VXG_MAX_INPUTS];
    FOR_EACH_OUTPUT (made, gathered) {
        was_asked_for[made - gathered->outputs] = made->is_asked_for;
        made->is_pinned = made->is_asked_for = true;
    }
    current->gathered = gathered;
    vxg_status status = make_plan(current);
    if (status == VXG_OK)
        status = run_whole_or_streamed(current, share);
    current->gathered = NULL;
    FOR_EACH_OUTPUT (made, gathered)
        made->is_asked_for = was_asked_for[made - gathered->outputs];
    return status;
}

static vxg_status copy_share(update *current, node_output *from, char *whole)
{
    const vxg_info *image = &from->outlet->info;
    vxg_region all = region_whole(image),
               share = share_to_gather(current->team, &from->node->outputs->outlet->info);
    if (region_voxels(&share) == 0)
        return VXG_OK;
    vxg_image *piece = NULL;
    void *voxels = NULL;
    TRY(job_crop_result(current, from, &share, &piece));
    vxg_status status = image_acquire(piece, current->queue, ON_HOST, TO_READ, &voxels);
    if (status == VXG_OK)
        memcpy(whole + (size_t)region_offset(&all, &share) * info_voxel_bytes(image), voxels,
               vxg_info_bytes(&piece->info));
    vxg_image_unref(piece);
    return status;
}

static vxg_status merge_shares(update *current, node_output *made, vxg_image *whole)
{
    size_t bytes = vxg_info_bytes(&whole->info);
    void *memory = NULL;
    buffer_make_lasting(whole->buffer);
    TRY(image_acquire(whole, current->queue, ON_HOST, TO_WRITE, &memory));
    TRY(copy_share(current, made, memset(memory, 0, bytes)));
    TRY(current->team->merge(current->team, memory, bytes));
    vxg_region all = region_whole(&whole->info);
    cache_put_result(made->node->filter, (int)(made - made->node->outputs), whole, &all,
                     !made->is_asked_for);
    made->is_pinned = true;
    return VXG_OK;
}

vxg_status gather_results(update *current, node *gathered, double share)
{
    vxg_filter *filter = gathered->filter;
    TRY(compute_share(current, gathered, share));
    FOR_EACH_OUTPUT (made, gathered) {
        vxg_image *whole = image_new_result(&made->outlet->info, true);
        vxg_status status = whole ? merge_shares(current, made, whole) : VXG_ERROR_MEMORY;
        vxg_image_unref(whole);
        TRY(filter_blame(filter, status));
    }
    filter->cache.computed_version = filter->stamps.version;
    return VXG_OK;
}
