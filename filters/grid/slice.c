/* Every so many voxels between two indices, forward or back. No voxel moves in space. */
#include "mapped.h"

#include <inttypes.h>
#include <stdlib.h>

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    index_map *map = mapped_begin(job);
    int64_t start[VXG_AXES], stop[VXG_AXES];
    vxg_job_integers(job, "start", out->dimension, start);
    vxg_job_integers(job, "stop", out->dimension, stop);
    vxg_job_integers(job, "step", out->dimension, map->step);
    for (int axis = 0; axis < out->dimension; axis++) {
        int64_t step = map->step[axis], lowest = step < 0 ? -1 : 0,
                highest = lowest + out->size[axis];
        map->start[axis] = clamped(start[axis], lowest, highest);
        int64_t length =
            (clamped(stop[axis], lowest, highest) - map->start[axis]) * (step < 0 ? -1 : 1);
        if (step == 0 || length <= 0)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "start=%" PRId64 ", stop=%" PRId64 " and step=%" PRId64
                            " take none of the %" PRId64 " voxels of axis %d",
                            start[axis], stop[axis], step, out->size[axis], axis);
        out->size[axis] = parts(length, llabs(step));
    }
    return mapped_keep_in_place(job);
}

const vxg_filter_type slice_filter = {
    MAPPED_FILTER,
    .name = "slice",
    .help = "Takes the voxels from a start to a stop in steps. Indices beyond the image count as "
            "its ends.",
    .parameters = PARAMETERS(
        {"start", VXG_INTEGER, VXG_PER_AXIS, "0", .help = "The first index."},
        {"stop", VXG_INTEGER, VXG_PER_AXIS, "2147483647",
         .help = "The first index that is left out; -1 goes back to the start of an axis."},
        {"step", VXG_INTEGER, VXG_PER_AXIS, "1", "[-2147483648, 2147483647]",
         .help = "Negative to go back."}),
    .generate_output_information = generate_output_information,
    .example = "start=7,1,2 stop=0,9,8 step=-3,2,1",
};
