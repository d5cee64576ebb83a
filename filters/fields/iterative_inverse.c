/* A pattern search, at each point p, for the point that the field u takes there. It starts at
 * p - u(p - u(p)), tries a step each way along each axis, and halves the step when none helps. */
#include "fields/field.h"

#include <voxgraft/body.h>

VXG_BODY(guess, (), {
    double point[VXG_AXES] = {0};
    if (DIMENSION < 2 || DIMENSION > 3)
        return;
    FOR_AXES (axis) {
        point[axis] = POINT(axis) - IN(0, 0, axis);
        REQUIRE(fabs(IN(0, 0, axis)) < INFINITY, "in0 holds a NaN or an infinity");
    }
    FOR_AXES (axis) {
        const vxg_sampled there = SAMPLE(1, point, axis);
        OUT(0, axis, there.is_inside ? -there.value : 0);
    }
});

/* Trial -1 is the guess itself. The probe walks forth, back and home again, as ITK's does: where
 * round-off keeps it from getting home, the step stays, and ITK's numbers depend on that. */
VXG_BODY(search, (int64_t number_of_iterations, double stop_value, const double *origin), {
    double goal[VXG_AXES] = {0}, best[VXG_AXES] = {0}, probe[VXG_AXES] = {0};
    double step = SPACING(0), least = INFINITY;
    if (DIMENSION < 2 || DIMENSION > 3 || sizeof(real) < sizeof(double))
        return;
    FOR_AXES (axis) {
        goal[axis] = origin[axis];
        FOR_AXES (along)
            goal[axis] += DIRECTION(axis, along) * SPACING(along) * (double)INDEX(along);
        probe[axis] = best[axis] = goal[axis] + IN(0, 0, axis);
    }
    for (int64_t round = 0, trial = -1; round < number_of_iterations && step > 0; trial++) {
        double squares = 0;
        bool is_inside = true, has_moved = false;
        FOR_AXES (axis)
            probe[axis] += trial == 2 * axis ? step : trial == 2 * axis + 1 ? -2 * step : 0;
        FOR_AXES (axis) {
            const vxg_sampled there = SAMPLE(1, probe, axis);
            const double error = probe[axis] + there.value - goal[axis];
            squares += error * error;
            is_inside = there.is_inside;
        }
        const bool is_better = (is_inside || trial < 0) && squares < least;
        least = is_better ? squares : least;
        FOR_AXES (axis) {
            best[axis] = is_better ? probe[axis] : best[axis];
            probe[axis] += trial == 2 * axis + 1 ? step : 0;
        }
        if (trial < 2 * DIMENSION - 1)
            continue;
        FOR_AXES (axis) {
            has_moved |= probe[axis] != best[axis];
            probe[axis] = best[axis];
        }
        step = sqrt(least) < stop_value ? 0 : has_moved ? step : step / 2;
        round++;
        trial = -1;
    }
    FOR_AXES (axis)
        OUT(0, axis, best[axis] - goal[axis]);
});

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *field = vxg_job_source(job, 0);
    vxg_filter *start =
        vxg_job_add_body(job, VXG_TRAVERSAL(&guess, .components = VXG_ONE_PER_AXIS), field, field);
    vxg_filter *found = vxg_job_add_body(
        job, VXG_TRAVERSAL(&search, .components = VXG_ONE_PER_AXIS, .real = VXG_F64), start, field);
    vxg_set_reals(found, "origin", VXG_AXES, vxg_job_input_info(job, 0)->origin);
    return vxg_graft(job, 0, found, 0);
}

const vxg_filter_type iterative_inverse_displacement_field_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "iterative_inverse_displacement_field",
    .help = "The inverse of a field, by a search around each voxel.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    TAKES_A_FIELD,
    .parameters =
        PARAMETERS({"number_of_iterations", VXG_INTEGER, 0, "5", "[0, 10000]",
                    .help = "At most so many rounds of steps."},
                   {"stop_value", VXG_REAL, 0, "0", "[0, inf)",
                    .help = "A search ends once its error is below this, in millimetres."}),
    .generate_output_information = require_fields,
    .generate_pipeline = generate_pipeline,
    .example = EXAMPLE_FIELD,
};
