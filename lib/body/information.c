#include "body/information.h"

#include "body/body.h"
#include "core/compatibility.h"
#include "core/info.h"
#include "core/region.h"
#include "core/type.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(...) vxg_fail(VXG_ERROR_ARGUMENT, __VA_ARGS__)

enum { LARGEST_RADIUS = 16383, MOST_PASSES = 8, MOST_COMPONENTS = 4096 };

void body_free(body *self)
{
    for (int i = 0; self && i < self->arguments.count; i++) {
        free(self->arguments.items[i].values);
        vxg_object_unref(self->arguments.items[i].transform);
    }
    if (self)
        free(self->arguments.items);
    free(self);
}

body *body_of(vxg_filter *filter)
{
    if (!filter->body && !(filter->body = calloc(1, sizeof *filter->body)))
        error_no_memory();
    filter->free_body = body_free;
    return filter->body;
}

vxg_traversal *vxg_job_traversal(vxg_job *job)
{
    if (!job_allows(job, __func__, INFORMING) ||
        !job_check(job, job->filter->body ? VXG_OK : REFUSE("%s needs a body", __func__)))
        return NULL;
    return &job->filter->body->traversal;
}

vxg_status body_begin_information(vxg_filter *filter)
{
    body *self = body_of(filter);
    if (!self)
        return VXG_ERROR_MEMORY;
    if (is_composite(filter)) {
        pipeline_destroy(filter->inner);
        filter->inner = NULL;
        filter->hooks.generate_pipeline = NULL;
    }
    if (self->role != WHOLE_FILTER)
        return VXG_OK;
    const vxg_traversal *given = filter->type->traversal;
    self->traversal = *given;
    const vxg_info *first = filter->input_infos[0];
    for (int which = 0; which < filter->type->outputs; which++) {
        vxg_info *output = &filter->outputs[which].info;
        if (given->bins && which == filter->type->outputs - 1)
            *output = VXG_INFO(.type = output->type, .dimension = 1, .size = {given->bins});
        if (given->output_type != VXG_ANY_TYPE)
            output->type = given->output_type;
        if (given->components <= VXG_AS_INPUT)
            continue;
        output->kind = VXG_KIND_VECTOR;
        output->components = given->components == VXG_ONE_PER_AXIS && first
                                 ? first->dimension
                                 : max_i64(given->components, 1);
    }
    return VXG_OK;
}

/* ---- What follows from the text and the grids ---- */

static vxg_status check_traversal(const vxg_traversal *given)
{
    TRY(CHECK_RESERVED("its traversal", given));
    if (!given->body || !given->body->f32[0] || (given->finish && given->finish->f32[0]))
        return REFUSE("its traversal needs a VXG_BODY as body, and a VXG_FINISH or NULL as finish");
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (given->radius[axis] < 0 || given->radius[axis] > LARGEST_RADIUS)
            return REFUSE("a radius of %" PRId64 " is outside 0 to %d", given->radius[axis],
                          LARGEST_RADIUS);
    if ((unsigned)given->border > VXG_BORDER_PERIODIC ||
        (given->real && given->real != VXG_F32 && given->real != VXG_F64) || given->sums < 0 ||
        given->passes < 0 || given->passes > MOST_PASSES ||
        !(given->largest_weight >= 0 && given->largest_weight < 1e200))
        return REFUSE("its traversal has a wrong border, real, sums, passes or largest_weight");
    return VXG_OK;
}

static void number_kinds(body *self, declared_kind first, declared_kind last)
{
    for (int i = 0; i < self->source.count; i++) {
        declared_kind kind = self->source.parameters[i].kind;
        if (kind < first || kind > last)
            continue;
        self->minima |= kind == A_MINIMUM ? 1U << self->totals : 0;
        self->maxima |= kind == A_MAXIMUM ? 1U << self->totals : 0;
        self->total_of[i] = self->totals;
        self->totals += kind == SUMS           ? (int)min_i64(self->traversal.sums, MOST_TOTALS + 1)
                        : kind == SOME_MOMENTS ? VXG_BODY_WORDS
                                               : 1;
    }
}

static vxg_status number_totals(body *self)
{
    self->totals = 0;
    self->minima = self->maxima = 0;
    /* Extremes come first, so that their sets fit into a word. */
    number_kinds(self, A_MINIMUM, A_MAXIMUM);
    self->first_moments = self->totals;
    number_kinds(self, SOME_MOMENTS, SOME_MOMENTS);
    self->first_sum = self->totals;
    number_kinds(self, A_SUM, SUMS);
    return self->totals <= MOST_TOTALS ? VXG_OK
                                       : REFUSE("a body has at most %d totals", MOST_TOTALS);
}

static vxg_status count_components(const body *self, const vxg_info *image, const char *what,
                                   int which, int *components)
{
    bool takes_each = self->traversal.components == VXG_EACH_COMPONENT;
    if (takes_each && image->components != self->interleaved)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %" PRId64 " components and %s%d has %" PRId64,
                        self->interleaved, what, which, image->components);
    *components = takes_each ? 1 : (int)image->components;
    return takes_each || image->components <= MOST_COMPONENTS
               ? VXG_OK
               : vxg_fail(VXG_ERROR_UNSUPPORTED, "%s%d has over %d components", what, which,
                          MOST_COMPONENTS);
}

static vxg_status find_images(body *self, const vxg_filter *filter)
{
    const body_source *source = &self->source;
    const vxg_filter_type *type = filter->type;
    if (type->inputs + type->optional_inputs > VXG_BODY_IMAGES || type->outputs > VXG_BODY_IMAGES)
        return REFUSE("a body has at most %d inputs and as many outputs", VXG_BODY_IMAGES);
    if (merged_outputs(self) > type->outputs)
        return REFUSE("its body adds to bins, and so needs an output");
    const vxg_info *first = filter->input_infos[0];
    self->interleaved =
        first && self->traversal.components == VXG_EACH_COMPONENT ? first->components : 1;
    unsigned connected = 0;
    for (int input = 0; input < VXG_BODY_IMAGES; input++) {
        const vxg_info *info = input < filter->input_count ? filter->input_infos[input] : NULL;
        connected |= info ? 1U << input : 0;
        self->input_components[input] = info ? (int)min_i64(info->components, INT_MAX) : 0;
        if (info && has(source->read | source->read_as_integers, input))
            TRY(count_components(self, info, "in", input, &self->input_components[input]));
    }
    self->read = source->read & connected;
    self->read_as_integers = source->read_as_integers & connected;
    self->reaching = source->reaching & connected;
    self->sampled = source->sampled & connected;
    self->images = type->outputs - merged_outputs(self);
    self->written = (1U << self->images) - 1;
    self->written_as_integers = source->written_as_integers & self->written;
    if (self->written_as_integers & source->written)
        return REFUSE("its body has both OUT and OUT_INTEGER for one output");
    for (int output = 0; output < type->outputs; output++)
        self->outputs[output] = filter->outputs[output].info;
    for (int output = 0; output < self->images; output++)
        TRY(count_components(self, &self->outputs[output], "output ", output,
                             &self->output_components[output]));
    return VXG_OK;
}

static bool has_size(const vxg_info *image, const vxg_info *grid, int ignored_axis)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (axis != ignored_axis && image->size[axis] != grid->size[axis])
            return false;
    return true;
}

/* A row, a slice or a volume stands for all. */
static bool covers(const vxg_info *input, const vxg_info *grid)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (input->size[axis] != grid->size[axis] && (axis == 0 || input->size[axis] > 1))
            return false;
    return true;
}

static bool is_only_f32(const body *self)
{
    return !self->traversal.body->f64[0];
}

static vxg_status find_grid(body *self, const vxg_filter *filter)
{
    const vxg_info *first = filter->input_infos[0];
    if (self->images == 0 && !first)
        return REFUSE("its body has neither an output nor in0 to go over");
    self->grid = self->images == 0 || (self->source.is_line && first) ? *first : self->outputs[0];
    const vxg_info *grid = &self->grid;
    int axis = self->traversal.axis;
    for (int along = grid->dimension; along < VXG_AXES; along++)
        self->traversal.radius[along] = 0;
    if (self->source.is_line && (axis < 0 || axis >= grid->dimension))
        return REFUSE("there is no axis %d in an image of %d", axis, grid->dimension);
    if (self->source.is_line && (accumulates(self) || self->reaching))
        return REFUSE("a body with STATE or KEPT has no totals, bins or neighbours");
    if (self->traversal.components == VXG_EACH_COMPONENT &&
        (self->traversal.radius[0] > 0 || (self->source.is_line && axis == 0)))
        return REFUSE("with VXG_EACH_COMPONENT, a body has no neighbours or lines along x");
    self->projects = self->source.is_line && self->outputs[0].size[axis] == 1;
    for (int output = 0; output < self->images; output++)
        if (!has_size(&self->outputs[output], self->outputs, -1) ||
            !has_size(self->outputs, grid, self->projects ? axis : -1))
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "output %d has another size than its body goes over", output);
    for (int input = 0; input < filter->input_count; input++) {
        const vxg_info *info = filter->input_infos[input];
        if (has(self->read | self->read_as_integers, input) && !covers(info, grid))
            return vxg_fail(VXG_ERROR_MISMATCH, "in%d has the size %s, and must have %s", input,
                            info_format_size(info->dimension, info->size).text,
                            info_format_size(grid->dimension, grid->size).text);
        if (!has(self->sampled, input))
            continue;
        if (info->dimension > grid->dimension)
            return vxg_fail(VXG_ERROR_MISMATCH, "in%d has %d axes, and must have at most %d", input,
                            info->dimension, grid->dimension);
        /* INTERPOLATE counts voxels in floats, and samples in 32 bits. */
        bool is_interpolated = has(self->source.interpolated, input);
        for (int along = 0; along < info->dimension; along++)
            if (info->size[along] >= (is_interpolated ? 1 << 24 : INT32_MAX))
                return vxg_fail(VXG_ERROR_UNSUPPORTED, "in%d is too long to be sampled", input);
        if (is_interpolated && vxg_info_samples(info) > INT32_MAX)
            return vxg_fail(VXG_ERROR_UNSUPPORTED, "in%d has over 2^31 samples to interpolate",
                            input);
    }
    if (is_only_f32(self) && self->source.counts_axes && grid->dimension != 2 &&
        grid->dimension != 3)
        return REFUSE("a VXG_BODY_F32 takes 2 or 3 axes, and not %d", grid->dimension);
    self->grid.size[0] *= self->interleaved;
    return VXG_OK;
}

static vxg_type choose_real(const body *self, const vxg_filter *filter)
{
    if (is_only_f32(self))
        return VXG_F32;
    bool is_narrow = true;
    for (int input = 0; input < filter->input_count; input++)
        if (has(self->read | self->sampled, input))
            is_narrow &= vxg_stencil_type(filter->input_infos[input]->type, VXG_F32) == VXG_F32;
    for (int output = 0; output < self->images; output++)
        if (!has(self->written_as_integers, output))
            is_narrow &= vxg_stencil_type(self->outputs[output].type, VXG_F32) == VXG_F32;
    return self->traversal.real ? self->traversal.real : is_narrow ? VXG_F32 : VXG_F64;
}

static vxg_status check_measurements(const body *self, const vxg_filter *filter)
{
    if (lists_totals(self)) {
        const vxg_info *list = &self->outputs[self->images];
        return filter->type->measurements || self->finish.body || list->type != VXG_F64 ||
                       vxg_info_samples(list) != self->totals
                   ? REFUSE("a list of totals needs an f64 for each of the %d, and no "
                            "measurements or finish",
                            self->totals)
                   : VXG_OK;
    }
    if (!filter->type->measurements != !self->totals)
        return REFUSE("its body needs totals if the filter has measurements, and only then");
    for (int i = 0; !self->finish.body && i < filter_measurement_count(filter); i++)
        if (body_measured_total(self, filter, i) < 0)
            return REFUSE("its body has no total for the measurement %s, and there is no finish",
                          filter->type->measurements[i]);
    return VXG_OK;
}

/* ---- Whole or split ---- */

/* Beside whole images, the filters around it need room for their pieces. */
static const double MOST_OF_THE_MEMORY = 0.25;

static bool is_better_split(const body *self, const vxg_filter *filter)
{
    const vxg_filter *outermost = filter;
    while (is_part_of_composite(outermost))
        outermost = outermost->pipeline->owner;
    const update *current = outermost->pipeline->update;
    if (!accumulates(self) || outermost->pipeline->owner)
        return false;
    double bytes = 0;
    for (int input = 0; input < filter->input_count; input++)
        bytes +=
            filter->input_infos[input] ? (double)vxg_info_bytes(filter->input_infos[input]) : 0;
    for (int output = 0; output < self->images; output++)
        bytes += (double)vxg_info_bytes(&self->outputs[output]);
    vxg_context *context = queue_of(filter)->context;
    bytes /= MOST_OF_THE_MEMORY;
    return (current && current->team) || !pool_could_hold(context, ON_HOST, bytes) ||
           (context_uses_device(context) && !pool_could_hold(context, ON_DEVICE, bytes));
}

bool body_is_outdated(vxg_filter *filter)
{
    const body *self = filter->body;
    return self && filter->stamps.informed && self->role == WHOLE_FILTER &&
           self->is_split != is_better_split(self, filter);
}

static vxg_status analyse(body *self, vxg_filter *filter)
{
    TRY(check_traversal(&self->traversal));
    TRY(source_read(&self->source, self->traversal.body));
    TRY(source_read(&self->finish, self->traversal.finish));
    TRY(number_totals(self));
    for (int output = 0; output < filter->type->outputs; output++)
        TRY(info_accept(&filter->outputs[output].info, &filter->outputs[output].info));
    TRY(find_images(self, filter));
    TRY(find_grid(self, filter));
    TRY(check_measurements(self, filter));
    TRY(body_check_arguments(filter));
    self->has_own_request = filter->type->generate_input_requested_region;
    self->real = choose_real(self, filter);
    self->is_split = is_better_split(self, filter);
    if (accumulates(self))
        body_lay_out_partials(self);
    return body_dry_run(filter);
}

static void describe_step(const body *self, vxg_filter *filter)
{
    for (int output = 0; output < filter->type->outputs; output++)
        filter->outputs[output].info =
            self->outputs[self->role == ONLY_MERGING ? self->images : output];
    if (self->role == ONLY_PARTIALS)
        filter->outputs->info = VXG_INFO(.type = VXG_U64, .dimension = 2,
                                         .size = {self->partials.row_words, self->partials.rows});
}

vxg_status body_end_information(vxg_filter *filter)
{
    body *self = filter->body;
    const vxg_filter_type *type = filter->type;
    if (self->role == WHOLE_FILTER)
        TRY(analyse(self, filter));
    else
        describe_step(self, filter);
    bool is_split = self->role == WHOLE_FILTER && self->is_split;
    bool streams = self->role == ONLY_PARTIALS || !accumulates(self);
    bool has_fast_path = type->generate_data || type->gpu_generate_data;
    filter->hooks = (filter_hooks){
        .request = streams ? body_request : NULL,
        .generate = {body_generate, body_generate},
        .generate_pipeline = is_split ? body_split : NULL,
        .fuses = !lists_totals(self) && (!has_fast_path || (type->flags & VXG_FUSES)),
        .is_repeatable = !type->gpu_generate_data || (type->flags & VXG_REPEATABLE),
        .fails_late = self->source.can_fail || self->finish.can_fail};
    if (is_split)
        cache_drop_results(filter);
    return VXG_OK;
}
