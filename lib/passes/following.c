#include "passes/following.h"

#include "passes/validation.h"
#include "pipeline/parameters.h"
#include "pipeline/results.h"

#include <stdlib.h>

static bool can_stay_on_device(const vxg_filter *filter, int position, const vxg_filter *measurer)
{
    const vxg_filter_type *type = filter->type;
    return !type->generate_data && !type->gpu_generate_data && !is_composite(filter) &&
           type->parameters[position].kind == VXG_REAL &&
           filter->values[position].use != SHAPES_THE_PLAN && measurer->cache.ran_on_device &&
           measurer->cache.measured &&
           kind_of_result(filter->values[position].follows, filter->values[position].result) ==
               A_MEASUREMENT;
}

static vxg_status make_room_for_one(vxg_filter *filter, int position)
{
    parameter_value *value = &filter->values[position];
    if (filter->value_counts[position] == 1)
        return VXG_OK;
    if (!value->numbers && !(value->numbers = calloc(1, sizeof *value->numbers)))
        return error_no_memory();
    filter->value_counts[position] = 1;
    filter_reconfigured(filter);
    return VXG_OK;
}

static vxg_status take_on_host(vxg_filter *filter, int position, vxg_filter *measurer)
{
    const char *name = filter->values[position].result;
    result_kind kind = kind_of_result(filter->values[position].follows, name);
    if (kind == AN_OBJECT) {
        vxg_object *object = NULL;
        TRY(filter_blame(measurer, object_read(measurer, name, &object)));
        return filter_blame(filter, parameter_store_object(filter, position, object));
    }
    if (kind == A_COLUMN) {
        const vxg_column *column = NULL;
        TRY(filter_blame(measurer,
                         table_find(&measurer->cache.table, name, VXG_ANY_TYPE, &column)));
        return filter_blame(filter, parameter_store_column(filter, position, column));
    }
    double measured = 0;
    TRY(filter_blame(measurer, measurement_read(measurer, name, &measured)));
    return filter_blame(filter, parameter_store(filter, position, 1, &(number){measured}));
}

vxg_status following_take(update *current, vxg_filter *filter, int position, vxg_filter *measurer)
{
    parameter_value *value = &filter->values[position];
    if (!can_stay_on_device(filter, position, measurer))
        return take_on_host(filter, position, measurer);
    TRY(measurement_find(measurer, value->result, &value->place));
    TRY(make_room_for_one(filter, position));
    TRY(LIST_ADD(current->followers, filter));
    image_set(&value->source, measurer->cache.measured);
    value->is_pending = true;
    return VXG_OK;
}

vxg_status following_leave_open(vxg_filter *filter, int position)
{
    parameter_value *value = &filter->values[position];
    value->is_pending = true;
    if (kind_of_result(value->follows, value->result) != A_MEASUREMENT)
        return filter_blame(filter, parameter_fetch(filter, position));
    filter->stamps.informed = 0;
    return make_room_for_one(filter, position);
}

void following_close(vxg_filter *filter)
{
    for (int position = 0; position < filter->parameter_count; position++) {
        if (filter->values[position].is_pending)
            filter->stamps.informed = 0;
        filter->values[position].is_pending = false;
    }
}

/* A value that nothing could refuse stays where it is. */
static vxg_status check_follower(vxg_filter *filter)
{
    bool has_own_checks = false;
    for (int position = 0; position < filter->parameter_count; position++) {
        const parameter_value *value = &filter->values[position];
        has_own_checks |= value->source && value->use == CHECKED;
    }
    for (int position = 0; position < filter->parameter_count; position++)
        if (has_own_checks || filter->type->parameters[position].range)
            TRY(parameter_fetch(filter, position));
    return has_own_checks ? compute_information(filter) : VXG_OK;
}

vxg_status following_check(update *current)
{
    for (; current->checked_followers < current->followers.count; current->checked_followers++) {
        vxg_filter *filter = current->followers.items[current->checked_followers];
        TRY(filter_blame(filter, check_follower(filter)));
    }
    return VXG_OK;
}

void following_end(update *current)
{
    for (int i = 0; i < current->followers.count; i++) {
        vxg_filter *filter = current->followers.items[i];
        /* It may be left with a value that it would refuse. */
        if (i >= current->checked_followers)
            filter_reconfigured(filter);
        for (int position = 0; position < filter->parameter_count; position++) {
            image_set(&filter->values[position].source, NULL);
            filter->values[position].is_pending = false;
        }
    }
    current->followers.count = current->checked_followers = 0;
}
