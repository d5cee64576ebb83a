/* The memory that a data hook borrows besides its images: scratch, tables and results. */
#include "core/convert.h"
#include "core/info.h"
#include "core/region.h"
#include "core/type.h"
#include "job/checking.h"
#include "job/job.h"

#include <inttypes.h>
#include <stdlib.h>

/* A table that grows a little with a slider keeps its block. */
enum { TABLE_ROUNDING = 4096 };

static vxg_status open_array(vxg_job *job, lease *lent, vxg_type type, int64_t count, int64_t room)
{
    vxg_info info = VXG_INFO(.type = type, .dimension = 1, .size = {room});
    TRY(info_accept(&info, &info));
    lent->image = image_new_result(&info, false);
    if (!lent->image)
        return VXG_ERROR_MEMORY;
    lent->image->info.size[0] = count;
    lease_describe(lent, &lent->image->info, &(vxg_region){.size = {count, 1, 1, 1}});
    TRY(image_acquire(lent->image, job->queue, job->side, TO_WRITE, &lent->memory));
    lent->view.read = lent->view.write = lent->memory;
    lent->is_writable = true;
    return VXG_OK;
}

static lease *new_array(vxg_job *job, const char *function, vxg_type type, int64_t count,
                        int64_t rounding)
{
    if (!job_allows(job, function, COMPUTING))
        return NULL;
    if (count < 1 || count > INT64_MAX - rounding) {
        job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "%s: the count is %" PRId64, function, count));
        return NULL;
    }
    lease *lent = lease_new(job, OTHER_VIEW, 0);
    int64_t room = divide_up(count, rounding) * rounding;
    return lent && job_check(job, open_array(job, lent, type, count, room)) ? lent : NULL;
}

const vxg_view *vxg_job_scratch(vxg_job *job, vxg_type type, int64_t count)
{
    lease *lent = new_array(job, __func__, type, count, 1);
    return lent && checking_lend(job, lent, LOAN_OF_SCRATCH) ? &lent->view : NULL;
}

static vxg_status fill_table(vxg_job *job, lease *lent, vxg_type values_type, const void *values)
{
    lent->view.write = NULL;
    lent->is_writable = false;
    if (!values || !type_is_valid(values_type))
        return vxg_fail(VXG_ERROR_ARGUMENT, "vxg_job_table: the values or their type are missing");
    size_t bytes = vxg_info_bytes(lent->view.info);
    void *converted = job->side == ON_HOST ? lent->memory : malloc(bytes);
    if (!converted)
        return error_no_memory();
    convert_samples(lent->view.type, converted, values_type, values, lent->view.samples);
    if (job->side == ON_HOST)
        return VXG_OK;
    device *owner = job->queue->context->device;
    vxg_status status =
        owner->functions->upload(owner, job->queue->stream, lent->memory, converted, bytes, false);
    free(converted);
    return fence_check(job->queue->fence, status);
}

const vxg_view *vxg_job_table(vxg_job *job, vxg_type type, int64_t count, vxg_type values_type,
                              const void *values)
{
    int64_t rounding = type_is_valid(type) ? TABLE_ROUNDING / (int64_t)vxg_type_size(type) : 1;
    lease *lent = new_array(job, __func__, type, count, rounding);
    return lent && job_check(job, fill_table(job, lent, values_type, values)) ? &lent->view : NULL;
}

const vxg_view *vxg_job_measurements(vxg_job *job)
{
    if (!job_allows(job, __func__, COMPUTING))
        return NULL;
    for (const lease *lent = job->leases; lent; lent = lent->next)
        if (lent->image && lent->image == job->filter->measured)
            return &lent->view;
    lease *lent = new_array(job, __func__, VXG_F64, filter_measurement_count(job->filter), 1);
    if (!lent)
        return NULL;
    image_set(&job->filter->measured, lent->image);
    return checking_lend(job, lent, LOAN_TO_FILL) ? &lent->view : NULL;
}

const vxg_view *vxg_job_column(vxg_job *job, const char *name, vxg_type type, int64_t rows)
{
    lease *lent = new_array(job, __func__, type, rows ? rows : 1, 1);
    if (!lent)
        return NULL;
    lent->view.samples = rows;
    vxg_status status =
        makes_table(job->filter)
            ? table_add(&job->filter->table, name, lent->image, rows)
            : vxg_fail(VXG_ERROR_ARGUMENT, "%s needs the flag VXG_MAKES_TABLE", __func__);
    return job_check(job, status) && checking_lend(job, lent, rows ? LOAN_TO_FILL : LOAN_OF_SCRATCH)
               ? &lent->view
               : NULL;
}
