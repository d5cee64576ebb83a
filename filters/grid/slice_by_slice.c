/* One inner pipeline is updated for slice after slice. Each has no rotation,
 * and its origin is 0, so all share one grid and one plan. Slices are views, not copies. */
#include "strided_copy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_INPUTS = 4 };

static vxg_info slice_of(const vxg_info *image)
{
    vxg_info slice = VXG_INFO(.type = image->type, .dimension = image->dimension - 1,
                              .components = image->components, .kind = image->kind);
    for (int axis = 0; axis < slice.dimension; axis++)
        slice.size[axis] = image->size[axis], slice.spacing[axis] = image->spacing[axis];
    return slice;
}

static vxg_filter *last_of(const vxg_pipeline *pipeline)
{
    int count = 0;
    while (vxg_filter_at(pipeline, count))
        count++;
    return vxg_filter_at(pipeline, count - 1);
}

/* The sources come first. */
static vxg_status parse_chain(vxg_job *job, vxg_pipeline *inner)
{
    const char *text = vxg_job_text(job, "chain");
    const int inputs = vxg_job_inputs(job);
    for (int input = 0; input < inputs; input++) {
        char name[16];
        snprintf(name, sizeof name, "in%d", input);
        vxg_set_name(vxg_add_image(inner, NULL), name);
    }
    vxg_status status = vxg_parse(inner, text);
    if (status != VXG_OK)
        return status;
    vxg_filter *first = vxg_filter_at(inner, inputs), *last = last_of(inner);
    if (text[strspn(text, " \t\n")] != '@' && vxg_filter_type_of(first)->inputs > 0)
        status = vxg_connect(first, 0, vxg_filter_at(inner, 0), 0);
    for (int i = inputs; status == VXG_OK && vxg_filter_at(inner, i); i++) {
        const vxg_filter *each = vxg_filter_at(inner, i);
        if (each == last ? vxg_filter_type_of(each)->outputs == 0 : vxg_is_sink(each))
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "the chain must end in one image, so it cannot end in %s",
                            vxg_filter_type_of(each)->name);
    }
    return status;
}

/* Takes over the reference. */
static vxg_status feed(vxg_pipeline *inner, int input, vxg_image *slice)
{
    vxg_status status =
        slice ? vxg_set_image(vxg_filter_at(inner, input), slice) : vxg_last_status();
    vxg_image_unref(slice);
    return status;
}

/* Zeros stand in for the slices before a run, and after it, when the inputs must be let go. */
static vxg_status feed_zeros(vxg_job *job, vxg_pipeline *inner)
{
    vxg_status status = VXG_OK;
    for (int input = 0; status == VXG_OK && input < vxg_job_inputs(job); input++) {
        vxg_info slice = slice_of(vxg_job_input_info(job, input));
        status = feed(inner, input, vxg_image_new(&slice));
    }
    return status;
}

/* The result's grid is relative to the slice's, and goes back into the input's space. */
static vxg_status stack_grid(const vxg_info *in, const vxg_info *result, vxg_info *out)
{
    if (result->dimension != in->dimension - 1)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the chain must keep the %d axes of a slice, not give %d",
                        in->dimension - 1, result->dimension);
    out->type = result->type, out->components = result->components, out->kind = result->kind;
    for (int axis = 0; axis < result->dimension; axis++) {
        out->size[axis] = result->size[axis], out->spacing[axis] = result->spacing[axis];
        for (int row = 0; row < in->dimension; row++) {
            out->origin[row] += in->direction[row][axis] * result->origin[axis];
            out->direction[row][axis] = 0;
            for (int k = 0; k < result->dimension; k++)
                out->direction[row][axis] += in->direction[row][k] * result->direction[k][axis];
        }
    }
    return VXG_OK;
}

static vxg_status describe_stack(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_status status = inner ? parse_chain(job, inner) : vxg_job_status(job);
    if (status != VXG_OK || (status = feed_zeros(job, inner)) != VXG_OK)
        return status;
    const vxg_info *result = vxg_output_info(last_of(inner), 0);
    if (result)
        return stack_grid(vxg_job_input_info(job, 0), result, vxg_job_output_info(job, 0));
    if (vxg_pipeline_count(inner, VXG_FILTERS_RUN) == 0)
        return vxg_last_status();
    char cause[400];
    snprintf(cause, sizeof cause, "%s", vxg_last_error());
    return vxg_fail(vxg_last_status(),
                    "the chain's plan depends on the voxels, and fails for a slice of zeros: %s",
                    cause);
}

static vxg_status request_slices(vxg_job *job)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    const int last = in->dimension - 1;
    vxg_region slices = {{0}, {0}};
    memcpy(slices.size, in->size, sizeof slices.size);
    slices.index[last] = vxg_job_region(job)->index[last];
    slices.size[last] = vxg_job_region(job)->size[last];
    for (int axis = 0; axis < last; axis++)
        vxg_job_take_whole_axis(job, axis);
    for (int input = 0; input < vxg_job_inputs(job); input++)
        vxg_job_request(job, input, &slices);
    return vxg_job_status(job);
}

static vxg_status run_on_slice(vxg_job *job, vxg_pipeline *inner, const vxg_view *out,
                               int64_t which)
{
    vxg_status status = VXG_OK;
    for (int input = 0; status == VXG_OK && input < vxg_job_inputs(job); input++) {
        vxg_info flat = slice_of(vxg_job_input_info(job, input));
        vxg_image *slice = vxg_image_slices(vxg_job_input_image(job, input), which, 1);
        status = feed(inner, input, slice ? vxg_image_with_info(slice, &flat) : NULL);
        vxg_image_unref(slice);
    }
    vxg_filter *last = last_of(inner);
    if (status != VXG_OK || (status = vxg_update(last)) != VXG_OK)
        return status;
    const vxg_view *result = vxg_job_view(job, vxg_output(last, 0), out->type);
    const int axis = out->info->dimension - 1;
    vxg_region part = out->region;
    part.index[axis] += which, part.size[axis] = 1;
    if (result && memcmp(result->region.size, part.size, sizeof part.size) != 0)
        return vxg_fail(VXG_ERROR_MISMATCH, "the size of the chain's result depends on the voxels");
    index_map map = index_map_identity();
    map.start[axis] = -part.index[axis];
    return strided_copy(job, &map, result, out, &part);
}

static vxg_status run_on_slices(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!inner || !out)
        return vxg_job_status(job);
    vxg_status status = vxg_filter_at(inner, 0) ? VXG_OK : parse_chain(job, inner);
    const int64_t count = out->region.size[out->info->dimension - 1];
    for (int64_t which = 0; status == VXG_OK && which < count; which++) {
        vxg_job_stage(job, (double)which / (double)count, (double)(which + 1) / (double)count);
        status = run_on_slice(job, inner, out, which);
        status = status == VXG_OK ? vxg_job_progress(job, 1) : status;
    }
    vxg_status released = vxg_filter_at(inner, 0) ? feed_zeros(job, inner) : VXG_OK;
    return released == VXG_OK ? status : released;
}

#define CHAIN                                                                                      \
    {                                                                                              \
        "chain", VXG_TEXT,                                                                         \
            .help = "A pipeline's text. Its first filter gets the slice of in0, and @in1 is that " \
                    "of in1."                                                                      \
    }

static const vxg_filter_type along_last_axis = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "slice_by_slice",
    .help = "Runs a chain on each slice along the last axis.",
    .inputs = 1,
    .optional_inputs = MOST_INPUTS - 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters = PARAMETERS(CHAIN),
    .generate_output_information = describe_stack,
    .generate_input_requested_region = request_slices,
    .generate_data = run_on_slices,
    .gpu_generate_data = run_on_slices,
};

/* Moves an axis to another place, and keeps the order of the others. */
static vxg_filter *move_axis(vxg_job *job, vxg_filter *image, int64_t from, int64_t to)
{
    if (from == to)
        return image;
    int64_t order[VXG_AXES], next = 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        next += next == from;
        order[axis] = axis == to ? from : next++;
    }
    vxg_filter *moved = vxg_add(vxg_job_pipeline(job), "permute_axes", image);
    vxg_set_integers(moved, "order", vxg_job_input_info(job, 0)->dimension, order);
    return moved;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const int last = vxg_job_input_info(job, 0)->dimension - 1;
    const int64_t axis = vxg_job_count(job, "axis") ? vxg_job_integer(job, "axis") : last;
    if (axis > last)
        return vxg_fail(VXG_ERROR_ARGUMENT, "axis=%" PRId64 " is not one of the %d axes of in0",
                        axis, last + 1);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &along_last_axis, NULL);
    vxg_job_forward(job, "chain", step, "chain");
    for (int input = 0; input < vxg_job_inputs(job); input++) {
        if (!vxg_job_input_info(job, input))
            return vxg_fail(VXG_ERROR_ARGUMENT, "in%d is not connected", input);
        vxg_connect(step, input, move_axis(job, vxg_job_source(job, input), axis, last), 0);
    }
    return vxg_graft(job, 0, move_axis(job, step, last, axis), 0);
}

const vxg_filter_type slice_by_slice_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "slice_by_slice",
    .help = "Runs a filter or a chain on each slice alone, and stacks the results.",
    .inputs = 1,
    .optional_inputs = MOST_INPUTS - 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .dimensions = VXG_BIT(2) | VXG_BIT(3) | VXG_BIT(4),
    .parameters =
        PARAMETERS(CHAIN, {"axis", VXG_INTEGER, VXG_OPTIONAL, .range = "[0, 3]",
                           .help = "The axis that counts the slices; by default the last."}),
    .generate_pipeline = generate_pipeline,
    .example = "chain=rescale_intensity\nchain=median axis=0",
};
