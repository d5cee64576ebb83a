/* Points through a transform, as a table. */
#include "family.h"

#include <voxgraft/transform.h>

#include <math.h>

/* Leaves the way from the mapped `point` to the goal, and gives its length. */
static double miss(const vxg_object *transform, const double *point, const double *goal,
                   double *way)
{
    double length = 0;
    if (vxg_transform_points(transform, 1, point, way) != VXG_OK)
        return NAN;
    for (int axis = 0; axis < vxg_transform_dimension(transform); axis++)
        length = hypot(length, way[axis] = goal[axis] - way[axis]);
    return length;
}

/* Newton's method, which halves a step until it helps. It starts where the linear parts alone
 * would lead back to. */
static bool find_source(const vxg_object *transform, const double goal[VXG_AXES], double *point)
{
    enum { MOST_STEPS = 100, MOST_HALVINGS = 30 };
    const int axes = vxg_transform_dimension(transform);
    vxg_affine map = vxg_affine_identity();
    for (const vxg_transform_stage *stage = vxg_transform_stages(transform); stage;
         stage = stage->image ? stage + 1 : NULL)
        map = vxg_affine_compose(&stage->affine, &map);
    map = vxg_affine_inverse(&map);
    vxg_affine_apply(&map, goal, point);
    const double enough = 1e-10 * (1 + fabs(goal[0]) + fabs(goal[1]) + fabs(goal[2]));
    double way[VXG_AXES] = {0}, error = miss(transform, point, goal, way), jacobian[9];
    for (int turn = 0; turn < MOST_STEPS && error > enough; turn++) {
        double step[VXG_AXES], before = error;
        if (vxg_transform_jacobian(transform, point, jacobian) != VXG_OK)
            return false;
        map = vxg_affine_identity();
        for (int i = 0; i < axes * axes; i++)
            map.matrix[i / axes][i % axes] = jacobian[i];
        map = vxg_affine_inverse(&map);
        vxg_affine_apply(&map, way, step);
        for (int halvings = 0; halvings < MOST_HALVINGS && !(error < before); halvings++) {
            for (int axis = 0; axis < axes; axis++)
                point[axis] += halvings ? -ldexp(step[axis], -halvings) : step[axis];
            error = miss(transform, point, goal, way);
        }
    }
    return error <= enough;
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_object *transform = vxg_job_object(job, "transform");
    const int axes = vxg_transform_dimension(transform), values = vxg_job_count(job, "points");
    const vxg_view *list = vxg_job_scratch(job, VXG_F64, values + 1);
    if (!list || axes == 0)
        return vxg_job_status(job);
    if (vxg_job_count(job, "dimension") && vxg_job_integer(job, "dimension") != axes)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the points have the dimension %d, and the transform has %d",
                        (int)vxg_job_integer(job, "dimension"), axes);
    if (values % axes)
        return vxg_fail(VXG_ERROR_ARGUMENT, "points has %d value%s, and needs %d for each point",
                        values, plural(values), axes);
    const int count = values / axes;
    double *points = list->write;
    vxg_job_reals(job, "points", values, points);
    const bool inverts = vxg_job_integer(job, "inverse");
    if (!inverts && vxg_transform_points(transform, count, points, points) != VXG_OK)
        return vxg_last_status();
    for (int i = 0; inverts && i < count; i++) {
        double goal[VXG_AXES] = {0}, source[VXG_AXES];
        for (int axis = 0; axis < axes; axis++)
            goal[axis] = points[i * axes + axis];
        if (!find_source(transform, goal, source))
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "no point is found that the transform takes to point %d", i);
        for (int axis = 0; axis < axes; axis++)
            points[i * axes + axis] = source[axis];
    }
    for (int axis = 0; axis < axes; axis++) {
        const vxg_view *column = vxg_job_column(job, (char[]){"xyz"[axis], 0}, VXG_F64, count);
        for (int i = 0; column && i < count; i++)
            ((double *)column->write)[i] = points[i * axes + axis];
    }
    return vxg_job_status(job);
}

const vxg_filter_type transform_points_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "transform_points",
    .help = "Maps points through a transform, and gives a table of their x, y and z.",
    .flags = VXG_MAKES_TABLE,
    .parameters = PARAMETERS(
        {"transform", VXG_OBJECT, .object_type = &vxg_transform_type,
         .help = "A transform file, or @filter."},
        {"points", VXG_REAL, VXG_LIST, .range = "(-inf, inf)",
         .help = "In millimetres, as x,y,z,x,y,z."},
        {"inverse", VXG_BOOLEAN, .initial = "0",
         .help = "Finds the points that are mapped to these, also through fields and B-splines."},
        {"dimension", VXG_INTEGER, VXG_OPTIONAL, .range = "[2, 3]",
         .help = "The values in each point, to check against the transform. Python sets it for a "
                 "list of points."}),
    .generate_data = generate_data,
    .example =
        "transform=@t points=1,2,3,4,5,6 , make_transform euler parameters=0,0,0.5,1,2,3 name=t",
};
