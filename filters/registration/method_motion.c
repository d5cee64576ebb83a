#include "registration/method_motion.h"

#include <string.h>
#include <voxgraft/body.h>

#include "kernels/registration/pose.cu.h"
#include "kernels/registration/pose.h"

int motion_kind_of(const vxg_object *transform)
{
    const char *name = vxg_transform_kind(transform), *listed = MOTION_KINDS;
    for (int kind = 0; kind <= DISPLACEMENT_FIELD; kind++, listed++) {
        const size_t length = strcspn(listed, "|");
        if (strlen(name) == length && strncmp(listed, name, length) == 0)
            return kind;
        listed += length;
    }
    return -1;
}

/* Of a B-spline or a field, and else NULL. */
static vxg_image *control_points(const motion *self)
{
    return vxg_transform_stages(self->transform)->image;
}

/* Its poses lead from the fixed pyramid's centre to the moving one's. A B-spline or a field has
 * moved the points before, and counts as a translation by zeros. */
static pose_frame frame_of(const motion *self, double parameters[POSE_ENTRIES])
{
    const int axes = self->fixed->domain.dimension;
    pose_frame frame = {TRANSLATION, axes, .count = axes};
    double centre[VXG_AXES] = {0}, moved[VXG_AXES];
    memset(parameters, 0, POSE_ENTRIES * sizeof *parameters);
    if (!control_points(self)) {
        frame.kind = motion_kind_of(self->transform);
        frame.count = (int)vxg_transform_parameters(self->transform, parameters);
        vxg_transform_fixed_parameters(self->transform, centre);
    }
    frame.turns_about_x_first = centre[3] != 0;
    centre[3] = 0;
    vxg_affine_apply(&self->outer, centre, moved);
    for (int row = 0; row < 3; row++) {
        frame.lever[row] = self->fixed->centre[row] - centre[row];
        for (int column = 0; column < 4; column++)
            frame.outer[4 * row + column] = column < 3 ? self->outer.matrix[row][column]
                                                       : moved[row] - self->moving->centre[row];
    }
    return frame;
}

void find_shifts(const motion *self, double *shifts)
{
    double parameters[POSE_ENTRIES], slopes[POSE_ENTRIES];
    const pose_frame frame = frame_of(self, parameters);
    for (int which = 0; which < POSE_ENTRIES; which++) {
        shifts[which] = 1;
        if (control_points(self) || which >= frame.count)
            continue;
        pose_slopes(&frame, parameters, which, slopes);
        double squares = 0;
        for (const double *row = slopes; row < slopes + POSE_ENTRIES; row += 4) {
            squares += row[3] * row[3];
            for (int axis = 0; axis < frame.axes; axis++) {
                double across = 0;
                for (int i = 0; i < frame.axes; i++)
                    across += row[i] * self->fixed->domain.direction[i][axis];
                across *= edge_of(self->fixed, axis);
                squares += across * across / 12;
            }
        }
        shifts[which] = squares > 0 ? sqrt(squares) : 1;
    }
}

vxg_filter *add_parameters(vxg_job *job, const motion *self)
{
    double parameters[POSE_ENTRIES];
    if (!control_points(self))
        return add_samples(job, row_of(VXG_F64, frame_of(self, parameters).count), parameters);
    vxg_filter *wide = vxg_add(vxg_job_pipeline(job), "cast", add_image(job, control_points(self)));
    vxg_set_integer(wide, "output_pixel_type", VXG_F64);
    return wide;
}

vxg_object *transform_with(const motion *self, vxg_image *parameters)
{
    if (control_points(self))
        return motion_kind_of(self->transform) == BSPLINE
                   ? vxg_transform_bspline(parameters)
                   : vxg_transform_displacement_field(parameters);
    const double *values = vxg_image_read(parameters, VXG_F64);
    return values ? vxg_transform_with_parameters(self->transform,
                                                  vxg_image_info(parameters)->size[0], values)
                  : NULL;
}

/* ---- From the parameters to the samples ---- */

static vxg_status describe_pose(vxg_job *job)
{
    *vxg_job_output_info(job, 0) = row_of(VXG_F32, POSE_ENTRIES);
    return VXG_OK;
}

static vxg_status make_pose(vxg_job *job)
{
    const vxg_view *parameters = vxg_job_input(job, 0, VXG_F64);
    const vxg_view *pose = vxg_job_output(job, 0, VXG_F32);
    if (!parameters || !pose)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job)) {
        list_pose(settings_of(job), parameters->read, pose->write);
        return VXG_OK;
    }
    vxg_kernel *kernel = vxg_job_kernel(job, pose_cu, "make_pose");
    vxg_pass_struct(kernel, settings_of(job), sizeof(pose_frame));
    vxg_pass_view(kernel, parameters);
    vxg_pass_view(kernel, pose);
    return vxg_launch_over(kernel, 1);
}

static const vxg_filter_type pose_step = {
    PRIVATE_STEP("make_pose", 1, 1),
    .parameters = SETTINGS,
    .generate_output_information = describe_pose,
    .generate_data = make_pose,
    .gpu_generate_data = make_pose,
};

/* Its inputs are the points, their weights, the pose, the image and perhaps its mask. */
VXG_BODY_F32(warp_samples, (const double *centre), {
    double point[VXG_AXES] = {0};
    int64_t nearest[VXG_AXES] = {0};
    FOR_AXES (axis) {
        real way = ENTRY(2, 4 * axis + 3);
        FOR_AXES (along)
            way += ENTRY(2, 4 * axis + along) * IN(0, 0, along);
        point[axis] = centre[axis] + way;
    }
    const vxg_sampled found = SAMPLE(3, point);
    real weight = IN(1);
    if (COMPONENTS(4)) {
        FOR_AXES (axis)
            nearest[axis] = (int)fmin(fmax(POSITION_IN(4, point, axis) + 0.5, 0.0), 2e9);
        weight *= AT(4, nearest);
    }
    weight = found.is_inside ? weight : 0;
    OUT(0, found.value);
    OUT(1, weight);
    FOR_AXES (axis)
        OUT(2, axis, weight * (real)found.gradient[axis]);
});

static const vxg_filter_type warp_step = {
    PRIVATE_STEP("warp_samples", 4, 3),
    .optional_inputs = 1,
    .parameters = PARAMETERS({"centre", VXG_REAL, .flags = VXG_LIST}),
    .generate_output_information = describe_samples,
    .traversal = VXG_TRAVERSAL(&warp_samples),
};

vxg_filter *add_warp(vxg_job *job, const motion *self, vxg_filter *parameters, vxg_filter *samples,
                     vxg_filter *level)
{
    double first[POSE_ENTRIES];
    float entries[POSE_ENTRIES];
    const pose_frame frame = frame_of(self, first);
    vxg_filter *warp = vxg_add_type(vxg_job_pipeline(job), &warp_step, NULL);
    if (control_points(self)) {
        list_pose(&frame, first, entries);
        vxg_connect(warp, 0, add_displaced_points(job, self, parameters, samples), 0);
        vxg_connect(warp, 2, add_samples(job, row_of(VXG_F32, POSE_ENTRIES), entries), 0);
    } else {
        vxg_connect(warp, 0, samples, SAMPLED_VECTORS);
        vxg_connect(warp, 2, add_step_with(job, &pose_step, &frame, sizeof frame, parameters), 0);
    }
    vxg_connect(warp, 1, samples, SAMPLED_WEIGHTS);
    vxg_connect(warp, 3, level, 0);
    if (self->moving->mask)
        vxg_connect(warp, 4, add_image(job, self->moving->mask), 0);
    vxg_set_reals(warp, "centre", VXG_AXES, self->moving->centre);
    return warp;
}

/* ---- And back ---- */

/* Its inputs are the metric's derivative, the weights, the gradients and the points. */
VXG_BODY_F32(sum_by_pose, (vxg_sums sums), {
    const real derivative = IN(0), weight = IN(1), slope = weight != 0 ? derivative : 0;
    FOR_AXES (axis) {
        const double force = (double)slope * IN(2, 0, axis);
        FOR_AXES (along)
            SUM(sums + 4 * axis + along, force * IN(3, 0, along));
        SUM(sums + 4 * axis + 3, force);
    }
    SUM(sums + 12, weight);
});

static vxg_status apply_chain_rule(vxg_job *job)
{
    const vxg_view *parameters = vxg_job_input(job, 0, VXG_F64);
    const vxg_view *sums = vxg_job_input(job, 1, VXG_F64), *out = vxg_job_output(job, 0, VXG_F64);
    if (!parameters || !sums || !out)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job)) {
        for (int i = 0; i < out->samples; i++)
            ((double *)out->write)[i] =
                derivative_by(settings_of(job), parameters->read, sums->read, i);
        return VXG_OK;
    }
    vxg_kernel *kernel = vxg_job_kernel(job, pose_cu, "apply_chain_rule");
    vxg_pass_struct(kernel, settings_of(job), sizeof(pose_frame));
    vxg_pass_view(kernel, parameters);
    vxg_pass_view(kernel, sums);
    vxg_pass_view(kernel, out);
    return vxg_launch_over(kernel, out->samples);
}

static const vxg_filter_type chain_rule_step = {
    PRIVATE_STEP("apply_chain_rule", 2, 1),
    .parameters = SETTINGS,
    .generate_data = apply_chain_rule,
    .gpu_generate_data = apply_chain_rule,
};

vxg_filter *add_derivative(vxg_job *job, const motion *self, vxg_filter *parameters,
                           vxg_filter *samples, vxg_filter *warp, vxg_filter *metric)
{
    if (control_points(self))
        return add_spline_derivative(job, self, parameters, samples, warp, metric);
    double first[POSE_ENTRIES];
    const pose_frame frame = frame_of(self, first);
    vxg_filter *sums =
        vxg_job_add_body(job,
                         VXG_TRAVERSAL(&sum_by_pose, .sums = POSE_ENTRIES + 1,
                                       .bins = POSE_ENTRIES + 1, .output_type = VXG_F64),
                         metric, NULL, NULL, NULL);
    vxg_connect(sums, 1, warp, SAMPLED_WEIGHTS);
    vxg_connect(sums, 2, warp, SAMPLED_VECTORS);
    vxg_connect(sums, 3, samples, SAMPLED_VECTORS);
    vxg_filter *derivative = add_step_with(job, &chain_rule_step, &frame, sizeof frame, parameters);
    vxg_connect(derivative, 1, sums, 0);
    return derivative;
}
