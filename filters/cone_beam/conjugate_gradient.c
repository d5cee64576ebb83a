/* Minimises the sum of w (A x - p)^2, plus gamma |grad x|^2, plus tikhonov |x|^2, over the volumes
 * x that are 0 outside a mask, by conjugate gradients on the normal equations. The host sees only
 * two inner products for each iteration. */
#include "cone_beam/solver.h"

#include <string.h>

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
static const vxg_filter_type sum_step = {
    SOLVER_STEP("weighted_sum", 2),
    .parameters = PARAMETERS({.name = "factor", VXG_REAL, .initial = "0"}),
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

/* A volume that the loop changes by adding a multiple of another. */
typedef struct variable {
    vxg_filter *source, *first, *next;
} variable;

typedef struct solver {
    variable estimate, gradient, direction;
    vxg_filter *response;            /* of the normal operator to the direction */
    vxg_filter *curvature, *squares; /* inner products, as sums */
} solver;

static vxg_filter *add_inner_product(vxg_job *job, vxg_filter *one, vxg_filter *other)
{
    return vxg_add(vxg_job_pipeline(job), "statistics",
                   add_step(job, &product_step, one, other, NULL));
}

static vxg_status build(vxg_job *job, solver *self)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *estimate = vxg_add_image(inner, NULL), *gradient = vxg_add_image(inner, NULL);
    vxg_filter *direction = vxg_add_image(inner, NULL);
    vxg_info stack = stack_grid(job);
    if (!(self->response = add_gradient(job, direction, add_constant(job, &stack, 0))))
        return vxg_last_status();
    self->estimate =
        (variable){estimate, apply_input(job, &mask_step, add_first_estimate(job), MASK),
                   add_step(job, &sum_step, estimate, direction, NULL)};
    self->direction = (variable){direction, add_constant(job, vxg_job_output_info(job, 0), 0),
                                 add_step(job, &sum_step, gradient, direction, NULL)};
    vxg_filter *negated = add_step(job, &negation_step, vxg_job_source(job, STACK), NULL, NULL);
    self->gradient = (variable){gradient, add_gradient(job, estimate, negated),
                                add_step(job, &sum_step, gradient, self->response, NULL)};
    self->curvature = add_inner_product(job, direction, self->response);
    self->squares = add_inner_product(job, gradient, gradient);
    return self->gradient.first && self->curvature && self->squares ? VXG_OK : vxg_last_status();
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (describe_reconstruction(job) != VXG_OK ||
        check_size(job, WEIGHTS, vxg_job_input_info(job, STACK), "stack") != VXG_OK ||
        check_size(job, MASK, vxg_job_output_info(job, 0), "volume") != VXG_OK)
        return vxg_last_status();
    return build(job, vxg_job_state(job));
}

static vxg_status start(vxg_job *job, const variable *changed)
{
    return feed_back(job, changed->first, changed->source);
}

static vxg_status advance(vxg_job *job, const variable *changed, double factor)
{
    vxg_set_real(changed->next, "factor", factor);
    return feed_back(job, changed->next, changed->source);
}

static vxg_status measure(vxg_filter *inner_product, double *value)
{
    vxg_status status = vxg_update(inner_product);
    return status == VXG_OK ? vxg_measurement(inner_product, "sum", value) : status;
}

/* `squares` is the last gradient's squared length: 0 at first, and again when nothing is left to
 * do. */
static vxg_status iterate(vxg_job *job, const solver *self, double *squares)
{
    double before = *squares, curvature = 0;
    if (measure(self->squares, squares) != VXG_OK)
        return vxg_last_status();
    if (!isfinite(*squares))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the residual is not finite: do the inputs hold a NaN or an infinity?");
    if (advance(job, &self->direction, before > 0 ? *squares / before : 0) != VXG_OK ||
        vxg_update(self->response) != VXG_OK || measure(self->curvature, &curvature) != VXG_OK)
        return vxg_last_status();
    if (!(curvature > 0)) {
        *squares = 0;
        return VXG_OK;
    }
    vxg_status status = advance(job, &self->estimate, -*squares / curvature);
    return status == VXG_OK ? advance(job, &self->gradient, -*squares / curvature) : status;
}

static vxg_status reconstruct(vxg_job *job)
{
    const solver *self = vxg_job_state(job);
    if (connect_inputs(job) != VXG_OK || start(job, &self->estimate) != VXG_OK ||
        start(job, &self->gradient) != VXG_OK || start(job, &self->direction) != VXG_OK)
        return vxg_last_status();
    int64_t count = vxg_job_integer(job, "number_of_iterations");
    double squares = 0;
    for (int64_t iteration = 0; iteration < count && (iteration == 0 || squares > 0); iteration++)
        if (vxg_job_progress(job, (double)(iteration + 1) / (double)(count + 1)) != VXG_OK ||
            iterate(job, self, &squares) != VXG_OK)
            return vxg_last_status();
    return vxg_graft(job, 0, self->estimate.source, 0);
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
        PROJECTORS("back_projection method=joseph")),
    .generate_output_information = generate_output_information,
    .generate_data = reconstruct,
    .gpu_generate_data = reconstruct,
    .state_size = sizeof(solver),
    .example = "geometry=orbit:views=9 size=7,6,5 number_of_iterations=2 gamma=2",
    .tolerance = 1e-3,
};
