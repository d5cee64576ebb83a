/* Convolution as a product of spectra. Images of f32 are computed in f32, and all others in f64. */
#include "padded.h"

/* Where the piece of output lies in the array. */
static padded_result result_in(const padded_grid *grid, const vxg_view *kernel, const vxg_view *out,
                               const int64_t before[VXG_AXES])
{
    padded_result result = {.pitch = grid->pitch, .slice = grid->pitch * grid->size[1]};
    const int64_t strides[3] = {1, result.pitch, result.slice};
    for (int axis = 0; axis < 3; axis++) {
        int64_t first_tap = out->region.index[axis] - before[axis] - grid->box.start[axis];
        result.size[axis] = out->region.size[axis];
        result.offset += (first_tap + (kernel->info->size[axis] - 1) / 2) * strides[axis];
    }
    return result;
}

static vxg_status convolve(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE),
                   *kernel = vxg_job_input(job, 1, VXG_ANY_TYPE),
                   *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !kernel || !out)
        return vxg_job_status(job);
    int64_t before[VXG_AXES], size[VXG_AXES];
    taps_before(job, before);
    for (int axis = 0; axis < VXG_AXES; axis++)
        size[axis] = out->region.size[axis] + kernel->info->size[axis] - 1;
    int boundary = (int)vxg_job_integer(job, "boundary_condition");
    padded_grid grid = {.box = window_between(in, out, size, before, boundary),
                        .repeats = boundary == PERIODIC_PAD};
    for (int axis = 0; axis < 3; axis++)
        grid.size[axis] = vxg_fft_size(grid.box.size[axis]);
    grid.pitch = spectrum_pitch(grid.size[0]);

    vxg_type type = in->type == VXG_F32 ? VXG_F32 : VXG_F64;
    const vxg_view *work = vxg_job_scratch(job, type, grid.pitch * grid.size[1] * grid.size[2]);
    const vxg_view *transfer = work ? vxg_job_scratch(job, type, work->samples) : NULL;
    if (!transfer)
        return vxg_job_status(job);
    find_transfer(job, kernel, grid.size, transfer, transfer);
    processor_of(job)->pad(job, in, work, &grid);
    convolve_around(job, grid.size, work, work, transfer, work, false);
    const padded_result result = result_in(&grid, kernel, out, before);
    processor_of(job)->crop(job, work, out, &result);
    return vxg_job_status(job);
}

static const vxg_filter_type convolution_step = {
    FOURIER_FILTER,
    .name = "fft_convolution",
    .help = "Convolves with a kernel that has been checked.",
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_FUSES,
    .parameters = PARAMETERS(CONVOLUTION_PARAMETERS),
    .generate_input_requested_region = request_under_kernel,
    .generate_data = convolve,
    .gpu_generate_data = convolve,
};

static vxg_status build_convolution(vxg_job *job)
{
    return graft_convolving_step(job, &convolution_step);
}

const vxg_filter_type fft_convolution_filter = {
    FOURIER_FILTER,
    .name = "fft_convolution",
    .help = "Convolves with the kernel image in1, in a time that hardly depends on its size. "
            "Integers are rounded to nearest and saturate.",
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(CONVOLUTION_PARAMETERS),
    .generate_pipeline = build_convolution,
    .example = SMALL_KERNEL "\nnormalize=0",
    .tolerance = 1e-5,
};
