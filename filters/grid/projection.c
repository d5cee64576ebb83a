/* The projections that take a maximum or a sum, and those that come down to one. */
#include "projection.h"

#include "pixel_values.h"

vxg_status describe_projection(vxg_job *job, int operation)
{
    block_reduction *self = vxg_job_state(job);
    vxg_info *out = vxg_job_output_info(job, 0);
    int axis = (int)vxg_job_integer(job, "projection_dimension");
    if (axis >= out->dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT, "projection_dimension=%d, but the last axis is %d",
                        axis, out->dimension - 1);
    *self = (block_reduction){operation, {1, 1, 1, 1}};
    self->factors[axis] = out->size[axis];
    out->spacing[axis] *= (double)out->size[axis];
    out->size[axis] = 1;
    return VXG_OK;
}

lines projected_lines(vxg_job *job, const vxg_view *in)
{
    int64_t axis = vxg_job_integer(job, "projection_dimension");
    lines all = {in->info->components, in->region.size[axis], 1};
    for (int other = 0; other < VXG_AXES; other++)
        if (other != axis)
            *(other < axis ? &all.inner : &all.outer) *= in->region.size[other];
    return all;
}

#define PROJECTION                                                                                 \
    BLOCK_REDUCTION_FILTER, .parameters = PARAMETERS(PROJECTION_DIMENSION),                        \
                            .gpu_generate_data = projection_on_device

static vxg_status describe_maximum(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->kind == VXG_KIND_COMPLEX)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 is complex, and must be real: take its abs");
    return describe_projection(job, BLOCK_MAXIMUM);
}

const vxg_filter_type maximum_projection_filter = {
    PROJECTION,
    .name = "maximum_projection",
    .help = "The largest value along an axis. NaN is passed over.",
    .generate_output_information = describe_maximum,
};

static vxg_status describe_mean(vxg_job *job)
{
    return describe_projection(job, BLOCK_MEAN);
}

const vxg_filter_type mean_projection_filter = {
    PROJECTION,
    .name = "mean_projection",
    .help = "The mean along an axis.",
    .output_type = VXG_F64,
    .generate_output_information = describe_mean,
    .tolerance = 1e-13,
};

static vxg_status describe_sum(vxg_job *job)
{
    return describe_projection(job, BLOCK_SUM);
}

const vxg_filter_type sum_projection_filter = {
    PROJECTION,
    .name = "sum_projection",
    .help = "The sum along an axis.",
    .output_type = VXG_F64,
    .generate_output_information = describe_sum,
    .tolerance = 1e-13,
};

/* ---- A maximum between pointwise steps, which fuse into it ---- */

static vxg_filter *add_maximum(vxg_job *job, vxg_filter *input)
{
    vxg_filter *maximum = vxg_add(vxg_job_pipeline(job), "maximum_projection", input);
    vxg_job_forward(job, "projection_dimension", maximum, "projection_dimension");
    return maximum;
}

static vxg_status build_minimum(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const char *reversal =
        vxg_type_is_integer(vxg_job_input_info(job, 0)->type) ? "bitwise_not" : "unary_minus";
    vxg_filter *maximum = add_maximum(job, vxg_add(inner, reversal, vxg_job_source(job, 0)));
    return vxg_graft(job, 0, vxg_add(inner, reversal, maximum), 0);
}

const vxg_filter_type minimum_projection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "minimum_projection",
    .help = "The smallest value along an axis. NaN is passed over.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS(PROJECTION_DIMENSION),
    .generate_pipeline = build_minimum,
};

/* For integers, xor is quicker than a choice. */
static vxg_status choose_raising(vxg_job *job)
{
    return vxg_job_set_expression(job, vxg_type_is_integer(vxg_job_input_info(job, 0)->type)
                                           ? "xor(a, xor(pixel(value), pixel_highest))"
                                           : "a == pixel(value) ? pixel_highest : pixel(0)");
}

static const vxg_filter_type raise_value = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "raise_value",
    .help = "Gives the type's highest value for one value alone.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"value", VXG_REAL, .initial = "1"}),
    .generate_output_information = choose_raising,
};

static const vxg_filter_type mark_highest = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "mark_highest",
    .help = "Marks the type's highest value.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"foreground_value", VXG_REAL, .initial = "1"},
                             {"background_value", VXG_REAL, .initial = "0"}),
    .expression = "a == pixel_highest ? pixel(foreground_value) : pixel(background_value)",
};

static vxg_status graft_marks(vxg_job *job, vxg_filter *marks)
{
    vxg_job_forward(job, "foreground_value", marks, "foreground_value");
    vxg_job_forward(job, "background_value", marks, "background_value");
    return vxg_graft(job, 0, marks, 0);
}

static vxg_status check_values(vxg_job *job)
{
    if (check_label(job, "foreground_value") != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    return check_fill_value(job, "background_value", vxg_job_input_info(job, 0)->type);
}

static vxg_status build_binary(vxg_job *job)
{
    vxg_filter *raised = vxg_add_type(vxg_job_pipeline(job), &raise_value, vxg_job_source(job, 0));
    vxg_job_forward(job, "foreground_value", raised, "value");
    return graft_marks(
        job, vxg_add_type(vxg_job_pipeline(job), &mark_highest, add_maximum(job, raised)));
}

const vxg_filter_type binary_projection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binary_projection",
    .help = "Marks the lines along an axis that hold a voxel of the foreground.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(
        PROJECTION_DIMENSION,
        {"foreground_value", VXG_REAL, 0, "1", ANY_NUMBER,
         .help =
             "The value to look for, and to mark with. ITK's C++ default is the type's highest."},
        {"background_value", VXG_REAL, .initial = "0", .help = "What the other lines become."}),
    .generate_output_information = check_values,
    .generate_pipeline = build_binary,
    .example = "foreground_value=50 background_value=3",
};

static vxg_status build_binary_threshold(vxg_job *job)
{
    vxg_filter *reaches =
        vxg_add(vxg_job_pipeline(job), "greater_equal", add_maximum(job, vxg_job_source(job, 0)));
    vxg_job_forward(job, "threshold_value", reaches, "constant");
    return graft_marks(job, reaches);
}

const vxg_filter_type binary_threshold_projection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binary_threshold_projection",
    .help = "Marks the lines along an axis that reach a threshold.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        PROJECTION_DIMENSION,
        {"threshold_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "The lowest value that counts."},
        {"foreground_value", VXG_INTEGER, 0, "1", "[0, 255]", .help = "What those lines become."},
        {"background_value", VXG_INTEGER, 0, "0", "[0, 255]", .help = "What the others become."}),
    .generate_pipeline = build_binary_threshold,
    .example = "threshold_value=95",
};
