#include "cone_beam/rays.h"

#include <stdlib.h>

detector detector_of(vxg_job *job, const vxg_view *stack)
{
    const vxg_object *geometry = geometry_of(job);
    const vxg_region *piece = &stack->region;
    detector panel = {.radius = vxg_geometry_detector_radius(geometry),
                      .is_parallel = vxg_geometry_projection(geometry, 0)->source_to_detector == 0,
                      .size = {piece->size[0], piece->size[1], piece->size[2]}};
    double to_point[3][4];
    index_to_point(stack->info, 2, to_point);
    for (int row = 0; row < 2; row++) {
        panel.to_uv[row][2] = to_point[row][3];
        for (int column = 0; column < 2; column++) {
            panel.to_uv[row][column] = to_point[row][column];
            panel.to_uv[row][2] += to_point[row][column] * (double)piece->index[column];
        }
    }
    return panel;
}

/* No point within a voxel of the grid is farther than this from the isocentre. */
static double radius_of(const vxg_info *grid)
{
    double radius = hypot(hypot(grid->origin[0], grid->origin[1]), grid->origin[2]);
    for (int axis = 0; axis < 3; axis++)
        radius += grid->spacing[axis] * (double)(grid->size[axis] + 1);
    return radius;
}

static pose pose_of(const vxg_projection *view, double to_index[3][4], double radius)
{
    double distance = view->source_to_isocenter, length = view->source_to_detector, rotation[3][3];
    if (length == 0) /* parallel rays have no ends */
        distance = copysign(fmax(fabs(distance), radius), distance);
    pose result = {.source = {view->source_offset[0], view->source_offset[1], distance},
                   .detector = {view->projection_offset[0], view->projection_offset[1],
                                length == 0 ? -distance : distance - length}};
    vxg_projection_rotation(view, rotation);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            for (int i = 0; i < 3; i++)
                result.to_target[row][column] += to_index[row][i] * rotation[column][i];
        result.to_target[row][3] = to_index[row][3];
    }
    return result;
}

const vxg_view *poses_of(vxg_job *job, const vxg_view *stack, const vxg_info *grid)
{
    int64_t first = stack->region.index[2], count = stack->region.size[2];
    pose *poses = malloc((size_t)count * sizeof *poses);
    if (!poses) {
        vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
        return NULL;
    }
    double to_index[3][4], radius = radius_of(grid);
    point_to_index(grid, 3, to_index);
    for (int64_t view = 0; view < count; view++)
        poses[view] =
            pose_of(vxg_geometry_projection(geometry_of(job), first + view), to_index, radius);
    int64_t doubles = count * (int64_t)(sizeof *poses / sizeof(double));
    const vxg_view *table = vxg_job_table(job, VXG_F64, doubles, VXG_F64, poses);
    free(poses);
    return table;
}
