/* The three-dimensional Shepp-Logan phantom with RTK's ellipsoids, tested at voxel centres. In one
 * or two dimensions it is the familiar slice at y = -0.25; along a fourth axis it repeats. */
#include "sources/ellipsoids.h"
#include "sources/source_grid.h"

#include "kernels/sources/shepp_logan.cu.h"

#include <voxgraft/body.h>

VXG_BODY(draw, (const double *ellipsoids, const double *corner, const double *steps), {
    const double x = corner[0] + steps[0] * INDEX(0), y = corner[1] + steps[1] * INDEX(1),
                 z = corner[2] + steps[2] * INDEX(DIMENSION < 3 ? 1 : 2);
    OUT(0, phantom_density((const ellipsoid *)ellipsoids, x, y, z));
});

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *info = set_source_grid(job);
    for (int axis = 0; axis < info->dimension; axis++)
        info->origin[axis] = -0.5 * (double)(info->size[axis] - 1) * info->spacing[axis];
    if (vxg_job_count(job, "origin"))
        vxg_job_reals(job, "origin", info->dimension, info->origin);

    double corner[3] = {0, -0.25, 0}, steps[3] = {0}, scale = vxg_job_real(job, "scale");
    for (int axis = 0; axis < info->dimension && axis < 3; axis++) {
        int row = info->dimension < 3 ? 2 * axis : axis;
        corner[row] = info->origin[axis] / scale;
        steps[row] = info->spacing[axis] / scale;
    }
    ellipsoid parts[ELLIPSOID_COUNT];
    shepp_logan_ellipsoids(parts);
    vxg_job_set_argument(job, "ellipsoids", sizeof parts / (sizeof(double)), (double *)parts);
    vxg_job_set_argument(job, "corner", 3, corner);
    return vxg_job_set_argument(job, "steps", 3, steps);
}

const vxg_filter_type draw_shepp_logan_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "draw_shepp_logan",
    .help = "Draws the Shepp-Logan head phantom.",
    .outputs = 1,
    .parameters =
        PARAMETERS(SOURCE_SIZE("256"), SOURCE_SPACING, PHANTOM_SCALE,
                   {"origin", VXG_REAL, VXG_PER_AXIS | VXG_OPTIONAL, .range = "(-inf, inf)",
                    .help = "The first voxel's centre; by default the grid is centred."},
                   SOURCE_DIMENSION, SOURCE_PIXEL_TYPE),
    .generate_output_information = generate_output_information,
    .traversal = VXG_TRAVERSAL(&draw, .source = shepp_logan_cu, .real = VXG_F64),
};
