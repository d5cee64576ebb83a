/* A loop's data hook: each iteration is an update of its inner pipeline, unless it is replayed. */
#include "core/info.h"
#include "core/region.h"
#include "loop/run.h"

#include <stdlib.h>
#include <string.h>

static vxg_status new_doubles(int count, const double *values, queue *user, vxg_image **made)
{
    vxg_info info = VXG_INFO(.type = VXG_F64, .dimension = 1, .size = {count});
    void *memory = NULL;
    TRY(info_accept(&info, &info));
    if (!(*made = image_new_result(&info, false)))
        return VXG_ERROR_MEMORY;
    TRY(image_acquire(*made, user, ON_HOST, TO_WRITE, &memory));
    memcpy(memory, values, (size_t)count * sizeof *values);
    return VXG_OK;
}

static void set_source(vxg_filter *source, vxg_image *image, const vxg_info *whole,
                       const vxg_region *region)
{
    filter_set_image(source, image);
    source->source.whole = whole;
    source->source.region = *region;
}

/* Whether the variables that start from it are all that still need this image. The checking mode
 * may run the hook twice. */
static bool is_spare_start(const loop_run *run, const node_input *start)
{
    int readers = 0;
    for (int i = 0; i < run->loop->variable_count; i++)
        readers += run->job->node->inputs[i].from == start->from;
    return input_is_spare(start, readers) && !run->job->inspection;
}

static vxg_status take_starts(loop_run *run)
{
    const node_input *starts = run->job->node->inputs;
    bool is_spare[LOOP_VARIABLES] = {0};
    for (int i = 0; i < run->loop->variable_count; i++)
        is_spare[i] = is_spare_start(run, &starts[i]);
    for (int i = 0; i < run->loop->variable_count; i++)
        TRY(job_crop(run->job, starts[i].from, &starts[i].requested, &run->variables[i]));
    for (int i = 0; i < run->loop->variable_count; i++)
        if (is_spare[i])
            image_set(&starts[i].from->result->image, NULL);
    return VXG_OK;
}

static vxg_status take_inputs(loop_run *run)
{
    vxg_job *job = run->job;
    const vxg_loop *self = run->loop;
    TRY(take_starts(run));
    for (int i = self->variable_count; i < self->input_count; i++)
        set_source(self->sources[i], vxg_job_input_image(job, i), job->filter->input_infos[i],
                   &job->node->inputs[i].requested);
    TRY(vxg_job_status(job));
    for (int i = 0; i < self->scalar_count; i++)
        TRY(new_doubles(1, &(double){(double)self->scalars[i]->values->numbers[0]}, job->queue,
                        &run->scalars[i]));
    return VXG_OK;
}

/* ---- One iteration ---- */

static const vxg_region *region_of_iteration(const loop_run *run, int64_t iteration)
{
    return iteration < 0
               ? &run->job->node->inputs->requested
               : &run->pieces.regions
                      .items[min_i64(run->most - 1 - iteration, run->pieces.regions.count - 1)];
}

/* The sources get the only references, so that a filter may work in place. */
static void hand_over_variables(loop_run *run)
{
    const vxg_loop *self = run->loop;
    const vxg_filter *filter = run->job->filter;
    for (int i = 0; i < self->variable_count; i++) {
        if (run->pieces.regions.count > 0)
            set_source(self->sources[i], run->variables[i],
                       run->begun ? &filter->outputs->info : filter->input_infos[0],
                       region_of_iteration(run, run->begun - 1));
        else
            filter_set_image(self->sources[i], run->variables[i]);
        self->sources[i]->source.is_consumed = true;
        image_set(&run->variables[i], NULL);
    }
    for (int i = 0; i < self->scalar_count; i++) {
        vxg_filter *scalar = self->scalars[i];
        scalar->cache.computed_version = scalar->stamps.changed = stamp_now();
        scalar->cache.ran_on_device = run->job->side == ON_DEVICE;
        image_set(&scalar->cache.measured, run->scalars[i]);
        image_set(&run->scalars[i], NULL);
    }
}

static vxg_status update_iteration(const loop_run *run)
{
    const vxg_loop *self = run->loop;
    if (self->prepare)
        TRY(self->prepare(self->state, run->begun));
    if (run->pieces.regions.count > 0) {
        const vxg_region *region = region_of_iteration(run, run->begun);
        return vxg_update_region(self->next->filter, region->index, region->size);
    }
    vxg_filter *targets[LOOP_TARGETS];
    int count = loop_list_targets(self, run->reports_each || run->begun == run->most - 1, targets);
    return count ? vxg_update_all(run->job->filter->inner, count, targets) : VXG_OK;
}

static vxg_status take_next_values(loop_run *run)
{
    const vxg_loop *self = run->loop;
    for (int i = 0; i < self->variable_count; i++) {
        image_set(&run->variables[i], vxg_output(self->next[i].filter, self->next[i].output));
        TRY(loop_check_next(run->job->filter, i, run->job->filter->outputs[i].info.type));
    }
    for (int i = 0; i < self->scalar_count; i++)
        TRY(loop_take_measurement(self->next_scalars[i], &run->scalars[i]));
    return VXG_OK;
}

static void release_results(const loop_run *run)
{
    const vxg_pipeline *inner = run->job->filter->inner;
    for (int i = 0; i < inner->filters.count; i++) {
        vxg_filter *filter = inner->filters.items[i];
        if (filter->source.is_consumed)
            filter_set_image(filter, NULL);
        filter->source.is_consumed = false;
        cache_drop_results(filter);
        cache_drop_shown(filter);
        job_release_inner(filter->inner);
    }
}

static vxg_status iterate(loop_run *run)
{
    int64_t before = run->job->queue->waits;
    TRY(cycle_begin_recording(run));
    hand_over_variables(run);
    vxg_status status = loop_take_error(run->job->filter, update_iteration(run));
    if (status == VXG_OK)
        status = take_next_values(run);
    if (status == VXG_OK)
        status = stopping_end_iteration(run);
    release_results(run);
    bool has_waited = run->job->queue->waits != before;
    cycle_end_recording(run, status == VXG_OK && !has_waited);
    TRY(status);
    run->begun++;
    return stopping_look(run, has_waited);
}

/* ---- The whole run ---- */

static void pass_progress_on(void *user, double fraction)
{
    const loop_run *run = user;
    vxg_job_progress(run->job, ((double)run->begun + fraction) / (double)run->most);
}

static vxg_status give_results(loop_run *run)
{
    vxg_job *job = run->job;
    for (int i = 0; i < run->loop->variable_count; i++)
        if (!job->node->outputs[i].result->image)
            vxg_graft_image(job, i, run->variables[i]);
    run->reported[run->loop->report_count] = (double)(run->reports_each ? run->counted : run->most);
    if (run->loop->report_count > 0)
        TRY(new_doubles(run->loop->report_count + 1, run->reported, job->queue,
                        &job->filter->cache.measured));
    return vxg_job_status(job);
}

static vxg_status run_loop(loop_run *run)
{
    vxg_job *job = run->job;
    if (loop_runs_in_pieces(job)) {
        TRY(loop_find_pieces(job->filter, &job->region, &run->pieces));
        job->queue->takes_larger_blocks = true;
    }
    TRY(take_inputs(run));
    TRY(stopping_begin(run));
    while (run->begun < run->most && !run->has_stopped) {
        TRY(iterate(run));
        TRY(cycle_replay(run));
        TRY(vxg_job_status(job));
    }
    return give_results(run);
}

vxg_status loop_generate(vxg_job *job)
{
    vxg_filter *filter = job->filter;
    loop_run *run = calloc(1, sizeof *run);
    if (!run)
        return error_no_memory();
    run->job = job;
    run->loop = loop_of(filter);
    run->most = most_iterations_of(filter);
    run->tolerance = (double)filter->values[TOLERANCE].numbers[0];
    vxg_set_progress(filter->inner, pass_progress_on, run);
    /* A hook that runs loops goes over the levels of a pyramid, with other sizes at each. This
     * lasts until the queue's outermost job ends. */
    job->queue->takes_larger_blocks |= job->outer && job->outer->queue == job->queue;
    bool took_larger_blocks = job->queue->takes_larger_blocks;
    vxg_status status = run_loop(run);
    job->queue->takes_larger_blocks = took_larger_blocks;
    vxg_set_progress(filter->inner, NULL, NULL);

    cycle_free(run);
    for (int i = 0; i < LOOP_VARIABLES; i++) {
        vxg_image_unref(run->variables[i]);
        vxg_image_unref(run->scalars[i]);
    }
    vxg_image_unref(run->record);
    free(run->pieces.regions.items);
    free(run);
    return status;
}
