/* Pointwise filters merge first. Each such group then takes the stencil before it as its core, if
 * it can, and otherwise goes into the loads of the stencil after it, where a voxel may be computed
 * more than once. */
#include "plan/fusion.h"

#include "core/region.h"

/* Limits that keep a program quick to compile, and its arguments within a launch's. */
enum { MOST_MEMBERS = 32, MOST_WEIGHT = 1024, MOST_ARGUMENTS = 64, MOST_COMPONENTS = 16 };
enum { MOST_FUSED_INPUTS = 4 };

static group group_of_one(vxg_filter *filter)
{
    if (!filter->formula.text)
        return (group){.core = filter};
    const formula_traits *traits = &filter->traits;
    return (group){.first = filter,
                   .core = traits->is_stencil ? filter : NULL,
                   .per_sample = traits->per_sample,
                   .members = 1,
                   .weight = traits->weight,
                   .arguments = traits->arguments,
                   .widest = traits->components};
}

static bool is_small(const group *one)
{
    int64_t copies = one->per_sample ? 1 : one->widest;
    return one->members <= MOST_MEMBERS && one->arguments <= MOST_ARGUMENTS &&
           copies <= MOST_COMPONENTS && one->weight * copies <= MOST_WEIGHT;
}

/* A result that served two readers keeps its own step when only one of them runs again. A new
 * threshold would otherwise change the groups, and cost a compilation. */
static bool must_exist(const outlet *output)
{
    return output->is_held || output->has_idle_reader;
}

static void note_idle_reader(const vxg_filter *reader)
{
    for (int input = 0; input < reader->input_count; input++)
        if (reader->inputs[input].from.filter)
            outlet_at(producer_of(&reader->inputs[input]))->has_idle_reader = true;
}

/* The root of the pointwise group that alone reads the filter's result, or NULL. */
static vxg_filter *sole_reading_group(const vxg_filter *filter)
{
    const outlet *output = filter->outputs;
    if (filter->type->outputs != 1 || must_exist(output) || output->readers == 0)
        return NULL;
    vxg_filter *root = output->reading_group;
    bool fits = root && is_pointwise(root) && root->side == filter->side &&
                region_equal(&root->outputs->region, &output->region);
    return fits ? root : NULL;
}

static void join_expression(vxg_filter *filter, vxg_filter *root)
{
    group joined = root->group;
    const group *own = &filter->group;
    joined.first = filter;
    joined.core = own->core ? own->core : joined.core;
    joined.per_sample &= own->per_sample;
    joined.members++;
    joined.weight += own->weight;
    joined.arguments += own->arguments;
    joined.widest = max_i64(joined.widest, own->widest);
    if (!is_small(&joined))
        return;
    filter->next_member = root->group.first;
    filter->root = root;
    root->group = joined;
}

/* Hooks load and store single samples, so they cannot serve a program that needs whole vectors. */
static bool meets_hook_at(const group *one, const outlet *border)
{
    return is_small(one) && (one->per_sample || border->info.components == 1);
}

static bool can_be_core(const vxg_filter *filter)
{
    return filter->formula.text ? filter->traits.is_stencil : filter->type->flags & VXG_FUSES;
}

static void join_as_core(vxg_filter *filter)
{
    vxg_filter *root = sole_reading_group(filter);
    if (!root || root->group.core)
        return;
    if (filter->formula.text) {
        join_expression(filter, root);
    } else if (meets_hook_at(&root->group, filter->outputs)) {
        root->group.core = filter;
        filter->root = root;
    }
}

static void absorb_inputs(vxg_filter *core)
{
    int count = core->formula.text ? 1 : (int)min_i64(core->input_count, MOST_FUSED_INPUTS);
    for (int which = 0; which < count; which++) {
        inlet *input = &core->inputs[which];
        if (!input->from.filter)
            continue;
        vxg_filter *root = producer_of(input).filter;
        const outlet *output = outlet_at(producer_of(input));
        input->is_fused = root->runs && is_pointwise(root) && root->root == root &&
                          !root->group.core && root->side == core->side && !must_exist(output) &&
                          output->readers == 1 && meets_hook_at(&root->group, output);
        root->group.is_absorbed |= input->is_fused;
    }
}

/* Readers are met before what they read. */
static void note_reader(const vxg_filter *reader)
{
    for (int input = 0; input < reader->input_count; input++) {
        if (!reader->inputs[input].from.filter)
            continue;
        outlet *read = outlet_at(producer_of(&reader->inputs[input]));
        if (!read->has_reading_group)
            read->reading_group = reader->root;
        else if (read->reading_group != reader->root)
            read->reading_group = NULL;
        read->has_reading_group = true;
    }
}

void form_groups(vxg_pipeline *planner)
{
    vxg_filter **filters = planner->update.visited.items;
    int count = planner->update.visited.count;
    for (int i = 0; i < count; i++) {
        vxg_filter *filter = filters[i];
        filter->root = filter;
        filter->next_member = NULL;
        filter->group = group_of_one(filter);
        for (int output = 0; output < filter->type->outputs; output++)
            filter->outputs[output].has_reading_group = filter->outputs[output].has_idle_reader =
                false;
        if (!filter->runs && is_leaf(filter) && !planner->top->queue.is_streaming &&
            !planner->owner)
            note_idle_reader(filter);
    }
    if (!planner->top->queue.context->fusion)
        return;
    for (int i = count - 1; i >= 0; i--) {
        if (!filters[i]->runs)
            continue;
        vxg_filter *root = is_pointwise(filters[i]) ? sole_reading_group(filters[i]) : NULL;
        if (root)
            join_expression(filters[i], root);
        note_reader(filters[i]);
    }
    for (int i = count - 1; i >= 0; i--)
        if (filters[i]->runs && can_be_core(filters[i]))
            join_as_core(filters[i]);
    for (int i = 0; i < count; i++)
        if (filters[i]->runs && can_be_core(filters[i]))
            absorb_inputs(filters[i]);
}
