/* Labels count from 1 in the memory order of the components' first voxels. */
#include "labels/similar_components.h"

#include "hooks.h"
#include "labels/connectivity.h"

#include "kernels/labels/similarity.cu.h"
#include "kernels/labels/similarity.h"

vxg_status check_voxel_count(vxg_job *job)
{
    give_scalar_output(job);
    const vxg_info *mask = vxg_job_inputs(job) > 1 ? vxg_job_input_info(job, 1) : NULL;
    if (mask && mask->components > 1)
        return vxg_fail(VXG_ERROR_MISMATCH, "the mask in1 must have one component");
    if (vxg_info_samples(vxg_job_output_info(job, 0)) > UINT32_MAX)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "in0 has more voxels than u32 can number");
    return VXG_OK;
}

/* Returns the view of `is_root`. */
static const vxg_view *link_voxels(vxg_job *job, similarity *self, bool is_fully_connected)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    int64_t voxels = grid->size[0] * grid->size[1] * grid->size[2];
    memcpy(self->size, grid->size, sizeof self->size);
    for (int way = MOST_LINKS - 1; way >= 0; way--) {
        int32_t step[3] = {way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1};
        bool leads_somewhere = true;
        for (int axis = 0; axis < 3; axis++)
            leads_somewhere &= !step[axis] || grid->size[axis] > 1;
        if (self->count > 0 &&
            !(leads_somewhere && (is_fully_connected || !step[0] + !step[1] + !step[2] == 2)))
            continue;
        self->offsets[self->count] = step[0] + grid->size[0] * (step[1] + grid->size[1] * step[2]);
        memcpy(self->steps[self->count++], step, sizeof step);
    }
    self->segments = parts(grid->size[0], vxg_job_on_device(job) ? DEVICE_SEGMENT : HOST_SEGMENT);
    const vxg_view *is_root = vxg_job_scratch(job, VXG_U8, voxels);
    self->is_root = memory_in(is_root);
    self->links = borrow(job, voxels, sizeof *self->links);
    self->forest.parents = borrow(job, voxels, sizeof(uint32_t));
    RUN_STEP(job, similarity, find_links, self, self->segments * grid->size[1] * grid->size[2]);
    RUN_STEP(job, similarity, follow_links, self, self->segments * grid->size[1] * grid->size[2]);
    RUN_STEP(job, similarity, find_roots, self, voxels);
    return is_root;
}

const uint32_t *find_fragments(vxg_job *job, samples labels)
{
    similarity self = {.image = labels};
    link_voxels(job, &self, false);
    return self.forest.parents;
}

static vxg_status number_components(vxg_job *job, int64_t components)
{
    const vxg_view *out = vxg_job_output(job, 0, VXG_U32);
    if (!out)
        return vxg_job_status(job);
    double threshold = vxg_job_real(job, "distance_threshold");
    similarity self = {.image = samples_in(vxg_job_input(job, 0, VXG_ANY_TYPE)),
                       .components = components,
                       .out = out->write};
    self.threshold = self.image.size == 4 ? (float)threshold : threshold;
    vxg_job_samples(job, "distance_threshold", VXG_U64, 1, &self.whole_threshold);
    if (vxg_job_inputs(job) > 1)
        self.mask = samples_in(vxg_job_input(job, 1, VXG_ANY_TYPE));
    const vxg_view *is_root = link_voxels(job, &self, vxg_job_integer(job, "fully_connected"));
    const vxg_view *numbers = vxg_job_scratch(job, VXG_U32, out->samples);
    self.numbers = memory_in(numbers);
    vxg_job_scan(job, VXG_INCLUSIVE, is_root, numbers, NULL);
    return RUN_STEP(job, similarity, give_numbers, &self, out->samples);
}

static vxg_status number_scalars(vxg_job *job)
{
    return number_components(job, 0);
}

static vxg_status number_vectors(vxg_job *job)
{
    return number_components(job, vxg_job_input_info(job, 0)->components);
}

#define SIMILAR_COMPONENTS                                                                         \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .optional_inputs = 1, .outputs = 1,       \
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3), .output_type = VXG_U32,                    \
    .generate_output_information = check_voxel_count

const vxg_filter_type scalar_connected_component_filter = {
    SIMILAR_COMPONENTS,
    .name = "scalar_connected_component",
    .help = "Numbers the groups of neighbours with similar values, within the optional mask in1.",
    .flags = VXG_MIXED_TYPES | VXG_REPEATABLE,
    .parameters = PARAMETERS({"distance_threshold", VXG_REAL, 0, "0", "[0, inf]",
                              .help = "The largest difference that joins two neighbours."},
                             FULLY_CONNECTED),
    .generate_data = number_scalars,
    .gpu_generate_data = number_scalars,
    .example = "distance_threshold=10",
};

const vxg_filter_type vector_connected_component_filter = {
    SIMILAR_COMPONENTS,
    .name = "vector_connected_component",
    .help = "Numbers the groups of neighbours whose unit vectors are nearly parallel, within the "
            "optional mask in1.",
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_REPEATABLE,
    .types = VXG_FLOAT_TYPES,
    .parameters = PARAMETERS({"distance_threshold", VXG_REAL, 0, "1", ANY_NUMBER,
                              .help = "Two neighbours join if 1 less the magnitude of their dot "
                                      "product is at most this."},
                             FULLY_CONNECTED),
    .generate_data = number_vectors,
    .gpu_generate_data = number_vectors,
    .example = "distance_threshold=-9000",
};
