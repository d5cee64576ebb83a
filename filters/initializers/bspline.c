/* The identity, as a B-spline whose mesh covers an image and an eighth of a voxel around it. */
#include "initializers/initializer.h"

#include <math.h>

/* As in ITK, the mesh starts at the corner that is nearest to the lowest one of the box around the
 * image. Bit k of the result is its side along axis k. */
static int find_first_corner(int axes, double edges[3][3])
{
    int best = 0;
    double least = INFINITY;
    for (int corner = 0; corner < 1 << axes; corner++) {
        double squares = 0;
        for (int row = 0; row < axes; row++) {
            double above = 0;
            for (int axis = 0; axis < axes; axis++)
                above += (corner >> axis & 1) * edges[axis][row] - fmin(edges[axis][row], 0);
            squares += above * above;
        }
        best = squares < least ? corner : best;
        least = fmin(squares, least);
    }
    return best;
}

static double length_of(const double edge[3])
{
    return hypot(hypot(edge[0], edge[1]), edge[2]);
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    const vxg_affine to_point = vxg_affine_index_to_point(grid);
    const int64_t axes = grid->dimension;
    double edges[3][3] = {{0}}, mesh[3] = {1, 1, 1}, index[VXG_AXES] = {0}, corner[VXG_AXES];
    vxg_job_reals(job, "transform_domain_mesh_size", (int)axes, mesh);
    for (int axis = 0; axis < axes; axis++)
        for (int row = 0; row < axes; row++)
            edges[axis][row] = to_point.matrix[row][axis] * ((double)grid->size[axis] + 0.25);
    const int first = find_first_corner((int)axes, edges);
    for (int axis = 0; axis < axes; axis++) {
        index[axis] = first >> axis & 1 ? (double)grid->size[axis] - 0.375 : -0.625;
        for (int row = 0; first >> axis & 1 && row < axes; row++)
            edges[axis][row] = 0 - edges[axis][row];
    }
    vxg_affine_apply(&to_point, index, corner);

    /* Each axis of the mesh takes the remaining edge that is nearest to its axis of space. */
    double fixed[18] = {0}, *origin = fixed + axes, *spacing = origin + axes;
    for (int axis = 0, taken = 0; axis < axes; axis++) {
        int best = -1;
        for (int k = 0; k < axes; k++)
            if (!(taken >> k & 1) && (best < 0 || edges[k][axis] / length_of(edges[k]) >
                                                      edges[best][axis] / length_of(edges[best])))
                best = k;
        taken |= 1 << best;
        fixed[axis] = mesh[axis] + 3;
        origin[axis] += corner[axis];
        spacing[axis] = length_of(edges[best]) / mesh[axis];
        for (int row = 0; row < axes; row++) {
            origin[row] -= edges[best][row] / mesh[axis];
            fixed[(3 + row) * axes + axis] = edges[best][row] / length_of(edges[best]);
        }
    }
    return vxg_job_give(job, "transform",
                        vxg_transform_new("bspline", (int)axes, 0, NULL, (3 + axes) * axes, fixed));
}

const vxg_filter_type bspline_transform_initializer_filter = {
    INITIALIZER,
    .name = "bspline_transform_initializer",
    .help = "The identity as a B-spline transform, whose mesh covers in0.",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS(
        {"transform_domain_mesh_size", VXG_INTEGER, VXG_PER_AXIS, "1", "[1, 1000000]",
         .help = "The cells along each axis of space."},
        {"order", VXG_INTEGER, 0, "3", "[3, 3]", .help = "Transforms are cubic B-splines."}),
    .generate_data = generate_data,
    .example = "transform_domain_mesh_size=4,3,2",
};
