/* Richardson and Lucy's iteration: the estimate is multiplied by the ratio of the image to its
 * blurred self, blurred back. Images of f32 are computed in f32, and all others in f64. */
#include "iteration.h"
#include "padded.h"

static vxg_status describe_transfer(vxg_job *job)
{
    vxg_info *info = vxg_job_output_info(job, 0);
    *info = VXG_INFO(.type = (vxg_type)vxg_job_integer(job, "output_pixel_type"), .dimension = 3);
    vxg_job_integers(job, "size", 3, info->size);
    info->size[0] = spectrum_pitch(info->size[0]);
    return vxg_job_status(job);
}

static vxg_status transform_kernel(vxg_job *job)
{
    const vxg_view *kernel = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *transfer = vxg_job_output(job, 0, VXG_ANY_TYPE);
    int64_t size[3];
    if (vxg_job_integers(job, "size", 3, size) == VXG_OK && kernel && transfer)
        find_transfer(job, kernel, size, vxg_job_scratch(job, transfer->type, transfer->samples),
                      transfer);
    return vxg_job_status(job);
}

static const vxg_filter_type transfer_function = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "transfer_function",
    .help = "Gives a kernel's spectrum.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"size", VXG_INTEGER, VXG_LIST, .initial = "1"}, OUTPUT_PIXEL_TYPE),
    .generate_output_information = describe_transfer,
    .generate_data = transform_kernel,
    .gpu_generate_data = transform_kernel,
};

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
    .flags = VXG_MIXED_GRIDS,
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

static int64_t next_with_factors_up_to_5(int64_t least)
{
    int64_t best = 2 * least;
    for (int64_t fives = 1; fives < best; fives *= 5)
        for (int64_t threes = fives; threes < best; threes *= 3) {
            int64_t size = threes;
            while (size < least)
                size *= 2;
            best = smaller(size, best);
        }
    return best;
}

/* The estimate covers the padded image and wraps around it, so the padding shows in the result. ITK
 * adds the kernel's radius at both ends, and then pads that evenly to the size of its transform. */
static vxg_filter *add_padding(vxg_job *job, vxg_filter *image, int64_t lower[3], int64_t size[3])
{
    static const char *const pads[] = {"constant_pad", "zero_flux_neumann_pad", "wrap_pad"};
    const vxg_info *info = vxg_job_input_info(job, 0);
    const int64_t boundary = vxg_job_integer(job, "boundary_condition");
    int64_t before[2][3], after[2][3];
    for (int axis = 0; axis < 3; axis++) {
        int64_t radius = vxg_job_input_info(job, 1)->size[axis] / 2;
        size[axis] = next_with_factors_up_to_5(info->size[axis] + 2 * radius);
        lower[axis] = (size[axis] - info->size[axis]) / 2;
        before[0][axis] = after[0][axis] = boundary == PERIODIC_PAD ? radius : 0;
        before[1][axis] = lower[axis] - before[0][axis];
        after[1][axis] = size[axis] - info->size[axis] - lower[axis] - after[0][axis];
    }
    for (int round = boundary != PERIODIC_PAD; round < 2; round++) {
        image = vxg_add(vxg_job_pipeline(job), pads[boundary], image);
        vxg_set_integers(image, "pad_lower_bound", info->dimension, before[round]);
        vxg_set_integers(image, "pad_upper_bound", info->dimension, after[round]);
    }
    return image;
}

static vxg_status graft_unpadded(vxg_job *job, vxg_filter *estimate, int64_t lower[3])
{
    const vxg_info *in = vxg_job_input_info(job, 0), *out = vxg_job_output_info(job, 0);
    for (int axis = 0; axis < 3; axis++)
        lower[axis] += (in->size[axis] - out->size[axis]) / 2;
    vxg_filter *box = vxg_add(vxg_job_pipeline(job), "region_of_interest", estimate);
    vxg_set_integers(box, "index", out->dimension, lower);
    vxg_set_integers(box, "size", out->dimension, out->size);
    if (!vxg_type_is_integer(out->type))
        return vxg_graft(job, 0, box, 0);
    vxg_filter *rounded = vxg_add(vxg_job_pipeline(job), "expression", box);
    vxg_set_text(rounded, "formula", "rint(a)");
    vxg_set_integer(rounded, "output_pixel_type", out->type);
    return vxg_graft(job, 0, rounded, 0);
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const vxg_type type = vxg_job_input_info(job, 0)->type == VXG_F32 ? VXG_F32 : VXG_F64;
    int64_t lower[3], size[3];
    vxg_filter *cast = vxg_add(inner, "cast", vxg_job_source(job, 0));
    vxg_set_integer(cast, "output_pixel_type", type);
    vxg_filter *observed = add_padding(job, cast, lower, size),
               *level = vxg_add(inner, "statistics", observed),
               *taps = vxg_job_integer(job, "normalize")
                           ? NULL
                           : vxg_add(inner, "statistics", vxg_job_source(job, 1)),
               *transfer = vxg_add_type(inner, &transfer_function, add_checked_kernel(job));
    vxg_set_integers(transfer, "size", 3, size);
    vxg_set_integer(transfer, "output_pixel_type", type);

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
    return graft_unpadded(job, vxg_loop_end(loop), lower);
}

const vxg_filter_type richardson_lucy_deconvolution_filter = {
    FOURIER_FILTER,
    .name = "richardson_lucy_deconvolution",
    .help = "Undoes a blur by the kernel image in1, for images without negative values. Integers "
            "are rounded to nearest and saturate.",
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS({"number_of_iterations", VXG_INTEGER, 0, "1", "[0, 4294967295]",
                              .help = "More of them give more detail, and more noise."},
                             CONVOLUTION_PARAMETERS, TOLERANCE_PARAMETER),
    .generate_pipeline = generate_pipeline,
    .example = "number_of_iterations=2",
    .tolerance = 1e-4,
};
