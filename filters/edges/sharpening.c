/* Filters that add fine detail to an image once more. */
#include "composing.h"

#include <voxgraft/body.h>

VXG_BODY(survey,
         (bool use_image_spacing, vxg_minimum lowest, vxg_maximum highest, vxg_minimum least_bend,
          vxg_maximum most_bend),
         {
             real bend = 0;
             FOR_AXES (axis)
                 bend += ((IN(0, STEP(axis)) - IN(0)) + (IN(0, -STEP(axis)) - IN(0))) *
                         (use_image_spacing ? 1 / (SPACING(axis) * SPACING(axis)) : 1);
             MINIMUM(lowest, IN(0));
             MAXIMUM(highest, IN(0));
             MINIMUM(least_bend, bend);
             MAXIMUM(most_bend, bend);
         });

/* The Laplacian sums to 0 over the image, so subtracting it keeps the mean. */
static const vxg_filter_type subtract_laplacian = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "subtract_laplacian",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(USE_IMAGE_SPACING, {"lowest", VXG_REAL, .help = "Of the image."},
                             {"highest", VXG_REAL, .help = "Of the image."},
                             {"least_bend", VXG_REAL, .help = "Of its Laplacian."},
                             {"most_bend", VXG_REAL, .help = "Of its Laplacian."}),
    .expression =
        "gain = most_bend > least_bend ? (highest - lowest) / (most_bend - least_bend) : 0;"
        "clamp(a - sum_axes(((a(1) - a(0)) + (a(-1) - a(0)))"
        "    * (use_image_spacing ? gain / square(spacing) : gain)), lowest, highest)",
};

extern const vxg_filter_type laplacian_sharpening_filter;

static vxg_status build_laplacian_sharpening(vxg_job *job)
{
    static const char *const extremes[] = {"lowest", "highest", "least_bend", "most_bend"};
    const vxg_info *info = vxg_job_input_info(job, 0);
    if (info->components > 1)
        return graft_by_component(job, &laplacian_sharpening_filter);
    vxg_type real = vxg_stencil_type(info->type, info->type);
    vxg_filter *source = vxg_job_source(job, 0);
    vxg_filter *ranges =
        vxg_job_add_body(job, VXG_TRAVERSAL(&survey, .radius = {1, 1, 1, 1}), source);
    vxg_filter *sharp = vxg_add_type(vxg_job_pipeline(job), &subtract_laplacian,
                                     add_conversion(job, source, info->type, real));
    vxg_job_forward(job, "use_image_spacing", sharp, "use_image_spacing");
    for (int i = 0; i < 4; i++)
        vxg_set_measured(sharp, extremes[i], ranges, extremes[i]);
    return graft_converted(job, sharp, real);
}

const vxg_filter_type laplacian_sharpening_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "laplacian_sharpening",
    .help = "Subtracts the Laplacian, scaled to the image's range, and clamps to that range.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS(USE_IMAGE_SPACING),
    .generate_pipeline = build_laplacian_sharpening,
};

#define UNSHARP "a + amount * (a - b - clamp(a - b, -threshold, threshold))"

static vxg_status build_unsharp_mask(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 0)->type, real = vxg_stencil_type(type, type);
    vxg_filter *source = vxg_job_source(job, 0);
    vxg_filter *blurred = vxg_add(vxg_job_pipeline(job), "smoothing_recursive_gaussian", source);
    vxg_job_forward(job, "sigmas", blurred, "sigma");
    vxg_filter *sharp = add_formula_of(job,
                                       vxg_job_integer(job, "clamp")
                                           ? "clamp(" UNSHARP ", output_lowest, output_highest)"
                                           : UNSHARP,
                                       real, add_conversion(job, source, type, real), blurred);
    vxg_job_forward(job, "amount", sharp, "amount");
    vxg_job_forward(job, "threshold", sharp, "threshold");
    return graft_converted(job, sharp, real);
}

const vxg_filter_type unsharp_mask_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "unsharp_mask",
    .help =
        "Sharpens by adding what a Gaussian would take away. Integers are rounded and saturate.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(
        {"sigmas", VXG_REAL, VXG_PER_AXIS, "1", "(0, inf)",
         .help = "The Gaussian's width, in millimetres."},
        {"amount", VXG_REAL, 0, "0.5", "(-inf, inf)", .help = "The share of the detail to add."},
        {"threshold", VXG_REAL, 0, "0", "[0, inf]",
         .help = "Only the part of the detail beyond this counts."},
        {"clamp", VXG_BOOLEAN, 0, "1", .help = "Keeps floats within their type's finite range."}),
    .generate_pipeline = build_unsharp_mask,
    .example = "sigmas=2 amount=1.5 threshold=10",
    .tolerance = 1e-30,
};
