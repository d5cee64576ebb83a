/* Richardson and Lucy's iteration: the estimate is multiplied by the ratio of the image to its
 * blurred self, blurred back. */
#include "deconvolution.h"
#include "iteration.h"
#include "padded.h"

static vxg_status blur(vxg_job *job)
{
    bool is_back = vxg_job_integer(job, "back");
    const vxg_view *transfer = vxg_job_input(job, 1, VXG_ANY_TYPE);
    const vxg_view *out =
        is_back ? vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE) : vxg_job_output(job, 0, VXG_ANY_TYPE);
    const vxg_view *in = is_back ? out : vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *spectrum =
        transfer ? vxg_job_scratch(job, transfer->type, transfer->samples) : NULL;
    if (in && out && spectrum)
        convolve_around(job, out->info->size, in, spectrum, transfer, out, is_back);
    return vxg_job_status(job);
}

static const vxg_filter_type periodic_blur = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "periodic_blur",
    .help = "Applies the transfer function in1, or its conjugate.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS({"normalize", VXG_BOOLEAN, .initial = "0"},
                             {"back", VXG_BOOLEAN, .initial = "0"}),
    .generate_data = blur,
    .gpu_generate_data = blur,
};

/* A blurred value below 1e-5 counts as 0, as in ITK. That would blank an image in small units, so
 * the limit shrinks with the blurred mean, which no iteration changes. */
static const vxg_filter_type ratio = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "ratio",
    .help = "Divides in1 by in0.",
    .inputs = 2,
    .outputs = 1,
    .parameters =
        PARAMETERS({"mean", VXG_REAL, .initial = "1"}, {"gain", VXG_REAL, .initial = "1"}),
    .expression = "m = mean * gain; a < 1e-5 * (m > 0 && m < 1 ? m : 1) ? 0 : b / a",
};

static vxg_filter *add_blur(vxg_job *job, vxg_filter *image, vxg_filter *transfer, bool is_back)
{
    vxg_filter *blurred = vxg_add_type(vxg_job_pipeline(job), &periodic_blur, image);
    vxg_connect(blurred, 1, transfer, 0);
    vxg_job_forward(job, "normalize", blurred, "normalize");
    vxg_set_integer(blurred, "back", is_back);
    return blurred;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const deconvolution padded = begin_deconvolution(job, true);
    vxg_filter *observed = padded.observed, *transfer = padded.transfer;
    vxg_filter *level = vxg_add(inner, "statistics", observed),
               *taps = vxg_job_integer(job, "normalize")
                           ? NULL
                           : vxg_add(inner, "statistics", vxg_job_source(job, 1));

    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *estimate = vxg_loop_variable(loop, observed);
    vxg_filter *ratios = vxg_add_type(inner, &ratio, add_blur(job, estimate, transfer, false));
    vxg_connect(ratios, 1, observed, 0);
    vxg_set_measured(ratios, "mean", level, "mean");
    if (taps)
        vxg_set_measured(ratios, "gain", taps, "sum");
    vxg_filter *next = vxg_add(inner, "multiply", add_blur(job, ratios, transfer, true));
    vxg_connect(next, 1, estimate, 0);
    vxg_loop_next(loop, estimate, next, 0);
    stop_when_settled(job, loop, estimate, next);
    return end_deconvolution(job, &padded, vxg_loop_end(loop));
}

const vxg_filter_type richardson_lucy_deconvolution_filter = {
    DECONVOLUTION_FILTER,
    .name = "richardson_lucy_deconvolution",
    .help = "Undoes a blur by the kernel image in1, for images without negative values. Integers "
            "are rounded to nearest and saturate.",
    .parameters = PARAMETERS({"number_of_iterations", VXG_INTEGER, 0, "1", "[0, 4294967295]",
                              .help = "More of them give more detail, and more noise."},
                             CONVOLUTION_PARAMETERS, TOLERANCE_PARAMETER),
    .generate_pipeline = generate_pipeline,
    .example = "number_of_iterations=2 " SMALL_KERNEL "\nnumber_of_iterations=2",
    .tolerance = 1e-4,
};
