/* Gradients of a recursive Gaussian: for each axis, the derivative along it, smoothed along the
 * others. A last step takes those images as its inputs. */
#include "composing.h"
#include "derivatives.h"
#include "smoothing/recursive.h"

#include <inttypes.h>

#define SIGMA                                                                                      \
    {                                                                                              \
        "sigma", VXG_REAL, VXG_PER_AXIS, "1", "(0, inf)",                                          \
            .help = "The Gaussian's width, in millimetres."                                        \
    }

enum { MOST_COMPONENTS = 64 };

static vxg_filter *add_derivatives(vxg_job *job, const vxg_filter_type *last_step)
{
    int dimension = vxg_job_input_info(job, 0)->dimension;
    vxg_filter *last = vxg_add_type(vxg_job_pipeline(job), last_step, NULL);
    for (int axis = 0; axis < dimension; axis++) {
        vxg_filter *part = add_recursive_gaussian(job, vxg_job_source(job, 0), axis, 1);
        for (int other = dimension - 1; other >= 0; other--)
            part = other == axis ? part : add_recursive_gaussian(job, part, other, 0);
        vxg_connect(last, axis, part, 0);
    }
    return last;
}

/* ---- The length ---- */

static vxg_status express_length(vxg_job *job)
{
    static const char *const lists[VXG_AXES] = {"a", "a, b", "a, b, c", "a, b, c, d"};
    const vxg_info *grid = vxg_job_input_info(job, 0);
    phrase made = shear_statements(grid);
    phrase_add(&made, "g = [%s] * (1 / spacing);", lists[vxg_job_inputs(job) - 1]);
    phrase_add_length(&made, grid);
    return vxg_job_set_expression(job, made.text);
}

static const vxg_filter_type length_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "length_of_derivatives",
    .inputs = 1,
    .optional_inputs = VXG_AXES - 1,
    .outputs = 1,
    .generate_output_information = express_length,
};

static vxg_status build_length(vxg_job *job)
{
    return vxg_graft(job, 0, add_derivatives(job, &length_step), 0);
}

const vxg_filter_type gradient_magnitude_recursive_gaussian_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gradient_magnitude_recursive_gaussian",
    .help = "The length of the gradient of the image smoothed with a Gaussian.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(SIGMA, NORMALIZE_ACROSS_SCALE),
    .generate_pipeline = build_length,
    .tolerance = RECURSIVE_TOLERANCE,
};

/* ---- The vector ---- */

/* For two axes: "g = [in0[0], in1[0]] * (1 / spacing); g0 = g; g = ...; [g0, g1]" */
static vxg_status express_vector(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    const char *turned =
        vxg_job_integer(job, "use_image_direction") ? gradient_in_space(grid) : "g";
    phrase made = shear_statements(grid);
    for (int i = 0; i < grid->components; i++) {
        for (int axis = 0; axis < grid->dimension; axis++)
            phrase_add(&made, "%sin%d[%d]", axis ? "," : "g = [", axis, i);
        phrase_add(&made, "] * (1 / spacing); g%d = %s;", i, turned);
    }
    for (int i = 0; i < grid->components; i++)
        phrase_add(&made, "%cg%d", i ? ',' : '[', i);
    phrase_add(&made, "]");
    return vxg_job_set_expression(job, made.text);
}

static const vxg_filter_type vector_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "vector_of_derivatives",
    .inputs = 1,
    .optional_inputs = VXG_AXES - 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS(USE_IMAGE_DIRECTION),
    .generate_output_information = express_vector,
};

static vxg_status build_vector(vxg_job *job)
{
    int64_t components = vxg_job_input_info(job, 0)->components;
    if (components > MOST_COMPONENTS)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %" PRId64 " components, and may have %d",
                        components, MOST_COMPONENTS);
    vxg_filter *vector = add_derivatives(job, &vector_step);
    vxg_job_forward(job, "use_image_direction", vector, "use_image_direction");
    return vxg_graft(job, 0, vector, 0);
}

const vxg_filter_type gradient_recursive_gaussian_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gradient_recursive_gaussian",
    .help = "The gradient of the image smoothed with a Gaussian, for each component in turn.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(SIGMA, NORMALIZE_ACROSS_SCALE, USE_IMAGE_DIRECTION),
    .generate_pipeline = build_vector,
    .tolerance = RECURSIVE_TOLERANCE,
};

/* ---- The Laplacian ---- */

/* The terms of the axes so far share their smoothing along the next. */
static vxg_status build_laplacian(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    vxg_filter *smooth = vxg_job_source(job, 0), *sum = NULL;
    for (int axis = grid->dimension - 1; axis >= 0; axis--) {
        vxg_filter *earlier = sum ? add_recursive_gaussian(job, sum, axis, 0) : NULL;
        sum = add_formula_of(job, earlier ? "a * scale + b" : "a * scale", VXG_F32,
                             add_recursive_gaussian(job, smooth, axis, 2), earlier);
        vxg_set_real(sum, "scale", 1 / (grid->spacing[axis] * grid->spacing[axis]));
        smooth = axis > 0 ? add_recursive_gaussian(job, smooth, axis, 0) : NULL;
    }
    return vxg_graft(job, 0, sum, 0);
}

const vxg_filter_type laplacian_recursive_gaussian_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "laplacian_recursive_gaussian",
    .help =
        "The sum of the second derivatives along the axes of the image smoothed with a Gaussian.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(SIGMA, NORMALIZE_ACROSS_SCALE),
    .generate_pipeline = build_laplacian,
    .tolerance = RECURSIVE_TOLERANCE,
};
