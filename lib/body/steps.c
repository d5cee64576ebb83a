/* Filters that have a body and no descriptor: the steps of a composite, and the parts of a filter
 * that is split. */
#include "body/body.h"
#include "pipeline/parameters.h"

#include <stdlib.h>
#include <string.h>

/* A descriptor with all that it points to. */
typedef struct step_type {
    own_type own;
    vxg_traversal traversal;
    body_source source, finish;
    vxg_parameter parameters[2 * VXG_BODY_PARAMETERS + 1];
    const char *measurements[VXG_BODY_PARAMETERS + 1];
} step_type;

static vxg_status give_real_outputs(vxg_job *job)
{
    const vxg_filter *filter = job->filter;
    for (int output = 0; !filter->type->traversal->output_type && output < filter->type->outputs;
         output++)
        filter->outputs[output].info.type =
            filter->input_infos[0]->type == VXG_F64 ? VXG_F64 : VXG_F32;
    return VXG_OK;
}

static step_type *new_step_type(const vxg_traversal *traversal, int inputs)
{
    step_type *made = calloc(1, sizeof *made);
    if (!made) {
        error_no_memory();
        return NULL;
    }
    made->traversal = *traversal;
    made->own.type = (vxg_filter_type){.struct_size = sizeof(vxg_filter_type),
                                       .name = traversal->body->name,
                                       .optional_inputs = inputs,
                                       .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
                                       .traversal = &made->traversal};
    return made;
}

static void connect_all(vxg_filter *step, int count, vxg_filter *const *inputs)
{
    for (int input = 0; step && input < count; input++)
        if (inputs[input])
            vxg_connect(step, input, inputs[input], 0);
}

/* ---- The steps of a composite ---- */

static bool is_length_of_a_list(const body_source *source, const char *name)
{
    for (const declared *one = source->parameters; one < source->parameters + source->count; one++)
        if (is_table(one->kind) && strncmp(name, one->name, strlen(one->name)) == 0 &&
            strcmp(name + strlen(one->name), "_count") == 0)
            return true;
    return false;
}

static void declare_parameters(step_type *self, const body_source *source,
                               const vxg_filter_type *composite)
{
    int count = 0, measurements = 0;
    while (self->parameters[count].name)
        count++;
    for (const declared *one = source->parameters; one < source->parameters + source->count;
         one++) {
        if (self->finish.body ? one->kind == A_RESULT : is_total(one->kind))
            self->measurements[measurements++] = one->name;
        bool is_known = source == &self->finish && source_find(&self->source, one->name) >= 0;
        if (one->kind >= A_SUM || is_known || is_length_of_a_list(source, one->name))
            continue;
        int own = parameter_position(composite, one->name);
        unsigned flags = own >= 0              ? composite->parameters[own].flags
                         : is_table(one->kind) ? VXG_LIST
                                               : 0;
        self->parameters[count++] =
            one->kind == A_POINT_MAP
                ? (vxg_parameter){one->name, VXG_OBJECT, flags, .object_type = &vxg_transform_type}
                : (vxg_parameter){one->name, VXG_REAL, flags, .help = NULL};
    }
}

static void identify(step_type *self, int inputs)
{
    const vxg_traversal *given = &self->traversal;
    const uint64_t words[] = {(uintptr_t)given->body,
                              (uintptr_t)given->finish,
                              (uintptr_t)given->source,
                              given->border,
                              given->real,
                              given->output_type,
                              (uint64_t)given->components,
                              (uint64_t)given->sums,
                              (uint64_t)given->axis,
                              (uint64_t)given->passes,
                              (uint64_t)given->bins,
                              (uint64_t)inputs};
    hash_add(&self->own.identity, words, sizeof words);
    hash_add(&self->own.identity, given->radius, sizeof given->radius);
    hash_add(&self->own.identity, &given->largest_weight, sizeof given->largest_weight);
}

static vxg_status describe(step_type *self, const vxg_filter_type *composite, int inputs)
{
    vxg_filter_type *type = &self->own.type;
    TRY(source_read(&self->source, self->traversal.body));
    TRY(source_read(&self->finish, self->traversal.finish));
    declare_parameters(self, &self->source, composite);
    declare_parameters(self, &self->finish, composite);
    for (unsigned written = self->source.written | self->source.written_as_integers; written;
         written >>= 1)
        type->outputs++;
    if (type->outputs == VXG_BODY_IMAGES)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "%s must number its outputs by literals, or have a descriptor", type->name);
    const bool is_listed = self->traversal.bins > 0 && !self->source.has_bins;
    type->outputs += self->source.has_bins || is_listed;
    type->inputs = 1;
    type->optional_inputs = inputs - 1;
    type->parameters = self->parameters;
    type->measurements = self->measurements[0] && !is_listed ? self->measurements : NULL;
    type->generate_output_information = give_real_outputs;
    identify(self, inputs);
    return VXG_OK;
}

vxg_filter *vxg_job_add_body_over(vxg_job *job, const vxg_traversal *traversal, int count,
                                  vxg_filter *const *inputs)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    if (!inner || !job_check(job, traversal && traversal->body && count > 0 && inputs
                                      ? VXG_OK
                                      : error_null("vxg_job_add_body", "the body or its inputs")))
        return NULL;
    step_type *type = new_step_type(traversal, count);
    if (!type || !job_check(job, describe(type, job->filter->type, count))) {
        job_check(job, vxg_last_status());
        free(type);
        return NULL;
    }
    vxg_filter *step = pipeline_add_own(inner, &type->own);
    connect_all(step, count, inputs);
    for (int position = 0; step && position < step->parameter_count; position++) {
        const char *name = step->type->parameters[position].name;
        if (parameter_position(job->filter->type, name) >= 0)
            vxg_job_forward(job, name, step, name);
    }
    return step;
}

/* ---- The parts of a filter that is split ---- */

static vxg_filter *add_part(vxg_job *job, body_role role, int outputs, int count,
                            vxg_filter *const *inputs)
{
    vxg_filter *whole = job->filter;
    step_type *type = new_step_type(&whole->body->traversal, count);
    if (type) {
        type->own.type.outputs = outputs;
        type->own.type.measurements = role == ONLY_MERGING ? whole->type->measurements : NULL;
        type->own.identity.low = stamp_now();
    }
    vxg_filter *part = type ? pipeline_add_own(whole->inner, &type->own) : NULL;
    body *copy = part ? body_of(part) : NULL;
    if (!copy) {
        job_check(job, vxg_last_status());
        return NULL;
    }
    *copy = *whole->body;
    copy->role = role;
    copy->arguments.items = NULL;
    copy->arguments.count = copy->arguments.capacity = 0;
    job_check(job, body_copy_arguments(copy, whole));
    connect_all(part, count, inputs);
    return part;
}

vxg_status body_split(vxg_job *job)
{
    const body *self = job->filter->body;
    vxg_filter *inputs[VXG_BODY_IMAGES];
    int count = vxg_job_inputs(job);
    for (int input = 0; input < count; input++)
        inputs[input] = vxg_job_input_info(job, input) ? vxg_job_source(job, input) : NULL;
    vxg_filter *images =
        self->images ? add_part(job, ONLY_IMAGES, self->images, count, inputs) : NULL;
    vxg_filter *partials = add_part(job, ONLY_PARTIALS, 1, count, inputs);
    vxg_filter *merging = add_part(job, ONLY_MERGING, merged_outputs(self), 1, &partials);
    for (int output = 0; output < job->filter->type->outputs; output++)
        vxg_graft(job, output, output < self->images ? images : merging,
                  output < self->images ? output : 0);
    return vxg_job_status(job);
}
