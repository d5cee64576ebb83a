/* Pointwise filters merge first. Each such group then takes the stencil before it as its core, if
 * it can, and otherwise goes into the loads of the stencil after it, where a voxel may be computed
 * more than once. Last, a group whose hook takes a stencil shares a step with that stencil's. */
#include "plan/fusion.h"

#include "core/info.h"
#include "core/region.h"

/* Limits that keep a program quick to compile, and its arguments within a launch's. */
enum { MOST_MEMBERS = 32, MOST_WEIGHT = 1024, MOST_ARGUMENTS = 64, MOST_COMPONENTS = 16 };
enum { MOST_FUSED_INPUTS = 4, LIGHT_WEIGHT = 8, MOST_TAKEN_WEIGHT = 256 };

static group group_of_one(node *one)
{
    if (!has_formula(one->filter))
        return (group){.core = one};
    const formula_traits *traits = &one->filter->expression.traits;
    return (group){.first = one,
                   .core = traits->is_stencil ? one : NULL,
                   .per_sample = traits->per_sample,
                   .members = 1,
                   .weight = traits->weight,
                   .arguments = traits->arguments,
                   .widest = traits->components};
}

bool is_cheap_to_repeat(const node_output *output)
{
    const node *one = output->node;
    const node_output *read = one->input_count == 1 ? one->inputs->from : NULL;
    return read && is_pointwise(one->filter) &&
           one->filter->expression.traits.weight <= LIGHT_WEIGHT && read->node->input_count == 0 &&
           !has_formula(read->node->filter) &&
           info_voxel_bytes(&read->outlet->info) < info_voxel_bytes(&output->outlet->info);
}

static bool is_followed(const vxg_filter *filter)
{
    return filter->followers > 0 ||
           (is_part_of_composite(filter) && is_followed(filter->pipeline->owner));
}

void start_group(node *one, bool keeps_shared)
{
    one->root = one;
    one->next_member = NULL;
    one->group = group_of_one(one);
    FOR_EACH_OUTPUT (output, one)
        output->has_reading_group = output->has_idle_reader = false;
    FOR_EACH_INPUT (input, one) {
        input->is_fused = false;
        if (input->from && keeps_shared && !one->runs && is_leaf(one->filter) &&
            !(is_followed(one->filter) && is_cheap_to_repeat(input->from)))
            input->from->has_idle_reader = true;
    }
}

static bool is_small(const group *one)
{
    int64_t copies = one->per_sample ? 1 : one->widest;
    return one->members <= MOST_MEMBERS && one->arguments <= MOST_ARGUMENTS &&
           copies <= MOST_COMPONENTS && one->weight * copies <= MOST_WEIGHT;
}

/* A result that served two readers keeps its own step when only one of them runs again. A new
 * threshold would otherwise change the groups, and cost a compilation. */
static bool must_exist(const node_output *output)
{
    return (output->is_held && !output->may_be_repeated) || output->has_idle_reader;
}

/* The root of the pointwise group that alone reads the node's result, or NULL. */
static node *sole_reading_group(const node *one)
{
    const node_output *output = one->outputs;
    if (one->output_count != 1 || must_exist(output) || output->readers == 0)
        return NULL;
    node *root = output->reading_group;
    bool fits = root && is_pointwise(root->filter) && root->side == one->side &&
                region_equal(&root->outputs->region, &output->region);
    return fits ? root : NULL;
}

static void join_expression(node *one, node *root)
{
    group joined = root->group;
    const group *own = &one->group;
    joined.first = one;
    joined.core = own->core ? own->core : joined.core;
    joined.per_sample &= own->per_sample;
    joined.members++;
    joined.weight += own->weight;
    joined.arguments += own->arguments;
    joined.widest = max_i64(joined.widest, own->widest);
    if (!is_small(&joined))
        return;
    one->next_member = root->group.first;
    one->root = root;
    root->group = joined;
}

/* Hooks load and store single samples, so they cannot serve a program that needs whole vectors. */
static bool meets_hook_at(const group *one, const node_output *border)
{
    return is_small(one) && (one->per_sample || border->outlet->info.components == 1);
}

static bool can_be_core(const node *one)
{
    const vxg_filter *filter = one->filter;
    return has_formula(filter) ? filter->expression.traits.is_stencil : filter->hooks.fuses;
}

static void join_as_core(node *one)
{
    node *root = sole_reading_group(one);
    if (!root || root->group.core)
        return;
    if (has_formula(one->filter)) {
        join_expression(one, root);
    } else if (meets_hook_at(&root->group, one->outputs)) {
        root->group.core = one;
        one->root = root;
    }
}

static bool takes_stencil(const node *hook, const node *stencil)
{
    const node_input *between = stencil->inputs;
    bool takes = hook->takes_stencil && hook->side == ON_DEVICE && has_formula(stencil->filter) &&
                 stencil->root->group.weight <= MOST_TAKEN_WEIGHT &&
                 between->from->outlet->info.components == 1 &&
                 region_equal(&between->from->region, &between->requested);
    for (int axis = 0; takes && axis < VXG_AXES; axis++)
        takes = stencil->filter->expression.traits.radius[axis] <= hook->stencil_radius[axis];
    return takes;
}

static bool suits(const node *core, const node_input *input)
{
    const node *root = input->from->node;
    if (root->group.core)
        return takes_stencil(root->group.core, core);
    return is_pointwise(root->filter) && meets_hook_at(&root->group, input->from);
}

/* A filter caches one program, so a step cannot hold both it and its twin. */
static void absorb_inputs(node *core)
{
    int count = has_formula(core->filter) ? 1 : (int)min_i64(core->input_count, MOST_FUSED_INPUTS);
    for (int which = 0; which < min_i64(count, core->input_count); which++) {
        node_input *input = &core->inputs[which];
        if (!input->from)
            continue;
        node *root = input->from->node;
        input->is_fused = root->runs && root->root == root && root == root->first &&
                          root->side == core->side && !must_exist(input->from) &&
                          input->from->readers == 1 && suits(core, input);
        root->group.is_absorbed |= input->is_fused;
    }
}

/* Readers are met before what they read. */
static void note_reader(const node *reader)
{
    FOR_EACH_INPUT (input, reader) {
        node_output *read = input->from;
        if (!read)
            continue;
        if (!read->has_reading_group)
            read->reading_group = reader->root;
        else if (read->reading_group != reader->root)
            read->reading_group = NULL;
        read->has_reading_group = true;
    }
}

void fuse_groups(const node_list *running)
{
    node *const *nodes = running->items;
    for (int i = running->count - 1; i >= 0; i--) {
        node *root = is_pointwise(nodes[i]->filter) ? sole_reading_group(nodes[i]) : NULL;
        if (root)
            join_expression(nodes[i], root);
        note_reader(nodes[i]);
    }
    for (int i = running->count - 1; i >= 0; i--)
        if (can_be_core(nodes[i]))
            join_as_core(nodes[i]);
    for (int i = 0; i < running->count; i++)
        if (can_be_core(nodes[i]))
            absorb_inputs(nodes[i]);
}
