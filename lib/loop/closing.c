/* Makes one filter of a loop: its filters move into an inner pipeline, and what they read from
 * outside becomes its inputs and parameters. */
#include "loop/loop.h"
#include "pipeline/parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(...) vxg_fail(VXG_ERROR_ARGUMENT, __VA_ARGS__)

/* ---- Which filters lie inside. They name the inner pipeline before they move there. ---- */

static void put_outside(vxg_filter *filter, vxg_pipeline *around)
{
    if (!filter || filter->pipeline == around)
        return;
    filter->pipeline = around;
    for (int input = 0; input < filter->input_count; input++)
        put_outside(filter->inputs[input].filter, around);
    for (int position = 0; position < filter->parameter_count; position++)
        put_outside(filter->values[position].follows, around);
}

/* Only outside does an update notice that an image or a file has changed. */
static bool is_source(const vxg_filter *filter)
{
    return filter->type == &image_source_type || filter->type == &inner_source_type ||
           (filter->type->is_outdated && filter->input_count == 0);
}

static void choose_inside(const vxg_loop *self, vxg_pipeline *around, vxg_pipeline *inner)
{
    for (int i = around->filters.count - 1; around->filters.items[i] != self->marker; i--)
        if (!is_source(around->filters.items[i]))
            around->filters.items[i]->pipeline = inner;
    for (int i = 0; i < self->variable_count; i++)
        put_outside(self->inputs[i].filter, around);
    for (int i = 0; i < self->scalar_count; i++)
        put_outside(self->scalars[i]->values->follows, around);
    for (int i = 0; i < self->variable_count; i++)
        self->sources[i]->pipeline = inner;
    for (int i = 0; i < self->scalar_count; i++)
        self->scalars[i]->pipeline = inner;
}

static bool reads_from(const vxg_filter *filter, const vxg_pipeline *pipeline)
{
    bool reads = false;
    for (int input = 0; input < filter->input_count; input++)
        reads |= filter->inputs[input].filter && filter->inputs[input].filter->pipeline == pipeline;
    for (int position = 0; position < filter->parameter_count; position++)
        reads |= filter->values[position].follows &&
                 filter->values[position].follows->pipeline == pipeline;
    return reads;
}

static vxg_status check_border(const vxg_loop *self, const vxg_pipeline *around,
                               const vxg_pipeline *inner)
{
    for (int i = 0; i < around->filters.count; i++) {
        const vxg_filter *filter = around->filters.items[i];
        if (filter->pipeline != inner && reads_from(filter, inner))
            return REFUSE("%s runs before the loop, but reads what the loop computes",
                          filter->type->name);
        if (filter->pipeline == inner && filter->type->outputs == 0 && !measures(filter))
            return REFUSE("%s cannot be part of a loop", filter->type->name);
    }
    for (int i = 0; i < self->variable_count; i++)
        if (!self->next[i].filter || self->inputs[i].filter->pipeline == inner)
            return REFUSE(
                "a loop's variable needs a start from before the loop, and a vxg_loop_next");
    for (int i = 0; i < self->scalar_count; i++)
        if (!self->next_scalars[i].filter || reads_from(self->scalars[i], inner))
            return REFUSE(
                "a loop's scalar needs a start from before the loop, and a vxg_loop_next_scalar");
    vxg_filter *targets[LOOP_TARGETS];
    int count = loop_list_targets(self, true, targets);
    for (int i = 0; i < count; i++)
        if (targets[i]->pipeline != inner)
            return REFUSE("%s runs before the loop, so it gives no next value and no report",
                          targets[i]->type->name);
    return self->variable_count + self->report_count
               ? VXG_OK
               : REFUSE("a loop needs a variable or a report");
}

/* ---- What crosses the border ---- */

static vxg_status take_input(vxg_loop *self, vxg_filter *reader, int input)
{
    const outlet_link from = reader->inputs[input];
    int found = self->variable_count;
    while (found < self->input_count && outlet_at(self->inputs[found]) != outlet_at(from))
        found++;
    if (found == self->input_count)
        TRY(loop_add_input(self, from));
    self->sources[found]->pipeline = reader->pipeline;
    return vxg_connect(reader, input, self->sources[found], 0);
}

static vxg_status take_follower(vxg_loop *self, vxg_filter *follower, int position)
{
    if (self->follower_count == LOOP_FOLLOWERS)
        return REFUSE("a loop follows at most %d results from outside", LOOP_FOLLOWERS);
    const int added = self->follower_count++;
    vxg_parameter *copy = &self->parameters[FIRST_FOLLOWED + added];
    self->followers[added].filter = follower;
    self->followers[added].position = position;
    snprintf(self->followers[added].name, sizeof self->followers->name, "followed_%d", added);
    *copy = follower->type->parameters[position];
    copy->name = self->followers[added].name;
    copy->flags = copy->flags & (VXG_LIST | VXG_PER_AXIS) ? VXG_LIST : 0;
    copy->initial = NULL;
    copy->range = copy->kind == VXG_CHOICE ? copy->range : NULL;
    return VXG_OK;
}

static vxg_status take_crossings(vxg_loop *self, vxg_pipeline *around, vxg_pipeline *inner)
{
    for (int i = 0; i < around->filters.count; i++) {
        vxg_filter *filter = around->filters.items[i];
        for (int input = 0; filter->pipeline == inner && input < filter->input_count; input++)
            if (filter->inputs[input].filter && filter->inputs[input].filter->pipeline == around)
                TRY(take_input(self, filter, input));
        for (int position = 0; filter->pipeline == inner && position < filter->parameter_count;
             position++)
            if (filter->values[position].follows &&
                filter->values[position].follows->pipeline == around)
                TRY(take_follower(self, filter, position));
    }
    return list_make_room(&inner->filters.items, &inner->filters.capacity, around->filters.count,
                          sizeof(vxg_filter *))
               ? VXG_OK
               : VXG_ERROR_MEMORY;
}

/* ---- The loop's filter ---- */

static void move_inside(vxg_loop *self, vxg_pipeline *around, vxg_pipeline *inner)
{
    int kept = 0;
    for (int i = 0; i < around->filters.count; i++) {
        vxg_filter *filter = around->filters.items[i];
        filter->place = inner->filters.count;
        if (filter->pipeline == inner)
            inner->filters.items[inner->filters.count++] = filter;
        else if (filter != self->marker)
            around->filters.items[kept++] = filter;
    }
    around->filters.count = kept;
    self->marker->own_type = NULL;
    filter_free(self->marker);
    self->marker = NULL;
    self->job = NULL;
    for (int i = 0; i < self->input_count; i++)
        self->sources[i]->source.stands_for = i;
}

static void identify_link(hash *identity, const vxg_filter *filter, const char *name, int which)
{
    hash_add_integer(identity, (uint64_t)filter->place << 32 | (uint32_t)which);
    hash_add_string(identity, name);
}

/* By all that its inner pipeline does not show. */
static void identify(vxg_loop *self)
{
    hash *identity = &self->own.identity;
    hash_add_integer(identity, (uintptr_t)self->prepare);
    for (int i = 0; i < self->variable_count; i++)
        identify_link(identity, self->next[i].filter, "variable", self->next[i].output);
    for (int i = 0; i < self->scalar_count; i++)
        identify_link(identity, self->next_scalars[i].filter, self->next_scalars[i].name,
                      self->scalars[i]->place);
    for (int i = 0; i < self->report_count; i++)
        identify_link(identity, self->reports[i].filter, self->reports[i].name, -1);
    for (int i = 0; i < self->follower_count; i++)
        identify_link(identity, self->followers[i].filter, "follower", self->followers[i].position);
}

static void describe(vxg_loop *self)
{
    self->parameters[MOST_ITERATIONS] = (vxg_parameter){.name = "most_iterations", VXG_INTEGER};
    self->parameters[TOLERANCE] = (vxg_parameter){.name = "tolerance", VXG_REAL};
    for (int i = 0; i < self->report_count; i++)
        self->measurements[i] = self->reports[i].name;
    self->measurements[self->report_count] = "elapsed_iterations";
    self->own.type =
        (vxg_filter_type){.struct_size = sizeof(vxg_filter_type),
                          .name = "loop",
                          .inputs = self->input_count,
                          .outputs = self->variable_count,
                          .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
                          .parameters = self->parameters,
                          .measurements = self->report_count ? self->measurements : NULL,
                          .generate_output_information = loop_inform,
                          .generate_data = loop_generate,
                          .gpu_generate_data = loop_generate};
    identify(self);
}

/* The pipeline remembers what fails here. */
static void connect_loop(const vxg_loop *self, vxg_filter *made)
{
    vxg_set_integer(made, "most_iterations", self->most_iterations);
    vxg_set_real(made, "tolerance", self->tolerance);
    for (int i = 0; i < self->input_count; i++)
        vxg_connect(made, i, self->inputs[i].filter, self->inputs[i].output);
    for (int i = 0; i < self->follower_count; i++) {
        parameter_value *value = &self->followers[i].filter->values[self->followers[i].position];
        vxg_set_measured(made, self->followers[i].name, value->follows, value->result);
        parameter_follow(value, NULL, NULL);
    }
}

vxg_status loop_close(vxg_loop *self, vxg_filter **made)
{
    vxg_pipeline *around = self->marker->pipeline, *inner = pipeline_new_inner(self->marker);
    if (!inner)
        return VXG_ERROR_MEMORY;
    choose_inside(self, around, inner);
    vxg_status status = check_border(self, around, inner);
    if (status != VXG_OK || (status = take_crossings(self, around, inner)) != VXG_OK) {
        for (int i = 0; i < around->filters.count; i++)
            around->filters.items[i]->pipeline = around;
        pipeline_destroy(inner);
        return status;
    }
    move_inside(self, around, inner);
    describe(self);
    inner->is_loop = true;
    inner->owner = *made = pipeline_add_own(around, &self->own);
    if (!*made) {
        inner->owner = around->owner;
        pipeline_destroy(inner);
        return vxg_last_status();
    }
    (*made)->inner = inner;
    connect_loop(self, *made);
    return error_restore(&around->sticky_error);
}
