/* An image on another grid, or moved. Results saturate, and integers are rounded to nearest. */
#include "interpolators.h"
#include "pixel_values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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
    for (int axis = 0; info && axis < 3; axis++)
        if (info->direction[axis][3] != 0 || info->direction[3][axis] != 0)
            return vxg_fail(VXG_ERROR_UNSUPPORTED, "the direction of %s mixes time with space",
                            what);
    if (info && info->size[3] > LONGEST_SERIES)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "%s has over %d volumes", what, LONGEST_SERIES);
    return VXG_OK;
}

/* A series takes a grid or a field of one volume. */
static vxg_status require_same_space(vxg_job *job, int input)
{
    const vxg_info *other = vxg_job_input_info(job, input);
    bool fits = other && other->dimension == space_axes(vxg_job_input_info(job, 0));
    return fits ? VXG_OK : require_same_dimension(job, input);
}

static void take_time_axis(vxg_info *grid, const vxg_info *series)
{
    grid->dimension = series->dimension;
    grid->size[3] = series->size[3];
    grid->spacing[3] = series->spacing[3];
    grid->origin[3] = series->origin[3];
    grid->direction[3][3] = series->direction[3][3];
}

/* A single value is meant for space, and a list must repeat what the input has for time. */
static vxg_status keep_time_axis(vxg_job *job, const char *size)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    const char *const names[] = {size, "output_spacing", "output_origin"};
    const double own[] = {(double)in->size[3], in->spacing[3], in->origin[3]};
    for (int i = 0; i < 3; i++) {
        double given[VXG_AXES];
        if (vxg_job_count(job, names[i]) == VXG_AXES &&
            vxg_job_reals(job, names[i], VXG_AXES, given) == VXG_OK &&
            fabs(given[3] - own[i]) > 1e-5 * fabs(own[i]))
            return vxg_fail(VXG_ERROR_ARGUMENT, "%s must end with %g, since the time axis stays",
                            names[i], own[i]);
    }
    take_time_axis(vxg_job_output_info(job, 0), in);
    return VXG_OK;
}

/* Gives a new spacing or direction the voxels whose centres lie in the box around `grid`. */
static vxg_status cover_extent(vxg_job *job, const vxg_info *grid, vxg_info *out)
{
    vxg_affine turn = vxg_affine_identity();
    if (vxg_job_count(job, "output_direction")) {
        vxg_affine old_axes = affine_direction(grid), new_axes = affine_direction(out);
        new_axes = vxg_affine_inverse(&new_axes);
        turn = vxg_affine_compose(&new_axes, &old_axes);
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
static vxg_status describe_grid(vxg_job *job, int reference, const char *size, const char *outside)
{
    const vxg_info *in = vxg_job_input_info(job, 0), *given = vxg_job_input_info(job, reference);
    vxg_info model = given ? *given : *in;
    const vxg_info *grid = &model;
    take_time_axis(&model, in);
    vxg_info *out = vxg_job_output_info(job, 0);
    memcpy(out->size, grid->size, sizeof out->size);
    bool covers = !vxg_job_count(job, size) &&
                  (vxg_job_count(job, "output_spacing") || vxg_job_count(job, "output_direction"));
    if (vxg_job_count(job, size))
        vxg_job_integers(job, size, out->dimension, out->size);
    if (require_same_space(job, reference) != VXG_OK || set_output_geometry(job, grid) != VXG_OK ||
        (covers && cover_extent(job, grid, out) != VXG_OK) || keep_time_axis(job, size) != VXG_OK ||
        check_fill_value(job, outside, out->type) != VXG_OK || check_axes("in0", in) != VXG_OK)
        return vxg_last_status();
    return check_axes("the output", out);
}

static lookup settings_with(vxg_job *job, const char *outside)
{
    lookup settings = interpolating_lookup(job);
    vxg_job_samples(job, outside, settings.output.type, 1, &settings.outside);
    return settings;
}

static bool is_identity(const vxg_transform_stage *stage)
{
    bool is = !stage->image;
    for (int i = 0; i < 9; i++)
        is &=
            stage->affine.matrix[i / 3][i % 3] == (i / 3 == i % 3) && !stage->affine.offset[i / 3];
    return is;
}

static vxg_status describe_resample(vxg_job *job)
{
    return describe_grid(job, 1, "size", "default_pixel_value");
}

/* Where the output's steps span f of the input's voxels, sigma is (f - 1) / 2, as in scikit-image.
 * Only a transform's linear parts count. */
static vxg_status choose_antialiasing(vxg_job *job, const vxg_transform_stage *stage,
                                      lookup *settings)
{
    if (settings->interpolator == VOTED)
        return vxg_fail(VXG_ERROR_ARGUMENT, "antialias=1 would blend labels");
    vxg_affine map = vxg_affine_index_to_point(&settings->output);
    for (; stage; stage = stage->image ? stage + 1 : NULL)
        map = vxg_affine_compose(&stage->affine, &map);
    const vxg_affine to_index = vxg_affine_point_to_index(vxg_job_input_info(job, 0));
    map = vxg_affine_compose(&to_index, &map);
    for (int axis = 0; axis < space_axes(&settings->output); axis++) {
        double span = 0;
        for (int along = 0; along < space_axes(&settings->output); along++)
            span = hypot(span, map.matrix[axis][along]);
        settings->variances[axis] = span > 1 + 1e-6 ? pow((span - 1) / 2, 2) : 0;
    }
    return VXG_OK;
}

static vxg_status build_resample(vxg_job *job)
{
    lookup settings = settings_with(job, "default_pixel_value");
    settings.extrapolates = vxg_job_integer(job, "use_nearest_neighbor_extrapolator");
    vxg_object *transform = vxg_job_object(job, "transform");
    const vxg_transform_stage *first = transform ? vxg_transform_stages(transform) : NULL;
    if (vxg_job_integer(job, "antialias") && choose_antialiasing(job, first, &settings) != VXG_OK)
        return vxg_last_status();
    if (!first || is_identity(first))
        return lookup_graft(job, &settings);
    if (vxg_transform_dimension(transform) != space_axes(&settings.output))
        return vxg_fail(VXG_ERROR_MISMATCH, "transform has the dimension %d and in0 has %d",
                        vxg_transform_dimension(transform), settings.output.dimension);
    if (first->image && check_axes("the transform's field", vxg_image_info(first->image)) != VXG_OK)
        return vxg_last_status();
    settings.transform = transform;
    if (first->image)
        settings.field_rule = first->degree == 1 && !first[1].image ? FIELD_ENDS : ANY_CHAIN;
    return lookup_graft(job, &settings);
}

const vxg_filter_type resample_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "resample",
    .help = "Interpolates through a transform, onto its own grid or that of a reference at in1.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(
        {"transform", VXG_OBJECT, VXG_OPTIONAL, .object_type = &vxg_transform_type,
         .help = "Maps the output's points to the input's: a file, or @filter."},
        INTERPOLATOR, OUTPUT_SIZE("size"), OUTPUT_GEOMETRY,
        {"default_pixel_value", VXG_REAL, 0, "0", .help = "The value outside the input."},
        {"use_nearest_neighbor_extrapolator", VXG_BOOLEAN, 0, "0",
         .help = "Takes the nearest voxel outside the input, rather than that value."},
        OUTPUT_PIXEL_TYPE,
        {"antialias", VXG_BOOLEAN, 0, "0",
         .help = "Smooths first along each axis where the output is coarser."}),
    .generate_output_information = describe_resample,
    .generate_pipeline = build_resample,
    .example = "output_spacing=1.1 output_origin=-5\n"
               "size=12 output_spacing=0.7 interpolator=bspline\n"
               "transform=@t , draw_shepp_logan size=9 scale=5 ! forward_difference_gradient "
               "! bspline_transform name=t\n"
               "output_spacing=2 antialias=1 interpolator=lanczos_windowed_sinc\n"
               "size=12 output_spacing=0.7 interpolator=label_gaussian",
    .tolerance = 2e-6,
};

static vxg_status describe_warp(vxg_job *job)
{
    const vxg_info *field = vxg_job_input_info(job, 1);
    if (require_same_space(job, 1) != VXG_OK || check_axes("in1", field) != VXG_OK)
        return vxg_last_status();
    if (field->dimension > 3)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "in1 must be the field of one volume");
    if (field->components != field->dimension)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "in1 must have a component for each of its %d axes, and has %" PRId64,
                        field->dimension, field->components);
    return describe_grid(job, 2, "output_size", "edge_padding_value");
}

static vxg_status build_warp(vxg_job *job)
{
    lookup settings = settings_with(job, "edge_padding_value");
    settings.field_rule = FIELD_CONTINUES;
    return lookup_graft(job, &settings);
}

const vxg_filter_type warp_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "warp",
    .help = "Interpolates at points displaced by the field at in1. A reference grid may be at in2.",
    .inputs = 2,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(
        INTERPOLATOR, OUTPUT_SIZE("output_size"), OUTPUT_GEOMETRY,
        {"edge_padding_value", VXG_REAL, 0, "0", .help = "The value outside the input."}),
    .generate_output_information = describe_warp,
    .generate_pipeline = build_warp,
    .example =
        "in1=@field , draw_shepp_logan size=9 scale=5 ! forward_difference_gradient name=field",
    .tolerance = 2e-6,
};
