#include "job/cu.h"

#include "core/compatibility.h"
#include "cu/sim_services.h"
#include "device/sim.h"
#include "job/checking.h"

#include <string.h>

static vxg_status begin(vxg_job *job, const vxg_cu_runtime *runtime)
{
    device *owner = job->queue->context->device;
    if (job->side != ON_DEVICE)
        return vxg_fail(VXG_ERROR_ARGUMENT, "only gpu_generate_data calls vxg_cu_begin");
    if (!runtime)
        return error_null("vxg_cu_begin", "the runtime");
    TRY(CHECK_STRUCT("the vxg_cu_runtime", runtime));
    if (strcmp(runtime->device, owner->kind) != 0)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "its .cu file was built for the device %s: use its build for %s",
                        runtime->device, owner->kind);
    TRY(queue_prepare(job->queue));
    if (owner->functions->share_stream)
        TRY(owner->functions->share_stream(owner, queue_stream(job->queue), &job->cu.stream));
    runtime->poll_errors(); /* what is left from earlier is not this hook's */
    job->cu.runtime = runtime;
    return VXG_OK;
}

vxg_status vxg_cu_begin_with(vxg_job *job, const vxg_cu_runtime *runtime, void **stream)
{
    if (job_allows(job, "vxg_cu_begin", COMPUTING) && !job->cu.runtime)
        job_check(job, begin(job, runtime));
    if (stream)
        *stream = job ? job->cu.stream : NULL;
    return vxg_job_status(job);
}

void vxg_cu_report_error(const char *message)
{
    vxg_job *job = checking_running_job();
    if (!job || !job->cu.runtime)
        return;
    /* The wait tells a kernel's fault, after which no retry helps, from a refused call. */
    job_check(job, fence_wait(job->queue->fence));
    job_check(job, vxg_fail(VXG_ERROR_DEVICE, "CUDA reports an error in its .cu file: %s",
                            message ? message : "unknown"));
}

void cu_end(vxg_job *job)
{
    if (!job->cu.runtime)
        return;
    job->cu.runtime->poll_errors();
    job->cu.runtime = NULL;
    device *owner = job->queue->context->device;
    if (owner->functions->reclaim_stream)
        job_check(job, fence_check(job->queue->fence, owner->functions->reclaim_stream(
                                                          owner, queue_stream(job->queue))));
}

/* ---- For the shim ---- */

vxg_sim_state vxg_private_sim_state;

vxg_status vxg_private_sim_run(const char *name, vxg_status (*function)(void *data), void *data)
{
    vxg_job *job = checking_running_job();
    if (!job)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "on sim, %s works only inside a hook", name);
    if (!job->cu.runtime)
        job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "%s needs vxg_cu_begin before it", name));
    TRY(vxg_job_status(job));
    if (sim_run_now(job->queue->context->device, queue_stream(job->queue), name, function, data) !=
        VXG_OK)
        job_check(job, fence_check(job->queue->fence, error_prefix("%s", name)));
    return vxg_job_status(job);
}

typedef struct foreign_launch {
    sim_program program;
    device_launch launch;
} foreign_launch;

static vxg_status run_blocks(void *data)
{
    const foreign_launch *self = data;
    TRY(sim_check_launch(&self->launch, self->program.limits));
    return sim_run_blocks(&self->program, &self->launch);
}

vxg_status vxg_private_sim_launch(const char *name, const unsigned blocks[3],
                                  const unsigned threads[3], size_t shared_bytes,
                                  void (*entry)(const void *call), const void *call)
{
    foreign_launch self = {.program = {.entry = entry, .state = &vxg_private_sim_state},
                           .launch = {.shared_bytes = shared_bytes, .arguments = call}};
    memcpy(self.launch.blocks, blocks, sizeof self.launch.blocks);
    memcpy(self.launch.threads, threads, sizeof self.launch.threads);
    return vxg_private_sim_run(name, run_blocks, &self);
}

bool vxg_private_sim_holds(const void *memory, size_t bytes)
{
    return sim_memory_holds(memory, bytes);
}

void *vxg_private_sim_allocate(size_t bytes)
{
    return sim_allocate_uncounted(bytes);
}

void vxg_private_sim_free(void *memory)
{
    sim_release_uncounted(memory);
}
