/* When a loop ends, and what it reports. The host reads each iteration's measurements itself. A
 * device keeps a record, by kernels/runtime/loop_control.cu, at which the host looks now and then.
 */
#include "core/info.h"
#include "core/region.h"
#include "kernels/runtime/loop_control.cu.h"
#include "loop/run.h"
#include "pipeline/results.h"

#include <math.h>
#include <string.h>

enum { FIRST_LOOK = 4, THREADS = 256, MOST_BLOCKS = 1024, BYTES_FOR_A_BLOCK = 1 << 16 };

vxg_status loop_take_measurement(measurement_link from, vxg_image **value)
{
    vxg_filter *measurer = NULL;
    int position = 0;
    TRY(measurer_of(from.filter, from.name, &measurer));
    TRY(measurement_find(measurer, from.name, &position));
    vxg_info info = measurer->cache.measured->info;
    info.size[0] = 1;
    *value = image_new_view(measurer->cache.measured, &info, (size_t)position * sizeof(double));
    return *value ? VXG_OK : VXG_ERROR_MEMORY;
}

/* The measurer keeps the memory. */
static vxg_status find_report(const loop_run *run, int report, side where, const double **memory)
{
    vxg_image *value = NULL;
    TRY(loop_take_measurement(run->loop->reports[report], &value));
    vxg_status status = image_acquire(value, run->job->queue, where, TO_READ, (void **)memory);
    vxg_image_unref(value);
    return status;
}

static void count_iteration(loop_run *run)
{
    if (run->watched)
        run->watched->watcher(run->watched->watcher_user, run->counted, run->loop->report_count,
                              run->loop->measurements, run->reported);
    run->counted++;
}

/* Of the variables, only those that are read need a copy from the last iteration that counts. */
static vxg_status prepare_control(loop_run *run)
{
    vxg_job *job = run->job;
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 1, .size = {sizeof(loop_record)});
    void *memory = NULL;
    TRY(info_accept(&info, &info));
    if (!(run->record = image_new_result(&info, false)))
        return VXG_ERROR_MEMORY;
    TRY(image_acquire(run->record, job->queue, ON_DEVICE, TO_WRITE, &memory));
    run->control = (loop_control){.most_iterations = run->most,
                                  .tolerance = run->tolerance,
                                  .report_count = run->loop->report_count};
    for (int i = 0; i < run->loop->variable_count; i++) {
        const outlet *output = &job->filter->outputs[i];
        const vxg_view *result = output->connections ? vxg_job_output(job, i, VXG_ANY_TYPE) : NULL;
        run->control.results[i] = result ? result->write : NULL;
        run->control.bytes[i] = result ? (int64_t)vxg_info_bytes(&output->info) : 0;
    }
    run->control.result_count = run->loop->variable_count;
    run->next_look = FIRST_LOOK;
    return vxg_job_status(job);
}

vxg_status stopping_begin(loop_run *run)
{
    for (int i = 0; i < run->loop->report_count; i++)
        run->reported[i] = NAN;
    run->watched = run->loop->report_count ? run->job->filter : NULL;
    while (run->watched && !run->watched->watcher)
        run->watched = run->watched->pipeline->owner;
    run->reports_each = run->watched || run->tolerance != 0;
    return run->reports_each && run->most > 0 && run->job->side == ON_DEVICE ? prepare_control(run)
                                                                             : VXG_OK;
}

static vxg_status launch_control(loop_run *run)
{
    vxg_job *job = run->job;
    loop_control *control = &run->control;
    vxg_image *cell = job->filter->pipeline->top->failure.cell;
    void *record = NULL, *failure = NULL;
    int64_t bytes = 1;
    control->turn = run->begun % 2;
    control->is_first = run->begun == 0;
    for (int i = 0; i < control->report_count; i++)
        TRY(find_report(run, i, ON_DEVICE, &control->reports[i]));
    for (int i = 0; i < control->result_count; i++) {
        bytes += control->bytes[i];
        if (control->bytes[i])
            TRY(image_acquire(run->variables[i], job->queue, ON_DEVICE, TO_READ,
                              (void **)&control->variables[i]));
    }
    TRY(image_acquire(run->record, job->queue, ON_DEVICE, TO_EDIT, &record));
    if (cell)
        TRY(image_acquire(cell, job->queue, ON_DEVICE, TO_READ, &failure));
    vxg_kernel *kernel = vxg_job_kernel(job, loop_control_cu, "end_iteration");
    vxg_pass_struct(kernel, control, sizeof *control);
    if (kernel) {
        kernel_pass_pointer(kernel, record, VXG_U64, true);
        kernel_pass_pointer(kernel, failure, VXG_U64, true);
    }
    return vxg_launch(kernel,
                      (int64_t[3]){min_i64(divide_up(bytes, BYTES_FOR_A_BLOCK), MOST_BLOCKS)},
                      (int[3]){THREADS}, 0);
}

vxg_status stopping_end_iteration(loop_run *run)
{
    if (run->record)
        return launch_control(run);
    if (!run->reports_each && run->begun < run->most - 1)
        return VXG_OK;
    for (int i = 0; i < run->loop->report_count; i++) {
        const double *value = NULL;
        TRY(find_report(run, i, ON_HOST, &value));
        run->reported[i] = *value;
    }
    count_iteration(run);
    run->has_stopped = run->tolerance != 0 && run->reported[0] < run->tolerance;
    return VXG_OK;
}

/* Iterations past the end are wasted, so the host looks again when the measurement, falling as it
 * did last, would reach the tolerance. */
static int64_t iterations_until_next_look(const loop_run *run, double before)
{
    double ahead = log(run->tolerance / run->reported[0]) / log(run->reported[0] / before);
    int64_t most = min_i64(run->counted, LOOP_HISTORY);
    return ahead > 0 && ahead < (double)most ? max_i64((int64_t)ceil(ahead), 2) : most;
}

vxg_status stopping_look(loop_run *run, bool now)
{
    if (!run->record || (!now && run->begun < run->next_look && run->begun < run->most))
        return VXG_OK;
    void *memory = NULL;
    TRY(image_acquire(run->record, run->job->queue, ON_DEVICE, TO_EDIT, &memory));
    TRY(image_acquire(run->record, run->job->queue, ON_HOST, TO_READ, &memory));
    const loop_record *record = memory;
    const loop_state *state = &record->states[(run->begun - 1) % 2];
    double before = NAN;
    while (run->counted < state->iterations) {
        before = run->reported[0];
        memcpy(run->reported, record->history[run->counted % LOOP_HISTORY],
               (size_t)run->loop->report_count * sizeof(double));
        count_iteration(run);
    }
    run->has_stopped = state->has_stopped;
    run->next_look = run->begun + iterations_until_next_look(run, before);
    return VXG_OK;
}
