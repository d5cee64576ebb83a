/* Minimises the sum of w (A x - p)^2, plus gamma |grad x|^2, plus tikhonov |x|^2, over the volumes
 * x that are 0 outside a mask, by conjugate gradients on the normal equations. */
#include "cone_beam/solver.h"

#include <string.h>
#include <voxgraft/body.h>

enum { STACK, FIRST_ESTIMATE, WEIGHTS, MASK };

static vxg_status check_size(vxg_job *job, int input, const vxg_info *wanted, const char *name)
{
    const vxg_info *given = vxg_job_input_info(job, input);
    if (given && (given->dimension != wanted->dimension ||
                  memcmp(given->size, wanted->size, 3 * sizeof *given->size) != 0))
        return vxg_fail(VXG_ERROR_MISMATCH, "in%d must have the size of the %s", input, name);
    return VXG_OK;
}

static const vxg_filter_type negation_step = {SOLVER_STEP("negation", 1), .expression = "-real(a)"};
static const vxg_filter_type product_step = {SOLVER_STEP("product", 2), .expression = "a * b"};
static const vxg_filter_type mask_step = {SOLVER_STEP("support", 2),
                                          .expression = "b != 0 ? a : 0"};
static const vxg_filter_type sum_step = {SOLVER_STEP("weighted_sum", 2),
                                         .parameters = PARAMETERS({.name = "factor", VXG_REAL}),
                                         .expression = "a + factor * b"};
static const vxg_filter_type penalty_step = {
    SOLVER_STEP("penalty", 1),
    .parameters = PARAMETERS({.name = "gamma", VXG_REAL}, {.name = "tikhonov", VXG_REAL}),
    .expression = "tikhonov * a - sum_axes((a(1) - 2 * a(0) + a(-1)) * (gamma / square(spacing)))"};

/* Combines an image with an optional input, if that is connected. */
static vxg_filter *apply_input(vxg_job *job, const vxg_filter_type *step, vxg_filter *to, int input)
{
    return to && vxg_job_input_info(job, input)
               ? add_step(job, step, to, vxg_job_source(job, input), NULL)
               : to;
}

/* Half the cost's gradient at `volume`, if `addend` is -p. With zeros, the normal operator. */
static vxg_filter *add_gradient(vxg_job *job, vxg_filter *volume, vxg_filter *addend)
{
    vxg_filter *penalty = add_step(job, &penalty_step, volume, NULL, NULL);
    vxg_job_forward(job, "gamma", penalty, "gamma");
    vxg_job_forward(job, "tikhonov", penalty, "tikhonov");
    vxg_filter *misfit = add_projector(job, "forward_projector", volume, addend);
    vxg_filter *weighted = apply_input(job, &product_step, misfit, WEIGHTS);
    return apply_input(job, &mask_step, add_projector(job, "back_projector", weighted, penalty),
                       MASK);
}

VXG_BODY(inner_product, (vxg_sum sum), {
    const real product = IN(0) * IN(1);
    REQUIRE(fabs(product) < INFINITY,
            "the residual is not finite: do the inputs hold a NaN or an infinity?");
    SUM(sum, product);
});

/* The sum is the curvature along the direction. Without any, nothing is left to do. */
VXG_FINISH(find_step, (double sum, double squares, double *factor),
           { *factor = sum > 0 ? -squares / sum : 0; });

/* The sum is the new gradient's squared length, and `before` and `first` are earlier ones. */
VXG_FINISH(find_turn,
           (double sum, double step, double before, double first, double *squares, double *factor,
            double *relative_length),
           {
               *squares = step != 0 ? sum : 0;
               *factor = step != 0 ? sum / before : 0;
               *relative_length = step != 0 ? sqrt(sum / first) : 0;
           });

/* One volume plus a multiple of another, by the factor that `measurer` finds. */
static vxg_filter *add_sum(vxg_job *job, vxg_filter *one, vxg_filter *measurer, vxg_filter *other)
{
    vxg_filter *sum = add_step(job, &sum_step, one, other, NULL);
    vxg_set_measured(sum, "factor", measurer, "factor");
    return sum;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_info stack = stack_grid(job);
    vxg_filter *start = apply_input(job, &mask_step, add_first_estimate(job), MASK);
    vxg_filter *negated = add_step(job, &negation_step, vxg_job_source(job, STACK), NULL, NULL);
    vxg_filter *slope = add_gradient(job, start, negated);
    if (!slope)
        return vxg_last_status();
    vxg_filter *first = vxg_job_add_body(job, VXG_TRAVERSAL(&inner_product), slope, slope);

    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *estimate = vxg_loop_variable(loop, start),
               *gradient = vxg_loop_variable(loop, slope);
    vxg_filter *direction = vxg_loop_variable(loop, slope), *squares = vxg_loop_scalar(loop, 0);
    vxg_set_measured(squares, "first", first, "sum");

    vxg_filter *response = add_gradient(job, direction, add_constant(job, &stack, 0));
    vxg_filter *step =
        vxg_job_add_body(job, VXG_TRAVERSAL(&inner_product, &find_step), direction, response);
    vxg_set_measured(step, "squares", squares, "value");
    vxg_filter *next = add_sum(job, gradient, step, response);
    vxg_filter *turn = vxg_job_add_body(job, VXG_TRAVERSAL(&inner_product, &find_turn), next, next);
    vxg_set_measured(turn, "step", step, "factor");
    vxg_set_measured(turn, "before", squares, "value");
    vxg_set_measured(turn, "first", first, "sum");

    vxg_loop_next(loop, estimate, add_sum(job, estimate, step, direction), 0);
    vxg_loop_next(loop, gradient, next, 0);
    vxg_loop_next(loop, direction, add_sum(job, next, turn, direction), 0);
    vxg_loop_next_scalar(loop, squares, turn, "squares");
    vxg_loop_until(loop, turn, "relative_length", vxg_job_real(job, "tolerance"));
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (describe_reconstruction(job) != VXG_OK ||
        check_size(job, WEIGHTS, vxg_job_input_info(job, STACK), "stack") != VXG_OK)
        return vxg_last_status();
    return check_size(job, MASK, vxg_job_output_info(job, 0), "volume");
}

const vxg_filter_type conjugate_gradient_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "conjugate_gradient",
    .help = "Reconstructs by least squares. Optional: in1 a start, in2 pixel weights, in3 a mask.",
    .inputs = 1,
    .optional_inputs = 3,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(
        GEOMETRY, OUTPUT_GRID, NUMBER_OF_ITERATIONS,
        {"gamma", VXG_REAL, 0, "0", "[0, inf)", .help = "The weight of the squared gradient."},
        {"tikhonov", VXG_REAL, 0, "0", "[0, inf)", .help = "The weight of the squared voxels."},
        PROJECTORS("back_projection method=joseph"),
        {"tolerance", VXG_REAL, 0, "0", "[0, inf)",
         .help =
             "Stops early once the cost's gradient is below this fraction of its first length."}),
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = "geometry=orbit:views=9 size=7,6,5 number_of_iterations=2 gamma=2",
    .tolerance = 1e-3,
};
