/* A B-spline or a field as the transform that is optimised. A field is a spline of degree 1. */
#include "registration/method_motion.h"

#include <voxgraft/body.h>

VXG_SHARED_SOURCE(
    splines,
    /* The control points around a point, along each axis. */
    typedef struct support {
        int64_t index[3][4];
        double weight[3][4];
    } support;

    /* False where the transform moves nothing. */
    VXG_INLINE bool find_support(support *around, int axis, int degree, double position,
                                 int64_t size) {
        const double last = (double)size - 1, margin = degree == 1 ? -0.5 : 1;
        if (!(position >= margin - 1e-4 && position <= last - margin + 1e-4))
            return false;
        const double low = floor(position), t = position - low, s = 1 - t;
        for (int tap = 0; tap < 4; tap++)
            around->index[axis][tap] = (int64_t)fmin(fmax(low + tap - (degree == 3), 0.0), last);
        around->weight[axis][0] = degree == 1 ? s : s * s * s / 6;
        around->weight[axis][1] = degree == 1 ? t : 2.0 / 3 - t * t * (1 - t / 2);
        around->weight[axis][2] = 2.0 / 3 - s * s * (1 - s / 2);
        around->weight[axis][3] = t * t * t / 6;
        return true;
    }

    /* An axis has two bits of a tap's number for the degree 3, and one for the degree 1. */
    VXG_INLINE double weigh_tap(const support *around, int axes, int degree, int tap,
                                int64_t *index) {
        double weight = 1;
        for (int axis = 0; axis < axes; axis++, tap >>= (degree + 1) / 2) {
            index[axis] = around->index[axis][tap & degree];
            weight *= around->weight[axis][tap & degree];
        }
        return weight;
    });

/* Its inputs are the points and the control points. */
VXG_BODY_F32(displace_points, (int degree, const double *centre), {
    double point[VXG_AXES] = {0}, way[VXG_AXES] = {0};
    support around = {{{0}}, {{0}}};
    bool moves = true;
    FOR_AXES (axis)
        point[axis] = centre[axis] + IN(0, 0, axis);
    for (int axis = 0; axis < DIMENSION && axis < 3; axis++)
        moves &=
            find_support(&around, axis, degree, POSITION_IN(1, point, axis), INPUT_SIZE(1, axis));
    for (int tap = 0; moves && tap < 1 << (degree + 1) / 2 * DIMENSION; tap++) {
        int64_t index[VXG_AXES] = {0};
        const double weight = weigh_tap(&around, DIMENSION < 3 ? 2 : 3, degree, tap, index);
        FOR_AXES (axis)
            way[axis] += weight * AT(1, index, axis);
    }
    FOR_AXES (axis)
        OUT(0, axis, IN(0, 0, axis) + way[axis]);
});

/* Its inputs are the metric's derivative, the weights and the gradients. It gives the derivative by
 * each displaced point. */
VXG_BODY_F32(find_forces, (const real *outer, vxg_maximum strongest, vxg_sum count), {
    const real derivative = IN(0), weight = IN(1), slope = weight != 0 ? derivative : 0;
    FOR_AXES (axis) {
        real force = 0;
        FOR_AXES (row)
            force += slope * IN(2, 0, row) * outer[VXG_AXES * row + axis];
        OUT(0, axis, force);
        MAXIMUM(strongest, fabs(force));
    }
    SUM(count, weight);
});

/* The adjoint of displace_points. Bins have fixed point, so they count in units of the strongest.
 */
VXG_BODY_F32(spread_forces, (int degree, const double *centre, double strongest), {
    double point[VXG_AXES] = {0}, force[VXG_AXES] = {0};
    support around = {{{0}}, {{0}}};
    bool pulls = false;
    FOR_AXES (axis) {
        point[axis] = centre[axis] + IN(0, 0, axis);
        force[axis] = IN(2, 0, axis) / strongest;
        pulls |= fabs(force[axis]) > 0;
    }
    for (int axis = 0; axis < DIMENSION && axis < 3; axis++)
        pulls &=
            find_support(&around, axis, degree, POSITION_IN(1, point, axis), INPUT_SIZE(1, axis));
    for (int tap = 0; pulls && tap < 1 << (degree + 1) / 2 * DIMENSION; tap++) {
        int64_t index[VXG_AXES] = {0};
        const double weight = weigh_tap(&around, DIMENSION < 3 ? 2 : 3, degree, tap, index);
        const int64_t voxel =
            index[0] + INPUT_SIZE(1, 0) * (index[1] + INPUT_SIZE(1, 1) * index[2]);
        FOR_AXES (axis)
            ADD_TO_BIN(voxel * DIMENSION + axis, weight * force[axis]);
    }
});

/* Puts the bins onto the control points' grid. */
VXG_BODY(average_forces, (double strongest, double count), {
    const int voxel = (int)(INDEX(0) + SIZE(0) * (INDEX(1) + SIZE(1) * INDEX(2)));
    FOR_AXES (axis)
        OUT(0, axis, ENTRY(1, voxel * DIMENSION + axis) * (strongest / count));
});

/* A body whose first inputs are the points and the control points. */
static vxg_filter *add_spline_step(vxg_job *job, const motion *self, const vxg_traversal *traversal,
                                   vxg_filter *parameters, vxg_filter *samples, vxg_filter *more)
{
    vxg_filter *step = vxg_job_add_body(job, traversal, NULL, parameters, more);
    vxg_connect(step, 0, samples, SAMPLED_VECTORS);
    vxg_set_integer(step, "degree", vxg_transform_stages(self->transform)->degree);
    vxg_set_reals(step, "centre", VXG_AXES, self->fixed->centre);
    return step;
}

vxg_filter *add_displaced_points(vxg_job *job, const motion *self, vxg_filter *parameters,
                                 vxg_filter *samples)
{
    return add_spline_step(
        job, self,
        VXG_TRAVERSAL(&displace_points, .source = splines, .components = VXG_ONE_PER_AXIS),
        parameters, samples, NULL);
}

vxg_filter *add_spline_derivative(vxg_job *job, const motion *self, vxg_filter *parameters,
                                  vxg_filter *samples, vxg_filter *warp, vxg_filter *metric)
{
    const vxg_info *grid = vxg_image_info(vxg_transform_stages(self->transform)->image);
    vxg_filter *forces = vxg_job_add_body(
        job, VXG_TRAVERSAL(&find_forces, .components = VXG_ONE_PER_AXIS, .output_type = VXG_F32),
        metric, NULL, NULL);
    vxg_connect(forces, 1, warp, SAMPLED_WEIGHTS);
    vxg_connect(forces, 2, warp, SAMPLED_VECTORS);
    vxg_set_reals(forces, "outer", VXG_AXES * VXG_AXES, (const double *)self->outer.matrix);
    vxg_filter *bins =
        add_spline_step(job, self,
                        VXG_TRAVERSAL(&spread_forces, .source = splines, .output_type = VXG_F64,
                                      .bins = vxg_info_samples(grid), .largest_weight = 2),
                        parameters, samples, forces);
    vxg_filter *derivative = vxg_job_add_body(
        job, VXG_TRAVERSAL(&average_forces, .components = VXG_ONE_PER_AXIS), parameters, bins);
    vxg_set_measured(bins, "strongest", forces, "strongest");
    vxg_set_measured(derivative, "strongest", forces, "strongest");
    vxg_set_measured(derivative, "count", forces, "count");
    if (self->update_variance == 0)
        return derivative;
    vxg_filter *smooth = vxg_add(vxg_job_pipeline(job), "discrete_gaussian", derivative);
    vxg_set_real(smooth, "variance", self->update_variance);
    vxg_set_integer(smooth, "use_image_spacing", false);
    return smooth;
}
