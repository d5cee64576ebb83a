#include "job/ports.h"

#include "core/region.h"
#include "job/measured.h"

#include <stdlib.h>

/* A group's images are numbered in the order in which its members' inputs first name them. */
typedef struct leaf {
    const node_input *input;
    int readers;
} leaf;

typedef struct leaves {
    int count;
    leaf items[VXG_MAX_INPUTS];
} leaves;

static bool is_inside(const node *root, const node_output *producer)
{
    return producer->node->runs && producer->node->root == root;
}

static bool is_leaf_input(const node *member, const node_input *input)
{
    return is_read_from_memory(member, input) &&
           !(input == member->inputs && member->filter->expression.traits.is_stencil);
}

static int find_leaf(const leaves *list, const node_output *producer)
{
    int which = 0;
    while (which < list->count && list->items[which].input->from != producer)
        which++;
    return which;
}

static void list_leaves(const node *root, leaves *list)
{
    list->count = 0;
    for (const node *member = root->group.first; member; member = member->next_member) {
        FOR_EACH_INPUT (input, member) {
            if (!is_leaf_input(member, input))
                continue;
            int which = find_leaf(list, input->from);
            if (which == list->count)
                list->items[list->count++] = (leaf){input, 0};
            list->items[which].readers++;
        }
    }
}

/* -1 for a core with hooks, which is not among the members. */
static int member_number(const node *root, const node *wanted)
{
    int which = 0;
    for (const node *member = root->group.first; member; member = member->next_member, which++)
        if (member == wanted)
            return which;
    return -1;
}

/* ---- Building the program ---- */

typedef struct builder {
    const node *root, *member;
    const leaves *leaves;
    program *program;
    int *results; /* `width` steps for each member */
    size_t width;
} builder;

static int input_step(void *data, int input, int component)
{
    const builder *self = data;
    const node_output *producer = self->member->inputs[input].from;
    instruction fetch = {.code = OP_GIVEN, .type = producer->outlet->info.type};
    if (!is_inside(self->root, producer)) {
        fetch.code = OP_LOAD;
        fetch.source = find_leaf(self->leaves, producer);
        fetch.element = component;
    } else if (has_formula(producer->node->filter)) {
        size_t member = (size_t)member_number(self->root, producer->node);
        return self->results[member * self->width + (size_t)component];
    }
    return program_add(self->program, fetch);
}

static vxg_status layout_of(const group *of, const vxg_info *info, item_layout *layout)
{
    if (!of->per_sample && info->components > INT32_MAX)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "an expression takes fewer than 2^31 components");
    *layout = (item_layout){info->type, of->per_sample ? 1 : (int)info->components};
    return VXG_OK;
}

static vxg_status lower_members(builder *self)
{
    const group *whole = &self->root->group;
    program *built = self->program;
    for (int i = 0; i < self->leaves->count; i++) {
        item_layout layout;
        TRY(layout_of(whole, &self->leaves->items[i].input->from->outlet->info, &layout));
        TRY(LIST_ADD(built->images, layout));
    }
    TRY(layout_of(whole, &self->root->filter->outputs->info, &built->result));

    formula_use use = {built, 0, whole->per_sample, input_step, self};
    int *results = self->results;
    for (self->member = whole->first; self->member; self->member = self->member->next_member) {
        results = self->results + (size_t)use.number * self->width;
        const filter_expression *own = &self->member->filter->expression;
        TRY(formula_lower(&own->formula, &own->traits, &use, results));
        use.number++;
    }
    for (int i = 0; i < built->result.components; i++)
        program_add(built, (instruction){.code = OP_STORE, .operands = {results[i]}, .element = i});
    TRY(program_finish(built));
    measured_mark(self->root, built);
    return VXG_OK;
}

static hash key_of(const node *root, const leaves *list)
{
    hash key = {0};
    for (const node *member = root->group.first; member; member = member->next_member) {
        const vxg_filter *filter = member->filter;
        hash_add(&key, &filter->expression.form, sizeof filter->expression.form);
        for (int position = 0; position < filter->parameter_count; position++)
            if (filter->values[position].source && root->side == ON_DEVICE)
                hash_add_string(&key, filter->type->parameters[position].name);
        FOR_EACH_INPUT (input, member) {
            if (!input->from)
                continue;
            int wire = is_inside(root, input->from) ? -2 - member_number(root, input->from->node)
                                                    : find_leaf(list, input->from);
            hash_add_integer(&key, (uint64_t)wire);
        }
    }
    return key;
}

static vxg_status find_program(vxg_job *job, node *root, const leaves *list)
{
    filter_cache *cache = &root->filter->cache;
    hash key = key_of(root, list);
    if (hash_equal(key, cache->program_key))
        return VXG_OK;
    program_free(&cache->program);
    cache->program_key = (hash){0};
    size_t width = root->group.per_sample ? 1 : (size_t)root->group.widest;
    builder self = {.root = root, .leaves = list, .program = &cache->program, .width = width};
    self.results = calloc((size_t)root->group.members * width, sizeof *self.results);
    vxg_status status = self.results ? lower_members(&self) : error_no_memory();
    free(self.results);
    TRY(status);
    cache->program_key = key;
    queue_count(job->queue, VXG_PLANS, 1);
    return VXG_OK;
}

vxg_status group_program(vxg_job *job, node *root, const program **found)
{
    leaves list;
    list_leaves(root, &list);
    *found = &root->filter->cache.program;
    return find_program(job, root, &list);
}

/* ---- Binding it ---- */

static sample uniform_value(const void *data, const instruction *wanted)
{
    const vxg_filter *member = group_member(data, wanted->source);
    const vxg_info *grid = &member->outputs->info;
    sample value = {0};
    if (wanted->code == OP_SPACING)
        value.f64 = grid->spacing[wanted->element];
    else if (wanted->code == OP_SIZE)
        value.i64 = grid->size[wanted->element];
    else if (wanted->code == OP_DIRECTION)
        value.f64 = grid->direction[wanted->element / VXG_AXES][wanted->element % VXG_AXES];
    else
        number_store(member->values[wanted->parameter].numbers[wanted->element], wanted->type,
                     &value);
    return value;
}

vxg_status group_invoke(vxg_job *job, node *root, invocation *call)
{
    leaves list;
    list_leaves(root, &list);
    TRY(find_program(job, root, &list));
    TRY(measured_fetch(root, &root->filter->cache.program));
    TRY(invocation_init(call, &root->filter->cache.program, uniform_value, root));
    if (job->side == ON_HOST)
        TRY(invocation_prepare(call, region_voxels(&root->outputs->region)));
    for (int i = 0; i < list.count; i++) {
        vxg_image *piece = job_input_piece(job, list.items[i].input);
        if (!piece)
            return vxg_job_status(job);
        TRY(image_acquire(piece, job->queue, job->side, TO_READ, &call->images[i]));
    }
    return measured_compute(job, root, call);
}

const vxg_image *group_spare_input(node *root)
{
    const vxg_info *result = &root->filter->outputs->info;
    if (root->group.core || (!root->group.per_sample && result->components > 1))
        return NULL;
    leaves list;
    list_leaves(root, &list);
    for (int i = 0; i < list.count; i++) {
        const node_input *input = list.items[i].input;
        const vxg_info *read = &input->from->outlet->info;
        if (read->components == result->components &&
            vxg_type_size(read->type) == vxg_type_size(result->type) &&
            input_is_spare(input, list.items[i].readers))
            return input->from->result->image;
    }
    return NULL;
}
