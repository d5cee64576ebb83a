/* An image on another grid, or moved. Results saturate, and integers are rounded to nearest. */
#include "lookup.h"
#include "pixel_values.h"
#include "transform.h"

#include <inttypes.h>
#include <string.h>

#define INTERPOLATOR                                                                               \
    {                                                                                              \
        "interpolator", VXG_CHOICE, 0, "linear", "nearest_neighbor|linear|bspline",                \
            .help = "How to find values between voxels. The B-spline is cubic."                    \
    }
#define OUTPUT_SIZE(name)                                                                          \
    {                                                                                              \
        name, VXG_INTEGER, VXG_PER_AXIS | VXG_OPTIONAL,                                            \
            .range = "[1, 1073741824]",                                                            \
            .help = "The output's size, in voxels; by default what covers the grid's extent."      \
    }

static vxg_status check_axes(const char *what, const vxg_info *info)
{
    for (int axis = 0; info && axis < info->dimension; axis++)
        if (info->size[axis] > LONGEST_AXIS)
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "axis %d of %s has %" PRId64 " voxels, and the limit is 2^30", axis,
                            what, info->size[axis]);
    return VXG_OK;
}

/* Gives a new spacing or direction the voxels whose centres lie in the box around `grid`. */
static vxg_status cover_extent(vxg_job *job, const vxg_info *grid, vxg_info *out)
{
    affine_map turn = affine_identity();
    if (vxg_job_count(job, "output_direction")) {
        affine_map old_axes = affine_direction(grid), new_axes = affine_direction(out);
        new_axes = affine_inverse(&new_axes);
        turn = affine_compose(&new_axes, &old_axes);
    }
    double first[VXG_AXES] = {0}; /* in new voxels, from the old origin */
    for (int axis = 0; axis < out->dimension; axis++) {
        double extent = 0;
        for (int old = 0; old < out->dimension; old++) {
            double step = turn.matrix[axis][old] * grid->spacing[old] / out->spacing[axis];
            extent += fabs(step) * (double)grid->size[old];
            first[axis] += step * (step < 0 ? (double)grid->size[old] - 0.5 : -0.5);
        }
        if (extent > LONGEST_AXIS)
            return vxg_fail(
                VXG_ERROR_UNSUPPORTED,
                "output_spacing=%g needs %g voxels along axis %d, and the limit is 2^30",
                out->spacing[axis], extent, axis);
        /* A centre on the far border is outside, whichever way round-off takes it. */
        out->size[axis] = larger((int64_t)ceil(extent - 0.5 - 1e-6), 1);
        first[axis] += extent < 1 - 1e-6 ? extent / 2 : 0.5;
    }
    if (!vxg_job_count(job, "output_origin"))
        move_origin(out, first);
    return VXG_OK;
}

/* The grid is that of a reference image or else of input 0, except where parameters change it. */
static vxg_status begin_lookup(vxg_job *job, int reference, const char *size, const char *outside,
                               lookup *settings)
{
    const vxg_info *in = vxg_job_input_info(job, 0), *given = vxg_job_input_info(job, reference);
    const vxg_info *grid = given ? given : in;
    vxg_info *out = vxg_job_output_info(job, 0);
    memcpy(out->size, grid->size, sizeof out->size);
    bool covers = !vxg_job_count(job, size) &&
                  (vxg_job_count(job, "output_spacing") || vxg_job_count(job, "output_direction"));
    if (vxg_job_count(job, size))
        vxg_job_integers(job, size, out->dimension, out->size);
    if (require_same_dimension(job, reference) != VXG_OK ||
        set_output_geometry(job, grid) != VXG_OK ||
        (covers && cover_extent(job, grid, out) != VXG_OK) ||
        check_fill_value(job, outside, out->type) != VXG_OK || check_axes("in0", in) != VXG_OK ||
        check_axes("the output", out) != VXG_OK)
        return vxg_last_status();
    *settings = (lookup){*out, affine_identity(), affine_identity(),
                         .interpolator = (int)vxg_job_integer(job, "interpolator")};
    return vxg_job_samples(job, outside, out->type, 1, &settings->outside);
}

static const transform *transform_of(vxg_job *job)
{
    const vxg_object *object = vxg_job_object(job, "transform");
    return object ? vxg_object_data(object, &transform_type) : NULL;
}

static vxg_status describe_resample(vxg_job *job)
{
    const transform *moved = transform_of(job);
    lookup *settings = vxg_job_state(job);
    vxg_status status = begin_lookup(job, 1, "size", "default_pixel_value", settings);
    settings->extrapolates = vxg_job_integer(job, "use_nearest_neighbor_extrapolator");
    if (status != VXG_OK || !moved || transform_is_identity(moved))
        return status;
    if (moved->dimension != settings->output.dimension)
        return vxg_fail(VXG_ERROR_MISMATCH, "transform has the dimension %d and in0 has %d",
                        moved->dimension, settings->output.dimension);
    settings->before = moved->before;
    settings->after = moved->after;
    settings->field_rule = moved->field ? FIELD_ENDS : NO_FIELD;
    return moved->field ? check_axes("the transform's field", vxg_image_info(moved->field))
                        : VXG_OK;
}

static vxg_status build_resample(vxg_job *job)
{
    const lookup *settings = vxg_job_state(job);
    if (settings->field_rule == NO_FIELD)
        return lookup_graft(job, settings, NULL);
    vxg_filter *field = vxg_add_image(vxg_job_pipeline(job), transform_of(job)->field);
    return field ? lookup_graft(job, settings, field) : vxg_last_status();
}

const vxg_filter_type resample_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "resample",
    .help = "Interpolates through a transform, onto its own grid or that of a reference at in1.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS(
        {"transform", VXG_OBJECT, VXG_OPTIONAL, .object_type = &transform_type,
         .help =
             "A .tfm file that maps the output's points to the input's; by default none moves."},
        INTERPOLATOR, OUTPUT_SIZE("size"), OUTPUT_GEOMETRY,
        {"default_pixel_value", VXG_REAL, 0, "0", .help = "The value outside the input."},
        {"use_nearest_neighbor_extrapolator", VXG_BOOLEAN, 0, "0",
         .help = "Takes the nearest voxel outside the input, rather than that value."},
        OUTPUT_PIXEL_TYPE),
    .generate_output_information = describe_resample,
    .generate_pipeline = build_resample,
    .state_size = sizeof(lookup),
    .example = "size=12,11,10 output_spacing=0.7,0.9,1.3\n"
               "output_spacing=0.7,0.9,1.3 interpolator=bspline",
    .tolerance = 2e-6,
};

static vxg_status describe_warp(vxg_job *job)
{
    const vxg_info *field = vxg_job_input_info(job, 1);
    lookup *settings = vxg_job_state(job);
    if (require_same_dimension(job, 1) != VXG_OK || check_field("in1", field) != VXG_OK ||
        check_axes("in1", field) != VXG_OK ||
        begin_lookup(job, 2, "output_size", "edge_padding_value", settings) != VXG_OK)
        return vxg_last_status();
    settings->field_rule = FIELD_CONTINUES;
    return VXG_OK;
}

static vxg_status build_warp(vxg_job *job)
{
    return lookup_graft(job, vxg_job_state(job), vxg_job_source(job, 1));
}

const vxg_filter_type warp_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "warp",
    .help = "Interpolates at points displaced by the field at in1. A reference grid may be at in2.",
    .inputs = 2,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS(
        INTERPOLATOR, OUTPUT_SIZE("output_size"), OUTPUT_GEOMETRY,
        {"edge_padding_value", VXG_REAL, 0, "0", .help = "The value outside the input."}),
    .generate_output_information = describe_warp,
    .generate_pipeline = build_warp,
    .state_size = sizeof(lookup),
    .example =
        "in1=@field , draw_shepp_logan size=9 scale=5 ! forward_difference_gradient name=field",
    .tolerance = 2e-6,
};
