/* How hooks read their filter's parameters. */
#include "job/job.h"
#include "pipeline/parameters.h"
#include "pipeline/values.h"

/* The position of a parameter of one of the kinds from `first` to `last`, or -1. */
static int find(vxg_job *job, const char *name, vxg_parameter_kind first, vxg_parameter_kind last)
{
    int position = -1;
    if (!job || !job_check(job, parameter_find(job->filter, name, &position)))
        return -1;
    vxg_parameter_kind kind = job->filter->type->parameters[position].kind;
    if (kind >= first && kind <= last)
        return position;
    job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "the hook reads %s as another kind", name));
    return -1;
}

int vxg_job_count(vxg_job *job, const char *parameter)
{
    int position = find(job, parameter, VXG_REAL, VXG_OBJECT);
    return position < 0 ? 0 : job->filter->value_counts[position];
}

bool vxg_job_is_pending(vxg_job *job, const char *parameter)
{
    int position = find(job, parameter, VXG_REAL, VXG_OBJECT);
    if (position < 0 || !job_allows(job, __func__, INFORMING))
        return false;
    parameter_value *value = &job->filter->values[position];
    if (value->use == UNREAD)
        value->use = CHECKED;
    return value->is_pending;
}

static void prepare_to_read(vxg_job *job, int position)
{
    parameter_value *value = &job->filter->values[position];
    if (value->use == UNREAD)
        value->use = SHAPES_THE_PLAN;
    job_check(job, parameter_fetch(job->filter, position));
}

vxg_status vxg_job_samples(vxg_job *job, const char *parameter, vxg_type type, int count,
                           void *values)
{
    int position = find(job, parameter, VXG_REAL, VXG_CHOICE);
    if (position >= 0)
        prepare_to_read(job, position);
    int given = position < 0 ? 0 : job->filter->value_counts[position];
    bool fits = position >= 0 && (given == count || given == 1);
    for (int i = 0; i < count; i++)
        number_store(fits ? job->filter->values[position].numbers[given == 1 ? 0 : i] : 0, type,
                     (char *)values + (size_t)i * vxg_type_size(type));
    if (position >= 0 && !fits)
        job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "%s has %d values, and must have %s%d",
                                parameter, given, count == 1 ? "" : "1 or ", count));
    return vxg_job_status(job);
}

vxg_status vxg_job_reals(vxg_job *job, const char *parameter, int count, double *values)
{
    return vxg_job_samples(job, parameter, VXG_F64, count, values);
}

vxg_status vxg_job_integers(vxg_job *job, const char *parameter, int count, int64_t *values)
{
    return vxg_job_samples(job, parameter, VXG_I64, count, values);
}

double vxg_job_real(vxg_job *job, const char *parameter)
{
    double value = 0;
    vxg_job_reals(job, parameter, 1, &value);
    return value;
}

int64_t vxg_job_integer(vxg_job *job, const char *parameter)
{
    int64_t value = 0;
    vxg_job_integers(job, parameter, 1, &value);
    return value;
}

const char *vxg_job_text(vxg_job *job, const char *parameter)
{
    int position = find(job, parameter, VXG_TEXT, VXG_TEXT);
    return position < 0 ? NULL : job->filter->values[position].text;
}

vxg_object *vxg_job_object(vxg_job *job, const char *parameter)
{
    int position = find(job, parameter, VXG_OBJECT, VXG_OBJECT);
    return position < 0 ? NULL : job->filter->values[position].object;
}

vxg_status vxg_job_forward(vxg_job *job, const char *parameter, vxg_filter *inner,
                           const char *inner_parameter)
{
    int position = find(job, parameter, VXG_REAL, VXG_OBJECT);
    if (position >= 0)
        job_check(job, parameter_copy(inner, inner_parameter, job->filter, position));
    return vxg_job_status(job);
}
