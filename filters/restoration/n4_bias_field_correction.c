/* N4 (Tustison and others, 2010). Each iteration sharpens the histogram of the logarithms, fits a
 * B-spline to what that takes from each voxel, and subtracts it. Each level halves the spans. */
#include "hooks.h"
#include "n4_steps.h"

#include <voxgraft/body.h>

enum { MOST_LEVELS = 16, MOST_CONTROLS = 1 << 27, FEWEST_SAMPLES = 4 };

VXG_BODY(take_logarithms, (real label, bool has_label, vxg_sum inside, vxg_sum usable), {
    const bool is_inside = !COMPONENTS(1) || (has_label ? IN(1) == label : IN(1) != 0);
    const bool is_usable = is_inside & (IN(0) > 0) & (IN(0) < INFINITY);
    const real logarithm = log(IN(0));
    OUT(0, is_usable ? logarithm : NAN);
    SUM(inside, is_inside ? 1.0 : 0.0);
    SUM(usable, is_usable ? 1.0 : 0.0);
});

VXG_FINISH(require_voxels, (double inside, double usable, double *count), {
    REQUIRE(inside > 0, "the mask in1 selects no voxel: check mask_label and shrink_factors");
    REQUIRE(inside == 0 || usable > 0, "no voxel to fit is positive and finite");
    *count = usable;
});

/* The first level's spline leaves out the axes of one voxel. */
static vxg_status plan_spline(vxg_job *job, int levels, lattice *spline, int64_t *steps)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    int64_t points[VXG_AXES];
    double controls = 1;
    *spline = (lattice){.order = (int)vxg_job_integer(job, "spline_order")};
    vxg_job_integers(job, "number_of_control_points", info->dimension, points);
    if (vxg_job_integers(job, "shrink_factors", info->dimension, steps) != VXG_OK)
        return vxg_job_status(job);
    for (int axis = 0; axis < info->dimension; axis++) {
        steps[axis] = clamped(info->size[axis] / FEWEST_SAMPLES, 1, steps[axis]);
        if (info->size[axis] == 1 && (axis > 0 || vxg_info_samples(info) > 1))
            continue;
        if (points[axis] <= spline->order)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "number_of_control_points=%d must be above spline_order=%d",
                            (int)points[axis], spline->order);
        spline->size[spline->axes] = info->size[axis];
        spline->step[spline->axes] = steps[axis];
        spline->spans[spline->axes++] = points[axis] - spline->order;
        controls *= ldexp((double)(points[axis] - spline->order), levels - 1) + spline->order;
    }
    if (controls > MOST_CONTROLS)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the last level would have %g control points, and may have %d: give fewer "
                        "values of maximum_number_of_iterations, or a lower "
                        "number_of_control_points",
                        controls, MOST_CONTROLS);
    return VXG_OK;
}

static vxg_filter *add_logarithms(vxg_job *job, const int64_t *steps)
{
    vxg_filter *inputs[2] = {NULL};
    for (int input = 0; input < vxg_job_inputs(job); input++) {
        inputs[input] = vxg_add(vxg_job_pipeline(job), "shrink", vxg_job_source(job, input));
        vxg_set_integers(inputs[input], "shrink_factors", vxg_job_input_info(job, 0)->dimension,
                         steps);
    }
    const bool has_label =
        vxg_job_integer(job, "use_mask_label") && vxg_job_count(job, "mask_label");
    vxg_filter *logarithms = vxg_job_add_body_over(
        job, VXG_TRAVERSAL(&take_logarithms, &require_voxels, .output_type = VXG_F32), 2, inputs);
    vxg_set_real(logarithms, "has_label", has_label);
    vxg_set_real(logarithms, "label", has_label ? vxg_job_real(job, "mask_label") : 0);
    return logarithms;
}

/* `before` gives the voxels and their mapping. */
static vxg_filter *add_level(vxg_job *job, const lattice *spline, int level, int64_t iterations,
                             vxg_filter *before, vxg_filter *controls)
{
    vxg_filter *denominators = n4_add_step(job, &n4_denominators, spline, before, N4_VOXELS);
    /* A variable starts as a filter's first output. */
    vxg_filter *mapping = vxg_add(vxg_job_pipeline(job), "change_information", NULL);
    vxg_connect(mapping, 0, before, N4_MAPPING);
    vxg_loop *loop = vxg_job_loop(job, iterations);
    vxg_filter *variables[N4_VARIABLES] = {before, mapping, controls};
    for (int i = 0; i < N4_VARIABLES; i++)
        variables[i] = vxg_loop_variable(loop, variables[i]);
    vxg_filter *iteration = n4_add_step(job, &n4_iteration, spline, variables[0], 0);
    vxg_set_integer(iteration, "level", level);
    vxg_connect(iteration, N4_VARIABLES, denominators, 0);
    for (int i = 0; i < N4_VARIABLES; i++) {
        vxg_connect(iteration, i, variables[i], 0);
        vxg_loop_next(loop, variables[i], iteration, i);
    }
    vxg_loop_report(loop, iteration, "current_level");
    vxg_loop_until(loop, iteration, "current_convergence_measurement",
                   vxg_job_real(job, "convergence_threshold"));
    return vxg_loop_end(loop);
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const int levels = vxg_job_count(job, "maximum_number_of_iterations");
    if (levels < 1 || levels > MOST_LEVELS)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "maximum_number_of_iterations has %d values, and needs 1 to %d", levels,
                        MOST_LEVELS);
    int64_t iterations[MOST_LEVELS], steps[VXG_AXES];
    vxg_job_integers(job, "maximum_number_of_iterations", levels, iterations);
    lattice spline;
    const vxg_status status = plan_spline(job, levels, &spline, steps);
    if (status != VXG_OK)
        return status;

    vxg_filter *fit = n4_add_step(job, &n4_start, &spline, add_logarithms(job, steps), 0);
    vxg_filter *controls = vxg_add(inner, "constant", NULL);
    vxg_set_integer(controls, "dimension", 1);
    vxg_set_integer(controls, "size", lattice_controls(&spline));
    for (int level = 0; level < levels; level++) {
        if (level > 0) {
            for (int axis = 0; axis < spline.axes; axis++)
                spline.spans[axis] *= 2;
            controls = n4_add_step(job, &n4_refinement, &spline, fit, N4_CONTROLS);
        }
        fit = add_level(job, &spline, level, iterations[level], fit, controls);
    }

    for (int axis = 0; axis < spline.axes; axis++)
        spline.step[axis] = 1;
    vxg_filter *field = n4_add_step(job, &n4_field, &spline, vxg_job_source(job, 0), 0);
    vxg_connect(field, 1, fit, N4_CONTROLS);
    vxg_filter *corrected = vxg_add(inner, "expression", vxg_job_source(job, 0));
    vxg_connect(corrected, 1, field, 0);
    vxg_set_text(corrected, "formula", "a * exp(-b)");
    vxg_set_integer(corrected, "output_pixel_type", vxg_job_output_info(job, 0)->type);
    vxg_graft(job, 0, corrected, 0);
    return vxg_graft(job, 1, field, 0);
}

const vxg_filter_type n4_bias_field_correction_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "n4_bias_field_correction",
    .help = "Removes the smooth shading of an MR image, fitted to the positive voxels in the mask "
            "in1. Output 1 is the logarithm of that bias field.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 2,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        {"maximum_number_of_iterations", VXG_INTEGER, VXG_LIST, "50,50,50,50", "[0, 4294967295]",
         .help = "For each level. A level has twice as many spans as the one before."},
        {"convergence_threshold", VXG_REAL, 0, "0.001", "[0, inf)",
         .help = "Ends a level once an iteration's factors have a coefficient of variation below "
                 "this."},
        {"shrink_factors", VXG_INTEGER, VXG_PER_AXIS, "1", "[1, inf)",
         .help = "Fits to every n-th voxel, but to at least 4 along an axis. All are corrected."},
        {"number_of_control_points", VXG_INTEGER, VXG_PER_AXIS, "4", "[2, 65536]",
         .help = "At the first level: spline_order more than there are spans."},
        {"spline_order", VXG_INTEGER, 0, "3", "[1, 10]", .help = "The degree of the B-spline."},
        N4_SHARPENING_PARAMETERS,
        {"use_mask_label", VXG_BOOLEAN, .initial = "1", .help = "With 0, mask_label is ignored."},
        {"mask_label", VXG_REAL, VXG_OPTIONAL, .range = ANY_NUMBER,
         .help = "The mask's value for the voxels to fit; by default any but 0."}),
    .measurements = (const char *const[]){"current_level", "elapsed_iterations",
                                          "current_convergence_measurement", NULL},
    .generate_output_information = give_real_output,
    .generate_pipeline = generate_pipeline,
    .example = "maximum_number_of_iterations=2,2 convergence_threshold=0",
    .tolerance = 1e-4,
};
