/* Every n-th voxel. The image's centre stays where it is. */
#include "mapped.h"

#include <math.h>

static void find_centre(const vxg_info *info, double centre[VXG_AXES])
{
    vxg_affine to_point = vxg_affine_index_to_point(info);
    double middle[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        middle[axis] = (double)(info->size[axis] - 1) / 2;
    vxg_affine_apply(&to_point, middle, centre);
}

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    vxg_info *out = vxg_job_output_info(job, 0);
    index_map *map = mapped_begin(job);
    vxg_job_integers(job, "shrink_factors", in->dimension, map->step);
    for (int axis = 0; axis < in->dimension; axis++) {
        out->size[axis] = larger(in->size[axis] / map->step[axis], 1);
        out->spacing[axis] *= (double)map->step[axis];
    }

    /* The first voxel often lies halfway between two. ITK lets the round-off of these very steps
     * through space decide between them. */
    double centre[VXG_AXES], new_centre[VXG_AXES], moved[VXG_AXES], start[VXG_AXES];
    find_centre(in, centre);
    find_centre(out, new_centre);
    vxg_affine to_point = vxg_affine_index_to_point(in);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        out->origin[axis] += centre[axis] - new_centre[axis];
        moved[axis] = out->origin[axis] - in->origin[axis];
        to_point.offset[axis] = 0;
    }
    vxg_affine to_index = vxg_affine_inverse(&to_point);
    vxg_affine_apply(&to_index, moved, start);
    for (int axis = 0; axis < in->dimension; axis++) {
        int64_t spare = in->size[axis] - 1 - map->step[axis] * (out->size[axis] - 1);
        map->start[axis] =
            floor(start[axis] + 0.5) > (double)spare / 2 ? (spare + 1) / 2 : spare / 2;
    }
    return VXG_OK;
}

const vxg_filter_type shrink_filter = {
    MAPPED_FILTER,
    .name = "shrink",
    .help = "Keeps every n-th voxel, without averaging.",
    .parameters = PARAMETERS({"shrink_factors", VXG_INTEGER, VXG_PER_AXIS, "1", ANY_SIZE,
                              .help = "The step along each axis, in voxels."}),
    .generate_output_information = generate_output_information,
    .example = "shrink_factors=2,3,2",
};
