#include "job/ports.h"

#include "core/region.h"
#include "job/measured.h"

#include <stdlib.h>

/* A group's images are numbered in the order in which its members' inputs first name them. */
typedef struct leaf {
    const vxg_filter *reader;
    int input;
    int readers;
} leaf;

typedef struct leaves {
    int count;
    leaf items[VXG_MAX_INPUTS];
} leaves;

static bool is_same_outlet(outlet_link a, outlet_link b)
{
    return a.filter == b.filter && a.output == b.output;
}

static outlet_link producer_of_leaf(const leaf *one)
{
    return producer_of(&one->reader->inputs[one->input]);
}

static bool is_inside(const vxg_filter *root, outlet_link producer)
{
    return producer.filter->runs && producer.filter->root == root;
}

static bool is_read_from_memory(const vxg_filter *member, int input)
{
    const inlet *read = &member->inputs[input];
    return read->from.filter && !(input == 0 && member->traits.is_stencil) &&
           !is_inside(member->root, producer_of(read));
}

static int find_leaf(const leaves *list, outlet_link producer)
{
    int which = 0;
    while (which < list->count && !is_same_outlet(producer_of_leaf(&list->items[which]), producer))
        which++;
    return which;
}

static void list_leaves(const vxg_filter *root, leaves *list)
{
    list->count = 0;
    for (const vxg_filter *member = root->group.first; member; member = member->next_member) {
        for (int input = 0; input < member->input_count; input++) {
            if (!is_read_from_memory(member, input))
                continue;
            int which = find_leaf(list, producer_of(&member->inputs[input]));
            if (which == list->count)
                list->items[list->count++] = (leaf){member, input, 0};
            list->items[which].readers++;
        }
    }
}

/* -1 for a core with hooks, which is not among the members. */
static int member_number(const vxg_filter *root, const vxg_filter *wanted)
{
    int which = 0;
    for (const vxg_filter *member = root->group.first; member;
         member = member->next_member, which++)
        if (member == wanted)
            return which;
    return -1;
}

/* ---- Building the program ---- */

typedef struct builder {
    const vxg_filter *root, *member;
    const leaves *leaves;
    program *program;
    int *results; /* `width` steps for each member */
    size_t width;
} builder;

static int input_step(void *data, int input, int component)
{
    const builder *self = data;
    outlet_link producer = producer_of(&self->member->inputs[input]);
    instruction fetch = {.code = OP_GIVEN, .type = outlet_at(producer)->info.type};
    if (!is_inside(self->root, producer)) {
        fetch.code = OP_LOAD;
        fetch.source = find_leaf(self->leaves, producer);
        fetch.element = component;
    } else if (producer.filter->formula.text) {
        size_t member = (size_t)member_number(self->root, producer.filter);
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
        TRY(layout_of(whole, &outlet_at(producer_of_leaf(&self->leaves->items[i]))->info, &layout));
        TRY(LIST_ADD(built->images, layout));
    }
    TRY(layout_of(whole, &self->root->outputs->info, &built->result));

    formula_use use = {built, 0, whole->per_sample, input_step, self};
    int *results = self->results;
    for (self->member = whole->first; self->member; self->member = self->member->next_member) {
        results = self->results + (size_t)use.number * self->width;
        TRY(formula_lower(&self->member->formula, &self->member->traits, &use, results));
        use.number++;
    }
    for (int i = 0; i < built->result.components; i++)
        program_add(built, (instruction){.code = OP_STORE, .operands = {results[i]}, .element = i});
    TRY(program_finish(built));
    measured_mark(self->root, built);
    return VXG_OK;
}

static hash key_of(const vxg_filter *root, const leaves *list)
{
    hash key = {0};
    for (const vxg_filter *member = root->group.first; member; member = member->next_member) {
        hash_add(&key, &member->form, sizeof member->form);
        for (int position = 0; position < member->parameter_count; position++)
            if (member->values[position].source && root->side == ON_DEVICE)
                hash_add_string(&key, member->type->parameters[position].name);
        for (int input = 0; input < member->input_count; input++) {
            if (!member->inputs[input].from.filter)
                continue;
            outlet_link producer = producer_of(&member->inputs[input]);
            int wire = is_inside(root, producer) ? -2 - member_number(root, producer.filter)
                                                 : find_leaf(list, producer);
            hash_add_integer(&key, (uint64_t)wire);
        }
    }
    return key;
}

static vxg_status find_program(vxg_job *job, vxg_filter *root, const leaves *list)
{
    hash key = key_of(root, list);
    if (hash_equal(key, root->cached.key))
        return VXG_OK;
    program_free(&root->cached.program);
    root->cached.key = (hash){0};
    size_t width = root->group.per_sample ? 1 : (size_t)root->group.widest;
    builder self = {.root = root, .leaves = list, .program = &root->cached.program, .width = width};
    self.results = calloc((size_t)root->group.members * width, sizeof *self.results);
    vxg_status status = self.results ? lower_members(&self) : error_no_memory();
    free(self.results);
    TRY(status);
    root->cached.key = key;
    queue_count(job->queue, VXG_PLANS, 1);
    return VXG_OK;
}

vxg_status group_program(vxg_job *job, vxg_filter *root, const program **found)
{
    leaves list;
    list_leaves(root, &list);
    *found = &root->cached.program;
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

vxg_status group_invoke(vxg_job *job, vxg_filter *root, invocation *call)
{
    leaves list;
    list_leaves(root, &list);
    TRY(find_program(job, root, &list));
    TRY(measured_fetch(root, &root->cached.program));
    TRY(invocation_init(call, &root->cached.program, uniform_value, root));
    if (job->side == ON_HOST)
        TRY(invocation_prepare(call, region_voxels(&root->outputs->region)));
    for (int i = 0; i < list.count; i++) {
        vxg_image *piece = job_input_piece(job, list.items[i].reader, list.items[i].input);
        if (!piece)
            return vxg_job_status(job);
        TRY(image_acquire(piece, job->queue, job->side, TO_READ, &call->images[i]));
    }
    return measured_compute(job, root, call);
}

const vxg_image *group_spare_input(vxg_filter *root)
{
    const vxg_info *result = &root->outputs->info;
    if (root->group.core || (!root->group.per_sample && result->components > 1))
        return NULL;
    leaves list;
    list_leaves(root, &list);
    for (int i = 0; i < list.count; i++) {
        const inlet *input = &list.items[i].reader->inputs[list.items[i].input];
        const outlet *read = outlet_at(producer_of(input));
        if (read->info.components == result->components &&
            vxg_type_size(read->info.type) == vxg_type_size(result->type) &&
            input_is_spare(input, list.items[i].readers))
            return read->result;
    }
    return NULL;
}
