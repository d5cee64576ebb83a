/* The voxel of any rank under a structuring element, of those that lie in the image. A network
 * serves the interior for a small box, and bisection all else. */
#include "composing.h"
#include "element.h"
#include "rank/bisection.h"
#include "rank/network.h"

#include <stdlib.h>

#define RANK                                                                                       \
    {                                                                                              \
        "rank", VXG_REAL, 0, "0.5", "[0, 1]", .help = "0 takes the lowest, and 1 the highest."     \
    }
#define RANK_PARAMETERS                                                                            \
    PARAMETERS(                                                                                    \
        RANK, BOX_RADIUS("radius", "1"),                                                           \
        {"kernel_type", VXG_CHOICE, 0, "box", ELEMENT_SHAPES, .help = "The window's shape."})

typedef struct percentile {
    element element;
    int64_t count;
    int32_t *members;
    network network;
} percentile;

static vxg_status list_members(percentile *self)
{
    int64_t width[VXG_AXES], position[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        width[axis] = 2 * self->element.reach[axis] + 1;
    if (real_volume(width) > INT32_MAX / VXG_AXES)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the radius makes the window too large");
    bool *is_member = calloc((size_t)volume(width), sizeof *is_member);
    free(self->members);
    self->members = is_member ? calloc((size_t)volume(width), VXG_AXES * sizeof(int32_t)) : NULL;
    self->count = 0;
    if (self->members)
        element_mark(&self->element, is_member);
    for (int64_t number = 0; self->members && number < volume(width); number++) {
        position_of(number, width, position);
        for (int axis = 0; axis < VXG_AXES; axis++)
            self->members[VXG_AXES * self->count + axis] = (int32_t)position[axis];
        self->count += is_member[number];
    }
    free(is_member);
    return self->members ? VXG_OK : vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
}

static vxg_status generate_output_information(vxg_job *job)
{
    percentile *self = vxg_job_state(job);
    element_shape shape = (element_shape)vxg_job_integer(job, "kernel_type");
    int64_t radius[VXG_AXES];
    if (get_box(job, "radius", radius) == 1 && shape == ANNULUS)
        return vxg_fail(VXG_ERROR_ARGUMENT, "radius=0 leaves nothing of an annulus");
    vxg_status status =
        element_make(&self->element, shape, radius, vxg_job_input_info(job, 0)->size);
    return status == VXG_OK ? list_members(self) : status;
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return vxg_job_request_around(job, 0, ((const percentile *)vxg_job_state(job))->element.reach);
}

static vxg_status run(vxg_job *job)
{
    percentile *self = vxg_job_state(job);
    rank_work work;
    if (rank_begin(&work, job, vxg_job_on_device(job), self->element.reach) != VXG_OK)
        return vxg_job_status(job);
    bisection problem = {(float)vxg_job_real(job, "rank"), self->count, .members = self->members};
    problem.border_only = self->count == volume(work.window.width) && !vxg_job_wants_general(job) &&
                          network_suits(&work, work.key_size < 8 ? 175 : 81);
    if (problem.border_only) {
        work.repeats_edge = true;
        work.above_median = voxels_below(problem.rank, (uint32_t)self->count) - self->count / 2;
        vxg_status status = network_run(&work, &self->network, NULL);
        if (status != VXG_OK)
            return status;
    }
    return rank_by_bisection(&work, &problem);
}

static void free_state(void *state)
{
    percentile *self = state;
    element_clear(&self->element);
    network_clear(&self->network);
    free(self->members);
}

/* It cannot fuse, since it stores the border twice. */
static const vxg_filter_type rank_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "rank_step",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_REPEATABLE,
    .parameters = RANK_PARAMETERS,
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = run,
    .gpu_generate_data = run,
    .state_size = sizeof(percentile),
    .free_state = free_state,
};

extern const vxg_filter_type rank_filter, fast_approximate_rank_filter;

static vxg_status build_rank(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->components > 1)
        return graft_by_component(job, &rank_filter);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &rank_step, vxg_job_source(job, 0));
    for (const vxg_parameter *each = rank_step.parameters; each->name; each++)
        vxg_job_forward(job, each->name, step, each->name);
    return vxg_graft(job, 0, step, 0);
}

const vxg_filter_type rank_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "rank",
    .help = "Takes a percentile of the part of a window that lies in the image. NaN ranks highest.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = RANK_PARAMETERS,
    .generate_pipeline = build_rank,
    .example = "rank=0.8\nrank=0.25 radius=2 kernel_type=cross",
};

static vxg_status build_by_axis(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    if (info->components > 1)
        return graft_by_component(job, &fast_approximate_rank_filter);
    int64_t radius[VXG_AXES];
    get_box(job, "radius", radius);
    vxg_filter *image = vxg_job_source(job, 0);
    for (int axis = 0; axis < info->dimension; axis++) {
        int64_t line[VXG_AXES] = {0};
        line[axis] = radius[axis];
        image = vxg_add_type(vxg_job_pipeline(job), &rank_step, image);
        vxg_set_integers(image, "radius", info->dimension, line);
        if (axis < info->dimension - 1)
            vxg_job_forward(job, "rank", image, "rank");
    }
    return vxg_graft(job, 0, image, 0);
}

const vxg_filter_type fast_approximate_rank_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fast_approximate_rank",
    .help = "Approximates `rank` for a box along each axis in turn. As in ITK 5, the last takes "
            "the median.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS(RANK, BOX_RADIUS("radius", "1")),
    .generate_pipeline = build_by_axis,
    .example = "rank=0.3 radius=2",
};
