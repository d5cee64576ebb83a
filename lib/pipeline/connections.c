/* The edges of a pipeline. */
#include "pipeline/building.h"
#include "pipeline/graph.h"

#include <stdlib.h>

typedef LIST(vxg_filter *) filter_list;

static vxg_status push_unseen(filter_list *pending, vxg_filter *filter, uint64_t search)
{
    if (!filter || filter->searched == search)
        return VXG_OK;
    filter->searched = search;
    return LIST_ADD(*pending, filter);
}

static vxg_status refuse_cycle(filter_list *pending, vxg_filter *from, const vxg_filter *filter)
{
    uint64_t search = stamp_now();
    TRY(push_unseen(pending, from, search));
    while (pending->count > 0) {
        const vxg_filter *upstream = pending->items[--pending->count];
        if (upstream == filter)
            return vxg_fail(VXG_ERROR_ARGUMENT, "feeding it from %s would make a cycle",
                            from->name ? from->name : from->type->name);
        for (int input = 0; input < upstream->input_count; input++)
            TRY(push_unseen(pending, upstream->inputs[input].filter, search));
        for (int parameter = 0; parameter < upstream->parameter_count; parameter++)
            TRY(push_unseen(pending, upstream->values[parameter].follows, search));
    }
    return VXG_OK;
}

vxg_status check_may_feed(vxg_filter *from, const vxg_filter *filter)
{
    if (!from)
        return error_null("connecting", "the filter to connect from");
    if (from->pipeline != filter->pipeline)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s belongs to another pipeline", from->type->name);
    if (from != filter && vxg_is_sink(filter))
        return VXG_OK;
    filter_list pending = {0};
    vxg_status status = refuse_cycle(&pending, from, filter);
    free((void *)pending.items);
    return status;
}

vxg_status check_output_number(const vxg_filter *filter, int output)
{
    int count = filter->type->outputs;
    if (output >= 0 && output < count)
        return VXG_OK;
    if (count == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s has no output image", filter->type->name);
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s has no output %d: its last is %d", filter->type->name,
                    output, count - 1);
}

static vxg_status connect(vxg_filter *filter, int input, vxg_filter *from, int output)
{
    int inputs = filter->type->inputs + filter->type->optional_inputs;
    if (inputs == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "it takes no input");
    if (input < 0 || input >= inputs)
        return vxg_fail(VXG_ERROR_ARGUMENT, "it has no in%d: its last input is in%d", input,
                        inputs - 1);
    TRY(check_may_feed(from, filter));
    TRY(check_output_number(from, output));

    outlet_link *link = &filter->inputs[input];
    if (link->filter == from && link->output == output)
        return VXG_OK;
    if (link->filter)
        outlet_at(*link)->connections--;
    *link = (outlet_link){from, output};
    outlet_at(*link)->connections++;
    if (input >= filter->input_count)
        filter->input_count = input + 1;
    filter_reconfigured(filter);
    return VXG_OK;
}

vxg_status vxg_connect(vxg_filter *filter, int input, vxg_filter *from, int output)
{
    if (!filter && from)
        return pipeline_remember(from->pipeline, error_null(__func__, "the filter"));
    TRY(check_changeable(__func__, filter));
    return filter_remember(filter, connect(filter, input, from, output));
}

void filter_disconnect(vxg_filter *filter)
{
    for (int input = 0; input < filter->input_count; input++)
        if (filter->inputs[input].filter)
            outlet_at(filter->inputs[input])->connections--;
    for (int parameter = 0; parameter < filter->parameter_count; parameter++)
        if (filter->values[parameter].follows)
            filter->values[parameter].follows->followers--;
}

bool vxg_is_sink(const vxg_filter *filter)
{
    if (!filter)
        return false;
    for (int output = 0; output < filter->type->outputs; output++)
        if (filter->outputs[output].connections > 0)
            return false;
    return filter->followers == 0;
}
