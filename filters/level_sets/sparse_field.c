/* ITK keeps lists of the voxels in each layer. Here a voxel's magnitude tells its layer, and its
 * sign the side. With N axes:
 *
 *     below 0.5      the active layer, which alone follows the equation of motion
 *     up to N + 0.5  the layers around it, each 1 further from 0 than its nearest neighbour
 *     N + 0.75       in no layer
 *     N + 1          on the image's border, which the front never enters
 *
 * A step needs only two layers on each side, so a third is added at the end. */
#include "level_sets/sparse_field.h"

/* Of two neighbours with a zero between them, the one that is nearer to it is active. Further zeros
 * lie outside, unless nothing else would lie inside. */
VXG_BODY(find_front, (real unit, real lowest), {
    const real here = IN(0), beyond = DIMENSION + 0.75F;
    REQUIRE(!isnan(here), "in0 holds a NaN");
    bool is_active = false;
    real squares = 0;
    FOR_AXES (axis) {
        const real low = IN(0, -STEP(axis)), high = IN(0, STEP(axis));
        const int sign = (here > 0) - (here < 0);
        is_active |= (sign != (low > 0) - (low < 0)) & (fabs(here) < fabs(low));
        is_active |= (sign != (high > 0) - (high < 0)) & (fabs(here) <= fabs(high));
        const real slope = fmax(fabs(high - here), fabs(here - low)) / SPACING(axis);
        squares += slope * slope;
    }
    const real distance = here / (sqrt(squares) + 1e-6F * unit) / unit;
    const real side = here > 0 || (here == 0 && lowest < 0) ? 1 : -1;
    OUT(0, is_active ? fmax(fmin(distance, 0.4999999F), -0.4999999F) : side * beyond);
});

VXG_BODY(add_a_layer, (), {
    const real here = IN(0), side = here > 0 ? 1 : -1, beyond = DIMENSION + 0.75F;
    real nearest = beyond;
    FOR_AXES (axis) {
        const real low = side * IN(0, -STEP(axis)), high = side * IN(0, STEP(axis));
        nearest = low > -0.5F ? fmin(nearest, low + 1) : nearest;
        nearest = high > -0.5F ? fmin(nearest, high + 1) : nearest;
    }
    OUT(0, fabs(here) == beyond ? side * nearest : here);
});

/* An axis without an inner voxel has no border, so that a single slice is treated as a picture. */
VXG_BODY(close_the_border, (), {
    bool is_border = false;
    FOR_AXES (axis)
        is_border |= (SIZE(axis) > 2) & ((INDEX(axis) == 0) | (INDEX(axis) == SIZE(axis) - 1));
    const bool closes = is_border && fabs(IN(0)) == DIMENSION + 0.75F;
    OUT(0, closes ? copysign((real)DIMENSION + 1, IN(0)) : IN(0));
});

/* Changes the active voxels by the rates in in1, and empties the other layers. If neighbours would
 * leave the active layer to opposite sides, the front would tear, so the first of them stays. */
VXG_BODY(move_front, (real time_step, vxg_sum squares, vxg_sum count), {
    const real here = IN(0), change = time_step * IN(1), next = here + change;
    const bool is_active = fabs(here) < 0.5F;
    bool stays = false;
    FOR_AXES (axis) {
        const real other = IN(0, STEP(axis)), other_next = other + time_step * IN(1, STEP(axis));
        stays |= (fabs(other) < 0.5F) & (fmin(next, other_next) <= -0.5F) &
                 (fmax(next, other_next) >= 0.5F);
    }
    const real emptied = copysign(fmax(fabs(here), DIMENSION + 0.75F), here);
    OUT(0, !is_active ? emptied : stays ? here : next);
    SUM(squares, is_active && !stays ? change * change : 0);
    SUM(count, is_active && !stays);
});

VXG_FINISH(measure_change, (double squares, double count, double unit, double *rms_change),
           { *rms_change = count > 0 ? unit * sqrt(squares / count) : 0; });

/* A voxel that leaves the active layer hands its place to its neighbours on the other side. */
VXG_BODY(hand_over, (), {
    const real here = IN(0), side = here > 0 ? 1 : -1, beyond = DIMENSION + 0.75F;
    real nearest = beyond;
    FOR_AXES (axis) {
        for (int way = -1; way <= 1; way += 2) {
            const real other = side * IN(0, way * STEP(axis));
            const bool has_left = (other <= -0.5F) & (other > -beyond);
            nearest = has_left && fabs(other + 1) < fabs(nearest) ? other + 1 : nearest;
        }
    }
    const real entered = nearest == beyond ? beyond : fmax(fmin(nearest, 0.4999999F), -0.4999999F);
    OUT(0, fabs(here) == beyond                        ? side * entered
           : fabs(here) >= 0.5F && fabs(here) < beyond ? side * beyond
                                                       : here);
});

VXG_BODY(to_millimetres, (real unit), {
    const bool is_beyond = fabs(IN(0)) >= DIMENSION + 0.75F;
    OUT(0, unit * (is_beyond ? copysign((real)DIMENSION + 1, IN(0)) : IN(0)));
});

static vxg_filter *add_stencil(vxg_job *job, const vxg_body *body, vxg_filter *input)
{
    return vxg_job_add_body(job, VXG_TRAVERSAL(body, .radius = {1, 1, 1}, .output_type = VXG_F32),
                            input);
}

vxg_filter *add_first_band(vxg_job *job)
{
    vxg_filter *extremes =
        vxg_add(vxg_job_pipeline(job), "minimum_maximum", vxg_job_source(job, 0));
    vxg_filter *front = add_stencil(job, &find_front, vxg_job_source(job, 0));
    vxg_set_measured(front, "lowest", extremes, "minimum");
    vxg_set_real(front, "unit", finest_spacing(job));
    vxg_filter *closed = vxg_job_add_body(job, VXG_TRAVERSAL(&close_the_border),
                                          add_stencil(job, &add_a_layer, front));
    return add_stencil(job, &add_a_layer, closed);
}

vxg_filter *add_next_band(vxg_job *job, vxg_loop *loop, vxg_filter *band, vxg_filter *motion)
{
    vxg_filter *moved = vxg_job_add_body(
        job, VXG_TRAVERSAL(&move_front, &measure_change, .radius = {1, 1, 1}), band, motion);
    vxg_set_measured(moved, "time_step", motion, "time_step");
    vxg_set_real(moved, "unit", finest_spacing(job));
    stop_by_rms_change(job, loop, moved);
    vxg_filter *front = add_stencil(job, &hand_over, moved);
    return add_stencil(job, &add_a_layer, add_stencil(job, &add_a_layer, front));
}

vxg_filter *add_level_set(vxg_job *job, vxg_filter *band)
{
    if (vxg_job_input_info(job, 0)->dimension == 3)
        band = add_stencil(job, &add_a_layer, band);
    vxg_filter *scaled = vxg_job_add_body(job, VXG_TRAVERSAL(&to_millimetres), band);
    vxg_set_real(scaled, "unit", finest_spacing(job));
    return scaled;
}
