#include "plan/plan.h"

#include "plan/fusion.h"

#include <stdlib.h>
#include <string.h>

/* A node and its arrays are one allocation. It takes over `old`, which may be NULL. */
static node *new_node(vxg_filter *filter, node *old)
{
    size_t inputs = (size_t)filter->input_count, outputs = (size_t)filter->type->outputs;
    size_t bytes = sizeof *old + outputs * sizeof(node_output) + inputs * sizeof(node_input);
    bool fits = old && old->input_count == (int)inputs && old->output_count == (int)outputs;
    if (!fits)
        free(old);
    node *made = fits ? memset(old, 0, bytes) : calloc(1, bytes);
    if (!made) {
        error_no_memory();
        return NULL;
    }
    made->filter = filter;
    made->first = made->root = made;
    made->input_count = (int)inputs;
    made->output_count = (int)outputs;
    made->outputs = (node_output *)(made + 1);
    made->inputs = (node_input *)(made->outputs + outputs);
    for (size_t i = 0; i < outputs; i++) {
        made->outputs[i].node = made;
        made->outputs[i].outlet = &filter->outputs[i];
    }
    return made;
}

static void connect_inputs(const plan *self, node *reader)
{
    for (int i = 0; i < reader->input_count; i++) {
        outlet_link from = reader->filter->inputs[i];
        reader->inputs[i].from =
            from.filter ? plan_find_output(self, outlet_at(from)->actual) : NULL;
    }
}

vxg_status plan_add(plan *self, vxg_filter *filter, node **added)
{
    node *made =
        new_node(filter, self->unused.count ? self->unused.items[--self->unused.count] : NULL);
    if (!made || LIST_ADD(self->nodes, made) != VXG_OK) {
        free(made);
        return VXG_ERROR_MEMORY;
    }
    made->number = self->nodes.count - 1;
    FOR_EACH_OUTPUT (output, made) {
        output->number = self->output_count++;
        output->result = &output->outlet->cache.result;
    }
    *added = made;
    return VXG_OK;
}

node *plan_find(const plan *self, const vxg_filter *filter)
{
    node *found = filter->place < self->nodes.count ? self->nodes.items[filter->place] : NULL;
    return found && found->filter == filter ? found : NULL;
}

node_output *plan_find_output(const plan *self, outlet_link link)
{
    return &plan_find(self, link.filter)->outputs[link.output];
}

vxg_status plan_add_twin(node *of, node **added)
{
    node *made = new_node(of->filter, NULL);
    if (!made)
        return VXG_ERROR_MEMORY;
    made->number = of->number;
    made->first = of->first;
    for (int i = 0; i < made->input_count; i++)
        made->inputs[i].from = of->inputs[i].from;
    for (int i = 0; i < made->output_count; i++) {
        made->outputs[i].number = of->outputs[i].number;
        made->outputs[i].result = &made->outputs[i].own_result;
    }
    while (of->twin)
        of = of->twin;
    *added = of->twin = made;
    return VXG_OK;
}

static void free_twins(node *first)
{
    for (node *twin = first->twin, *next; twin; twin = next) {
        next = twin->twin;
        FOR_EACH_OUTPUT (output, twin)
            vxg_image_unref(output->own_result.image);
        free(twin);
    }
    first->twin = NULL;
}

void plan_reset(plan *self)
{
    self->running.count = self->steps.count = 0;
    FOR_EACH_NODE (one, self->nodes) {
        free_twins(one);
        connect_inputs(self, one);
        one->is_needed = one->runs = false;
        FOR_EACH_OUTPUT (output, one) {
            output->is_wanted = output->may_be_repeated = false;
            output->is_held = output->is_pinned;
            output->region = output->result->region;
            output->destination = NULL;
            output->readers = 0;
        }
    }
}

void plan_clear(plan *self)
{
    while (self->nodes.count > 0) {
        node *one = self->nodes.items[--self->nodes.count];
        free_twins(one);
        if (LIST_ADD(self->unused, one) != VXG_OK)
            free(one);
    }
    self->output_count = self->running.count = self->steps.count = 0;
}

void plan_free(plan *self)
{
    FOR_EACH_NODE (one, self->nodes) {
        free_twins(one);
        free(one);
    }
    FOR_EACH_NODE (one, self->unused)
        free(one);
    free((void *)self->unused.items);
    free((void *)self->nodes.items);
    free((void *)self->running.items);
    free((void *)self->steps.items);
}

void node_drop_results(node *self)
{
    if (self == self->first)
        cache_drop_results(self->filter);
    FOR_EACH_OUTPUT (output, self)
        image_set(&output->result->image, NULL);
}

/* ---- Steps ---- */

void visit_step(node *root, step_visitor *visitor, void *data)
{
    node *core = root->group.core;
    for (int input = 0; core && input < core->input_count; input++)
        if (core->inputs[input].is_fused)
            visit_step(core->inputs[input].from->node, visitor, data);
    if (core && !has_formula(core->filter))
        visitor(core, data);
    for (node *member = root->group.first; member; member = member->next_member)
        visitor(member, data);
}

bool is_read_from_memory(const node *reader, const node_input *input)
{
    return input->from && !input->is_fused &&
           !(input->from->node->runs && input->from->node->root == reader->root);
}

static void note_reads(node *reader, void *data)
{
    (void)data;
    FOR_EACH_INPUT (input, reader) {
        if (!is_read_from_memory(reader, input))
            continue;
        if (!input->from->first_read[reader->side])
            input->from->first_read[reader->side] = input;
        input->from->last_read = input;
    }
}

static bool leads_a_step(const node *one)
{
    return one->root == one && !one->group.is_absorbed;
}

/* Such a filter may read a file that a step of the same update replaces. */
static bool is_source_step(const node *one)
{
    return leads_a_step(one) && !one->group.first && one->input_count == 0;
}

/* Upstream first, except that all sources come before the first filter with an effect. */
static vxg_status order_steps(plan *self)
{
    bool has_all_sources = false;
    for (int i = 0; i < self->running.count; i++) {
        node *one = self->running.items[i];
        if (!leads_a_step(one) || (has_all_sources && is_source_step(one)))
            continue;
        if (one->output_count == 0 && !measures(one->filter) && !has_all_sources) {
            for (int later = i + 1; later < self->running.count; later++)
                if (is_source_step(self->running.items[later]))
                    TRY(LIST_ADD(self->steps, self->running.items[later]));
            has_all_sources = true;
        }
        TRY(LIST_ADD(self->steps, one));
    }
    return VXG_OK;
}

vxg_status plan_make_steps(plan *self, bool fuses, bool keeps_shared)
{
    self->running.count = self->steps.count = 0;
    FOR_EACH_NODE (first, self->nodes) {
        for (node *one = first; one; one = one->twin) {
            start_group(one, keeps_shared);
            FOR_EACH_OUTPUT (output, one)
                output->first_read[ON_HOST] = output->first_read[ON_DEVICE] = output->last_read =
                    NULL;
            if (one->runs)
                TRY(LIST_ADD(self->running, one));
        }
    }
    if (fuses)
        fuse_groups(&self->running);
    TRY(order_steps(self));
    FOR_EACH_NODE (root, self->steps)
        visit_step(root, note_reads, NULL);
    return VXG_OK;
}
