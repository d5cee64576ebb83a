#include "pipeline/reuse.h"

#include "pipeline/parameters.h"

#include <string.h>

/* Neither pipeline is in a plan yet, so `place` is free to number their filters. */
static void number_filters(vxg_pipeline *pipeline)
{
    for (int i = 0; i < pipeline->filters.count; i++)
        pipeline->filters.items[i]->place = i;
}

static bool is_same_place(const vxg_filter *old, const vxg_filter *fresh)
{
    return old && fresh ? old->place == fresh->place : old == fresh;
}

static bool is_same_text(const char *old, const char *fresh)
{
    return old && fresh ? strcmp(old, fresh) == 0 : old == fresh;
}

static bool is_loop(const vxg_filter *filter)
{
    return filter->inner && filter->inner->is_loop;
}

static bool is_same_type(const vxg_filter *old, const vxg_filter *fresh)
{
    return old->own_type && fresh->own_type
               ? hash_equal(old->own_type->identity, fresh->own_type->identity)
               : old->type == fresh->type;
}

static bool filter_fits(const vxg_filter *old, const vxg_filter *fresh)
{
    if (!is_same_type(old, fresh) || !is_same_text(old->name, fresh->name) ||
        old->keep != fresh->keep || old->source.stands_for != fresh->source.stands_for ||
        old->input_count != fresh->input_count)
        return false;
    bool fits = !is_loop(old) || reuse_fits(old->inner, fresh->inner);
    for (int i = 0; i < old->input_count; i++)
        fits &= is_same_place(old->inputs[i].filter, fresh->inputs[i].filter) &&
                old->inputs[i].output == fresh->inputs[i].output;
    for (int i = 0; i < old->type->outputs; i++)
        fits &= old->outputs[i].connections == fresh->outputs[i].connections &&
                old->outputs[i].bound == fresh->outputs[i].bound;
    for (int i = 0; i < old->parameter_count; i++)
        fits &= is_same_place(old->values[i].follows, fresh->values[i].follows) &&
                is_same_text(old->values[i].result, fresh->values[i].result);
    return fits;
}

bool reuse_fits(vxg_pipeline *old, vxg_pipeline *fresh)
{
    if (old->sticky_error.status != VXG_OK || old->filters.count != fresh->filters.count)
        return false;
    number_filters(old);
    number_filters(fresh);
    for (int i = 0; i < old->filters.count; i++)
        if (!filter_fits(old->filters.items[i], fresh->filters.items[i]))
            return false;
    return true;
}

vxg_filter *reuse_counterpart(const vxg_pipeline *old, const vxg_filter *fresh)
{
    return old->filters.items[fresh->place];
}

static vxg_status take_loops_parameters(vxg_filter *old, const vxg_filter *fresh)
{
    uint64_t before = stamp_now();
    TRY(reuse_take_parameters(old->inner, fresh->inner));
    for (int i = 0; i < old->inner->filters.count; i++)
        if (old->inner->filters.items[i]->stamps.changed > before)
            filter_parameter_changed(old);
    return VXG_OK;
}

vxg_status reuse_take_parameters(vxg_pipeline *old, const vxg_pipeline *fresh)
{
    for (int i = 0; i < old->filters.count; i++) {
        vxg_filter *to = old->filters.items[i];
        const vxg_filter *from = fresh->filters.items[i];
        filter_set_image(to, from->source.image);
        if (is_loop(to))
            TRY(take_loops_parameters(to, from));
        for (int position = 0; position < to->parameter_count; position++)
            if (!to->values[position].follows)
                TRY(parameter_take(to, from, position));
    }
    return VXG_OK;
}
