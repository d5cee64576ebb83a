#include "streaming/overlap.h"

#include "core/region.h"
#include "passes/demand.h"
#include "passes/steps.h"
#include "streaming/footprint.h"

/* Of the progress that is left. */
static const double READING_SHARE = 0.3;

/* Such as `read`. The plan holds its result, so a later plan finds it done. */
static bool is_host_source(const node *one)
{
    return one->input_count == 0 && one->output_count > 0 && !has_formula(one->filter) &&
           !can_run_on(one->filter, ON_DEVICE);
}

/* Runs those steps alone, unless that would take much of the memory. It spoils the plan. */
static vxg_status run_sources(update *current, double share)
{
    node_list *steps = &current->plan.steps;
    int count = 0;
    double bytes = 0;
    for (int i = 0; i < steps->count; i++) {
        node *one = steps->items[i];
        if (!is_host_source(one))
            continue;
        steps->items[count++] = one;
        FOR_EACH_OUTPUT (output, one)
            bytes += region_bytes(output, &output->region);
    }
    steps->count = pool_has_room(current->queue->context, ON_HOST, 4 * bytes) ? count : 0;
    vxg_status status = run_steps(current, share * READING_SHARE);
    return is_shortage(current->queue, status) ? VXG_OK : status;
}

/* A plan for the host shows which regions of the files are needed. If there is no such plan, the
 * real one will either succeed or say why. */
vxg_status overlap_device_start(update *current, double share)
{
    const vxg_context *context = current->queue->context;
    if (context->opening.is_awaited && !context->opening.has_failed) {
        current->avoids_device = true;
        vxg_status status = make_plan(current) == VXG_OK ? run_sources(current, share) : VXG_OK;
        current->avoids_device = false;
        TRY(status);
    }
    return opening_outcome(context);
}

/* ---- Pieces on the host. They reuse their buffers, where whole images would each take new pages,
 * and one is written while the next is computed. ---- */

enum {
    PIECE_BYTES_PER_THREAD = 4 << 20,
    LEAST_PIECE_BYTES = 16 << 20,
    LEAST_PIECES = 4,
    /* A piece has this many slices for each slice of margin: one that it must compute, or read. */
    SLICES_PER_COMPUTED_MARGIN = 12,
    SLICES_PER_READ_MARGIN = 2
};

static const vxg_info *info_of(const node *one)
{
    return one->output_count ? &one->outputs->outlet->info : one->filter->input_infos[0];
}

/* Whether pieces give the same bits, and nothing whole has to stay. */
static bool suits_pieces(const node *one)
{
    if (one->side != ON_HOST || is_host_source(one))
        return one->side == ON_HOST;
    if (one->output_count == 0)
        return one->filter->file.path && one->takes_slabs && info_of(one)->components == 1;
    bool suits =
        can_compute_a_piece(one->filter) && one->filter->type->tolerance == 0 && !one->takes_slabs;
    FOR_EACH_OUTPUT (output, one)
        suits &= !output->is_pinned && !output->is_asked_for;
    return suits;
}

/* Adds the slices that make up for the node's margins, or all if it needs other places than those
 * around a piece. It spoils the node's regions. */
static vxg_status add_margins(node *one, int axis, int64_t *slices)
{
    vxg_region probe = one->outputs->region;
    int64_t length = probe.size[axis];
    probe.index[axis] += length / 3;
    probe.size[axis] = 1;
    FOR_EACH_OUTPUT (output, one)
        output->region = probe;
    TRY(request_inputs(one));
    FOR_EACH_INPUT (input, one) {
        if (!input->from)
            continue;
        const node *maker = input->from->node;
        int64_t before = probe.index[axis] - input->requested.index[axis];
        int64_t margin = input->requested.size[axis] - 1;
        if (before < 0 || before > margin || input->from->outlet->info.size[axis] != length)
            *slices += length;
        bool is_computed = maker->runs && !is_host_source(maker) && !input->is_fused;
        *slices += margin * (is_computed ? SLICES_PER_COMPUTED_MARGIN : SLICES_PER_READ_MARGIN);
    }
    return VXG_OK;
}

/* The slices that give all threads enough to compress, or 0 if the plan is not one for pieces. */
static int64_t ample_slices(const update *current, const vxg_info **written)
{
    int64_t threads = current->queue->context->threads;
    bool computes = false;
    FOR_EACH_NODE (one, current->plan.running) {
        if (!suits_pieces(one))
            return 0;
        if (one->output_count == 0)
            *written = info_of(one);
        computes |= one->output_count > 0 && !is_host_source(one);
    }
    if (!computes || !*written)
        return 0;
    int64_t length = (*written)->size[(*written)->dimension - 1];
    int64_t slices = divide_up(max_i64(threads * PIECE_BYTES_PER_THREAD, LEAST_PIECE_BYTES),
                               (int64_t)vxg_info_bytes(*written) / length);
    return slices * LEAST_PIECES <= length ? slices : 0;
}

vxg_status overlap_choose_pieces(update *current, double share, int64_t *thickest)
{
    const vxg_info *written = NULL;
    int64_t ample = current->measurer || current->team ? 0 : ample_slices(current, &written);
    *thickest = 0;
    if (ample == 0)
        return VXG_OK;
    int axis = written->dimension - 1;
    int64_t slices = 0;
    FOR_EACH_NODE (one, current->plan.running)
        if (one->input_count > 0 && one->output_count > 0)
            TRY(add_margins(one, axis, &slices));
    if (slices * LEAST_PIECES <= written->size[axis]) {
        *thickest = max_i64(slices, ample);
        TRY(run_sources(current, share));
    }
    return make_plan(current);
}
