#include "sharing/sharing.h"

#include "plan/plan.h"
#include "plan/share.h"
#include "sharing/files.h"
#include "sharing/gathering.h"
#include "streaming/streaming.h"

#include <stdlib.h>

/* Of the progress that is left. */
static const double SHARE_OF_A_GATHERING = 0.5;

/* Such a filter is there for its effect, which must not happen twice. */
static bool has_effect(const vxg_filter *filter)
{
    return is_leaf(filter) && filter->type->outputs == 0 && !measures(filter);
}

/* A file is written by shares, and any other effect is the first member's. */
static void assign_effect(const team *members, vxg_filter *filter)
{
    if (filter->file.path) {
        const vxg_info *image = filter->input_infos[0];
        filter->file.share = own_share(members, image, image->dimension - 1);
        filter->is_left_to_others = region_voxels(&filter->file.share) == 0;
    } else {
        filter->is_left_to_others = members->rank > 0;
    }
}

static vxg_status take_vote(vxg_pipeline *planner, uint8_t *votes)
{
    update *current = &planner->update;
    TRY(make_plan(planner));
    TRY(cast_votes(planner, votes));
    return current->team->merge(current->team, votes, (size_t)current->visited.count);
}

/* Files are opened first, so that one that cannot be written costs no work. */
static vxg_status do_own_share(vxg_pipeline *planner, uint8_t *votes, double share)
{
    const update *current = &planner->update;
    vxg_filter **filters = current->visited.items;
    for (int i = 0; i < current->visited.count; i++)
        if (has_effect(filters[i]))
            assign_effect(current->team, filters[i]);
    TRY(take_vote(planner, votes));
    for (int i = 0; i < current->visited.count; i++) {
        if (!filters[i]->file.path || !(votes[i] & VOTE_RUNS))
            continue;
        filter_drop_results(filters[i]);
        TRY(shared_file_open(current->team, filters[i]));
    }
    for (int i = 0; i < current->visited.count; i++)
        if ((votes[i] & VOTE_GATHER) && !(votes[i] & VOTE_NO_ROOM))
            TRY(gather_results(planner, filters[i], share * SHARE_OF_A_GATHERING));
    TRY(make_plan(planner));
    return run_whole_or_streamed(planner, share);
}

static vxg_status flush_files(vxg_pipeline *planner)
{
    for (int i = 0; i < planner->update.visited.count; i++)
        TRY(shared_file_flush(planner->update.visited.items[i]));
    return VXG_OK;
}

static void tidy(vxg_filter *filter, vxg_status status)
{
    shared_file_close(filter, status);
    filter->file.share = (vxg_region){{0}, {0}};
    filter->is_left_to_others = false;
}

vxg_status run_shared(vxg_pipeline *planner, double share)
{
    const update *current = &planner->update;
    team *members = current->team;
    uint8_t *votes = calloc((size_t)current->visited.count + 1, 1);
    vxg_status status = votes ? do_own_share(planner, votes, share) : error_no_memory();
    free(votes);
    if (status == VXG_OK)
        status = queue_wait(&planner->queue);
    if (status == VXG_OK)
        status = flush_files(planner);
    status = members->agree(members, status);
    for (int i = 0; i < current->visited.count; i++)
        tidy(current->visited.items[i], status);
    return status;
}
