/* Differences between an image and what grey morphology makes of it. Integers wrap, as in ITK. */
#include "dilation.h"

static vxg_filter *add_operation(vxg_job *job, const char *name)
{
    vxg_filter *operation = vxg_add(vxg_job_pipeline(job), name, vxg_job_source(job, 0));
    vxg_job_forward(job, "kernel_radius", operation, "kernel_radius");
    vxg_job_forward(job, "kernel_type", operation, "kernel_type");
    return operation;
}

static vxg_status graft_difference(vxg_job *job, vxg_filter *higher, vxg_filter *lower)
{
    vxg_filter *difference = vxg_add(vxg_job_pipeline(job), "subtract", higher);
    vxg_connect(difference, 1, lower, 0);
    return vxg_graft(job, 0, difference, 0);
}

static vxg_status white_top_hat(vxg_job *job)
{
    vxg_filter *opened = add_operation(job, "grayscale_morphological_opening");
    vxg_job_forward(job, "safe_border", opened, "safe_border");
    return graft_difference(job, vxg_job_source(job, 0), opened);
}

static vxg_status black_top_hat(vxg_job *job)
{
    vxg_filter *closed = add_operation(job, "grayscale_morphological_closing");
    vxg_job_forward(job, "safe_border", closed, "safe_border");
    return graft_difference(job, closed, vxg_job_source(job, 0));
}

static vxg_status morphological_gradient(vxg_job *job)
{
    vxg_filter *dilated = add_operation(job, "grayscale_dilate");
    return graft_difference(job, dilated, add_operation(job, "grayscale_erode"));
}

#define RESIDUE(hook)                                                                              \
    .struct_size = sizeof(vxg_filter_type), .name = #hook, .inputs = 1, .outputs = 1,              \
    .generate_pipeline = (hook), .example = "kernel_radius=2"

const vxg_filter_type white_top_hat_filter = {
    RESIDUE(white_top_hat),
    .help =
        "Keeps the bright details that are smaller than an element: the image minus its opening.",
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, SAFE_BORDER),
};

const vxg_filter_type black_top_hat_filter = {
    RESIDUE(black_top_hat),
    .help = "Gives the depth of the dark details that are smaller than an element: the closing "
            "minus the image.",
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, SAFE_BORDER),
};

const vxg_filter_type morphological_gradient_filter = {
    RESIDUE(morphological_gradient),
    .help = "Gives the highest minus the lowest value under a structuring element.",
    .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE),
};
