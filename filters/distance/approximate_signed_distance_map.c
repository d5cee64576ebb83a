/* The chamfer distance of Krissian and Westin (2005): the shortest way in steps between neighbours,
 * from the voxels that iso_contour_distance measures. ITK's two scans become a front. */
#include "family.h"

#include <voxgraft/algorithms.h>
#include <voxgraft/body.h>

/* The length of a step along so many axes at once. */
VXG_SHARED_SOURCE(
    chamfer, VXG_INLINE float step_length(int axes) {
        return axes == 1 ? 0.92644F : axes == 2 ? 1.34065F : 1.65849F;
    });

/* The magnitude, or a shorter way that starts just across the contour. */
VXG_BODY_F32(step_across, (), {
    real least = fabs(IN(0));
    FOR_FIRST (z, 2 * DIMENSION - 3) {
        FOR_FIRST (k, 9) {
            const int dx = k % 3 - 1, dy = k / 3 - 1, dz = DIMENSION > 2 ? z - 1 : 0;
            const real other =
                copysign((real)1, IN(0)) * IN(0, dx * STEP(0) + dy * STEP(1) + dz * STEP(2));
            const real way = other + step_length(dx * dx + dy * dy + dz * dz);
            least = (other < 0) & (other > -step_length(1)) & (way < least) ? way : least;
        }
    }
    REQUIRE(!isnan(IN(0)), "in0 holds a NaN");
    OUT(0, least);
});

/* clang-format off */
VXG_FRONT_RULE(step_on, float, float, {
    float nearest[3] = {INFINITY, INFINITY, INFINITY};
    VXG_UNROLLED for (int k = 0; k < neighbours; k++) {
        const int cell = k + (k >= neighbours / 2);
        const int axes = (cell % 3 != 1) + (dimension > 1 && cell / 3 % 3 != 1) +
                         (dimension > 2 && cell / 9 % 3 != 1);
        const int kind = axes > 1 ? axes - 1 : 0;
        nearest[kind] = around[k] < nearest[kind] ? around[k] : nearest[kind];
    }
    VXG_UNROLLED for (int kind = 0; kind < 3; kind++) {
        const float way = nearest[kind] + step_length(kind + 1);
        self = way < self ? way : self;
    }
    return self;
});
/* clang-format on */

static vxg_status propagate(vxg_job *job)
{
    return vxg_job_propagate(job, VXG_FRONT(&step_on, chamfer, vxg_job_in_place(job, 0, 0, VXG_F32),
                                            .fully_connected = true, .outside = INFINITY));
}

static const vxg_filter_type spread_distances = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "spread_distances",
    .inputs = 1,
    .outputs = 1,
    .generate_data = propagate,
    .gpu_generate_data = propagate,
};

VXG_BODY_F32(restore_sign, (real way), { OUT(0, way * copysign(IN(0), IN(1))); });

static vxg_status generate_pipeline(vxg_job *job)
{
    const double inside = vxg_job_real(job, "inside_value");
    const double outside = vxg_job_real(job, "outside_value");
    if (inside == outside)
        return vxg_fail(VXG_ERROR_ARGUMENT, "inside_value and outside_value are both %g", inside);
    const vxg_info *grid = vxg_job_input_info(job, 0);
    double squares = 0;
    for (int axis = 0; axis < grid->dimension; axis++)
        squares += (double)grid->size[axis] * (double)grid->size[axis];

    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *contour = vxg_add(inner, "iso_contour_distance", vxg_job_source(job, 0));
    vxg_set_real(contour, "level_set_value", inside / 2 + outside / 2);
    vxg_set_real(contour, "far_value", floor(sqrt(squares)) + 1);
    vxg_filter *near = vxg_job_add_body(
        job, VXG_TRAVERSAL(&step_across, .source = chamfer, .radius = {1, 1, 1}), contour);
    vxg_filter *map = vxg_job_add_body(job, VXG_TRAVERSAL(&restore_sign),
                                       vxg_add_type(inner, &spread_distances, near), contour);
    vxg_set_real(map, "way", inside > outside ? -1 : 1);
    return vxg_graft(job, 0, map, 0);
}

const vxg_filter_type approximate_signed_distance_map_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "approximate_signed_distance_map",
    .help = "Gives about the distance in voxels from the level midway between two values, negative "
            "inside.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        {"inside_value", VXG_REAL, 0, "1", "(-inf, inf)", .help = "The value of the object."},
        {"outside_value", VXG_REAL, 0, "0", "(-inf, inf)", .help = "That of the background."}),
    .generate_pipeline = generate_pipeline,
    .example = "inside_value=100 outside_value=90",
};
