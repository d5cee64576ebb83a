/* The memory that a data hook borrows besides its images: scratch, tables and results. */
#include "core/convert.h"
#include "core/info.h"
#include "core/region.h"
#include "core/type.h"
#include "job/checking.h"
#include "job/job.h"
#include "memory/recording.h"
#include "pipeline/results.h"

#include <voxgraft/algorithms.h>

#include <inttypes.h>
#include <stdlib.h>

/* Tables share blocks that double in size, so one that grows a little with a slider keeps its
 * block, and a loop that hands a few numbers to each launch needs few. */
enum { FIRST_TABLE_BLOCK = 4096, LARGEST_SHARED_BLOCK = 1 << 20, TABLE_ALIGNMENT = 64 };

static vxg_status describe_array(lease *lent, vxg_type type, int64_t count)
{
    vxg_info info = VXG_INFO(.type = type, .dimension = 1, .size = {count});
    TRY(info_accept(&info, &info));
    lent->image = image_new_result(&info, false);
    if (!lent->image)
        return VXG_ERROR_MEMORY;
    lease_describe(lent, &lent->image->info, &(vxg_region){.size = {count, 1, 1, 1}});
    return VXG_OK;
}

static vxg_status open_array(vxg_job *job, lease *lent, vxg_type type, int64_t count)
{
    TRY(describe_array(lent, type, count));
    TRY(image_acquire(lent->image, job->queue, job->side, TO_WRITE, &lent->memory));
    lent->view.read = lent->view.write = lent->memory;
    lent->is_writable = true;
    return VXG_OK;
}

static lease *new_lease(vxg_job *job, const char *function, int64_t count)
{
    if (!job_allows(job, function, COMPUTING))
        return NULL;
    if (count < 1) {
        job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "%s: the count is %" PRId64, function, count));
        return NULL;
    }
    return lease_new(job, OTHER_VIEW, 0);
}

static lease *new_array(vxg_job *job, const char *function, vxg_type type, int64_t count)
{
    lease *lent = new_lease(job, function, count);
    return lent && job_check(job, open_array(job, lent, type, count)) ? lent : NULL;
}

/* Its address is only there to be aligned as real memory is. */
static const vxg_view *dry_array(vxg_job *job, const char *function, vxg_type type, int64_t count,
                                 bool is_writable)
{
    static _Alignas(TABLE_ALIGNMENT) char nothing;
    lease *lent = new_lease(job, function, count);
    if (!lent || !job_check(job, describe_array(lent, type, count)))
        return NULL;
    lent->view.read = lent->memory = &nothing;
    lent->view.write = is_writable ? &nothing : NULL;
    lent->is_writable = is_writable;
    return &lent->view;
}

const vxg_view *job_own_scratch(vxg_job *job, vxg_type type, int64_t count)
{
    lease *lent = new_array(job, "vxg_job_scratch", type, count);
    return lent && checking_lend(job, lent, LOAN_OF_SCRATCH) ? &lent->view : NULL;
}

const vxg_view *vxg_job_scratch(vxg_job *job, vxg_type type, int64_t count)
{
    if (job && is_dry_run(job))
        return dry_array(job, __func__, type, count, true);
    const vxg_view *view = job_own_scratch(job, type, count);
    if (view)
        ((lease *)view)->is_scratch = true;
    return view;
}

/* A recording keeps the block, so that replaying needs no upload. */
static vxg_status open_table_block(vxg_job *job, int64_t least)
{
    int64_t last = job->tables.image ? (int64_t)vxg_info_bytes(&job->tables.image->info) : 0;
    int64_t bytes = max_i64(divide_up(least, FIRST_TABLE_BLOCK) * FIRST_TABLE_BLOCK,
                            min_i64(2 * last, LARGEST_SHARED_BLOCK));
    vxg_info info = VXG_INFO(.type = VXG_U8, .dimension = 1, .size = {bytes});
    TRY(info_accept(&info, &info));
    lease *held = lease_new(job, IMAGE_ONLY, 0);
    if (!held || !(held->image = image_new_result(&info, false)))
        return VXG_ERROR_MEMORY;
    const recording *recorded = job->queue->recording;
    if (recorded && !recorded->is_spoiled && !recorded->is_passing)
        buffer_make_lasting(held->image->buffer);
    TRY(image_acquire(held->image, job->queue, job->side, TO_WRITE, &held->memory));
    recording_add_table(job->queue->recording, held->image, held->memory);
    job->tables.image = held->image;
    job->tables.memory = held->memory;
    job->tables.used = 0;
    return VXG_OK;
}

static vxg_status open_table(vxg_job *job, lease *lent, vxg_type type, int64_t count)
{
    vxg_info info = VXG_INFO(.type = type, .dimension = 1, .size = {count});
    TRY(info_accept(&info, &info));
    int64_t bytes = divide_up((int64_t)vxg_info_bytes(&info), TABLE_ALIGNMENT) * TABLE_ALIGNMENT;
    if (!job->tables.image ||
        job->tables.used + (size_t)bytes > vxg_info_bytes(&job->tables.image->info))
        TRY(open_table_block(job, bytes));
    if (!(lent->image = image_new_view(job->tables.image, &info, job->tables.used)))
        return VXG_ERROR_MEMORY;
    lease_describe(lent, &lent->image->info, &(vxg_region){.size = {count, 1, 1, 1}});
    lent->view.read = lent->memory = job->tables.memory + job->tables.used;
    job->tables.used += (size_t)bytes;
    return VXG_OK;
}

static vxg_status fill_table(vxg_job *job, lease *lent, vxg_type values_type, const void *values)
{
    if (!values || !type_is_valid(values_type))
        return vxg_fail(VXG_ERROR_ARGUMENT, "vxg_job_table: the values or their type are missing");
    size_t bytes = vxg_info_bytes(lent->view.info);
    void *converted = job->side == ON_HOST ? lent->memory : malloc(bytes);
    if (!converted)
        return error_no_memory();
    convert_samples(lent->view.type, converted, values_type, values, lent->view.samples);
    if (job->side == ON_HOST)
        return VXG_OK;
    vxg_status status = queue_upload_small(job->queue, lent->memory, converted, bytes);
    free(converted);
    recording_add_upload(job->queue->recording);
    return status;
}

const vxg_view *vxg_job_table(vxg_job *job, vxg_type type, int64_t count, vxg_type values_type,
                              const void *values)
{
    if (job && is_dry_run(job))
        return dry_array(job, __func__, type, count, false);
    lease *lent = new_lease(job, __func__, count);
    return lent && job_check(job, open_table(job, lent, type, count)) &&
                   job_check(job, fill_table(job, lent, values_type, values))
               ? &lent->view
               : NULL;
}

const vxg_view *vxg_job_measurements(vxg_job *job)
{
    if (!job_allows(job, __func__, COMPUTING))
        return NULL;
    for (const lease *lent = job->leases; lent; lent = lent->next)
        if (lent->image && lent->image == job->filter->cache.measured)
            return &lent->view;
    lease *lent = new_array(job, __func__, VXG_F64, filter_measurement_count(job->filter));
    if (!lent)
        return NULL;
    image_set(&job->filter->cache.measured, lent->image);
    return checking_lend(job, lent, LOAN_TO_FILL) ? &lent->view : NULL;
}

const vxg_view *vxg_job_column(vxg_job *job, const char *name, vxg_type type, int64_t rows)
{
    lease *lent = new_array(job, __func__, type, rows ? rows : 1);
    if (!lent)
        return NULL;
    lent->view.samples = rows;
    vxg_status status =
        makes_table(job->filter)
            ? table_add(&job->filter->cache.table, name, lent->image, rows)
            : vxg_fail(VXG_ERROR_ARGUMENT, "%s needs the flag VXG_MAKES_TABLE", __func__);
    return job_check(job, status) && checking_lend(job, lent, rows ? LOAN_TO_FILL : LOAN_OF_SCRATCH)
               ? &lent->view
               : NULL;
}

static vxg_status give_column(vxg_filter *filter, const char *name, vxg_type type, int64_t rows,
                              vxg_type values_type, const void *values)
{
    if (!makes_table(filter) || !values || !type_is_valid(values_type))
        return vxg_fail(
            VXG_ERROR_ARGUMENT,
            "vxg_job_give_column needs the flag VXG_MAKES_TABLE, values and their type");
    vxg_image *image =
        vxg_image_new(&VXG_INFO(.type = type, .dimension = 1, .size = {rows ? rows : 1}));
    void *memory = image ? vxg_image_edit(image, type) : NULL;
    if (memory)
        convert_samples(type, memory, values_type, values, rows);
    vxg_status status =
        memory ? table_add(&filter->cache.table, name, image, rows) : vxg_last_status();
    vxg_image_unref(image);
    return status;
}

vxg_status vxg_job_give_column(vxg_job *job, const char *name, vxg_type type, int64_t rows,
                               vxg_type values_type, const void *values)
{
    if (job_allows(job, __func__, COMPUTING))
        job_check(job, give_column(job->filter, name, type, rows, values_type, values));
    return vxg_job_status(job);
}

static vxg_status give(vxg_filter *filter, const char *name, vxg_object *object)
{
    int position = 0;
    if (!object && vxg_last_status() != VXG_OK)
        return vxg_last_status(); /* of the call that was to make it */
    TRY(object_find(filter, name, NULL, &position));
    if (!vxg_object_data(object, filter->type->objects[position].type))
        return error_prefix("%s", filter->type->objects[position].name);
    vxg_object_unref(filter->cache.objects[position]);
    filter->cache.objects[position] = vxg_object_ref(object);
    return VXG_OK;
}

vxg_status vxg_job_give(vxg_job *job, const char *name, vxg_object *object)
{
    if (job_allows(job, __func__, COMPUTING))
        job_check(job, give(job->filter, name, object));
    vxg_object_unref(object);
    return vxg_job_status(job);
}
