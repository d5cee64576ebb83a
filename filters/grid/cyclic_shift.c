#include "mapped.h"

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    index_map *map = mapped_begin(job);
    vxg_job_integers(job, "shift", in->dimension, map->start);
    /* The shorter way round leaves more of each row to be copied as one run. */
    for (int axis = 0; axis < in->dimension; axis++) {
        int64_t size = in->size[axis], forward = (map->start[axis] % size + size) % size;
        map->start[axis] = forward > size / 2 ? size - forward : -forward;
    }
    map->border = VXG_BORDER_PERIODIC;
    return vxg_job_status(job);
}

const vxg_filter_type cyclic_shift_filter = {
    MAPPED_FILTER,
    .name = "cyclic_shift",
    .help = "Moves the voxels within the grid. What leaves at one end comes back at the other.",
    .parameters = PARAMETERS(
        {"shift", VXG_INTEGER, VXG_PER_AXIS, "0", .help = "In voxels, towards higher indices."}),
    .generate_output_information = generate_output_information,
    .example = "shift=5,-3,40",
};
