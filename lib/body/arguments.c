/* The values of a body's parameters: the filter's own, or those that its hook has set. */
#include "body/body.h"
#include "core/region.h"
#include "pipeline/parameters.h"
#include "pipeline/results.h"
#include "pipeline/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_ENDING "_count"

static body_argument *find_argument(const body *self, const char *name)
{
    for (int i = 0; i < self->arguments.count; i++)
        if (strcmp(self->arguments.items[i].name, name) == 0)
            return &self->arguments.items[i];
    return NULL;
}

static vxg_status make_room(body *self, const char *name, int64_t count, number **values)
{
    if (!find_argument(self, name)) {
        TRY(LIST_ADD(self->arguments, (body_argument){0}));
        snprintf(self->arguments.items[self->arguments.count - 1].name,
                 sizeof self->arguments.items->name, "%s", name);
    }
    body_argument *one = find_argument(self, name);
    if (!one || count < 0 || count > INT32_MAX)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the argument %s has too long a name, or a wrong count",
                        name);
    if (!(*values = realloc(one->values, ((size_t)count + 1) * sizeof **values)))
        return error_no_memory();
    one->values = *values;
    one->count = count;
    return VXG_OK;
}

vxg_status vxg_job_set_argument(vxg_job *job, const char *name, int64_t count, const double *values)
{
    number *room = NULL;
    if (!vxg_job_traversal(job) ||
        !job_check(job, name && (values || !count)
                            ? VXG_OK
                            : error_null(__func__, "the name or the values")) ||
        !job_check(job, make_room(job->filter->body, name, count, &room)))
        return vxg_job_status(job);
    for (int64_t i = 0; i < count; i++)
        room[i] = values[i];
    return VXG_OK;
}

/* Where a parameter's values lie. One value of a parameter for each axis stands for all. */
typedef struct found_values {
    bool exists, is_per_axis;
    int64_t count;
    const number *values;
    int position;  /* among the filter's parameters, or -1 */
    number length; /* of a list, if the name ends in COUNT_ENDING */
} found_values;

static found_values find_plain(const vxg_filter *filter, const char *name)
{
    const body_argument *set = find_argument(filter->body, name);
    int position = set ? -1 : parameter_position(filter->type, name);
    if (set)
        return (found_values){true, false, set->count, set->values, -1, 0};
    if (position < 0 || !is_numeric(&filter->type->parameters[position]))
        return (found_values){.position = -1};
    int count = filter->value_counts[position];
    bool is_per_axis = count == 1 && (filter->type->parameters[position].flags & VXG_PER_AXIS);
    return (found_values){true,
                          is_per_axis,
                          is_per_axis ? VXG_AXES : count,
                          filter->values[position].numbers,
                          position,
                          0};
}

static found_values find_values(const vxg_filter *filter, const char *name)
{
    found_values found = find_plain(filter, name);
    size_t length = strlen(name), ending = strlen(COUNT_ENDING);
    if (found.exists || length <= ending || strcmp(name + length - ending, COUNT_ENDING) != 0)
        return found;
    char list[sizeof(declared){0}.name];
    snprintf(list, length - ending + 1, "%s", name);
    found = find_plain(filter, list);
    return (found_values){found.exists, .count = 1, .position = -1, .length = (number)found.count};
}

static number value_at(const found_values *found, int64_t i)
{
    return i >= found->count ? 0
           : found->values   ? found->values[found->is_per_axis ? 0 : i]
                             : found->length;
}

int64_t body_argument_count(const vxg_filter *filter, const char *name)
{
    return find_values(filter, name).count;
}

vxg_status body_get_argument(vxg_filter *filter, const char *name, vxg_type type, int64_t room,
                             void *values)
{
    found_values found = find_values(filter, name);
    if (found.position >= 0)
        TRY(parameter_fetch(filter, found.position));
    for (int64_t i = 0; i < room; i++) {
        number value = value_at(&found, i);
        /* As IN_INTEGER gives a u64. */
        number_store(value, type == VXG_I64 && value > INT64_MAX ? VXG_U64 : type,
                     (char *)values + (size_t)i * vxg_type_size(type));
    }
    return VXG_OK;
}

vxg_object *body_get_transform(const vxg_filter *filter, const char *name)
{
    int position = parameter_position(filter->type, name);
    const body_argument *copied = find_argument(filter->body, name);
    return position >= 0 ? filter->values[position].object : copied ? copied->transform : NULL;
}

static vxg_status check_transform(const vxg_filter *filter, const char *name)
{
    int position = parameter_position(filter->type, name), axes = filter->body->grid.dimension;
    if (position < 0 || filter->type->parameters[position].object_type != &vxg_transform_type)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the filter has no transform %s", name);
    const vxg_object *transform = filter->values[position].object;
    if (transform && vxg_transform_dimension(transform) != min_i64(axes, 3))
        return vxg_fail(VXG_ERROR_MISMATCH, "%s has the dimension %d and the image has %d", name,
                        vxg_transform_dimension(transform), axes);
    return VXG_OK;
}

int body_find_total(const body *self, const char *name)
{
    int position = source_find(&self->source, name);
    return position >= 0 && is_total(self->source.parameters[position].kind)
               ? self->total_of[position]
               : -1;
}

int body_measured_total(const body *self, const vxg_filter *filter, int measurement)
{
    for (int first = measurement; first >= 0; first--) {
        int position = source_find(&self->source, filter->type->measurements[first]);
        if (position < 0 || !is_total(self->source.parameters[position].kind))
            continue;
        declared_kind kind = self->source.parameters[position].kind;
        int length = kind == SUMS           ? self->traversal.sums
                     : kind == SOME_MOMENTS ? VXG_BODY_DEVIATIONS
                                            : 1;
        return measurement - first < length ? self->total_of[position] + measurement - first : -1;
    }
    return -1;
}

bool body_needs_values(const body *self, const body_source *source, const declared *one)
{
    return one->kind < A_SUM && (source == &self->source || body_find_total(self, one->name) < 0);
}

static vxg_status check_parameter(const vxg_filter *filter, const body_source *source,
                                  const declared *one)
{
    const body *self = filter->body;
    bool is_finish = source == &self->finish;
    int position = 0;
    if (one->kind == A_POINT_MAP)
        return check_transform(filter, one->name);
    if (body_needs_values(self, source, one))
        return find_values(filter, one->name).exists
                   ? VXG_OK
                   : vxg_fail(VXG_ERROR_ARGUMENT, "the filter has no parameter %s", one->name);
    if (one->kind == A_RESULT && is_finish)
        return measurement_find(filter, one->name, &position);
    if (is_finish ? one->kind == A_DOUBLE || one->kind == DOUBLES : is_total(one->kind))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s has a type that is not for a %s", one->name,
                    is_finish ? "finish" : "body");
}

vxg_status body_check_arguments(const vxg_filter *filter)
{
    const body_source *sources[] = {&filter->body->source, &filter->body->finish};
    for (int which = 0; which < 2; which++)
        for (int i = 0; i < sources[which]->count; i++)
            if (check_parameter(filter, sources[which], &sources[which]->parameters[i]) != VXG_OK)
                return error_prefix("%s:%d", sources[which]->body->file,
                                    sources[which]->body->line);
    return VXG_OK;
}

vxg_status body_copy_arguments(body *to, vxg_filter *from)
{
    const body_source *sources[] = {&from->body->source, &from->body->finish};
    for (int which = 0; which < 2; which++) {
        for (const declared *one = sources[which]->parameters;
             one < sources[which]->parameters + sources[which]->count; one++) {
            if (!body_needs_values(from->body, sources[which], one))
                continue;
            found_values found = find_values(from, one->name);
            number *room = NULL;
            if (found.position >= 0) {
                from->values[found.position].use = SHAPES_THE_PLAN;
                TRY(parameter_fetch(from, found.position));
            }
            TRY(make_room(to, one->name, found.count, &room));
            for (int64_t i = 0; i < found.count; i++)
                room[i] = value_at(&found, i);
            body_argument *copy = find_argument(to, one->name);
            if (copy && !copy->transform && one->kind == A_POINT_MAP)
                copy->transform = vxg_object_ref(body_get_transform(from, one->name));
        }
    }
    return VXG_OK;
}

vxg_type declared_type(declared_kind kind, vxg_type real)
{
    return kind == A_REAL || kind == REALS       ? real
           : kind == A_DOUBLE || kind == DOUBLES ? VXG_F64
                                                 : VXG_I64;
}

static vxg_status bind_point_map(vxg_job *job, const vxg_object *transform, vxg_body_value *value)
{
    vxg_point_map *map = value->table = malloc(sizeof *map);
    if (!map)
        return error_no_memory();
    *map = job ? vxg_job_point_map(job, transform)
               : (vxg_point_map){.last = {[0] = 1, [5] = 1, [10] = 1}};
    return job ? vxg_job_status(job) : VXG_OK;
}

vxg_status body_bind_values(vxg_job *job, vxg_filter *filter, const body_source *source,
                            vxg_type real, vxg_body_value *values)
{
    memset(values, 0, VXG_BODY_PARAMETERS * sizeof *values);
    for (int i = 0; i < source->count; i++) {
        const declared *one = &source->parameters[i];
        vxg_type type = declared_type(one->kind, real);
        if (is_total(one->kind))
            values[i].integer = filter->body->total_of[i];
        if (one->kind == A_POINT_MAP)
            TRY(bind_point_map(job, body_get_transform(filter, one->name), &values[i]));
        if (one->kind == A_POINT_MAP || !body_needs_values(filter->body, source, one))
            continue;
        int64_t room =
            is_table(one->kind) ? max_i64(body_argument_count(filter, one->name), VXG_AXES) : 1;
        if (is_table(one->kind) && !(values[i].table = malloc((size_t)room * vxg_type_size(type))))
            return error_no_memory();
        TRY(body_get_argument(filter, one->name, type, room,
                              is_table(one->kind) ? values[i].table : &values[i]));
    }
    return VXG_OK;
}

void body_free_values(const body *self, const body_source *source, vxg_body_value *values)
{
    for (int i = 0; i < source->count; i++)
        if ((is_table(source->parameters[i].kind) || source->parameters[i].kind == A_POINT_MAP) &&
            body_needs_values(self, source, &source->parameters[i]))
            free(values[i].table);
}
