/* Filters that move voxels before and after a Fourier transform. */
#include "grid/mapped.h"
#include "transform.h"

static bool has_small_factors(int64_t size, int64_t greatest)
{
    for (int64_t factor = 2; factor <= greatest && factor <= size / factor; factor++)
        while (size % factor == 0)
            size /= factor;
    return size <= greatest;
}

int64_t size_with_small_factors(int64_t least, int64_t greatest)
{
    /* Sizes are tried in steps that keep the search short for a long axis. */
    int64_t step = 1;
    while (least / step > 1 << 20)
        step *= 2;
    int64_t size = parts(least, step);
    while (!has_small_factors(size, greatest))
        size++;
    return size * step;
}

static vxg_status describe_pad(vxg_job *job)
{
    static const int borders[] = {BORDER_CONSTANT, VXG_BORDER_CLAMP, VXG_BORDER_PERIODIC};
    const int64_t greatest = vxg_job_integer(job, "size_greatest_prime_factor");
    vxg_info *out = vxg_job_output_info(job, 0);
    index_map *map = mapped_begin(job);
    map->border = borders[vxg_job_integer(job, "boundary_condition")];
    for (int axis = 0; axis < out->dimension; axis++) {
        const int64_t size = out->size[axis];
        out->size[axis] =
            greatest > 1 ? size_with_small_factors(size, greatest) : size + size % 2 * greatest;
        map->start[axis] = -((out->size[axis] - size) / 2);
    }
    return mapped_keep_in_place(job);
}

const vxg_filter_type fft_pad_filter = {
    MAPPED_FILTER,
    .name = "fft_pad",
    .help = "Pads both ends of each axis to a size whose Fourier transform is fast.",
    .parameters = PARAMETERS(
        {"boundary_condition", VXG_CHOICE, 0, "zero_flux_neumann_pad",
         "zero_pad|zero_flux_neumann_pad|periodic_pad",
         .help = "What lies beyond the border: zeros, the edge voxel, or the image again."},
        {"size_greatest_prime_factor", VXG_INTEGER, 0, "5", "[0, inf)",
         .help = "The highest prime factor of each size; 1 asks for even sizes, and 0 for any."}),
    .generate_output_information = describe_pad,
};

static vxg_status describe_shift(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    index_map *map = mapped_begin(job);
    map->border = VXG_BORDER_PERIODIC;
    for (int axis = 0; axis < info->dimension; axis++)
        map->start[axis] = info->size[axis] / 2 * (vxg_job_integer(job, "inverse") ? 1 : -1);
    return VXG_OK;
}

const vxg_filter_type fft_shift_filter = {
    MAPPED_FILTER,
    .name = "fft_shift",
    .help = "Moves frequency 0 of a spectrum from the first voxel to the middle.",
    .parameters = PARAMETERS({"inverse", VXG_BOOLEAN, .initial = "0",
                              .help = "Moves it back, which differs for odd sizes."}),
    .generate_output_information = describe_shift,
};
