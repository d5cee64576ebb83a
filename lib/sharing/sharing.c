#include "sharing/sharing.h"

#include "passes/demand.h"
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
static void assign_effect(const team *members, node *one)
{
    if (one->filter->file.path) {
        const vxg_info *image = one->filter->input_infos[0];
        one->share = own_share(members, image, image->dimension - 1);
        one->is_left_to_others = region_voxels(&one->share) == 0;
    } else {
        one->is_left_to_others = members->rank > 0;
    }
}

/* One entry for each node. */
typedef struct shared_run {
    uint8_t *votes;
    shared_file *files;
} shared_run;

static vxg_status take_vote(update *current, uint8_t *votes)
{
    TRY(make_plan(current));
    TRY(cast_votes(current, votes));
    return current->team->merge(current->team, votes, (size_t)current->plan.nodes.count);
}

/* Files are opened first, so that one that cannot be written costs no work. */
static vxg_status do_own_share(update *current, const shared_run *run, double share)
{
    FOR_EACH_NODE (one, current->plan.nodes)
        if (has_effect(one->filter))
            assign_effect(current->team, one);
    TRY(take_vote(current, run->votes));
    FOR_EACH_NODE (one, current->plan.nodes) {
        if (!one->filter->file.path || !(run->votes[one->number] & VOTE_RUNS))
            continue;
        cache_drop_results(one->filter);
        TRY(shared_file_open(&run->files[one->number], current->team, one));
    }
    FOR_EACH_NODE (one, current->plan.nodes)
        if ((run->votes[one->number] & (VOTE_GATHER | VOTE_NO_ROOM)) == VOTE_GATHER)
            TRY(gather_results(current, one, share * SHARE_OF_A_GATHERING));
    TRY(make_plan(current));
    TRY(run_whole_or_streamed(current, share));
    TRY(queue_wait(current->queue));
    FOR_EACH_NODE (one, current->plan.nodes)
        TRY(shared_file_flush(one));
    return VXG_OK;
}

vxg_status run_shared(update *current, double share)
{
    size_t count = (size_t)current->plan.nodes.count + 1;
    shared_run run = {calloc(count, sizeof *run.votes), calloc(count, sizeof *run.files)};
    vxg_status status =
        run.votes && run.files ? do_own_share(current, &run, share) : error_no_memory();
    status = current->team->agree(current->team, status);
    if (run.files)
        FOR_EACH_NODE (one, current->plan.nodes)
            shared_file_close(&run.files[one->number], one, status);
    free(run.votes);
    free(run.files);
    return status;
}
