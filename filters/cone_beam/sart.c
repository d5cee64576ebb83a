/* The simultaneous algebraic reconstruction technique (Andersen and Kak, 1984), in ordered subsets.
 * With the projectors A and B of a subset, and its measured views p,
 *
 *     x += lambda B((p - A x) / A 1) / B 1.
 *
 * Subset k of n has the views k, k + n and so on. Successive subsets lie far apart. */
#include "cone_beam/solver.h"

#include "kernels/cone_beam/sart.cu.h"
#include "kernels/cone_beam/sart.h"

#include <math.h>
#include <stdlib.h>

/* ---- The residual: in0 is A x for a subset; in1 is p and in2 is A 1, for all views ---- */

typedef struct comparing {
    subset views;
    const vxg_view *measured, *lengths, *pixels;
} comparing;

static comparing comparing_for(vxg_job *job)
{
    const int64_t *size = vxg_job_input_info(job, 0)->size;
    return (comparing){{vxg_job_integer(job, "first"), vxg_job_integer(job, "stride"),
                        size[0] * size[1], vxg_job_real(job, "shortest_ray")},
                       vxg_job_input(job, 1, VXG_ANY_TYPE),
                       vxg_job_input(job, 2, VXG_F32),
                       vxg_job_in_place(job, 0, 0, VXG_F32)};
}

static void compare_row(void *data, int64_t row, void *scratch)
{
    const comparing *self = data;
    int64_t width = self->pixels->region.size[0], first = pixel_in_stack(&self->views, row * width);
    float *measured = scratch, *pixels = (float *)self->pixels->write + row * width;
    const float *lengths = (const float *)self->lengths->read + first;
    vxg_load(self->measured, first, width, VXG_F32, measured);
    for (int64_t i = 0; i < width; i++)
        pixels[i] = residual_per_length(&self->views, measured[i], pixels[i], lengths[i]);
}

static vxg_status compare_on_host(vxg_job *job)
{
    comparing work = comparing_for(job);
    const int64_t *size = vxg_job_input_info(job, 0)->size;
    return vxg_job_parallel(job, size[1] * size[2], (size_t)size[0] * sizeof(float), compare_row,
                            &work);
}

static vxg_status compare_on_device(vxg_job *job)
{
    comparing work = comparing_for(job);
    int64_t count = vxg_info_samples(vxg_job_input_info(job, 0));
    vxg_kernel *kernel = vxg_job_kernel(job, sart_cu, "residual");
    vxg_pass_view(kernel, work.pixels);
    vxg_pass_integer(kernel, count);
    vxg_pass_input(kernel, work.measured);
    vxg_pass_view(kernel, work.lengths);
    vxg_pass_struct(kernel, &work.views, sizeof work.views);
    return vxg_launch_over(kernel, count);
}

static const vxg_filter_type residual_step = {
    SOLVER_STEP("sart_residual", 3),
    .parameters = PARAMETERS({.name = "first", VXG_INTEGER}, {.name = "stride", VXG_INTEGER},
                             {.name = "shortest_ray", VXG_REAL}),
    .generate_data = compare_on_host,
    .gpu_generate_data = compare_on_device,
};

/* ---- The correction: a is x, b the back-projected residual, and c is B 1 ---- */

static const vxg_filter_type correction_step = {
    SOLVER_STEP("sart_correction", 3),
    .parameters = PARAMETERS({.name = "lambda", VXG_REAL}, {.name = "threshold", VXG_REAL},
                             {.name = "is_positive", VXG_BOOLEAN}),
    .expression = "x = a + (c > threshold ? lambda * b / c : 0); is_positive && x < 0 ? 0 : x",
};

/* ---- The loop ---- */

typedef struct sart {
    int64_t subsets;
    vxg_filter *estimate, *lengths;       /* sources */
    vxg_filter *zeros, *ones;             /* on a subset's grid */
    vxg_filter *projectors[3], *residual; /* which depend on the subset too */
    vxg_filter *corrected, *first_estimate, *measured_lengths;
} sart;

static vxg_status add_iteration(vxg_job *job, sart *self)
{
    const vxg_info *volume = vxg_job_output_info(job, 0), stack = stack_grid(job);
    vxg_filter **projectors = self->projectors;
    self->estimate = vxg_add_image(vxg_job_pipeline(job), NULL);
    self->lengths = vxg_add_image(vxg_job_pipeline(job), NULL);
    self->zeros = add_constant(job, &stack, 0);
    self->ones = add_constant(job, &stack, 1);
    if (!(projectors[0] = add_projector(job, "forward_projector", self->estimate, self->zeros)))
        return vxg_last_status();

    self->residual =
        add_step(job, &residual_step, projectors[0], vxg_job_source(job, 0), self->lengths);
    vxg_set_integer(self->residual, "stride", self->subsets);
    /* The residual of a ray that only grazes a corner would be divided by next to nothing. */
    vxg_set_real(self->residual, "shortest_ray",
                 0.5 * fmin(volume->spacing[0], fmin(volume->spacing[1], volume->spacing[2])));

    vxg_filter *spread[2] = {self->residual, self->ones};
    for (int i = 0; i < 2; i++)
        if (!(projectors[1 + i] =
                  add_projector(job, "back_projector", spread[i], add_constant(job, volume, 0))))
            return vxg_last_status();

    self->corrected = add_step(job, &correction_step, self->estimate, projectors[1], projectors[2]);
    vxg_job_forward(job, "lambda", self->corrected, "lambda");
    vxg_job_forward(job, "division_threshold", self->corrected, "threshold");
    return vxg_job_forward(job, "enforce_positivity", self->corrected, "is_positive");
}

static vxg_status generate_output_information(vxg_job *job)
{
    sart *self = vxg_job_state(job);
    self->subsets = parts(vxg_geometry_count(geometry_of(job)),
                          vxg_job_integer(job, "number_of_projections_per_subset"));
    if (describe_reconstruction(job) != VXG_OK || add_iteration(job, self) != VXG_OK)
        return vxg_last_status();
    vxg_info stack = stack_grid(job);
    vxg_filter *ones = add_constant(job, vxg_job_output_info(job, 0), 1);
    self->first_estimate = add_first_estimate(job);
    self->measured_lengths =
        add_projector(job, "forward_projector", ones, add_constant(job, &stack, 0));
    return self->measured_lengths && vxg_output_info(self->measured_lengths, 0) ? VXG_OK
                                                                                : vxg_last_status();
}

static vxg_status choose_subset(vxg_job *job, const sart *self, int64_t first)
{
    const vxg_object *whole = geometry_of(job);
    vxg_info stack = stack_grid(job);
    int64_t count = stack.size[2] = parts(stack.size[2] - first, self->subsets);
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
    vxg_set_integers(self->zeros, "size", 3, stack.size);
    vxg_set_integers(self->ones, "size", 3, stack.size);
    return vxg_set_integer(self->residual, "first", first);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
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

static vxg_status reconstruct(vxg_job *job)
{
    const sart *self = vxg_job_state(job);
    if (connect_inputs(job) != VXG_OK ||
        feed_back(job, self->measured_lengths, self->lengths) != VXG_OK)
        return vxg_last_status();

    int64_t steps = vxg_job_integer(job, "number_of_iterations") * self->subsets;
    int64_t leap = leap_for(self->subsets);
    vxg_status status = feed_back(job, self->first_estimate, self->estimate);
    for (int64_t step = 0; step < steps && status == VXG_OK; step++) {
        status = vxg_job_progress(job, (double)step / (double)steps);
        if (status == VXG_OK)
            status = choose_subset(job, self, step % self->subsets * leap % self->subsets);
        if (status == VXG_OK)
            status = feed_back(job, self->corrected, self->estimate);
    }
    return status == VXG_OK ? vxg_graft(job, 0, self->estimate, 0) : status;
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
        PROJECTORS("back_projection method=voxel")),
    .generate_output_information = generate_output_information,
    .generate_data = reconstruct,
    .gpu_generate_data = reconstruct,
    .state_size = sizeof(sart),
    .example = "geometry=orbit:views=9 size=7,6,5 number_of_iterations=1 "
               "number_of_projections_per_subset=5",
    .tolerance = 1e-3,
};
