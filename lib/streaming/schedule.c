#include "streaming/schedule.h"

#include "core/region.h"
#include "passes/demand.h"

#include <inttypes.h>
#include <stdlib.h>

static void set_stage_stored(const streamer *run, const stage *of, bool stored)
{
    for (const terminal *one = of->terminals; one < of->terminals + of->count; one++)
        set_stored(run, one->node, stored || one->is_fed);
}

static vxg_status estimate_thinnest(streamer *run, const stage *of, footprint *cost)
{
    *cost = (footprint){0};
    set_stage_stored(run, of, false);
    vxg_status status = stage_estimate(run, of, 1, cost);
    set_stage_stored(run, of, true);
    return status;
}

/* ---- Finding the terminals ---- */

/* On the way to a measurement, requests wait for their own plan, which knows the bound images. */
static void take_over_plan(const streamer *run, node *one)
{
    bool is_measuring = run->update->measurer && !run->update->gathered;
    streamed_node *state = node_state(run, one);
    *state = (streamed_node){.made_in = -1, .last_read_in = -1};
    state->is_terminal = one->runs && (one->output_count == 0 || !can_compute_a_piece(one->filter));
    FOR_EACH_OUTPUT (output, one) {
        streamed_output *made = output_state(run, output);
        bool is_asked_for = output->is_asked_for && !is_measuring;
        state->is_terminal |= one->runs && is_asked_for;
        made->extent = output->region;
        made->stays = is_asked_for || (output->is_held && !run->is_frugal);
        made->home = !output->receiver                       ? run->home
                     : buffer_home(output->receiver->buffer) ? ON_DEVICE
                                                             : ON_HOST;
        if (one->runs && !is_asked_for)
            output->is_pinned = false;
    }
    set_stored(run, one, state->is_terminal || !one->runs);
}

static bool is_stored_on(const streamer *run, const node *one, side where)
{
    FOR_EACH_OUTPUT (output, one)
        if (output_state(run, output)->home != where || output->receiver)
            return false;
    return true;
}

static void store_inputs(const streamer *run, node *reader, int first)
{
    for (int input = first; input < reader->input_count; input++) {
        node *producer = reader->inputs[input].from ? reader->inputs[input].from->node : NULL;
        if (producer && !is_stored(run, producer)) {
            set_stored(run, producer, true);
            node_state(run, producer)->is_terminal = true;
            node_state(run, producer)->stored_for = reader;
        }
    }
}

/* Probing a terminal turns up further ones upstream. A source that works where its result is stored
 * gains nothing by pieces. */
static vxg_status add_terminal(streamer *run, schedule *self, node *one)
{
    terminal added = {.node = one, .axis = UNCUT};
    if (one->output_count > 0)
        added.extent = output_state(run, one->outputs)->extent;
    if (one->takes_slabs && one->output_count == 0)
        added = terminal_of_feeding(one);
    else if (one->input_count > 0 || !is_stored_on(run, one, one->side))
        TRY(terminal_choose_axis(run, &added, run->cuts_across));
    if (added.axis == UNCUT)
        store_inputs(run, one, one->takes_slabs);
    else if (added.is_fed && run->cuts_across)
        store_inputs(run, one, 0);
    footprint cost;
    run->probed = one;
    vxg_status status = estimate_thinnest(run, &(stage){&added, 1}, &cost);
    run->probed = NULL;
    TRY(status);
    return LIST_ADD(self->terminals, added);
}

/* ---- Putting them in stages ---- */

/* Terminals that are cut join the last stage of pieces, unless they need what that or a later
 * makes. */
static vxg_status place(streamer *run, const stage *placed, int *stages, int *last_of_pieces)
{
    footprint cost;
    run->latest_read = -1;
    TRY(estimate_thinnest(run, placed, &cost));
    bool is_cut = placed->terminals->axis != UNCUT;
    int chosen = is_cut && run->latest_read < *last_of_pieces ? *last_of_pieces : (*stages)++;
    if (is_cut)
        *last_of_pieces = chosen;
    for (int i = 0; i < placed->count; i++)
        node_state(run, placed->terminals[i].node)->made_in = chosen;
    return VXG_OK;
}

static int rank_by_kind(const streamer *run, const terminal *one)
{
    (void)run;
    return one->is_fed;
}

static int rank_by_stage(const streamer *run, const terminal *one)
{
    return node_state(run, one->node)->made_in;
}

/* Keeps the order of equals. */
static void sort_terminals(const streamer *run, schedule *self,
                           int (*rank)(const streamer *, const terminal *))
{
    terminal *terminals = self->terminals.items;
    for (int i = 1; i < self->terminals.count; i++) {
        terminal moved = terminals[i];
        int at = i;
        for (; at > 0 && rank(run, &terminals[at - 1]) > rank(run, &moved); at--)
            terminals[at] = terminals[at - 1];
        terminals[at] = moved;
    }
}

/* Sinks share the last stage of pieces, and so what lies before them is computed once. */
static vxg_status form_stages(streamer *run, schedule *self)
{
    terminal *terminals = self->terminals.items;
    int count = self->terminals.count, stages = 0, last_of_pieces = -1;
    for (int i = 0; i < count / 2; i++) {
        terminal downstream = terminals[i];
        terminals[i] = terminals[count - 1 - i];
        terminals[count - 1 - i] = downstream;
    }
    sort_terminals(run, self, rank_by_kind);
    for (int i = 0, together = 1; i < count; i += together) {
        together = terminals[i].is_fed ? count - i : 1;
        TRY(place(run, &(stage){&terminals[i], together}, &stages, &last_of_pieces));
    }
    sort_terminals(run, self, rank_by_stage);
    for (int i = 0; i < count; i++) {
        if (rank_by_stage(run, &terminals[i]) == self->stages.count)
            TRY(LIST_ADD(self->stages, (stage){&terminals[i], 0}));
        self->stages.items[self->stages.count - 1].count++;
    }
    return VXG_OK;
}

/* ---- Checking that they fit ---- */

static bool is_stored_during(const streamer *run, const node_output *output, int during)
{
    const streamed_node *state = node_state(run, output->node);
    return state->made_in == during ||
           (state->made_in < during &&
            (output_state(run, output)->stays || state->last_read_in >= during));
}

/* Adds what is stored to what a stage takes. Whoever needs the largest part takes the blame. */
static void add_stored(const streamer *run, const schedule *self, int during, footprint *cost)
{
    double largest[SIDES] = {cost->peak[ON_HOST], cost->peak[ON_DEVICE]};
    for (const terminal *one = self->terminals.items;
         one < self->terminals.items + self->terminals.count; one++) {
        const streamed_node *state = node_state(run, one->node);
        FOR_EACH_OUTPUT (output, one->node) {
            const streamed_output *made = output_state(run, output);
            bool is_counted =
                one->axis == UNCUT && state->made_in == during && made->home == one->node->side;
            if (output->receiver || is_counted || !is_stored_during(run, output, during))
                continue;
            double bytes = region_bytes(output, &made->extent);
            cost->peak[made->home] += bytes;
            if (bytes <= largest[made->home])
                continue;
            largest[made->home] = bytes;
            cost->fullest[made->home] = state->stored_for ? state->stored_for : one->node;
        }
    }
}

/* A source is stored only because its reader needs it whole. */
static const vxg_filter *cause_of(const streamer *run, const node *culprit)
{
    const node *reader = node_state(run, culprit)->stored_for;
    return culprit->input_count == 0 && reader ? reader->filter : culprit->filter;
}

static vxg_status check_stage(streamer *run, const schedule *self, int which)
{
    const stage *checked = &self->stages.items[which];
    queue *used = run->update->queue;
    footprint cost;
    TRY(estimate_thinnest(run, checked, &cost));
    add_stored(run, self, which, &cost);
    for (side where = ON_HOST; where <= ON_DEVICE; where++) {
        int64_t room = pool_room(used->context, where);
        if (cost.peak[where] <= (double)room)
            continue;
        run->culprit =
            checked->terminals->axis == UNCUT ? checked->terminals->node : cost.fullest[where];
        vxg_fail(VXG_ERROR_MEMORY,
                 "out of %s memory: it needs %.0f bytes at once, and %" PRId64 " are to be had",
                 side_name(where), cost.peak[where], room);
        return queue_run_short(used, where,
                               filter_blame(cause_of(run, run->culprit), VXG_ERROR_MEMORY));
    }
    return VXG_OK;
}

/* A filter that needs whole images is the likelier cause than the stage that assembles them. */
static vxg_status check_stages(streamer *run, const schedule *self)
{
    footprint cost;
    for (run->stage = 0; run->stage < self->stages.count; run->stage++)
        TRY(estimate_thinnest(run, &self->stages.items[run->stage], &cost));
    run->stage = -1;
    for (int i = self->stages.count - 1; i >= 0; i--)
        if (self->stages.items[i].terminals->axis == UNCUT)
            TRY(check_stage(run, self, i));
    for (int i = self->stages.count - 1; i >= 0; i--)
        if (self->stages.items[i].terminals->axis != UNCUT)
            TRY(check_stage(run, self, i));
    return VXG_OK;
}

vxg_status schedule_make(streamer *run, schedule *self)
{
    const node_list *nodes = &run->update->plan.nodes;
    run->stage = -1;
    FOR_EACH_NODE (one, *nodes)
        take_over_plan(run, one);
    for (int i = nodes->count - 1; i >= 0; i--)
        if (node_state(run, nodes->items[i])->is_terminal)
            TRY(add_terminal(run, self, nodes->items[i]));
    TRY(form_stages(run, self));
    return check_stages(run, self);
}

/* ---- Running them ---- */

static void release_stored(const streamer *run, const schedule *self, int after)
{
    for (const terminal *one = self->terminals.items;
         one < self->terminals.items + self->terminals.count; one++)
        FOR_EACH_OUTPUT (output, one->node)
            if (node_state(run, one->node)->made_in <= after &&
                !is_stored_during(run, output, after + 1))
                image_set(&output->result->image, NULL);
}

vxg_status schedule_run(streamer *run, const schedule *self, span progress)
{
    for (int i = 0; i < self->stages.count; i++) {
        set_stage_stored(run, &self->stages.items[i], false);
        TRY(stage_run(run, &self->stages.items[i],
                      span_part(progress, i, i + 1, self->stages.count)));
        release_stored(run, self, i);
    }
    return VXG_OK;
}

void schedule_free(schedule *self)
{
    free(self->terminals.items);
    free(self->stages.items);
}
