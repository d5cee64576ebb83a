/* Achanta and others, "SLIC superpixels compared to state-of-the-art superpixel methods", IEEE
 * Transactions on Pattern Analysis and Machine Intelligence 34, 2012. */
#include "labels/similar_components.h"
#include "labels/slic_cells.h"

#include "kernels/labels/superpixels.cu.h"
#include "kernels/labels/superpixels.h"

#include <stdlib.h>

static vxg_status lay_out_cells(vxg_job *job, superpixels *self)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    *self = (superpixels){.voxels = 1,
                          .components = grid->components,
                          .cell = {1, 1, 1},
                          .clusters = 1,
                          .perturbs = vxg_job_integer(job, "initialization_perturbation")};
    vxg_job_integers(job, "super_grid_size", grid->dimension, self->cell);
    for (int axis = 0; axis < 3; axis++) {
        self->voxels *= self->size[axis] = grid->size[axis];
        self->clusters *= self->cells[axis] = larger(grid->size[axis] / self->cell[axis], 1);
        int64_t spare = grid->size[axis] - 1 - (self->cells[axis] - 1) * self->cell[axis];
        self->start[axis] = spare / 2;
        self->first_centre[axis] = (double)spare / 2;
        self->spacing[axis] = grid->spacing[axis];
        self->weights[axis] =
            vxg_job_real(job, "spatial_proximity_weight") / (double)self->cell[axis];
        self->perturbs &= axis >= grid->dimension || self->cell[axis] >= 3;
    }
    int64_t *centres = malloc((size_t)self->clusters * 3 * sizeof *centres);
    if (!centres)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the clusters");
    find_cell_centres(grid, self->cell, centres);
    memcpy(self->first_voxel, centres, sizeof self->first_voxel);
    self->first_windows = lend_words(job, 3 * self->clusters, centres);
    free(centres);
    return vxg_job_status(job);
}

/* The sum of all values must fit the fixed point, and a squared difference f32. */
static vxg_status take_values(vxg_job *job, superpixels *self)
{
    const vxg_view *notes = vxg_job_scratch(job, VXG_U64, NOTES);
    fill_view(job, notes, NULL);
    self->notes = memory_in(notes);
    self->image = samples_in(vxg_job_input(job, 0, VXG_ANY_TYPE));
    self->planes = borrow(job, self->components * (self->voxels + HOST_LANES), sizeof(float));
    RUN_STEP(job, superpixels, split_components, self,
             parts(self->voxels + HOST_LANES, vxg_job_on_device(job) ? DEVICE_LANES : HOST_LANES));
    uint64_t largest = 0;
    if (vxg_job_read_back(job, notes, LARGEST_VALUE, 1, &largest) != VXG_OK)
        return vxg_job_status(job);
    if (ordered_value(largest) > 1e18)
        return vxg_fail(VXG_ERROR_ARGUMENT, "in0 has a NaN, or a value beyond 1e18");
    self->scale =
        ldexp(1, 60 - ilogb(fmax(ordered_value(largest), 1e-45)) - ilogb((double)self->voxels));
    return VXG_OK;
}

static vxg_status cluster(vxg_job *job, superpixels *self)
{
    const vxg_view *moves = vxg_job_scratch(job, VXG_F64, self->clusters);
    const vxg_view *total = vxg_job_scratch(job, VXG_F64, 1);
    self->moves = memory_in(moves);
    self->windows = borrow(job, 3 * self->clusters, sizeof(int64_t));
    self->centres = borrow(job, self->clusters * (3 + self->components), sizeof(double));
    self->sums = borrow(job, self->clusters * (4 + self->components), sizeof(uint64_t));
    int64_t rows = self->size[1] * self->size[2];
    int64_t segments =
        rows * parts(self->size[0], vxg_job_on_device(job) ? DEVICE_LANES : HOST_LANES);
    RUN_STEP(job, superpixels, start_clusters, self, self->clusters);
    RUN_STEP(job, superpixels, label_by_cell, self, segments);
    int64_t count = vxg_job_integer(job, "maximum_number_of_iterations");
    for (int64_t done = 0; done < count && vxg_job_status(job) == VXG_OK; done++) {
        vxg_job_stage(job, (double)done / (double)(count + 1),
                      (double)(done + 1) / (double)(count + 1));
        RUN_STEP(job, superpixels, assign_voxels, self, segments);
        RUN_STEP(job, superpixels, sum_clusters, self, rows * parts(self->size[0], SUMMED));
        RUN_STEP(job, superpixels, move_clusters, self, self->clusters);
    }
    vxg_job_stage(job, (double)count / (double)(count + 1), 1);
    double moved = 0;
    vxg_job_scan(job, VXG_INCLUSIVE, moves, moves, total);
    vxg_job_read_back(job, total, 0, 1, &moved);
    int64_t numbers = self->clusters * (vxg_job_input_info(job, 0)->dimension + self->components);
    return fill_view(job, vxg_job_measurements(job), &(double){sqrt(moved) / (double)numbers});
}

static vxg_status connect_fragments(vxg_job *job, superpixels *self)
{
    const vxg_view *is_new = vxg_job_scratch(job, VXG_U8, self->voxels);
    const vxg_view *numbers = vxg_job_scratch(job, VXG_U32, self->voxels);
    self->is_new = memory_in(is_new);
    self->numbers = memory_in(numbers);
    self->roots = find_fragments(job, (samples){self->labels, sizeof *self->labels, false, false});
    self->fates = borrow_zeros(job, self->voxels, sizeof(uint64_t));
    self->smallest = self->cell[0] * self->cell[1] * self->cell[2] / 4;
    RUN_STEP(job, superpixels, size_fragments, self, parts(self->voxels, SUMMED));
    RUN_STEP(job, superpixels, keep_hearts, self, self->clusters);
    RUN_STEP(job, superpixels, decide_fates, self, self->voxels);
    RUN_STEP(job, superpixels, follow_fates, self, self->voxels);
    vxg_job_scan(job, VXG_EXCLUSIVE, is_new, numbers, NULL);
    return RUN_STEP(job, superpixels, relabel_fragments, self, self->voxels);
}

static vxg_status generate_data(vxg_job *job)
{
    superpixels self;
    vxg_job_stage(job, 0, 0);
    vxg_status status = lay_out_cells(job, &self);
    self.labels = memory_in(vxg_job_output(job, 0, VXG_U32));
    status = status == VXG_OK ? take_values(job, &self) : status;
    status = status == VXG_OK ? cluster(job, &self) : status;
    bool connects = status == VXG_OK && vxg_job_integer(job, "enforce_connectivity");
    return connects ? connect_fragments(job, &self) : status;
}

const vxg_filter_type slic_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "slic",
    .help = "Divides an image into compact superpixels of similar values, numbered from 0.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_U32,
    .parameters = PARAMETERS(
        {"super_grid_size", VXG_INTEGER, VXG_PER_AXIS, "50", "[1, 1000000]",
         .help = "About how many voxels a superpixel spans."},
        {"spatial_proximity_weight", VXG_REAL, 0, "10", "[0, 1e15]",
         .help = "The difference in value that counts as much as that span."},
        {"maximum_number_of_iterations", VXG_INTEGER, 0, "5", "[0, 1e9]",
         .help = "How many are run. ITK's C++ default in 2-D is 10."},
        {"enforce_connectivity", VXG_BOOLEAN, 0, "1",
         .help = "Gives each large fragment its own label, and each small one a neighbour's."},
        {"initialization_perturbation", VXG_BOOLEAN, 0, "1",
         .help = "Starts each cluster at the neighbour with the least gradient."}),
    .measurements = (const char *const[]){"average_residual", NULL},
    .generate_output_information = check_voxel_count,
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = "super_grid_size=8 spatial_proximity_weight=100",
};
