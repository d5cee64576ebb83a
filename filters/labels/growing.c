#include "labels/growing.h"

#include "pixel_values.h"

#include "kernels/labels/seeds.cu.h"
#include "kernels/labels/seeds.h"

#include <stdlib.h>

const vxg_filter_type interval_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "interval_mask",
    .help = "Marks the voxels in an interval, which may be empty.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(LOWER, UPPER),
    .expression = PIXEL_INTERVAL("lower", "upper") "is_reachable && a >= low && a <= high",
};

vxg_status check_seed_list(vxg_job *job)
{
    return check_points(job, "seed_list");
}

static seeds boxes_of(vxg_job *job, int64_t radius)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    seeds self = {.components = grid->components, .voxels = 1, .box = 1};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        self.voxels *= self.size[axis] = grid->size[axis];
        self.radius[axis] = axis < grid->dimension ? radius : 0;
        self.box *= 2 * self.radius[axis] + 1;
    }
    return self;
}

/* Returns how many there are, or 0 after a failure. */
static int64_t lend_seeds(vxg_job *job, seeds *self)
{
    int axes = vxg_job_input_info(job, 0)->dimension, values = vxg_job_count(job, "seed_list");
    int64_t count = values / axes,
            *indices = calloc(2 * (size_t)values, VXG_AXES * sizeof *indices);
    if (!indices) {
        vxg_fail(VXG_ERROR_MEMORY, "there is no memory for seed_list");
        return 0;
    }
    int64_t *listed = indices + count * VXG_AXES;
    vxg_job_integers(job, "seed_list", values, listed);
    for (int i = 0; i < values; i++)
        indices[i / axes * VXG_AXES + i % axes] = listed[i];
    self->indices = lend_words(job, count * VXG_AXES, indices);
    free(indices);
    return self->indices ? count : 0;
}

static vxg_status add_seeds(vxg_job *job)
{
    seeds self = boxes_of(job, 0);
    self.region = memory_in(vxg_job_in_place(job, 0, 0, VXG_U8));
    int64_t count = lend_seeds(job, &self);
    return count ? RUN_STEP(job, seeds, mark_seeds, &self, count) : vxg_last_status();
}

const vxg_filter_type with_seeds = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "with_seeds",
    .help = "Adds some voxels to a mask.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(SEED_LIST),
    .generate_data = add_seeds,
    .gpu_generate_data = add_seeds,
};

vxg_status fetch_seed_boxes(vxg_job *job, seed_boxes *boxes)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    int64_t radius = vxg_job_integer(job, "initial_neighborhood_radius");
    *boxes = (seed_boxes){0};
    if (pow(2 * (double)radius + 1, grid->dimension) > 0x1p30)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "initial_neighborhood_radius=%d makes boxes of over 2^30 voxels",
                        (int)radius);
    seeds self = boxes_of(job, radius);
    self.image = samples_in(vxg_job_input(job, 0, VXG_ANY_TYPE));
    int64_t count = lend_seeds(job, &self), all = count * self.box * self.components;
    const vxg_view *gathered = all ? vxg_job_scratch(job, VXG_F64, all) : NULL;
    if (!gathered)
        return vxg_last_status();
    self.values = memory_in(gathered);
    RUN_STEP(job, seeds, gather_boxes, &self, count * self.box);
    double *values = calloc((size_t)all, sizeof *values);
    if (!values)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the seeds' neighbourhoods");
    vxg_status status = vxg_job_read_back(job, gathered, 0, all, values);
    for (int64_t i = 0; status == VXG_OK && i < all; i++)
        if (!isfinite(values[i]))
            status = vxg_fail(VXG_ERROR_ARGUMENT, "a value at or around seed %d is not finite",
                              (int)(i / (all / count)) + 1);
    if (status == VXG_OK)
        *boxes = (seed_boxes){count, self.box, values};
    else
        free(values);
    return status;
}

vxg_status sum_products(vxg_job *job, vxg_image *region, const double *pivot, double *sums)
{
    enum { WARP = 32 };
    seeds self = boxes_of(job, 0);
    self.image = samples_in(vxg_job_input(job, 0, VXG_ANY_TYPE));
    self.region = memory_in(vxg_job_view(job, region, VXG_U8));
    self.pivot = lend_words(job, self.components, pivot);
    self.items = parts(self.voxels, (int64_t)SUMMED_BY_AN_ITEM * WARP) * WARP;
    int64_t terms = (self.components + 1) * (self.components + 2) / 2;
    const vxg_view *partial = vxg_job_scratch(job, VXG_F64, terms * self.items);
    self.sums = memory_in(partial);
    RUN_STEP(job, seeds, sum_region, &self, self.items);
    double *values = calloc((size_t)(terms * self.items), sizeof *values);
    if (!values)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the region's sums");
    vxg_job_read_back(job, partial, 0, terms * self.items, values);
    for (int64_t term = 0; term < terms; term++) {
        sums[term] = 0;
        for (int64_t item = 0; item < self.items; item++)
            sums[term] += values[term * self.items + item];
    }
    free(values);
    return vxg_job_status(job);
}
