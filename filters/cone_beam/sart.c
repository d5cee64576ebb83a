/* The simultaneous algebraic reconstruction technique (Andersen and Kak, 1984), in ordered subsets.
 * With the projectors A and B of a subset, and its measured views p,
 *
 *     x += lambda B((p - A x) / A 1) / B 1.
 *
 * Subset k of n has the views k, k + n and so on. Successive subsets lie far apart. */
#include "cone_beam/solver.h"
#include "iteration.h"

#include <stdlib.h>
#include <voxgraft/body.h>

/* in0 is A x for a subset; in1 is p and in2 is A 1, for all views. */
VXG_BODY(residual_per_length, (int64_t first, int64_t stride, real shortest_ray), {
    const int64_t pixel[VXG_AXES] = {INDEX(0), INDEX(1), first + INDEX(2) * stride};
    const real measured = AT(1, pixel), length = AT(2, pixel);
    OUT(0, length > shortest_ray ? (measured - IN(0)) / length : 0);
});

/* a is x, b the back-projected residual, and c is B 1. */
static const vxg_filter_type correction_step = {
    SOLVER_STEP("sart_correction", 3),
    .parameters = PARAMETERS({.name = "lambda", VXG_REAL}, {.name = "threshold", VXG_REAL},
                             {.name = "is_positive", VXG_BOOLEAN}),
    .expression = "x = a + (c > threshold ? lambda * b / c : 0); is_positive && x < 0 ? 0 : x",
};

/* The filters that depend on the subset. */
typedef struct sart {
    const vxg_object *geometry;
    int64_t subsets, leap, width, height;
    vxg_filter *zeros, *ones, *projectors[3], *residual;
} sart;

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Leaps by the golden section spread evenly, and without a common divisor they reach every subset.
 */
static int64_t leap_for(int64_t subsets)
{
    int64_t leap = llround(0.381966 * (double)subsets);
    while (common_divisor(leap, subsets) != 1)
        leap++;
    return leap;
}

static vxg_status choose_subset(void *state, int64_t turn)
{
    const sart *self = state;
    const vxg_object *whole = self->geometry;
    int64_t first = turn * self->leap % self->subsets;
    int64_t count = parts(vxg_geometry_count(whole) - first, self->subsets);
    vxg_projection *views = malloc((size_t)count * sizeof *views);
    if (!views)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int64_t i = 0; i < count; i++)
        views[i] = *vxg_geometry_projection(whole, first + i * self->subsets);
    vxg_object *geometry = vxg_geometry_new(count, views, vxg_geometry_detector_radius(whole));
    free(views);
    for (int i = 0; i < 3; i++)
        vxg_set_object(self->projectors[i], "geometry", geometry);
    vxg_object_unref(geometry);
    vxg_set_integers(self->zeros, "size", 3, (int64_t[]){self->width, self->height, count});
    vxg_set_integers(self->ones, "size", 3, (int64_t[]){self->width, self->height, count});
    return vxg_set_integer(self->residual, "first", first);
}

/* One pass over the views. */
static vxg_filter *add_pass(vxg_job *job, sart *self, vxg_filter *start, vxg_filter *measured,
                            vxg_filter *lengths)
{
    const vxg_info *volume = vxg_job_output_info(job, 0), stack = stack_grid(job);
    vxg_filter **projectors = self->projectors;
    vxg_loop *loop = vxg_job_loop(job, self->subsets);
    vxg_filter *estimate = vxg_loop_variable(loop, start);
    self->zeros = add_constant(job, &stack, 0);
    self->ones = add_constant(job, &stack, 1);
    projectors[0] = add_projector(job, "forward_projector", estimate, self->zeros);

    self->residual = vxg_job_add_body(job, VXG_TRAVERSAL(&residual_per_length), projectors[0],
                                      measured, lengths);
    vxg_set_integer(self->residual, "first", 0);
    vxg_set_integer(self->residual, "stride", self->subsets);
    /* The residual of a ray that only grazes a corner would be divided by next to nothing. */
    vxg_set_real(self->residual, "shortest_ray",
                 0.5 * fmin(volume->spacing[0], fmin(volume->spacing[1], volume->spacing[2])));

    vxg_filter *spread[2] = {self->residual, self->ones};
    for (int i = 0; i < 2; i++)
        if (!(projectors[1 + i] =
                  add_projector(job, "back_projector", spread[i], add_constant(job, volume, 0))))
            return NULL;

    vxg_filter *corrected = add_step(job, &correction_step, estimate, projectors[1], projectors[2]);
    vxg_job_forward(job, "lambda", corrected, "lambda");
    vxg_job_forward(job, "division_threshold", corrected, "threshold");
    vxg_job_forward(job, "enforce_positivity", corrected, "is_positive");
    vxg_loop_next(loop, estimate, corrected, 0);
    vxg_loop_before_each(loop, choose_subset);
    return vxg_loop_end(loop);
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_info stack = stack_grid(job);
    int64_t subsets =
        parts(stack.size[2], vxg_job_integer(job, "number_of_projections_per_subset"));
    sart *self = vxg_job_state(job);
    *self =
        (sart){geometry_of(job), subsets, leap_for(subsets), .width = stack.size[0], stack.size[1]};

    vxg_filter *measured = vxg_job_source(job, 0);
    if (stack.type != VXG_F32) /* or the host would convert all of it for each subset */
        measured = vxg_add(vxg_job_pipeline(job), "cast", measured);
    vxg_filter *ones = add_constant(job, vxg_job_output_info(job, 0), 1);
    vxg_filter *lengths =
        add_projector(job, "forward_projector", ones, add_constant(job, &stack, 0));
    if (!lengths)
        return vxg_last_status();

    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *estimate = vxg_loop_variable(loop, add_first_estimate(job));
    vxg_filter *next = add_pass(job, self, estimate, measured, lengths);
    if (!next)
        return vxg_last_status();
    vxg_loop_next(loop, estimate, next, 0);
    stop_when_settled(job, loop, estimate, next);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

const vxg_filter_type sart_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "sart",
    .help = "Reconstructs a volume by SART in ordered subsets, starting from in1 or from zeros.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(
        GEOMETRY, OUTPUT_GRID, NUMBER_OF_ITERATIONS,
        {"lambda", VXG_REAL, 0, "0.3", "(0, inf)",
         .help = "The share of each correction to apply; below 2 it converges."},
        {"number_of_projections_per_subset", VXG_INTEGER, 0, "1", "[1, 1e9]",
         .help = "At most this many views go into one correction."},
        {"enforce_positivity", VXG_BOOLEAN, .initial = "0",
         .help = "Sets negative voxels to 0 after each correction."},
        {"division_threshold", VXG_REAL, 0, "1e-5", "[0, inf)",
         .help = "A voxel that a subset sees with no more weight than this stays as it is."},
        PROJECTORS("back_projection method=voxel"), TOLERANCE_PARAMETER),
    .generate_output_information = describe_reconstruction,
    .generate_pipeline = generate_pipeline,
    .state_size = sizeof(sart),
    .example = "geometry=orbit:views=9 size=7,6,5 number_of_iterations=1 "
               "number_of_projections_per_subset=5",
    .tolerance = 1e-3,
};
