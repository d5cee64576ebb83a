#include "streaming/schedule.h"

#include "core/region.h"
#include "plan/demand.h"

#include <inttypes.h>
#include <stdlib.h>

static void set_stored(const stage *goals, bool is_stored)
{
    for (const goal *one = goals->goals; one < goals->goals + goals->count; one++)
        one->filter->is_stored = is_stored || one->is_fed;
}

static vxg_status rehearse_thinnest(streamer *run, const stage *goals, footprint *cost)
{
    *cost = (footprint){0};
    set_stored(goals, false);
    vxg_status status = stage_rehearse(run, goals, 1, cost);
    set_stored(goals, true);
    return status;
}

/* ---- Finding the goals ---- */

/* On the way to a measurement, requests wait for their own plan, which knows the bound images. */
static void take_over_plan(const streamer *run, vxg_filter *filter)
{
    const update *current = &run->planner->update;
    bool is_measuring = current->measurer && !current->gathered;
    filter->is_goal = filter->runs && (filter->type->outputs == 0 || !can_compute_a_piece(filter));
    filter->stored_for = NULL;
    filter->made_in = filter->last_read_in = -1;
    for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs; made++) {
        bool is_asked_for = made->asked_pass == current->pass && !is_measuring;
        filter->is_goal |= filter->runs && is_asked_for;
        made->extent = made->region;
        made->stays = is_asked_for || (made->is_held && !run->is_frugal);
        made->home = !made->receiver                       ? run->home
                     : buffer_home(made->receiver->buffer) ? ON_DEVICE
                                                           : ON_HOST;
        if (filter->runs && !is_asked_for)
            made->pinned_pass = 0;
    }
    filter->is_stored = filter->is_goal || !filter->runs;
}

static bool is_stored_on(const vxg_filter *filter, side where)
{
    for (int output = 0; output < filter->type->outputs; output++)
        if (filter->outputs[output].home != where || filter->outputs[output].receiver)
            return false;
    return true;
}

static void store_inputs(vxg_filter *reader, int first)
{
    for (int input = first; input < reader->input_count; input++) {
        vxg_filter *producer =
            reader->inputs[input].from.filter ? producer_of(&reader->inputs[input]).filter : NULL;
        if (producer && !producer->is_stored) {
            producer->is_goal = producer->is_stored = true;
            producer->stored_for = reader;
        }
    }
}

/* Probing a goal turns up further ones upstream. A source that works where its result is stored
 * gains nothing by pieces. */
static vxg_status add_goal(streamer *run, schedule *self, vxg_filter *filter)
{
    goal added = {.filter = filter, .extent = filter->outputs->extent, .axis = UNCUT};
    if (filter->takes_slabs && filter->type->outputs == 0)
        added = goal_of_feeding(filter);
    else if (filter->input_count > 0 || !is_stored_on(filter, filter->side))
        TRY(goal_choose_axis(&added, run->cuts_across));
    if (added.axis == UNCUT)
        store_inputs(filter, filter->takes_slabs);
    else if (added.is_fed && run->cuts_across)
        store_inputs(filter, 0);
    footprint cost;
    run->probed = filter;
    vxg_status status = rehearse_thinnest(run, &(stage){&added, 1}, &cost);
    run->probed = NULL;
    TRY(status);
    return LIST_ADD(self->goals, added);
}

/* ---- Putting them in stages ---- */

/* Goals that are cut join the last stage of pieces, unless they need what that or a later makes. */
static vxg_status place(streamer *run, const stage *goals, int *stages, int *last_of_pieces)
{
    footprint cost;
    run->latest_read = -1;
    TRY(rehearse_thinnest(run, goals, &cost));
    bool is_cut = goals->goals->axis != UNCUT;
    int chosen = is_cut && run->latest_read < *last_of_pieces ? *last_of_pieces : (*stages)++;
    if (is_cut)
        *last_of_pieces = chosen;
    for (int i = 0; i < goals->count; i++)
        goals->goals[i].filter->made_in = chosen;
    return VXG_OK;
}

static int rank_by_kind(const goal *one)
{
    return one->is_fed;
}

static int rank_by_stage(const goal *one)
{
    return one->filter->made_in;
}

/* Keeps the order of equals. */
static void sort_goals(schedule *self, int (*rank)(const goal *))
{
    goal *goals = self->goals.items;
    for (int i = 1; i < self->goals.count; i++) {
        goal moved = goals[i];
        int at = i;
        for (; at > 0 && rank(&goals[at - 1]) > rank(&moved); at--)
            goals[at] = goals[at - 1];
        goals[at] = moved;
    }
}

/* Sinks share the last stage of pieces, and so what lies before them is computed once. */
static vxg_status form_stages(streamer *run, schedule *self)
{
    goal *goals = self->goals.items;
    int count = self->goals.count, stages = 0, last_of_pieces = -1;
    for (int i = 0; i < count / 2; i++) {
        goal downstream = goals[i];
        goals[i] = goals[count - 1 - i];
        goals[count - 1 - i] = downstream;
    }
    sort_goals(self, rank_by_kind);
    for (int i = 0, together = 1; i < count; i += together) {
        together = goals[i].is_fed ? count - i : 1;
        TRY(place(run, &(stage){&goals[i], together}, &stages, &last_of_pieces));
    }
    sort_goals(self, rank_by_stage);
    for (int i = 0; i < count; i++) {
        if (goals[i].filter->made_in == self->stages.count)
            TRY(LIST_ADD(self->stages, (stage){&goals[i], 0}));
        self->stages.items[self->stages.count - 1].count++;
    }
    return VXG_OK;
}

/* ---- Checking that they fit ---- */

static bool is_stored_during(const outlet *made, int during)
{
    const vxg_filter *filter = made->actual.filter;
    return filter->made_in == during ||
           (filter->made_in < during && (made->stays || filter->last_read_in >= during));
}

/* Adds what is stored to what a stage takes. Whoever needs the largest part takes the blame. */
static void add_stored(const schedule *self, int during, footprint *cost)
{
    double largest[SIDES] = {cost->peak[ON_HOST], cost->peak[ON_DEVICE]};
    for (const goal *one = self->goals.items; one < self->goals.items + self->goals.count; one++) {
        vxg_filter *filter = one->filter;
        for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs;
             made++) {
            bool is_counted =
                one->axis == UNCUT && filter->made_in == during && made->home == filter->side;
            if (made->receiver || is_counted || !is_stored_during(made, during))
                continue;
            double bytes = region_bytes(made, &made->extent);
            cost->peak[made->home] += bytes;
            if (bytes <= largest[made->home])
                continue;
            largest[made->home] = bytes;
            cost->fullest[made->home] = filter->stored_for ? filter->stored_for : filter;
        }
    }
}

/* A source is stored only because its reader needs it whole. */
static const vxg_filter *cause_of(const vxg_filter *culprit)
{
    return culprit->input_count == 0 && culprit->stored_for ? culprit->stored_for : culprit;
}

static vxg_status check_stage(streamer *run, const schedule *self, int which)
{
    const stage *checked = &self->stages.items[which];
    queue *used = &run->planner->queue;
    footprint cost;
    TRY(rehearse_thinnest(run, checked, &cost));
    add_stored(self, which, &cost);
    for (side where = ON_HOST; where <= ON_DEVICE; where++) {
        int64_t room = pool_room(used->context, where);
        if (cost.peak[where] <= (double)room)
            continue;
        run->culprit = checked->goals->axis == UNCUT ? checked->goals->filter : cost.fullest[where];
        vxg_fail(VXG_ERROR_MEMORY,
                 "out of %s memory: it needs %.0f bytes at once, and %" PRId64 " are to be had",
                 side_name(where), cost.peak[where], room);
        return queue_run_short(used, where, filter_blame(cause_of(run->culprit), VXG_ERROR_MEMORY));
    }
    return VXG_OK;
}

/* A filter that needs whole images is the likelier cause than the stage that assembles them. */
static vxg_status check_stages(streamer *run, const schedule *self)
{
    footprint cost;
    for (run->stage = 0; run->stage < self->stages.count; run->stage++)
        TRY(rehearse_thinnest(run, &self->stages.items[run->stage], &cost));
    run->stage = -1;
    for (int i = self->stages.count - 1; i >= 0; i--)
        if (self->stages.items[i].goals->axis == UNCUT)
            TRY(check_stage(run, self, i));
    for (int i = self->stages.count - 1; i >= 0; i--)
        if (self->stages.items[i].goals->axis != UNCUT)
            TRY(check_stage(run, self, i));
    return VXG_OK;
}

vxg_status schedule_make(streamer *run, schedule *self)
{
    vxg_filter **filters = run->planner->update.visited.items;
    int count = run->planner->update.visited.count;
    run->stage = -1;
    for (int i = 0; i < count; i++)
        take_over_plan(run, filters[i]);
    for (int i = count - 1; i >= 0; i--)
        if (filters[i]->is_goal)
            TRY(add_goal(run, self, filters[i]));
    TRY(form_stages(run, self));
    return check_stages(run, self);
}

/* ---- Running them ---- */

static void release_stored(const schedule *self, int after)
{
    for (const goal *one = self->goals.items; one < self->goals.items + self->goals.count; one++) {
        vxg_filter *filter = one->filter;
        for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs; made++)
            if (filter->made_in <= after && !is_stored_during(made, after + 1))
                image_set(&made->result, NULL);
    }
}

vxg_status schedule_run(streamer *run, const schedule *self, span progress)
{
    for (int i = 0; i < self->stages.count; i++) {
        set_stored(&self->stages.items[i], false);
        TRY(stage_run(run, &self->stages.items[i],
                      span_part(progress, i, i + 1, self->stages.count)));
        release_stored(self, i);
    }
    return VXG_OK;
}

void schedule_free(schedule *self)
{
    free(self->goals.items);
    free(self->stages.items);
}
