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

/* Trial -1 is the guess itself, and needs no round. */
VXG_BODY(search, (int64_t number_of_iterations, double stop_value), {
    double from[VXG_AXES] = {0}, best[VXG_AXES] = {0}, point[VXG_AXES] = {0};
    double step = SPACING(0), least = INFINITY;
    if (DIMENSION < 2 || DIMENSION > 3)
        return;
    FOR_AXES (axis)
        from[axis] = best[axis] = IN(0, 0, axis);
    for (int64_t round = 0, trial = -1; round < number_of_iterations && step > 0; trial++) {
        double tried[VXG_AXES] = {0}, squares = 0;
        bool is_inside = true, has_moved = false;
        FOR_AXES (axis) {
            tried[axis] = from[axis] + (trial == 2 * axis ? step : trial == 2 * axis + 1 ? -step : 0);
            point[axis] = POINT(axis) + tried[axis];
        }
        FOR_AXES (axis) {
            const vxg_sampled there = SAMPLE(1, point, axis);
            squares += (tried[axis] + there.value) * (tried[axis] + there.value);
            is_inside = there.is_inside;
        }
        if ((is_inside || trial < 0) && squares < least) {
            least = squares;
            FOR_AXES (axis)
                best[axis] = tried[axis];
        }
        if (trial < 2 * DIMENSION - 1)
            continue;
        FOR_AXES (axis) {
            has_moved |= from[axis] != best[axis];
            from[axis] = best[axis];
        }
        step = sqrt(least) < stop_value ? 0 : has_moved ? step : step / 2;
        round++;
        trial = -1;
    }
    FOR_AXES (axis)
        OUT(0, axis, best[axis]);
});

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *field = vxg_job_source(job, 0);
    vxg_filter *start =
        vxg_job_add_body(job, VXG_TRAVERSAL(&guess, .components = VXG_ONE_PER_AXIS), field, field);
    return vxg_graft(
        job, 0,
        vxg_job_add_body(job, VXG_TRAVERSAL(&search, .components = VXG_ONE_PER_AXIS), start, field),
        0);
}

const vxg_filter_type iterative_inverse_displacement_field_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "iterative_inverse_displacement_field",
    .help = "The inverse of a field, by a search around each voxel.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    TAKES_A_FIELD,
    .parameters = PARAMETERS({"number_of_iterations", VXG_INTEGER, 0, "5", "[0, 4294967295]",
                              .help = "At most so many rounds of steps."},
                             {"stop_value", VXG_REAL, 0, "0", "[0, inf)",
                              .help = "A search ends once its error is below this, in millimetres."}),
    .generate_output_information = require_fields,
    .generate_pipeline = generate_pipeline,
    .example = EXAMPLE_FIELD,
};
