/* The middle value in a box around each voxel. Beyond the border, the edge voxel repeats. */
#include "median_planes.h"
#include "median_tiles.h"
#include "network.h"

#include <inttypes.h>

typedef struct median {
    int64_t radius[VXG_AXES];
    network network;
} median;

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    median *self = vxg_job_state(job);
    int64_t radius[VXG_AXES] = {0}, width[VXG_AXES], widest = 0;
    vxg_job_integers(job, "radius", info->dimension, radius);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        /* Equally many copies of each voxel have the same median. */
        self->radius[axis] = info->size[axis] > 1 ? radius[axis] : 0;
        width[axis] = 2 * self->radius[axis] + 1;
        widest = larger(widest, self->radius[axis]);
    }
    if (!median_tiles_can_count(width, info->size))
        return vxg_fail(VXG_ERROR_ARGUMENT, "radius=%" PRId64 " makes the window too large",
                        widest);
    return vxg_job_status(job);
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return vxg_job_request_around(job, 0, ((const median *)vxg_job_state(job))->radius);
}

/* Beyond these windows, a network outgrows the registers or the cache. */
static int64_t largest_network(const rank_work *work)
{
    if (work->on_device)
        return work->key_size < 8 ? 175 : 81;
    return work->key_size < 8 ? 343 : 125;
}

static vxg_status run(vxg_job *job)
{
    median *self = vxg_job_state(job);
    rank_work work;
    if (rank_begin(&work, job, vxg_job_on_device(job), self->radius) != VXG_OK)
        return vxg_job_status(job);
    work.repeats_edge = true;
    if (vxg_job_wants_general(job))
        return median_by_tiles(&work);
    if (network_suits(&work, largest_network(&work)))
        return network_run(&work, &self->network, NULL);
    return median_planes_suit(&work) ? median_by_planes(&work) : median_by_tiles(&work);
}

static void free_state(void *state)
{
    network_clear(&((median *)state)->network);
}

const vxg_filter_type median_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "median",
    .help = "Takes the middle value in a box around each voxel. NaN ranks above all numbers.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS({"radius", VXG_INTEGER, VXG_PER_AXIS, "1", RADIUS_RANGE,
                              .help = "How far the box reaches from its centre, in voxels."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = run,
    .gpu_generate_data = run,
    .state_size = sizeof(median),
    .free_state = free_state,
};
