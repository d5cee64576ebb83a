/* The pool gives the same work the same addresses, so after a few iterations the variables lie
 * where they lay before. From then on the same launches come round, and are replayed. */
#include "loop/run.h"

#include <stdlib.h>

static bool is_recorded(const loop_run *run)
{
    const vxg_job *job = run->job;
    /* The first iteration brings the inputs to the device. */
    return job->side == ON_DEVICE && !job->queue->context->checks && !run->loop->prepare &&
           run->pieces.regions.count == 0 && run->begun > 0;
}

static vxg_image *carried_value(const loop_run *run, int which)
{
    return which < LOOP_VARIABLES ? run->variables[which] : run->scalars[which - LOOP_VARIABLES];
}

static const void *block_of(const loop_run *run, vxg_image *value)
{
    return value ? buffer_address_on(value->buffer, run->job->queue->context) : NULL;
}

/* Of all that the next iteration's launches depend on. Zero if a value is not on the device. */
static hash next_start(const loop_run *run)
{
    hash start = {0};
    hash_add_integer(&start, run->record ? (uint64_t)run->begun % 2 : 0);
    for (int which = 0; which < 2 * LOOP_VARIABLES; which++) {
        vxg_image *value = carried_value(run, which);
        if (value && !block_of(run, value))
            return (hash){0};
        if (value)
            hash_add_integer(&start, (uintptr_t)block_of(run, value) + value->offset);
    }
    return start;
}

vxg_status cycle_begin_recording(loop_run *run)
{
    loop_cycle *self = &run->cycle;
    if (!is_recorded(run))
        return VXG_OK;
    self->starts[self->recorded % LONGEST_CYCLE] = next_start(run);
    recording *next = &self->recordings[self->recorded % LONGEST_CYCLE];
    next->is_passing = true;
    return recording_begin(next, run->job->queue);
}

void cycle_end_recording(loop_run *run, bool is_repeatable)
{
    loop_cycle *self = &run->cycle;
    const int last = (int)(self->recorded % LONGEST_CYCLE);
    bool is_whole = is_recorded(run) && recording_end(&self->recordings[last], run->job->queue) &&
                    !hash_equal(self->starts[last], (hash){0});
    self->recorded = is_whole && is_repeatable ? self->recorded + 1 : 0;
}

/* 0 if there is no cycle yet. */
static int find_period(const loop_run *run)
{
    const loop_cycle *self = &run->cycle;
    const hash start = next_start(run);
    for (int period = 1; period <= self->recorded && period <= LONGEST_CYCLE; period++)
        if (hash_equal(self->starts[(self->recorded - period) % LONGEST_CYCLE], start))
            return period;
    return 0;
}

static const recording *recording_at(const loop_cycle *self, int period, int64_t turn)
{
    return &self->recordings[(self->recorded - period + turn % period) % LONGEST_CYCLE];
}

static bool is_held(const loop_run *run, const void *memory)
{
    for (int which = 0; which < 2 * LOOP_VARIABLES; which++)
        if (block_of(run, carried_value(run, which)) == memory)
            return true;
    for (int i = 0; i < run->cycle.held.count; i++)
        if (run->cycle.held.items[i]->memory == memory)
            return true;
    return false;
}

/* Whether all the blocks that the cycle uses are the run's now. */
static bool take_blocks(loop_run *run, int period)
{
    loop_cycle *self = &run->cycle;
    for (int turn = 0; turn < period; turn++) {
        const recording *one = recording_at(self, period, turn);
        if (!list_make_room(&self->held.items, &self->held.capacity,
                            self->held.count + one->blocks.count + 1, sizeof(block *)))
            return false;
        for (const recorded_block *used = one->blocks.items;
             used && used < one->blocks.items + one->blocks.count; used++) {
            if (is_held(run, used->memory))
                continue;
            if (!(self->held.items[self->held.count] =
                      pool_take_again(run->job->queue, used->memory, used->bytes)))
                return false;
            self->held.count++;
        }
    }
    return true;
}

/* What the cycle writes is newer than any copy on the host. */
static vxg_status touch_values(const loop_run *run)
{
    void *memory = NULL;
    for (int which = 0; which < 2 * LOOP_VARIABLES; which++) {
        vxg_image *value = carried_value(run, which);
        if (value && buffer_is_result(value->buffer))
            TRY(image_acquire(value, run->job->queue, ON_DEVICE, TO_EDIT, &memory));
    }
    return VXG_OK;
}

/* A device that stops the loop itself also keeps the results. Otherwise they are the variables, so
 * only whole cycles will do, and the last iteration makes the reports. */
static vxg_status replay(loop_run *run, int period)
{
    queue *used = run->job->queue;
    int64_t count = run->most - run->begun;
    if (!run->record)
        count = (count - (run->loop->report_count > 0)) / period * period;
    for (int64_t turn = 0; turn < count && !run->has_stopped; turn++) {
        TRY(recording_replay(recording_at(&run->cycle, period, turn), used));
        run->begun++;
        TRY(stopping_look(run, false));
        if ((turn + 1) % period == 0)
            TRY(queue_flush(used));
        TRY(vxg_job_progress(run->job, (double)run->begun / (double)run->most));
    }
    return touch_values(run);
}

vxg_status cycle_replay(loop_run *run)
{
    loop_cycle *self = &run->cycle;
    int period = run->begun < run->most && !run->has_stopped ? find_period(run) : 0;
    if (period == 0)
        return VXG_OK;
    saved_error failure = {VXG_OK};
    if (take_blocks(run, period))
        error_save(&failure, replay(run, period));
    error_save(&failure, queue_flush(run->job->queue));
    while (self->held.count > 0)
        pool_give(run->job->queue->context, self->held.items[--self->held.count]);
    self->recorded = 0;
    return error_restore(&failure);
}

void cycle_free(loop_run *run)
{
    for (int i = 0; i < LONGEST_CYCLE; i++)
        recording_free(&run->cycle.recordings[i]);
    free((void *)run->cycle.held.items);
}
