/* Threads, progress and cancellation for hooks. */
#include "core/region.h"
#include "core/threads.h"
#include "job/job.h"

enum { SCRATCH_ROUNDING = 4096 };

typedef struct parallel_work {
    vxg_job *job;
    vxg_task *task;
    void *data;
    int64_t count;
    char *scratch;
    size_t scratch_size;
} parallel_work;

static vxg_status report_in_stage(const vxg_job *job, double fraction)
{
    return report_progress(job->update, job->stage[0] + fraction * (job->stage[1] - job->stage[0]));
}

vxg_status vxg_job_stage(vxg_job *job, double from, double to)
{
    if (job_allows(job, __func__, COMPUTING)) {
        job->stage[0] = from;
        job->stage[1] = to;
    }
    return vxg_job_progress(job, 0);
}

vxg_status vxg_job_progress(vxg_job *job, double fraction)
{
    if (job_allows(job, __func__, COMPUTING))
        job_check(job, report_in_stage(job, fraction));
    return vxg_job_status(job);
}

bool vxg_job_is_cancelled(const vxg_job *job)
{
    return job && job->filter->pipeline->top->cancelled;
}

int vxg_job_threads(const vxg_job *job)
{
    return job ? job->queue->context->threads : 1;
}

static bool run_task(void *data, int64_t task, int worker)
{
    const parallel_work *work = data;
    const vxg_pipeline *pipeline = work->job->update->pipeline;
    if (worker == 0 && pipeline->progress)
        report_in_stage(work->job, (double)task / (double)work->count);
    if (pipeline->top->cancelled)
        return false;
    work->task(work->data, task,
               work->scratch ? work->scratch + (size_t)worker * work->scratch_size : NULL);
    return true;
}

static vxg_status run_all(parallel_work *work)
{
    queue *used = work->job->queue;
    int workers = (int)min_i64(used->context->threads, work->count);
    block *scratch = NULL;
    if (work->scratch_size > SIZE_MAX / 2 / (size_t)workers)
        return error_no_memory();
    work->scratch_size =
        (work->scratch_size + SCRATCH_ROUNDING - 1) / SCRATCH_ROUNDING * SCRATCH_ROUNDING;
    if (work->scratch_size > 0) {
        /* Under a limit, work goes on with the threads whose scratch fits. */
        if (pool_limit(used->context, ON_HOST)) {
            int64_t fitting = pool_room(used->context, ON_HOST) / (int64_t)work->scratch_size;
            workers = (int)min_i64(workers, max_i64(fitting, 1));
        }
        TRY(pool_take(used, ON_HOST, (size_t)workers * work->scratch_size, &scratch));
        work->scratch = scratch->memory;
    }
    threads_run(workers, work->count, run_task, work);
    if (scratch)
        pool_give(used->context, scratch);
    return report_progress(work->job->update, 0);
}

vxg_status vxg_job_parallel(vxg_job *job, int64_t count, size_t scratch_size, vxg_task *task,
                            void *data)
{
    parallel_work work = {job, task, data, count, NULL, scratch_size};
    if (job_allows(job, __func__, COMPUTING) && count > 0)
        job_check(job, task ? run_all(&work) : error_null(__func__, "the task"));
    return vxg_job_status(job);
}
