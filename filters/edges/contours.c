/* The outlines of objects. The border of the image makes none. */
#include "composing.h"
#include "derivatives/shear.h"
#include "pixel_values.h"
#include "rank/census.h"

#include <stdlib.h>

static vxg_status express_label_contour(vxg_job *job)
{
    int dimension = vxg_job_input_info(job, 0)->dimension, neighbours = 1;
    for (int axis = 0; axis < dimension; axis++)
        neighbours *= 3;
    phrase made = {"differs = 0;"};
    for (int number = 0, named = 0; number < neighbours; number++) {
        int offset[VXG_AXES] = {0}, distance = 0;
        for (int axis = 0, rest = number; axis < dimension; axis++, rest /= 3)
            distance += abs(offset[axis] = rest % 3 - 1);
        if (distance == 0 || (distance > 1 && !vxg_job_integer(job, "fully_connected")))
            continue;
        phrase_add(&made, named++ ? "differs = differs || a != a" : "differs = a != a");
        for (int axis = 0; axis < dimension; axis++)
            phrase_add(&made, "%c%d", axis ? ',' : '(', offset[axis]);
        phrase_add(&made, ");");
    }
    phrase_add(&made, "differs ? a : pixel(background_value)");
    return vxg_job_set_expression(job, made.text);
}

static const vxg_parameter label_parameters[] = {
    {"fully_connected", VXG_BOOLEAN, 0, "0", .help = "Counts touching at an edge or a corner too."},
    {"background_value", VXG_REAL, 0, "0", ANY_NUMBER,
     .help = "What all other voxels get. ITK's C++ default is the type's lowest."},
    {0}};

/* For what a census does not reach: neighbours in time. */
static const vxg_filter_type compare_neighbours = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "compare_neighbours",
    .inputs = 1,
    .outputs = 1,
    .parameters = label_parameters,
    .generate_output_information = express_label_contour,
};

static vxg_filter *add_step(vxg_job *job, const vxg_filter_type *type)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), type, vxg_job_source(job, 0));
    for (const vxg_parameter *each = type->parameters; each->name; each++)
        vxg_job_forward(job, each->name, step, each->name);
    return step;
}

static vxg_status build_label_contour(vxg_job *job)
{
    if (check_label(job, "background_value") != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    const int64_t *size = vxg_job_input_info(job, 0)->size;
    const int64_t radius[VXG_AXES] = {1, 1, size[2] > 1, size[3] > 1};
    if (!census_suits(radius))
        return vxg_graft(job, 0, add_step(job, &compare_neighbours), 0);
    census_shape shape = vxg_job_integer(job, "fully_connected") ? CENSUS_BOX : CENSUS_CROSS;
    const census rule = {.born_as = "background_value", .birth = 1};
    return vxg_graft(job, 0, add_census(job, vxg_job_source(job, 0), radius, shape, rule), 0);
}

const vxg_filter_type label_contour_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_contour",
    .help = "Keeps the voxels of each label that touch another. The border makes no contour.",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_INTEGER_TYPES,
    .parameters = label_parameters,
    .generate_pipeline = build_label_contour,
};

#define CONTOUR_VALUES                                                                               \
    {"input_foreground_value", VXG_REAL, 0, "1", ANY_NUMBER, .help = "The value of the object."},    \
        {"input_background_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "That of the background."}, \
        {"output_foreground_value",       VXG_INTEGER, 0, "1", "[0, 255]",                           \
         .help = "What the contour gets."},                                                          \
    {                                                                                                \
        "output_background_value", VXG_INTEGER, 0, "0", "[0, 255]", .help = "What the rest gets."    \
    }

static vxg_status choose_contour_step(vxg_job *job)
{
    return vxg_job_set_expression(
        job, vxg_job_inputs(job) == 1
                 ? "a == pixel(input_background_value)"
                 : "a == pixel(input_foreground_value) && b != 0"
                   "? u8(output_foreground_value) : u8(output_background_value)");
}

/* Alone, it marks the background. With that mask, grown, as in1, it marks the contour. */
static const vxg_filter_type contour_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "contour_step",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(CONTOUR_VALUES),
    .generate_output_information = choose_contour_step,
};

static vxg_status build_simple_contour(vxg_job *job)
{
    if (check_label(job, "input_foreground_value") != VXG_OK ||
        check_label(job, "input_background_value") != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    int64_t radius[VXG_AXES];
    get_box(job, "radius", radius);
    const census rule = {"input_background_value", "input_foreground_value",
                         "output_foreground_value", .birth = 1, .rest = "output_background_value"};
    if (census_suits(radius) && vxg_job_input_info(job, 0)->type == VXG_U8)
        return vxg_graft(job, 0, add_census(job, vxg_job_source(job, 0), radius, CENSUS_BOX, rule),
                         0);
    vxg_filter *near =
        vxg_add(vxg_job_pipeline(job), "grayscale_dilate", add_step(job, &contour_step));
    vxg_set_text(near, "kernel_type", "box");
    vxg_job_forward(job, "radius", near, "kernel_radius");
    vxg_filter *contour = add_step(job, &contour_step);
    vxg_connect(contour, 1, near, 0);
    return vxg_graft(job, 0, contour, 0);
}

const vxg_filter_type simple_contour_extractor_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "simple_contour_extractor",
    .help = "Marks the object's voxels that have background within a box around them.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(BOX_RADIUS("radius", "1"), CONTOUR_VALUES),
    .generate_pipeline = build_simple_contour,
};
