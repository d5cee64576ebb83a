/* Removes the folds of a field that is linear between its nodes.
 *
 * Within a cell, each column of the Jacobian matrix is a blend of the cell's four edges along that
 * axis. The determinant is linear in each column, so it is positive throughout if it is for every
 * choice of three edges. The same then holds for finite differences on the fixed grid. */
#include "registration/deformable_jacobian.h"

/* 1 for the cell from this node on, if some choice has less than 1% of the volume that it had. */
VXG_BODY_F32(find_folds, (vxg_sum folds), {
    real edges[3][4][3] = {{{0}}, {{0}}, {{0, 0, 1}}};
    FOR_AXES (axis)
        FOR_AXES (along) {
            FOR_FIRST (i, 1 << (DIMENSION - 1)) {
                const vxg_step from = (i & 1) * STEP((axis + 1) % DIMENSION) +
                                      (i >> 1) * STEP((axis + 2) % DIMENSION);
                edges[axis][i][along] =
                    (real)(axis == along) +
                    (IN(0, from + STEP(axis), along) - IN(0, from, along)) / SPACING(axis);
            }
        }
    real least = 1;
    FOR_FIRST (x, 1 << (DIMENSION - 1))
        FOR_FIRST (y, 1 << (DIMENSION - 1))
            FOR_FIRST (z, 3 * DIMENSION - 5) {
                const real share = volume(edges[0][x], edges[1][y], edges[2][z]);
                least = share < least ? share : least;
            }
    OUT(0, least < 0.01F ? 1.0F : 0);
    SUM(folds, least < 0.01F ? 1.0F : 0);
});

/* Smoothing nearly always ends the folds in a few rounds. Shrinking towards no field always does.
 */
VXG_FINISH(plan_round, (double turn, double folds, double *folded, double *kept, double *next), {
    *folded = folds;
    *kept = folds > 0 && turn >= 200 ? 0.98 : 1;
    *next = turn + 1;
});

/* Moves the corners of folded cells towards the mean of their neighbours. */
VXG_BODY_F32(relax_folds, (real kept), {
    real folds = 0;
    FOR_CORNERS (corner)
        folds += IN(1, -TO_CORNER(corner));
    FOR_AXES (along) {
        real pull = 0, weights = 0;
        FOR_AXES (axis) {
            const real weight = 1 / (SPACING(axis) * SPACING(axis));
            FOR_SIDES (side)
                pull += weight * (IN(0, side * STEP(axis), along) - IN(0, 0, along));
            weights += 2 * weight;
        }
        OUT(0, along, kept * (IN(0, 0, along) + (folds > 0 ? 0.5F * pull / weights : 0)));
    }
});

vxg_filter *add_unfolding(vxg_job *job, vxg_filter *field)
{
    /* Enough to shrink the largest f32 to nothing, so only the lack of folds ends the loop. */
    vxg_loop *loop = vxg_job_loop(job, 10000);
    vxg_filter *before = vxg_loop_variable(loop, field), *turn = vxg_loop_scalar(loop, 0);
    vxg_filter *folds = vxg_job_add_body(
        job, VXG_TRAVERSAL(&find_folds, &plan_round, .radius = {1, 1, 1}, .source = volume_source),
        before);
    vxg_set_measured(folds, "turn", turn, "value");
    vxg_filter *after = vxg_job_add_body(
        job, VXG_TRAVERSAL(&relax_folds, .radius = {1, 1, 1}, .components = VXG_ONE_PER_AXIS),
        before, folds);
    vxg_set_measured(after, "kept", folds, "kept");
    vxg_loop_next(loop, before, after, 0);
    vxg_loop_next_scalar(loop, turn, folds, "next");
    vxg_loop_until(loop, folds, "folded", 0.5);
    return vxg_loop_end(loop);
}
