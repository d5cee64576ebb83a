#include "level_sets/sparse_field.h"

/* Of two neighbours with a zero between them, the one that is nearer to it is active. Further zeros
 * lie outside, unless nothing else would lie inside. */
VXG_BODY_F32(find_front, (real unit, bool in_voxels, real lowest), {
    const real here = IN(0), beyond = DIMENSION + 0.75F;
    REQUIRE(!isnan(here), "in0 holds a NaN");
    bool is_active = false;
    real squares = 0;
    FOR_AXES (axis) {
        const real low = IN(0, -STEP(axis)), high = IN(0, STEP(axis));
        const int sign = (here > 0) - (here < 0);
        is_active |= (sign != (low > 0) - (low < 0)) & (fabs(here) < fabs(low));
        is_active |= (sign != (high > 0) - (high < 0)) & (fabs(here) <= fabs(high));
        const real slope =
            fmax(fabs(high - here), fabs(here - low)) * (in_voxels ? 1 : unit / SPACING(axis));
        squares += slope * slope;
    }
    const real distance = here / (sqrt(squares) + 1e-6F * unit * unit);
    const real side = here > 0 || (here == 0 && lowest < 0) ? 1 : -1;
    OUT(0, is_active ? fmax(fmin(distance, 0.4999999F), -0.4999999F) : side * beyond);
});

/* The border is open only beside the first front. An axis without an inner voxel is open, so
 * that a single slice is treated as a picture. */
VXG_BODY_F32(close_the_border, (), {
    bool is_border = false, closes = false;
    real nearest = fabs(IN(0));
    FOR_AXES (axis) {
        const int last = (int)SIZE(axis) - 1, index = (int)INDEX(axis);
        is_border |= (index == 0) | (index == last);
        closes |= (last > 1) & ((index == 0) | (index == last));
        nearest = fmin(nearest, fmin(fabs(IN(0, -STEP(axis))), fabs(IN(0, STEP(axis)))));
    }
    const real magnitude = DIMENSION + (closes & (nearest >= 0.5F) ? 1 : 0.875F);
    OUT(0, is_border & (fabs(IN(0)) >= 0.5F) ? copysign(magnitude, IN(0)) : IN(0));
});

VXG_BODY_F32(to_millimetres, (real unit), {
    REQUIRE(!isnan(IN(0)), "the front has met a NaN or an infinity");
    const bool is_beyond = fabs(IN(0)) >= DIMENSION + 0.75F;
    OUT(0, unit * (is_beyond ? copysign((real)DIMENSION + 1, IN(0)) : IN(0)));
});

vxg_filter *add_f32(vxg_job *job, vxg_filter *image)
{
    vxg_filter *cast = vxg_add(vxg_job_pipeline(job), "cast", image);
    vxg_set_integer(cast, "output_pixel_type", VXG_F32);
    return cast;
}

static double unit_of(const vxg_job *job, const front_motion *motion)
{
    return motion->law == CONFINED ? 1 : finest_spacing(job);
}

static vxg_filter *add_first_band(vxg_job *job, const front_motion *motion)
{
    vxg_filter *start = motion->start ? motion->start : vxg_job_source(job, 0);
    vxg_filter *extremes = vxg_add(vxg_job_pipeline(job), "minimum_maximum", start);
    vxg_filter *front = vxg_job_add_body(
        job, VXG_TRAVERSAL(&find_front, .radius = {1, 1, 1}, .output_type = VXG_F32), start);
    vxg_set_measured(front, "lowest", extremes, "minimum");
    vxg_set_real(front, "unit", unit_of(job, motion));
    vxg_set_integer(front, "in_voxels", motion->law == CONFINED);
    return vxg_job_add_body(job, VXG_TRAVERSAL(&close_the_border, .radius = {1, 1, 1}), front);
}

static void set_weights(vxg_job *job, const front_motion *motion, vxg_filter *step)
{
    vxg_set_integer(step, "law", motion->law);
    if (motion->law == CONFINED)
        return;
    const double way = vxg_job_integer(job, "reverse_expansion_direction") ? -1 : 1;
    vxg_job_forward(job, "curvature_scaling", step, "curvature_scaling");
    vxg_set_real(step, "propagation_scaling", way * vxg_job_real(job, "propagation_scaling"));
    if (motion->advection)
        vxg_set_real(step, "advection_scaling",
                     way * motion->advection_factor * vxg_job_real(job, "advection_scaling"));
}

vxg_status graft_level_set(vxg_job *job, front_motion motion)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *speed = add_f32(job, motion.speed);
    vxg_filter *first = add_first_band(job, &motion);
    vxg_filter *first_list = vxg_add_type(inner, &list_front, first);

    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *band = vxg_loop_variable(loop, first), *list = vxg_loop_variable(loop, first_list);
    vxg_filter *step = vxg_add_type(inner, &advance_front, band);
    vxg_connect(step, 1, list, 0);
    vxg_connect(step, 2, speed, 0);
    if (motion.advection && vxg_job_real(job, "advection_scaling") != 0)
        vxg_connect(step, 3, motion.advection, 0);
    set_weights(job, &motion, step);
    vxg_loop_next(loop, band, step, 0);
    vxg_loop_next(loop, list, step, 1);
    vxg_loop_until(loop, step, "rms_change", motion.tolerance);
    vxg_filter *last = vxg_loop_end(loop);

    vxg_filter *complete = vxg_add_type(inner, &complete_band, last);
    vxg_connect(complete, 1, last, 1);
    vxg_filter *scaled = vxg_job_add_body(
        job, VXG_TRAVERSAL(&to_millimetres, .output_type = vxg_job_output_info(job, 0)->type),
        complete);
    vxg_set_real(scaled, "unit", unit_of(job, &motion));
    return vxg_graft(job, 0, scaled, 0);
}
