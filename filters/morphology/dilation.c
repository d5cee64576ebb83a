/* An erosion is a dilation with the order of the keys reversed. */
#include "dilation.h"
#include "rank/network.h"

/* Beyond this, a network is slower than lines, and takes long to compile. */
enum { LARGEST_SMALL_WINDOW = 7 * 7 * 7 };

typedef struct dilation {
    element element;
    int64_t margin[VXG_AXES]; /* the voxels that the output has more on each side */
    network network;
} dilation;

/* The origin stays, since a step that adds a margin is followed by one that removes it. */
static vxg_status generate_output_information(vxg_job *job)
{
    dilation *self = vxg_job_state(job);
    vxg_info *info = vxg_job_output_info(job, 0);
    int64_t radius[VXG_AXES] = {0}, outside[VXG_AXES];
    if (vxg_job_integers(job, "kernel_radius", info->dimension, radius) != VXG_OK)
        return vxg_job_status(job);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        self->margin[axis] = vxg_job_integer(job, "margin") * radius[axis];
        outside[axis] = info->size[axis] + self->margin[axis];
        info->size[axis] += 2 * self->margin[axis];
    }
    element_shape shape = (element_shape)vxg_job_integer(job, "kernel_type");
    return element_make(&self->element, shape, radius, outside);
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    const dilation *self = vxg_job_state(job);
    vxg_region region = *vxg_job_region(job);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        region.index[axis] -= self->margin[axis] + self->element.reach[axis];
        region.size[axis] += 2 * self->element.reach[axis];
    }
    return vxg_job_request(job, 0, &region);
}

/* Passes take a long axis in a few steps, however thin the element is. */
static bool takes_a_network(const rank_work *work)
{
    const int64_t *width = work->window.width, longest = 31;
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (width[axis] > longest)
            return false;
    return network_suits(work, LARGEST_WINDOW);
}

static vxg_status run(vxg_job *job)
{
    dilation *self = vxg_job_state(job);
    rank_work work;
    if (rank_begin(&work, job, vxg_job_on_device(job), self->element.reach) != VXG_OK)
        return vxg_job_status(job);
    for (int axis = 0; axis < VXG_AXES; axis++)
        work.window.corner[axis] -= self->margin[axis];
    if (vxg_job_integer(job, "erodes"))
        rank_reverse_order(&work);
    work.window.outside = rank_extreme_key(&work, vxg_job_integer(job, "outside_wins"));
    if (vxg_job_wants_general(job))
        return dilate_in_passes(&work, &self->element);
    bool is_small = takes_a_network(&work) && volume(work.window.width) <= LARGEST_SMALL_WINDOW;
    if (!is_small && lines_suit(&work, &self->element))
        return dilate_by_lines(&work, &self->element);
    if (!takes_a_network(&work))
        return dilate_in_passes(&work, &self->element);

    bool is_member[LARGEST_WINDOW] = {0};
    element_mark(&self->element, is_member);
    return network_run(&work, &self->network, is_member);
}

static void free_state(void *state)
{
    dilation *self = state;
    element_clear(&self->element);
    network_clear(&self->network);
}

const vxg_filter_type dilation_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "flat_morphology",
    .help = "Takes the highest or the lowest voxel under a structuring element.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS(
        KERNEL_RADIUS, KERNEL_TYPE, {"erodes", VXG_BOOLEAN, 0, "0", .help = "Takes the lowest."},
        {"outside_wins", VXG_BOOLEAN, 0, "0",
         .help = "Beyond the border lies the type's winning extreme, not the losing one."},
        {"margin", VXG_INTEGER, 0, "0", "[-1, 1]",
         .help = "How many radii the output grows on each side."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = run,
    .gpu_generate_data = run,
    .state_size = sizeof(dilation),
    .free_state = free_state,
};
