#include "points.h"

#include "steps.h"

#include <inttypes.h>
#include <stdlib.h>

static vxg_status check_inside(const char *parameter, const vxg_info *info, const int64_t *seeds,
                               int count)
{
    for (int i = 0; i < count; i++) {
        int axis = i % info->dimension;
        if (seeds[i] >= info->size[axis])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "seed %d of %s lies outside the image: its %c is %" PRId64
                            ", and the last is %" PRId64 ". A seed is a voxel's index, x first",
                            i / info->dimension + 1, parameter, "xyzt"[axis], seeds[i],
                            info -> size[axis] - 1);
    }
    return VXG_OK;
}

vxg_status check_points(vxg_job *job, const char *parameter)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    int count = vxg_job_count(job, parameter);
    int64_t stated = vxg_job_integer(job, "seed_dimension");
    if (count == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s has no seed to grow from", parameter);
    if (stated != 0 && stated != info->dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the seeds of %s have the dimension %" PRId64 ", and in0 has %d", parameter,
                        stated, info->dimension);
    if (count % info->dimension != 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s has %d value%s, but each seed needs %d", parameter,
                        count, plural(count), info->dimension);
    int64_t *seeds = malloc((size_t)count * sizeof *seeds);
    if (!seeds)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for %s", parameter);
    vxg_job_integers(job, parameter, count, seeds);
    vxg_status status = check_inside(parameter, info, seeds, count);
    free(seeds);
    return status;
}

voxel_list list_voxels(vxg_job *job, const char *parameter)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    const int values = vxg_job_count(job, parameter), axes = grid->dimension;
    int64_t *numbers = borrow(job, values, sizeof *numbers);
    if (!numbers || vxg_job_integers(job, parameter, values, numbers) != VXG_OK)
        return (voxel_list){0};
    for (int64_t point = 0; point < values / axes; point++) {
        int64_t offset = 0;
        for (int axis = axes - 1; axis >= 0; axis--)
            offset = offset * grid->size[axis] + numbers[point * axes + axis];
        numbers[point] = offset;
    }
    return (voxel_list){numbers, values / axes};
}
