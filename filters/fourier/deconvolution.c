#include "deconvolution.h"

#include "padded.h"

static vxg_status describe_transfer(vxg_job *job)
{
    vxg_info *info = vxg_job_output_info(job, 0);
    *info = VXG_INFO(.type = (vxg_type)vxg_job_integer(job, "output_pixel_type"),
                     .dimension = vxg_job_count(job, "size"), .components = 2,
                     .kind = VXG_KIND_COMPLEX);
    vxg_job_integers(job, "size", info->dimension, info->size);
    info->size[0] = info->size[0] / 2 + 1;
    return vxg_job_status(job);
}

static vxg_status transform_kernel(vxg_job *job)
{
    const vxg_view *kernel = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *transfer = vxg_job_output(job, 0, VXG_ANY_TYPE);
    int64_t size[3] = {1, 1, 1};
    if (vxg_job_integers(job, "size", vxg_job_count(job, "size"), size) == VXG_OK && kernel &&
        transfer)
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

/* The estimate covers the padded image and wraps around it, so the padding shows in the result. ITK
 * adds the kernel's radius at both ends of `box`, and then pads that evenly to the size of its
 * transform. */
static vxg_filter *add_padding(vxg_job *job, vxg_filter *image, const vxg_info *box,
                               int64_t lower[3], int64_t size[3])
{
    static const char *const pads[] = {"constant_pad", "zero_flux_neumann_pad", "wrap_pad"};
    const vxg_info *info = vxg_job_input_info(job, 0);
    const int64_t boundary = vxg_job_integer(job, "boundary_condition");
    int64_t before[2][3], after[2][3];
    for (int axis = 0; axis < 3; axis++) {
        const int64_t radius = vxg_job_input_info(job, 1)->size[axis] / 2;
        const int64_t length = box->size[axis] + 2 * radius;
        const int64_t margin = radius - (info->size[axis] - box->size[axis]) / 2;
        size[axis] = size_with_small_factors(length, 5);
        lower[axis] = margin + (size[axis] - length) / 2;
        before[0][axis] = boundary == PERIODIC_PAD ? margin : 0;
        after[0][axis] = boundary == PERIODIC_PAD ? length - info->size[axis] - margin : 0;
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

deconvolution begin_deconvolution(vxg_job *job, bool iterates)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    const vxg_type type = info->type == VXG_F32 ? VXG_F32 : VXG_F64;
    vxg_filter *cast = vxg_add(vxg_job_pipeline(job), "cast", vxg_job_source(job, 0));
    vxg_set_integer(cast, "output_pixel_type", type);
    deconvolution made;
    made.observed = add_padding(job, cast, iterates ? info : vxg_job_output_info(job, 0),
                                made.lower, made.size);
    made.transfer =
        vxg_add_type(vxg_job_pipeline(job), &transfer_function, add_checked_kernel(job));
    vxg_set_integers(made.transfer, "size", info->dimension, made.size);
    vxg_set_integer(made.transfer, "output_pixel_type", type);
    return made;
}

vxg_status end_deconvolution(vxg_job *job, const deconvolution *self, vxg_filter *estimate)
{
    const vxg_info *in = vxg_job_input_info(job, 0), *out = vxg_job_output_info(job, 0);
    int64_t lower[3];
    for (int axis = 0; axis < 3; axis++)
        lower[axis] = self->lower[axis] + (in->size[axis] - out->size[axis]) / 2;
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
