/* Bisects for the threshold, in ITK's steps, so that the same one is found. */
#include "labels/growing.h"

static int64_t voxel_of(vxg_job *job, const char *seed)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    int64_t index[VXG_AXES], voxel = 0;
    vxg_job_integers(job, seed, grid->dimension, index);
    for (int axis = grid->dimension - 1; axis >= 0; axis--) {
        if (index[axis] >= grid->size[axis])
            return -1;
        voxel = voxel * grid->size[axis] + index[axis];
    }
    return voxel;
}

static vxg_status check_seeds(vxg_job *job)
{
    const char *outside = voxel_of(job, "seed1") < 0 ? "seed1" : "seed2";
    if (voxel_of(job, outside) < 0)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "%s lies outside the image. A seed is a voxel's index, x first", outside);
    return VXG_OK;
}

/* Grows with a threshold, and says whether the region holds each seed. */
static vxg_status try_threshold(vxg_job *job, vxg_filter *grown, double threshold, uint8_t holds[2])
{
    vxg_set_real(grown, vxg_job_integer(job, "find_upper_threshold") ? "upper" : "lower",
                 threshold);
    vxg_status status = vxg_update(grown);
    const vxg_view *region =
        status == VXG_OK ? vxg_job_view(job, vxg_output(grown, 0), VXG_U8) : NULL;
    if (!region)
        return vxg_last_status();
    vxg_job_read_back(job, region, voxel_of(job, "seed1"), 1, &holds[0]);
    return vxg_job_read_back(job, region, voxel_of(job, "seed2"), 1, &holds[1]);
}

static double as_pixel(double value, vxg_type type)
{
    value = fmin(fmax(value, vxg_type_lowest(type)), vxg_type_highest(type));
    return vxg_type_is_integer(type) ? trunc(value) : type == VXG_F32 ? (float)value : value;
}

static vxg_status generate_data(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0), *grown = vxg_filter_at(inner, 1);
    grown = grown ? grown : vxg_add(inner, "connected_threshold", source);
    const vxg_info *grid = vxg_job_input_info(job, 0);
    int64_t seed[VXG_AXES];
    vxg_job_integers(job, "seed1", grid->dimension, seed);
    vxg_set_integers(grown, "seed_list", grid->dimension, seed);
    vxg_set_integer(grown, "replace_value", 1);
    double lower = as_pixel(vxg_job_real(job, "lower"), grid->type);
    double upper = as_pixel(vxg_job_real(job, "upper"), grid->type);
    vxg_set_real(grown, "lower", lower);
    vxg_set_real(grown, "upper", upper);

    /* `safe` keeps seed2 out, or is where the search starts, and `leaky` is the other end. */
    double way = vxg_job_integer(job, "find_upper_threshold") ? 1 : -1;
    double safe = way > 0 ? lower : upper, leaky = way > 0 ? upper : lower;
    double tolerance = as_pixel(vxg_job_real(job, "isolated_value_tolerance"), grid->type);
    uint8_t holds[2] = {0, 0};
    for (double guess = leaky; way * (guess - safe) > tolerance;) {
        vxg_status status = try_threshold(job, grown, as_pixel(guess, grid->type), holds);
        if (status != VXG_OK)
            return status;
        *(holds[1] ? &leaky : &safe) = guess;
        guess = safe / 2 + leaky / 2;
        guess = vxg_type_is_integer(grid->type) ? trunc(guess) : guess;
        if (guess == leaky)
            break;
    }
    vxg_status status = try_threshold(job, grown, as_pixel(safe, grid->type), holds);
    vxg_job_forward(job, "replace_value", grown, "replace_value");
    if (status != VXG_OK || (status = vxg_update(grown)) != VXG_OK)
        return status;
    fill_view(job, vxg_job_measurements(job),
              (double[]){as_pixel(safe, grid->type) + 0, !holds[0] || holds[1]});
    return vxg_graft_image(job, 0, vxg_output(grown, 0));
}

const vxg_filter_type isolated_connected_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "isolated_connected",
    .help = "Grows from one seed, with the widest threshold that keeps another seed out.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        {"seed1", VXG_INTEGER, VXG_PER_AXIS, "0", "[0, inf)", .help = "The index to grow from."},
        {"seed2", VXG_INTEGER, VXG_PER_AXIS, "0", "[0, inf)", .help = "The index to keep out."},
        LOWER, UPPER, REPLACE_VALUE,
        {"isolated_value_tolerance", VXG_REAL, 0, "1", "[0, inf)",
         .help = "The search ends when its next step would be no longer."},
        {"find_upper_threshold", VXG_BOOLEAN, 0, "1",
         .help = "Keeps `lower` and searches up to `upper`; otherwise the other way round."}),
    .measurements = (const char *const[]){"isolated_value", "thresholding_failed", NULL},
    .generate_output_information = check_seeds,
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = "seed1=1,1,1 seed2=7,7,7 upper=100",
};
