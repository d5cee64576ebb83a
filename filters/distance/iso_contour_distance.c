/* The distance from a level for the voxels beside it (Krissian and Westin, 2005). Between two
 * neighbours on opposite sides, the level is taken as a plane across their mean gradient. */
#include "family.h"

#include <voxgraft/body.h>

VXG_BODY(measure_to_plane, (real level_set_value, real far_value), {
    const real here = IN(0) - level_set_value;
    real least = INFINITY; /* the square of the distance */
    FOR_AXES (axis) {
        FOR_SIDES (side) {
            const vxg_step step = side * STEP(axis);
            const real other = IN(0, step) - level_set_value, scale = 1 / (here - other);
            real along = 0, squares = 0;
            FOR_AXES (k) {
                const real slope = ((IN(0, STEP(k)) - IN(0, -STEP(k))) +
                                    (IN(0, step + STEP(k)) - IN(0, step - STEP(k)))) *
                                   scale * (1 / SPACING(k));
                along = k == axis ? slope * slope : along;
                squares += slope * slope;
            }
            /* Without a gradient, as in stripes of one voxel, the plane lies across the axis. */
            const real way = here * scale * SPACING(axis);
            const real square = way * way * (squares > 0 ? along / squares : 1);
            least = ((here > 0) != (other > 0)) & (square < least) ? square : least;
        }
    }
    const real distance = sqrt(least), side = here > 0 ? 1 : here < 0 ? -1 : here;
    OUT(0, side * (distance < fabs(far_value) ? distance : far_value));
});

const vxg_filter_type iso_contour_distance_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "iso_contour_distance",
    .help =
        "Gives the voxels beside a level of in0 their distance from it in millimetres, negative "
        "below that level.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_F32,
    .parameters =
        PARAMETERS({"level_set_value", VXG_REAL, 0, "0", "(-inf, inf)", .help = "That level."},
                   {"far_value", VXG_REAL, 0, "10", "[-1e38, 1e38]",
                    .help = "The distance of all other voxels."}),
    .traversal = VXG_TRAVERSAL(&measure_to_plane, .radius = {2, 2, 2}),
    .example = "level_set_value=50",
};
