#include "job/variants.h"

#include "job/job.h"
#include "memory/recording.h"
#include "pipeline/registry.h"

bool vxg_job_wants_general(vxg_job *job)
{
    if (!vxg_job_on_device(job))
        return false;
    const vxg_context *context = job->queue->context;
    kernel_variant *variant = &job->choice.variant;
    if (*variant == NOT_ASKED && context->compiling == VXG_COMPILE_GENERAL_ONLY)
        *variant = GENERAL;
    else if (*variant == NOT_ASKED)
        *variant = context->compiling == VXG_COMPILE_IN_BACKGROUND && !context->checks
                       ? SPECIAL_IF_READY
                       : SPECIAL;
    return *variant == GENERAL || *variant == GENERAL_DRY_RUN;
}

bool is_dry_run(const vxg_job *job)
{
    return job->choice.variant == SPECIAL_DRY_RUN || job->choice.variant == GENERAL_DRY_RUN;
}

/* The engine's own launches, which fill the job's views, happen once and are never left out. */
static kernel_variant variant_of(const vxg_kernel *kernel)
{
    return kernel == &kernel->job->kernel ? kernel->job->choice.variant : NOT_ASKED;
}

bool is_general(const vxg_kernel *kernel)
{
    return variant_of(kernel) == GENERAL || variant_of(kernel) == GENERAL_DRY_RUN;
}

/* ---- Calling the hook ---- */

static bool works_in_place(const vxg_job *job)
{
    bool does = job->in_place;
    for (const lease *lent = job->leases; lent; lent = lent->next)
        does |= lent->role == EDITED_VIEW || (lent->role == OUTPUT_VIEW && lent->view.read);
    return does;
}

static bool can_start_again(const vxg_job *job)
{
    return !job->choice.has_launched || !works_in_place(job);
}

static vxg_status call_again(vxg_job *job, vxg_hook *hook, kernel_variant variant)
{
    for (lease *lent = job->leases; lent; lent = lent->next)
        if (lent->is_scratch)
            image_set(&lent->image, NULL);
    job->choice.variant = variant;
    TRY(job_call(job, hook));
    return vxg_job_status(job);
}

vxg_status variants_call(vxg_job *job, vxg_hook *hook)
{
    TRY(job_call(job, hook));
    if (job->choice.variant != SPECIAL_DRY_RUN || job->failure.status != VXG_OK)
        return VXG_OK;
    TRY(call_again(job, hook, GENERAL_DRY_RUN));
    if (job->choice.has_launched || !job->choice.lacks_general)
        recording_spoil(job->queue->recording);
    if (!job->choice.lacks_general) {
        /* General kernels may need scratch for which there is no room. */
        vxg_status status = call_again(job, hook, GENERAL);
        if (status != VXG_ERROR_MEMORY || !job->queue->is_short || works_in_place(job))
            return status;
        job->failure.status = VXG_OK;
        job->queue->is_short = false;
    }
    return call_again(job, hook, SPECIAL);
}

/* ---- Launching ---- */

/* An error in a user's own kernel is reported by the call that makes it. */
static bool may_compile_later(const vxg_job *job)
{
    const vxg_context *context = job->queue->context;
    if (context->compiling != VXG_COMPILE_IN_BACKGROUND || context->checks)
        return false;
    bool is_ours = has_formula(job->filter);
    for (const vxg_filter *one = job->filter; one && !is_ours; one = one->pipeline->owner)
        is_ours = is_built_in(one->type);
    return is_ours;
}

static vxg_status launch(queue *used, cached_kernel *compiled, const device_launch *call)
{
    TRY(queue_prepare(used));
    TRY(queue_flush_replays(used));
    if (fence_has_failed(used->fence)) /* it might read what a backlog has failed to write */
        return fence_wait(used->fence);
    if (!cached_kernel_is_compiled(compiled) || fence_has_backlog(used->fence)) {
        compilation_schedule(&compiled->work, true, used->context->threads);
        TRY(fence_postpone(used->fence, (postponed_work){compiled, .launch = *call}));
    } else {
        device *owner = used->context->device;
        TRY(cached_kernel_load(compiled));
        TRY(owner->functions->launch(owner, used->stream, compiled->work.kernel, call));
    }
    queue_count(used, VXG_LAUNCHES, 1);
    recording_add_launch(used->recording, compiled, call);
    return VXG_OK;
}

/* A filter's first call also waits for its general kernels, so that no later one has to. */
static vxg_status prepare_general(vxg_job *job, cached_kernel *general)
{
    queue *used = job->queue;
    job->choice.lacks_general |= general->update == used->update;
    if (cached_kernel_is_compiled(general))
        return VXG_OK;
    job->choice.lacks_general = true;
    compilation_schedule(&general->work, true, used->context->threads);
    TRY(queue_prepare(used));
    TRY(queue_flush_replays(used));
    return fence_postpone(used->fence, (postponed_work){.kernel = general});
}

static vxg_status use(const vxg_kernel *kernel, cached_kernel *found, const device_launch *call)
{
    vxg_job *job = kernel->job;
    if (variant_of(kernel) == GENERAL_DRY_RUN)
        return prepare_general(job, found);
    if (variant_of(kernel) == SPECIAL_DRY_RUN) {
        compilation_schedule(&found->work, false, job->queue->context->threads);
        return VXG_OK;
    }
    job->choice.has_launched |= variant_of(kernel) == SPECIAL_IF_READY;
    return launch(job->queue, found, call);
}

vxg_status variants_launch(vxg_kernel *kernel, const device_launch *call)
{
    vxg_job *job = kernel->job;
    int threads = (int)(call->threads[0] * call->threads[1] * call->threads[2]);
    hash_add_integer(&kernel->key, (uint64_t)threads);
    kernel_cache *cache = &job->queue->context->kernels;
    cached_kernel *found = kernel_cache_find(cache, kernel->key);
    if (!found || !cached_kernel_is_compiled(found)) {
        /* What has failed in the background is waited for, so that its failure is seen. */
        if (variant_of(kernel) == SPECIAL_IF_READY)
            job->choice.variant =
                can_start_again(job) && !kernel_cache_has_failure(cache, kernel->key)
                    ? SPECIAL_DRY_RUN
                    : SPECIAL;
        if (!found) {
            TRY(kernel_add_to_cache(kernel, threads, &found));
            queue_count(job->queue, VXG_COMPILATIONS, 1);
        }
        if (variant_of(kernel) != SPECIAL_DRY_RUN && !may_compile_later(job))
            TRY(kernel_compile(kernel, threads, &found));
    }
    vxg_status status = use(kernel, found, call);
    cached_kernel_release(found);
    return status;
}
