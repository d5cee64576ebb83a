/* The coefficients of the B-spline through the voxels, mirrored at the edges (Unser, 1999). */
#include "hooks.h"
#include "lookup.h"

#define SPLINE_ORDER                                                                               \
    {                                                                                              \
        "spline_order", VXG_INTEGER, 0, "3", "[0, 5]", .help = "The polynomials' degree."          \
    }

/* It hands the image on, so that it runs whenever the image is needed. */
static vxg_status list_poles(vxg_job *job)
{
    double poles[2];
    int count = spline_poles((int)vxg_job_integer(job, "spline_order"), poles);
    const vxg_view *column = vxg_job_column(job, "spline_poles", VXG_F64, count);
    if (column && count > 0)
        vxg_store(column, 0, count, VXG_F64, poles);
    return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
}

static const vxg_filter_type poles_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "list_poles",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MAKES_TABLE,
    .parameters = PARAMETERS(SPLINE_ORDER),
    .generate_data = list_poles,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const vxg_info *out = vxg_job_output_info(job, 0);
    const int order = (int)vxg_job_integer(job, "spline_order");
    vxg_filter *image = vxg_add_type(inner, &poles_step, vxg_job_source(job, 0));
    vxg_job_forward(job, "spline_order", image, "spline_order");
    image = add_spline_prefilters(job, image, out->dimension, order, out->type);
    if (order != 3) {
        image = vxg_add(inner, "cast", image);
        vxg_set_integer(image, "output_pixel_type", out->type);
    }
    return vxg_graft(job, 0, image, 0);
}

const vxg_filter_type bspline_decomposition_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "bspline_decomposition",
    .help =
        "The coefficients of the B-spline through the voxels, with a table of its spline_poles.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MAKES_TABLE,
    .parameters = PARAMETERS(SPLINE_ORDER),
    .generate_output_information = give_real_output,
    .generate_pipeline = generate_pipeline,
    .example = "spline_order=3\nspline_order=5",
    .tolerance = 2e-6,
};
