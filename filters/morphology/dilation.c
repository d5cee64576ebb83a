/* An erosion is a dilation with the order of the keys reversed. */
#include "dilation.h"
#include "rank/network.h"

#include <string.h>

/* Beyond this, a network is slower than lines, and takes long to compile. */
enum { LARGEST_SMALL_WINDOW = 7 * 7 * 7 };

typedef enum polygon_use { AS_ELEMENT, AS_LINES, AS_REVERSED_LINES } polygon_use;

typedef struct dilation {
    element element; /* only its reach, if there are lines */
    polygon lines;
    vxg_region box;           /* the larger of the input and the output */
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
        self->box.index[axis] = smaller(self->margin[axis], 0);
        self->box.size[axis] = info->size[axis] - 2 * self->box.index[axis];
    }
    element_shape shape = (element_shape)vxg_job_integer(job, "kernel_type");
    if (lines_of(shape) && vxg_job_integer(job, "polygon") != AS_ELEMENT) {
        vxg_status status = polygon_make(&self->lines, lines_of(shape), radius, self->box.size);
        memcpy(self->element.reach, self->lines.reach, sizeof self->lines.reach);
        return status;
    }
    self->lines.count = 0;
    vxg_status status = element_make(&self->element, shape, radius, outside);
    /* As in ITK, a voxel spreads to the element around it, in an erosion too. */
    if (status == VXG_OK && lines_of(shape))
        element_reflect(&self->element);
    return status;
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
    if (self->lines.count > 0)
        return dilate_along_polygon(&work, &self->lines, &self->box,
                                    vxg_job_integer(job, "polygon") == AS_REVERSED_LINES);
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
         .help = "How many radii the output grows on each side."},
        {"polygon", VXG_CHOICE, 0, "element", "element|lines|reversed_lines",
         .help = "Whether a polygon is one element, or its lines are applied in turn."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = run,
    .gpu_generate_data = run,
    .state_size = sizeof(dilation),
    .free_state = free_state,
};
