#include "patches.h"

#include "kernels/restoration/patches.cu.h"

#include <stdlib.h>
#include <string.h>
#include <voxgraft/maths.h>

enum { PATCH_LANES = 32 };
#define FOR_LANES(lane) _Pragma("omp simd") for (int lane = 0; lane < PATCH_LANES; lane++)
#define PATCH_EXP2(x) fast_exp2(x)
#include "kernels/restoration/patches.h"

/* Near a corner, a voxel may take only a part of the candidates. */
enum { CANDIDATES_FOR_A_SAMPLE = 16 };

typedef struct comparison {
    patch_search search;
    const vxg_view *image, *results, *taps, *weights, *candidates;
} comparison;

/* Gives each axis's spacing relative to the coarsest. An axis of one voxel does not count. */
static void find_radii(vxg_job *job, const vxg_info *grid, int64_t radii[3], double steps[3])
{
    double coarsest = 0;
    for (int axis = 0; axis < 3; axis++)
        coarsest = fmax(coarsest, grid->size[axis] > 1 ? grid->spacing[axis] : 0);
    for (int axis = 0; axis < 3; axis++) {
        steps[axis] = grid->size[axis] > 1 ? grid->spacing[axis] / coarsest : 1;
        const double radius =
            ceil((double)vxg_job_integer(job, "patch_radius") / steps[axis] - 1e-9);
        radii[axis] = (int64_t)fmin(radius, (double)grid->size[axis] - 1);
    }
}

double patch_voxels(vxg_job *job)
{
    int64_t radii[3];
    double steps[3];
    find_radii(job, vxg_job_input_info(job, 0), radii, steps);
    return (double)(2 * radii[0] + 1) * (double)(2 * radii[1] + 1) * (double)(2 * radii[2] + 1);
}

/* Awate and Whitaker's mask is 1 up to half the radius, and falls smoothly to 0 just beyond it. The
 * bandwidth is estimated without. */
static void list_taps(vxg_job *job, comparison *self, const double steps[3], double *values)
{
    patch_search *search = &self->search;
    const int64_t *radii = search->radius, radius = vxg_job_integer(job, "patch_radius");
    const int64_t slope = radius + 1 - radius / 2;
    double *weights = values + search->taps;
    search->taps = 0;
    for (int64_t z = -radii[2]; z <= radii[2]; z++)
        for (int64_t y = -radii[1]; y <= radii[1]; y++)
            for (int64_t x = -radii[0]; x <= radii[0]; x++) {
                const double distance =
                    hypot(hypot((double)x * steps[0], (double)y * steps[1]), (double)z * steps[2]);
                const double t = search->row_step
                                     ? 1
                                     : fmin(((double)radius + 1 - distance) / (double)slope, 1.0);
                const double mask = t * t * (3 - 2 * t);
                values[search->taps] = (double)(z * search->slice + y * search->pitch + x);
                weights[search->taps] = mask * mask;
                search->taps += t > 0;
            }
    self->taps = vxg_job_table(job, VXG_I64, search->taps, VXG_F64, values);
    self->weights = vxg_job_table(job, VXG_F32, search->taps, VXG_F64, weights);
}

/* The offset up to which a Gaussian, cut off beyond `limit`, has this share of its mass. */
static double gaussian_offset(double share, double sigma, int64_t limit)
{
    const double rate = 1 / (sqrt(2.0) * sigma);
    const double wanted = (2 * share - 1) * erf(((double)limit + 0.5) * rate);
    int64_t low = -limit, high = limit;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (erf(((double)middle + 0.5) * rate) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)low;
}

/* Halton's sequence spreads them more evenly than random numbers would. None is the voxel itself.
 */
static void list_candidates(vxg_job *job, comparison *self, double *values)
{
    static const int bases[3] = {2, 3, 5};
    patch_search *search = &self->search;
    const double sigma = fmax(sqrt(vxg_job_real(job, "sample_variance")), 0.1);
    const int64_t drawn = search->candidates;
    search->candidates = 0;
    for (int64_t number = 1; number <= drawn; number++) {
        double *offset = values + 3 * search->candidates;
        for (int axis = 0; axis < 3; axis++) {
            double share = 0, unit = 1;
            for (int64_t rest = number; rest > 0; rest /= bases[axis])
                share += (double)(rest % bases[axis]) * (unit /= bases[axis]);
            offset[axis] = gaussian_offset(
                share, sigma,
                smaller((int64_t)(2.5 * sigma), search->size[axis] - 1 - search->radius[axis]));
        }
        search->candidates += offset[0] != 0 || offset[1] != 0 || offset[2] != 0;
    }
    self->candidates =
        vxg_job_table(job, VXG_I32, 3 * larger(search->candidates, 1), VXG_F64, values);
}

VXG_VECTORIZED __attribute__((flatten)) static void compare_lanes(void *data, int64_t task,
                                                                  void *scratch)
{
    (void)scratch;
    const comparison *self = data;
    const patch_search search = self->search;
    const int64_t in_a_row = parts(search.size[0], PATCH_LANES), row = task / in_a_row;
    const int64_t x = task % in_a_row * PATCH_LANES;
    float results[PATCH_LANES][2];
    compare_patches(&search, self->image->read, (int)x, (int)(row % search.size[1]),
                    (int)(row / search.size[1]), self->taps->read, self->weights->read,
                    self->candidates->read, results);
    memcpy((float *)self->results->write + 2 * (row * search.size[0] + x), results,
           smaller(PATCH_LANES, search.size[0] - x) * sizeof *results);
}

static vxg_status compare(vxg_job *job)
{
    comparison self = {.image = vxg_job_input(job, 0, VXG_F32),
                       .results = vxg_job_output(job, 0, VXG_F32)};
    patch_search *search = &self.search;
    const vxg_info *grid = vxg_job_output_info(job, 0), *padded = vxg_job_input_info(job, 0);
    double steps[3];
    find_radii(job, grid, search->radius, steps);
    memcpy(search->size, grid->size, sizeof search->size);
    search->pitch = padded->size[0];
    search->slice = padded->size[0] * padded->size[1];
    search->taps =
        (2 * search->radius[0] + 1) * (2 * search->radius[1] + 1) * (2 * search->radius[2] + 1);
    search->samples = vxg_job_integer(job, "number_of_sample_patches");
    search->candidates = CANDIDATES_FOR_A_SAMPLE * search->samples;
    search->row_step = vxg_job_integer(job, "row_step");
    double *values = calloc(larger(2 * search->taps, 3 * search->candidates), sizeof *values);
    if (!values)
        return vxg_fail(VXG_ERROR_MEMORY, "no memory for the list of patches");
    list_candidates(job, &self, values);
    list_taps(job, &self, steps, values);
    free(values);
    if (vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);

    const int64_t rows = grid->size[1] * grid->size[2];
    if (!vxg_job_on_device(job))
        return vxg_job_parallel(job, rows * parts(grid->size[0], PATCH_LANES), 0, compare_lanes,
                                &self);
    vxg_kernel *kernel = vxg_job_kernel(job, patches_cu, "compare");
    vxg_pass_view(kernel, self.image);
    vxg_pass_view(kernel, self.results);
    vxg_pass_view(kernel, self.taps);
    vxg_pass_view(kernel, self.weights);
    vxg_pass_view(kernel, self.candidates);
    vxg_pass_struct(kernel, search, sizeof *search);
    return vxg_launch_over(kernel, rows * grid->size[0]);
}

/* in1 is the image without its margin. */
static vxg_status give_pairs(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    *out = *vxg_job_input_info(job, 1);
    out->type = VXG_F32;
    out->components = 2;
    return VXG_OK;
}

static const vxg_filter_type patch_comparison = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "patch_comparison",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_REPEATABLE,
    .parameters = PARAMETERS(PATCH_PARAMETERS, {"row_step", VXG_INTEGER, .initial = "0"}),
    .generate_output_information = give_pairs,
    .generate_data = compare,
    .gpu_generate_data = compare,
};

vxg_filter *add_patch_comparison(vxg_job *job, vxg_filter *image, int64_t row_step)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    int64_t margins[3];
    double steps[3];
    find_radii(job, grid, margins, steps);
    margins[0] += PATCH_MARGIN;
    vxg_filter *padded = vxg_add(vxg_job_pipeline(job), "constant_pad", image);
    vxg_set_integers(padded, "pad_lower_bound", grid->dimension, margins);
    vxg_set_integers(padded, "pad_upper_bound", grid->dimension, margins);
    vxg_set_real(padded, "constant", NAN);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &patch_comparison, padded);
    vxg_connect(step, 1, image, 0);
    for (const vxg_parameter *shared = PARAMETERS(PATCH_PARAMETERS); shared->name; shared++)
        vxg_job_forward(job, shared->name, step, shared->name);
    vxg_set_integer(step, "row_step", row_step);
    return step;
}
