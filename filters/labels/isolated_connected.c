/* Bisects for the threshold, in ITK's steps, so that the same one is found. */
#include "labels/flood.h"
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

typedef struct search {
    vxg_filter *grown;
    int64_t seeds[2];
    uint8_t holds[2];
    flood region; /* which is tried first, and has the ends of the interval */
} search;

static bool floods(search *self, bool ends_at_seed)
{
    if (!flood_run(&self->region, 1, self->seeds, ends_at_seed ? self->seeds[1] : -1))
        return false;
    for (int i = 0; i < 2; i++)
        self->holds[i] = flood_holds(&self->region, self->seeds[i]);
    return true;
}

static vxg_status grow(vxg_job *job, search *self)
{
    vxg_set_real(self->grown, "lower", self->region.ends[0]);
    vxg_set_real(self->grown, "upper", self->region.ends[1]);
    vxg_status status = vxg_update(self->grown);
    if (status != VXG_OK)
        return status;
    const vxg_view *region = vxg_job_view(job, vxg_output(self->grown, 0), VXG_U8);
    vxg_job_read_back(job, region, self->seeds[0], 1, &self->holds[0]);
    return vxg_job_read_back(job, region, self->seeds[1], 1, &self->holds[1]);
}

static search begin_search(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0);
    search self = {.grown = vxg_filter_at(inner, 1),
                   .seeds = {voxel_of(job, "seed1"), voxel_of(job, "seed2")}};
    self.grown = self.grown ? self.grown : vxg_add(inner, "connected_threshold", source);
    int64_t seed[VXG_AXES];
    vxg_job_integers(job, "seed1", grid->dimension, seed);
    vxg_set_integers(self.grown, "seed_list", grid->dimension, seed);
    vxg_set_integer(self.grown, "replace_value", 1);
    self.region.image = vxg_job_input(job, 0, VXG_ANY_TYPE);
    flood_prepare(job, &self.region);
    return self;
}

static vxg_status paint_region(vxg_job *job, search *self)
{
    if (floods(self, false))
        return flood_paint(job, &self->region, vxg_job_output(job, 0, VXG_U8),
                           (uint8_t)vxg_job_integer(job, "replace_value"));
    vxg_status status = grow(job, self);
    vxg_job_forward(job, "replace_value", self->grown, "replace_value");
    status = status == VXG_OK ? vxg_update(self->grown) : status;
    return status == VXG_OK ? vxg_graft_image(job, 0, vxg_output(self->grown, 0)) : status;
}

static double as_pixel(double value, vxg_type type)
{
    value = fmin(fmax(value, vxg_type_lowest(type)), vxg_type_highest(type));
    return vxg_type_is_integer(type) ? trunc(value) : type == VXG_F32 ? (float)value : value;
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    search self = begin_search(job);
    double *ends = self.region.ends;
    ends[0] = as_pixel(vxg_job_real(job, "lower"), grid->type);
    ends[1] = as_pixel(vxg_job_real(job, "upper"), grid->type);

    /* `safe` keeps seed2 out, or is where the search starts, and `leaky` is the other end. */
    const bool side = vxg_job_integer(job, "find_upper_threshold");
    double safe = ends[!side], leaky = ends[side];
    double tolerance = as_pixel(vxg_job_real(job, "isolated_value_tolerance"), grid->type);
    for (double guess = leaky; (side ? guess - safe : safe - guess) > tolerance;) {
        ends[side] = as_pixel(guess, grid->type);
        vxg_status status = floods(&self, true) ? VXG_OK : grow(job, &self);
        if (status != VXG_OK)
            return status;
        *(self.holds[1] ? &leaky : &safe) = guess;
        guess = safe / 2 + leaky / 2;
        guess = vxg_type_is_integer(grid->type) ? trunc(guess) : guess;
        if (guess == leaky)
            break;
    }
    ends[side] = as_pixel(safe, grid->type);
    vxg_status status = paint_region(job, &self);
    fill_view(job, vxg_job_measurements(job),
              (double[]){ends[side] + 0, !self.holds[0] || self.holds[1]});
    return status;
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
