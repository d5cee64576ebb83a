#include "algorithms/common.h"

#include "job/job.h"

#include <float.h>
#include <inttypes.h>

bool algorithm_begin(vxg_job *job, const char *function, stage *whole)
{
    if (!job_allows(job, function, COMPUTING))
        return false;
    *whole = (stage){job->stage[0], job->stage[1]};
    return true;
}

vxg_status enter_part(vxg_job *job, stage whole, double from, double to)
{
    double length = whole.to - whole.from;
    return vxg_job_stage(job, whole.from + from * length, whole.from + to * length);
}

vxg_status algorithm_end(vxg_job *job, const char *function, stage whole, vxg_status status)
{
    if (status != VXG_OK && job->failure.status == VXG_OK)
        job_check(job, error_prefix("%s", function));
    return enter_part(job, whole, 0, 1);
}

vxg_status check_view(const char *name, const vxg_view *view, unsigned uses, int64_t samples)
{
    const lease *lent = (const lease *)view;
    if (!view)
        return REFUSE("`%s` is NULL", name);
    if ((uses & TO_LOAD) && lent->role == OUTPUT_VIEW && !view->read)
        return REFUSE("`%s` is an output, which cannot be read", name);
    if ((uses & TO_STORE) && !lent->is_writable)
        return REFUSE("`%s` is read-only", name);
    if ((uses & IN_MEMORY) && !memory_of(view))
        return REFUSE("`%s` must lie in memory, so the filter cannot have VXG_FUSES", name);
    if (view->samples < samples)
        return vxg_fail(VXG_ERROR_MISMATCH, "`%s` has %" PRId64 " samples, and needs %" PRId64,
                        name, view->samples, samples);
    return VXG_OK;
}

vxg_status check_indices(const char *name, const vxg_view *view, int64_t samples)
{
    if (vxg_type_is_integer(view->type) && (double)(samples - 1) <= vxg_type_highest(view->type))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH, "`%s` is %s, and needs an integer type that holds %" PRId64,
                    name, vxg_type_name(view->type), samples - 1);
}

void *memory_of(const vxg_view *view)
{
    return !view ? NULL : view->write ? view->write : (void *)view->read;
}

vxg_status check_order(vxg_order order)
{
    return order == VXG_RISING || order == VXG_FALLING ? VXG_OK
                                                       : REFUSE("there is no order %d", (int)order);
}

vxg_type unsigned_type(vxg_type type)
{
    size_t size = vxg_type_size(type);
    return size == 1 ? VXG_U8 : size == 2 ? VXG_U16 : size == 4 ? VXG_U32 : VXG_U64;
}

key_order order_of(vxg_type type, vxg_order order)
{
    key_order made = {.all = UINT64_MAX >> (64 - 8 * vxg_type_size(type))};
    if (vxg_type_lowest(type) < 0)
        made.sign = made.all / 2 + 1;
    if (!vxg_type_is_integer(type)) {
        made.magnitude = made.all / 2;
        made.fraction = (UINT64_C(1) << ((type == VXG_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1)) - 1;
    }
    made.flip = order == VXG_FALLING ? made.all : 0;
    return made;
}
