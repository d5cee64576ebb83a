/* A job's life and failures, and what it tells about grids and regions. */
#include "job/job.h"

#include "core/region.h"
#include "job/checking.h"
#include "plan/files.h"

#include <stdlib.h>
#include <string.h>

/* Each takes some tens of kilobytes of the thread's stack. */
enum { MOST_NESTED_HOOKS = 32 };

void job_begin(vxg_job *job, vxg_filter *filter, node *planned, job_phase phase)
{
    job->filter = filter;
    job->node = job->root = planned;
    job->update = NULL;
    job->queue = queue_of(filter);
    job->phase = phase;
    job->side = ON_HOST;
    job->in_place = job->has_emptied_inner = false;
    job->stage[0] = 0;
    job->stage[1] = 1;
    atomic_init(&job->overran, false);
    job->leases = NULL;
    job->tables.image = NULL;
    job->cu.runtime = job->cu.stream = NULL;
    job->failure.status = VXG_OK;
    kernel_init(&job->kernel, job);
    job->choice = (variant_choice){0};
    checking_begin(job);
    job->depth = job->outer ? job->outer->depth + 1 : 0;
    if (planned && planned->output_count > 0)
        job->region = planned->outputs->region;
    else if (filter->input_infos[0])
        job->region = region_whole(filter->input_infos[0]);
    else
        job->region = (vxg_region){.size = {1, 1, 1, 1}};
}

vxg_status job_end(vxg_job *job, vxg_status status)
{
    checking_end(job);
    if (job->overran)
        job_check(job, vxg_fail(VXG_ERROR_ARGUMENT,
                                "vxg_load or vxg_store was used outside a view, "
                                "against its direction, on the device, or without a pixel type"));
    if (status != VXG_OK && job->failure.status == VXG_OK && vxg_last_status() != status)
        vxg_fail(status, "its hook failed without a message");
    job_check(job, status);
    for (lease *lent = job->leases, *next; lent; lent = next) {
        next = lent->next;
        invocation_free(&lent->fused);
        vxg_image_unref(lent->image);
        if (lent->texture)
            pool_give(job->queue->context, lent->texture);
        free(lent);
    }
    kernel_free(&job->kernel);
    return error_restore(&job->failure);
}

vxg_status job_call(vxg_job *job, vxg_hook *hook)
{
    if (job->depth < MOST_NESTED_HOOKS)
        return hook(job);
    return vxg_fail(VXG_ERROR_ARGUMENT, "hooks are nested %d deep: does a filter run itself?",
                    MOST_NESTED_HOOKS);
}

vxg_status job_run_hook(vxg_filter *filter, node *planned, vxg_hook *hook, job_phase phase)
{
    vxg_job job;
    job_begin(&job, filter, planned, phase);
    return job_end(&job, job_call(&job, hook));
}

bool job_check(vxg_job *job, vxg_status status)
{
    return error_save(&job->failure, status) == VXG_OK;
}

bool vxg_job_on_device(const vxg_job *job)
{
    return job && job->phase == COMPUTING && job->side == ON_DEVICE;
}

vxg_status vxg_job_status(const vxg_job *job)
{
    return job ? error_restore(&job->failure) : error_null(__func__, "the job");
}

bool job_allows(vxg_job *job, const char *function, unsigned phases)
{
    if (vxg_job_status(job) != VXG_OK)
        return false;
    return (job->phase & phases) ||
           job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "%s is not for this hook", function));
}

bool job_has_input(vxg_job *job, int input)
{
    return vxg_job_input_info(job, input) ||
           job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "in%d is not connected", input));
}

bool job_has_output(vxg_job *job, int output)
{
    return job_check(job, check_output_number(job->filter, output));
}

void *vxg_job_state(vxg_job *job)
{
    return job ? job->filter->state : NULL;
}

int vxg_job_inputs(const vxg_job *job)
{
    return job ? job->filter->input_count : 0;
}

const vxg_info *vxg_job_input_info(const vxg_job *job, int input)
{
    return input >= 0 && input < vxg_job_inputs(job) ? job->filter->input_infos[input] : NULL;
}

vxg_info *vxg_job_output_info(vxg_job *job, int output)
{
    return job && job_has_output(job, output) ? &job->filter->outputs[output].info : NULL;
}

vxg_status vxg_job_set_expression(vxg_job *job, const char *expression)
{
    if (!job_allows(job, __func__, INFORMING))
        return vxg_job_status(job);
    char *copy = expression ? strdup(expression) : NULL;
    if (!copy)
        return error_save(&job->failure,
                          expression ? error_no_memory() : error_null(__func__, "the expression"));
    free(job->filter->expression.own);
    job->filter->expression.own = copy;
    return VXG_OK;
}

const vxg_region *vxg_job_region(const vxg_job *job)
{
    return job ? &job->region : NULL;
}

vxg_status vxg_job_take_slabs(vxg_job *job)
{
    if (!job_allows(job, __func__, REQUESTING) || !job_has_input(job, 0) ||
        !job_is_unfused(job, __func__))
        return vxg_job_status(job);
    if (measures(job->filter))
        return error_save(
            &job->failure,
            vxg_fail(VXG_ERROR_ARGUMENT, "%s is not for a filter that measures", __func__));
    job->node->takes_slabs = true;
    return VXG_OK;
}

vxg_slab vxg_job_slab(const vxg_job *job)
{
    if (!vxg_job_input_info(job, 0) || !job->node)
        return (vxg_slab){0};
    const vxg_region *whole = &job->node->inputs->requested;
    int last = job->filter->input_infos[0]->dimension - 1;
    return job->node->slab.count > 0
               ? job->node->slab
               : (vxg_slab){whole->index[last], whole->size[last], true, true};
}

/* Other filters may run many times in one update, and on every rank. */
static vxg_status check_may_write(const vxg_filter *filter, const char *function)
{
    if (filter->type->outputs > 0 || measures(filter))
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s is not for a filter with outputs or measurements",
                        function);
    return VXG_OK;
}

static vxg_status note_file(vxg_filter *filter, const char *path, const vxg_write_options *options)
{
    TRY(check_may_write(filter, "vxg_job_will_write"));
    TRY(vxg_file_check_write_with(path, filter->input_infos[0], options));
    free(filter->file.path);
    filter->file.path = strdup(path);
    vxg_metadata *kept = vxg_metadata_ref(options->metadata);
    vxg_metadata_unref((vxg_metadata *)filter->file.options.metadata);
    filter->file.options = *options;
    filter->file.options.metadata = kept;
    return filter->file.path ? VXG_OK : error_no_memory();
}

vxg_status vxg_job_will_write(vxg_job *job, const char *path, unsigned flags)
{
    return vxg_job_will_write_with(
        job, path, &VXG_WRITE_OPTIONS(.flags = flags, .metadata = vxg_job_input_metadata(job, 0)));
}

vxg_status vxg_job_will_write_with(vxg_job *job, const char *path, const vxg_write_options *options)
{
    if (job_allows(job, "vxg_job_will_write", INFORMING) && job_has_input(job, 0))
        job_check(job, note_file(job->filter, path, options));
    return vxg_job_status(job);
}

vxg_status vxg_job_take_whole_axis(vxg_job *job, int axis)
{
    if (!job_allows(job, __func__, REQUESTING) || !job_has_output(job, 0))
        return vxg_job_status(job);
    if (axis < 0 || axis >= VXG_AXES)
        return error_save(&job->failure, vxg_fail(VXG_ERROR_ARGUMENT, "there is no axis %d", axis));
    FOR_EACH_OUTPUT (widened, job->node) {
        widened->region.index[axis] = 0;
        widened->region.size[axis] = widened->outlet->info.size[axis];
    }
    job->region = job->node->outputs->region;
    return VXG_OK;
}

vxg_status vxg_job_request(vxg_job *job, int input, const vxg_region *region)
{
    if (!job_allows(job, __func__, REQUESTING) || !job_has_input(job, input))
        return vxg_job_status(job);
    if (!region)
        return error_save(&job->failure, error_null(__func__, "the region"));
    vxg_region whole = region_whole(job->filter->input_infos[input]);
    job->node->inputs[input].requested = region_clamp(region, &whole);
    return VXG_OK;
}

vxg_status vxg_job_request_around(vxg_job *job, int input, const int64_t *radius)
{
    if (!job_allows(job, __func__, REQUESTING) || !job_has_input(job, input))
        return vxg_job_status(job);
    const vxg_info *info = job->filter->input_infos[input];
    vxg_region widened = job->region;
    for (int axis = 0; radius && axis < info->dimension; axis++) {
        int64_t margin = min_i64(max_i64(radius[axis], 0), info->size[axis]);
        widened.index[axis] -= margin;
        widened.size[axis] += 2 * margin;
    }
    return vxg_job_request(job, input, &widened);
}

static vxg_status open_writer(const node *writing)
{
    vxg_filter *filter = writing->filter;
    written_file *file = &filter->file;
    if (!file->path)
        return vxg_fail(VXG_ERROR_ARGUMENT, "vxg_job_writer needs vxg_job_will_write first");
    if (!file->writer)
        file->writer = vxg_writer_new_with(file->path, filter->input_infos[0], &file->options,
                                           writing->shared_file);
    return file->writer ? VXG_OK : vxg_last_status();
}

vxg_writer *vxg_job_writer(vxg_job *job)
{
    return job_allows(job, __func__, COMPUTING) && job_check(job, open_writer(job->node))
               ? job->filter->file.writer
               : NULL;
}

vxg_transaction *vxg_job_transaction(vxg_job *job)
{
    return job_allows(job, __func__, COMPUTING) &&
                   job_check(job, check_may_write(job->filter, __func__)) &&
                   job_check(job, files_need_transaction(job->filter))
               ? job->filter->file.transaction
               : NULL;
}
