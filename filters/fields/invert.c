/* The fixed-point iteration of ANTs (Tustison and Avants, 2013). With the field u and the estimate
 * v, the error is v(p) + u(p + v(p)). An iteration subtracts a share of it from v. */
#include "fields/field.h"

#include <voxgraft/body.h>

VXG_BODY(find_error, (vxg_sum count, vxg_sum norms, vxg_maximum largest), {
    double point[VXG_AXES] = {0};
    real position[VXG_AXES] = {0}, squares = 0;
    if (DIMENSION < 2 || DIMENSION > 3)
        return;
    FOR_AXES (axis)
        point[axis] = POINT(axis) + IN(0, 0, axis);
    FOR_AXES (axis)
        position[axis] = (real)POSITION_IN(1, point, axis);
    FOR_AXES (axis) {
        const vxg_sampled there = INTERPOLATE(1, position, axis);
        const real error = IN(0, 0, axis) + (there.is_inside ? (real)there.value : 0);
        const real voxels = error * (1 / SPACING(axis));
        squares += voxels * voxels;
        OUT(0, axis, error);
    }
    REQUIRE(squares < INFINITY, "an input holds a NaN or an infinity");
    SUM(count, 1);
    SUM(norms, sqrt(squares));
    MAXIMUM(largest, sqrt(squares));
});

VXG_FINISH(judge_error,
           (double count, double norms, double largest, double max_error_tolerance_threshold,
            double mean_error_tolerance_threshold, double *max_error_norm, double *mean_error_norm,
            double *goes_on, double *later_rate),
           {
               *max_error_norm = largest;
               *mean_error_norm = norms / count;
               *goes_on = largest > max_error_tolerance_threshold &&
                          norms / count > mean_error_tolerance_threshold;
               *later_rate = 0.5;
           });

/* No error counts for more than `rate` times the largest. */
VXG_BODY(correct, (real rate, real largest, bool enforce_boundary_condition), {
    real squares = 0;
    bool is_on_border = false;
    FOR_AXES (axis) {
        const real voxels = IN(1, 0, axis) * (1 / SPACING(axis));
        squares += voxels * voxels;
        is_on_border |= (SIZE(axis) > 1) & ((INDEX(axis) == 0) | (INDEX(axis) == SIZE(axis) - 1));
    }
    const real norm = sqrt(squares), limit = rate * largest;
    const real share = norm > limit ? rate * limit / norm : rate;
    FOR_AXES (axis) {
        const real corrected = IN(0, 0, axis) - share * IN(1, 0, axis);
        OUT(0, axis, enforce_boundary_condition & is_on_border ? 0 : corrected);
    }
});

static vxg_filter *add_start(vxg_job *job)
{
    bool is_given = vxg_job_input_info(job, 1);
    vxg_filter *start = vxg_add(vxg_job_pipeline(job), is_given ? "cast" : "expression",
                                vxg_job_source(job, is_given));
    if (!is_given)
        vxg_set_text(start, "formula", "per_axis(0)");
    vxg_set_integer(start, "output_pixel_type", vxg_job_input_info(job, 0)->type);
    return start;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *start = add_start(job);
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "maximum_number_of_iterations"));
    vxg_filter *inverse = vxg_loop_variable(loop, start), *rate = vxg_loop_scalar(loop, 0.75);
    vxg_filter *error = vxg_job_add_body(
        job, VXG_TRAVERSAL(&find_error, &judge_error, .components = VXG_ONE_PER_AXIS), inverse,
        vxg_job_source(job, 0));
    vxg_filter *next = vxg_job_add_body(
        job, VXG_TRAVERSAL(&correct, .components = VXG_ONE_PER_AXIS), inverse, error);
    vxg_set_measured(next, "rate", rate, "value");
    vxg_set_measured(next, "largest", error, "max_error_norm");
    vxg_loop_next(loop, inverse, next, 0);
    vxg_loop_next_scalar(loop, rate, error, "later_rate");
    vxg_loop_report(loop, error, "max_error_norm");
    vxg_loop_report(loop, error, "mean_error_norm");
    vxg_loop_until(loop, error, "goes_on", 0.5);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

const vxg_filter_type invert_displacement_field_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "invert_displacement_field",
    .help = "The inverse of a field, by a fixed-point iteration. in1 may be its start.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    TAKES_A_FIELD,
    .parameters =
        PARAMETERS({"maximum_number_of_iterations", VXG_INTEGER, 0, "10", "[0, 4294967295]",
                    .help = "At most so many. ITK's C++ default is 20."},
                   {"max_error_tolerance_threshold", VXG_REAL, 0, "0.1", "[0, inf)",
                    .help = "Stops once no error is above this, in voxels."},
                   {"mean_error_tolerance_threshold", VXG_REAL, 0, "0.001", "[0, inf)",
                    .help = "Stops once the mean error is not above this, in voxels."},
                   {"enforce_boundary_condition", VXG_BOOLEAN, .initial = "1",
                    .help = "Keeps the inverse 0 on the image's border."}),
    .measurements =
        (const char *const[]){"max_error_norm", "mean_error_norm", "elapsed_iterations", NULL},
    .generate_output_information = require_fields,
    .generate_pipeline = generate_pipeline,
    .example = "maximum_number_of_iterations=3 " EXAMPLE_FIELD,
    .tolerance = 1e-12,
};
