#include "pipeline/parameters.h"
#include "core/suggestion.h"

#include "pipeline/named.h"
#include "pipeline/results.h"
#include "pipeline/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int parameter_position(const vxg_filter_type *type, const char *name)
{
    for (int i = 0; type->parameters && type->parameters[i].name; i++)
        if (strcmp(type->parameters[i].name, name) == 0)
            return i;
    return -1;
}

vxg_status parameter_find(const vxg_filter *filter, const char *name, int *position)
{
    if (!name)
        return error_null("finding a parameter", "its name");
    *position = parameter_position(filter->type, name);
    if (*position >= 0)
        return VXG_OK;
    suggestion best = {.wanted = name};
    for (int i = 0; i < filter->parameter_count; i++)
        suggestion_consider(&best, filter->type->parameters[i].name);
    if (!best.known)
        return vxg_fail(VXG_ERROR_ARGUMENT, "unknown parameter \"%s\": it has none", name);
    return vxg_fail(VXG_ERROR_ARGUMENT, "unknown parameter \"%s\"%s", name, suggestion_hint(&best));
}

static bool is_same_number(number a, number b)
{
    return (a == b && signbit(a) == signbit(b)) || (isnan(a) && isnan(b));
}

vxg_status parameter_store(vxg_filter *filter, int position, int count, const number *values)
{
    TRY(check_values(&filter->type->parameters[position], count, values));
    parameter_value *value = &filter->values[position];
    bool is_same = count == filter->value_counts[position];
    for (int i = 0; is_same && i < count; i++)
        is_same = is_same_number(values[i], value->numbers[i]);
    if (is_same)
        return VXG_OK;
    if (count > filter->value_counts[position]) {
        number *numbers = realloc(value->numbers, (size_t)count * sizeof *numbers);
        if (!numbers)
            return error_no_memory();
        value->numbers = numbers;
    }
    for (int i = 0; i < count; i++)
        value->numbers[i] = values[i];
    filter->value_counts[position] = count;
    filter_parameter_changed(filter);
    return VXG_OK;
}

void parameter_follow(parameter_value *value, vxg_filter *from, char *result)
{
    if (value->follows)
        value->follows->followers--;
    if (from)
        from->followers++;
    value->follows = from;
    free(value->result);
    value->result = result;
}

/* Frees the list. */
static vxg_status set_numbers(vxg_filter *filter, int position, number_list *values,
                              vxg_status status)
{
    const vxg_parameter *parameter = &filter->type->parameters[position];
    if (status == VXG_OK && !is_numeric(parameter))
        status = vxg_fail(VXG_ERROR_ARGUMENT, "%s takes %s, not a number", parameter->name,
                          parameter->kind == VXG_TEXT ? "text" : "an object");
    if (status == VXG_OK)
        status = parameter_store(filter, position, values->count, values->items);
    free(values->items);
    return status;
}

static vxg_status set_object(vxg_filter *filter, int position, vxg_object *object)
{
    const vxg_parameter *parameter = &filter->type->parameters[position];
    parameter_value *value = &filter->values[position];
    if (parameter->kind != VXG_OBJECT)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s does not take an object", parameter->name);
    if (!object)
        return error_null(parameter->name, "the object");
    if (!vxg_object_data(object, parameter->object_type))
        return error_prefix("%s", parameter->name);
    if (object != value->object) {
        vxg_object_unref(value->object);
        value->object = vxg_object_ref(object);
        filter->value_counts[position] = 1;
        filter_parameter_changed(filter);
    }
    return VXG_OK;
}

static vxg_status set_object_from_text(vxg_filter *filter, int position, const char *spelling)
{
    const vxg_parameter *parameter = &filter->type->parameters[position];
    if (!parameter->object_type->from_text)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s cannot be set from text", parameter->name);
    vxg_object *object = parameter->object_type->from_text(spelling);
    if (!object)
        return error_prefix("%s", parameter->name);
    vxg_status status = set_object(filter, position, object);
    vxg_object_unref(object);
    return status;
}

static vxg_status set_from_text(vxg_filter *filter, int position, const char *spelling)
{
    const vxg_parameter *parameter = &filter->type->parameters[position];
    parameter_value *value = &filter->values[position];
    if (!spelling)
        return error_null(parameter->name, "the text");
    if (parameter->kind == VXG_OBJECT)
        return set_object_from_text(filter, position, spelling);
    if (is_numeric(parameter)) {
        number_list values = {0};
        return set_numbers(filter, position, &values, parse_values(parameter, spelling, &values));
    }
    if (value->text && strcmp(value->text, spelling) == 0)
        return VXG_OK;
    char *copy = strdup(spelling);
    if (!copy)
        return error_no_memory();
    free(value->text);
    value->text = copy;
    filter->value_counts[position] = 1;
    filter_parameter_changed(filter);
    return VXG_OK;
}

vxg_status parameters_init(vxg_filter *filter)
{
    const vxg_parameter *table = filter->type->parameters;
    int count = 0;
    while (table && table[count].name)
        count++;
    filter->values = calloc((size_t)count + 1, sizeof *filter->values);
    filter->value_counts = calloc((size_t)count + 1, sizeof *filter->value_counts);
    if (!filter->values || !filter->value_counts)
        return error_no_memory();
    filter->parameter_count = count;
    for (int position = 0; position < count; position++)
        if (table[position].initial)
            TRY(set_from_text(filter, position, table[position].initial));
    return VXG_OK;
}

void parameters_free(vxg_filter *filter)
{
    for (int position = 0; position < filter->parameter_count; position++) {
        free(filter->values[position].numbers);
        free(filter->values[position].text);
        free(filter->values[position].result);
        vxg_image_unref(filter->values[position].source);
        vxg_object_unref(filter->values[position].object);
    }
    free(filter->values);
    free(filter->value_counts);
}

/* ---- The public setters ---- */

static vxg_status begin_setting(const char *function, vxg_filter *filter, const char *name,
                                int *position)
{
    TRY(check_changeable(function, filter));
    if (named_is_welcome(filter, name))
        TRY(filter_remember(filter, named_add(filter, name)));
    return filter_remember(filter, parameter_find(filter, name, position));
}

static vxg_status end_setting(vxg_filter *filter, int position, vxg_status status)
{
    if (status == VXG_OK)
        parameter_follow(&filter->values[position], NULL, NULL);
    return filter_remember(filter, status);
}

vxg_status vxg_set_text(vxg_filter *filter, const char *parameter, const char *spelling)
{
    int position = 0;
    TRY(begin_setting(__func__, filter, parameter, &position));
    return end_setting(filter, position, set_from_text(filter, position, spelling));
}

vxg_status vxg_set_object(vxg_filter *filter, const char *parameter, vxg_object *object)
{
    int position = 0;
    TRY(begin_setting(__func__, filter, parameter, &position));
    return end_setting(filter, position, set_object(filter, position, object));
}

/* One of the two arrays is given. */
static vxg_status set_array(const char *function, vxg_filter *filter, const char *parameter,
                            int count, const double *reals, const int64_t *integers)
{
    int position = 0;
    TRY(begin_setting(function, filter, parameter, &position));
    number_list values = {0};
    vxg_status status = VXG_OK;
    if (count < 0)
        status = vxg_fail(VXG_ERROR_ARGUMENT, "%s cannot have %d values", parameter, count);
    else if (count > 0 && !reals && !integers)
        return filter_remember(filter, error_null(parameter, "the array of values"));
    for (int i = 0; status == VXG_OK && i < count; i++)
        status = LIST_ADD(values, reals ? (number)reals[i] : (number)integers[i]);
    return end_setting(filter, position, set_numbers(filter, position, &values, status));
}

vxg_status vxg_set_real(vxg_filter *filter, const char *parameter, double value)
{
    return set_array(__func__, filter, parameter, 1, &value, NULL);
}

vxg_status vxg_set_integer(vxg_filter *filter, const char *parameter, int64_t value)
{
    return set_array(__func__, filter, parameter, 1, NULL, &value);
}

vxg_status vxg_set_reals(vxg_filter *filter, const char *parameter, int count, const double *values)
{
    return set_array(__func__, filter, parameter, count, values, NULL);
}

vxg_status vxg_set_integers(vxg_filter *filter, const char *parameter, int count,
                            const int64_t *values)
{
    return set_array(__func__, filter, parameter, count, NULL, values);
}

/* Fails unless the parameter can follow the result. Finds the name, if that is NULL. */
static vxg_status choose_result(const vxg_parameter *parameter, const vxg_filter *from,
                                const char **name)
{
    int found = 0;
    result_kind kind = *name ? kind_of_result(from, *name) : AN_OBJECT;
    bool is_number = parameter->kind == VXG_REAL || parameter->kind == VXG_INTEGER;
    if (kind == A_COLUMN && is_number && makes_table(from))
        return parameter->flags & (VXG_LIST | VXG_PER_AXIS)
                   ? VXG_OK
                   : vxg_fail(VXG_ERROR_ARGUMENT,
                              "%s is no list, so it cannot follow a column, and %s has no "
                              "measurement \"%s\"",
                              parameter->name, from->type->name, *name);
    if (kind != AN_OBJECT && is_number)
        return measurement_find(from, *name, &found);
    if (kind == A_MEASUREMENT)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s cannot follow a measurement", parameter->name);
    TRY(object_find(from, *name,
                    parameter->kind == VXG_OBJECT ? parameter->object_type : &vxg_text_type,
                    &found));
    *name = from->type->objects[found].name;
    return VXG_OK;
}

static vxg_status set_measured(vxg_filter *filter, int position, vxg_filter *from, const char *name)
{
    parameter_value *value = &filter->values[position];
    TRY(check_may_feed(from, filter));
    TRY(choose_result(&filter->type->parameters[position], from, &name));
    if (value->follows == from && strcmp(value->result, name) == 0)
        return VXG_OK;
    char *copy = strdup(name);
    if (!copy)
        return error_no_memory();
    parameter_follow(value, from, copy);
    filter_parameter_changed(filter);
    return VXG_OK;
}

vxg_status vxg_set_measured(vxg_filter *filter, const char *parameter, vxg_filter *from,
                            const char *measurement)
{
    int position = 0;
    TRY(begin_setting(__func__, filter, parameter, &position));
    return filter_remember(filter, set_measured(filter, position, from, measurement));
}

/* ---- Values that follow results ---- */

vxg_status parameter_store_object(vxg_filter *filter, int position, vxg_object *object)
{
    if (filter->type->parameters[position].kind == VXG_OBJECT)
        return set_object(filter, position, object);
    const char *spelling = vxg_object_data(object, &vxg_text_type);
    return spelling ? set_from_text(filter, position, spelling) : VXG_ERROR_MISMATCH;
}

vxg_status parameter_store_column(vxg_filter *filter, int position, const vxg_column *column)
{
    number_list values = {0};
    vxg_status status = VXG_OK;
    for (int64_t row = 0; status == VXG_OK && row < column->rows; row++)
        status = LIST_ADD(values, number_load(column->type, column->values, row));
    return set_numbers(filter, position, &values, status);
}

/* No stamp moves: the filter's version depends on the measurer's already. */
vxg_status parameter_fetch(vxg_filter *filter, int position)
{
    parameter_value *value = &filter->values[position];
    void *values = NULL;
    if (!value->is_pending)
        return VXG_OK;
    if (!value->source)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "nothing is measured while a composite is built");
    TRY(image_acquire(value->source, queue_of(filter), ON_HOST, TO_READ, &values));
    number measured = ((const double *)values)[value->place];
    TRY(check_values(&filter->type->parameters[position], 1, &measured));
    value->numbers[0] = measured;
    value->is_pending = false;
    if (value->use == SHAPES_THE_PLAN)
        image_set(&value->source, NULL);
    return VXG_OK;
}

vxg_status parameter_copy(vxg_filter *to, const char *name, const vxg_filter *from, int position)
{
    int target = 0, count = from->value_counts[position];
    const parameter_value *value = &from->values[position];
    TRY(begin_setting("vxg_job_forward", to, name, &target));
    if (count == 0 && !(from->type->parameters[position].flags & VXG_LIST))
        return VXG_OK;
    if (value->object)
        return vxg_set_object(to, name, value->object);
    if (value->text)
        return vxg_set_text(to, name, value->text);
    number_list values = {0};
    vxg_status status = VXG_OK;
    for (int i = 0; status == VXG_OK && i < count; i++)
        status = LIST_ADD(values, value->numbers[i]);
    return end_setting(to, target, set_numbers(to, target, &values, status));
}

vxg_status parameter_take(vxg_filter *to, const vxg_filter *from, int position)
{
    const parameter_value *given = &from->values[position];
    parameter_value *value = &to->values[position];
    if (given->object)
        return set_object(to, position, given->object);
    if (given->text)
        return set_from_text(to, position, given->text);
    if (from->value_counts[position] > 0)
        return parameter_store(to, position, from->value_counts[position], given->numbers);
    if (to->value_counts[position] > 0) {
        vxg_object_unref(value->object);
        free(value->text);
        value->object = NULL;
        value->text = NULL;
        to->value_counts[position] = 0;
        filter_parameter_changed(to);
    }
    return VXG_OK;
}
