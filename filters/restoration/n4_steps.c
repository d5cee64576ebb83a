#include "n4_steps.h"

#include "n4.h"

static const vxg_parameter parameters[] = {N4_SHARPENING_PARAMETERS,
                                           {"size", VXG_INTEGER, VXG_LIST, .initial = "1"},
                                           {"step", VXG_INTEGER, VXG_LIST, .initial = "1"},
                                           {"spans", VXG_INTEGER, VXG_LIST, .initial = "1"},
                                           {"order", VXG_INTEGER, .initial = "3"},
                                           {"level", VXG_INTEGER, .initial = "0"},
                                           {0}};

vxg_filter *n4_add_step(vxg_job *job, const vxg_filter_type *type, const lattice *spline,
                        vxg_filter *input, int output)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), type, NULL);
    vxg_connect(step, 0, input, output);
    for (const vxg_parameter *shared = PARAMETERS(N4_SHARPENING_PARAMETERS); shared->name; shared++)
        vxg_job_forward(job, shared->name, step, shared->name);
    vxg_set_integers(step, "size", spline->axes, spline->size);
    vxg_set_integers(step, "step", spline->axes, spline->step);
    vxg_set_integers(step, "spans", spline->axes, spline->spans);
    vxg_set_integer(step, "order", spline->order);
    return step;
}

static lattice lattice_of(vxg_job *job)
{
    lattice made = {vxg_job_count(job, "size"), .order = (int)vxg_job_integer(job, "order")};
    vxg_job_integers(job, "size", made.axes, made.size);
    vxg_job_integers(job, "step", made.axes, made.step);
    vxg_job_integers(job, "spans", made.axes, made.spans);
    return made;
}

static const n4_processor *processor_of(const vxg_job *job)
{
    return vxg_job_on_device(job) ? &n4_on_device : &n4_on_host;
}

/* ---- What they give ---- */

static vxg_status give_row(vxg_job *job, int output, int64_t length)
{
    *vxg_job_output_info(job, output) = VXG_INFO(.type = VXG_F32, .dimension = 1, .size = {length});
    return vxg_job_status(job);
}

static vxg_status give_mapping(vxg_job *job)
{
    return give_row(job, N4_MAPPING,
                    N4_RESIDUALS + vxg_job_integer(job, "number_of_histogram_bins") + 1);
}

static vxg_status give_controls(vxg_job *job)
{
    const lattice spline = lattice_of(job);
    return give_row(job, 0, lattice_controls(&spline));
}

static vxg_status give_variables(vxg_job *job)
{
    *vxg_job_output_info(job, N4_CONTROLS) = *vxg_job_input_info(job, N4_CONTROLS);
    return give_mapping(job);
}

/* ---- What they do ---- */

static const vxg_view *gather(vxg_job *job, lattice_weight weight, const vxg_view *voxels,
                              const vxg_view *mapping, const vxg_view *result)
{
    const lattice spline = lattice_of(job);
    const lattice_columns columns = lattice_columns_of(job, &spline, weight);
    const vxg_view *sums =
        vxg_job_scratch(job, VXG_F32, columns.segments * columns.taps * columns.count);
    if (!columns.bounds || vxg_job_status(job) != VXG_OK)
        return NULL;
    processor_of(job)->project(job, &columns, voxels, mapping, sums);
    return lattice_gather(job, &spline, weight, sums, result);
}

static vxg_status correct_and_sharpen(vxg_job *job, const vxg_view *voxels, const vxg_view *slices,
                                      const vxg_view *measurements)
{
    const lattice spline = lattice_of(job);
    const lattice_columns columns = lattice_columns_of(job, &spline, LATTICE_VALUE);
    n4_settings settings = {vxg_job_integer(job, "number_of_histogram_bins"), 4,
                            vxg_job_integer(job, "level"),
                            vxg_job_real(job, "bias_field_full_width_at_half_maximum"),
                            vxg_job_real(job, "wiener_filter_noise")};
    while (settings.padded < 2 * settings.bins)
        settings.padded *= 2;
    const vxg_view *mapping = vxg_job_output(job, N4_MAPPING, VXG_F32), *totals = NULL;
    if (columns.bounds && vxg_job_status(job) == VXG_OK)
        totals = processor_of(job)->correct(job, &columns, voxels, slices);
    if (totals && vxg_job_status(job) == VXG_OK)
        processor_of(job)->sharpen(job, &settings, voxels, totals, mapping, measurements);
    return lattice_status(job, totals);
}

static vxg_status start(vxg_job *job)
{
    const vxg_view *voxels = vxg_job_in_place(job, N4_VOXELS, N4_VOXELS, VXG_F32);
    return correct_and_sharpen(job, voxels, NULL, vxg_job_scratch(job, VXG_F64, 2));
}

static vxg_status find_denominators(vxg_job *job)
{
    static const float all_ones[] = {[N4_RESIDUALS] = 1, 1};
    return lattice_status(job,
                          gather(job, LATTICE_DENOMINATOR, vxg_job_input(job, 0, VXG_F32),
                                 vxg_job_table(job, VXG_F32, N4_RESIDUALS + 2, VXG_F32, all_ones),
                                 vxg_job_output(job, 0, VXG_F32)));
}

static vxg_status iterate(vxg_job *job)
{
    const lattice spline = lattice_of(job);
    const vxg_view *voxels = vxg_job_in_place(job, N4_VOXELS, N4_VOXELS, VXG_F32);
    const vxg_view *controls = vxg_job_in_place(job, N4_CONTROLS, N4_CONTROLS, VXG_F32);
    const vxg_view *denominators = vxg_job_input(job, N4_VARIABLES, VXG_F32);
    const vxg_view *steps =
        gather(job, LATTICE_NUMERATOR, voxels, vxg_job_input(job, N4_MAPPING, VXG_F32), NULL);
    if (!steps)
        return lattice_status(job, steps);
    processor_of(job)->advance(job, steps, denominators, controls);
    const vxg_view *slices = lattice_evaluate(job, &spline, spline.axes - 1, steps, NULL);
    return slices ? correct_and_sharpen(job, voxels, slices, vxg_job_measurements(job))
                  : lattice_status(job, slices);
}

static vxg_status refine(vxg_job *job)
{
    const lattice spline = lattice_of(job);
    return lattice_status(job, lattice_refine(job, &spline, vxg_job_input(job, 0, VXG_F32),
                                              vxg_job_output(job, 0, VXG_F32)));
}

static vxg_status evaluate(vxg_job *job)
{
    const lattice spline = lattice_of(job);
    return lattice_status(job, lattice_evaluate(job, &spline, spline.axes,
                                                vxg_job_input(job, 1, VXG_F32),
                                                vxg_job_output(job, 0, VXG_F32)));
}

#define N4_STEP(step, hook, ...)                                                                   \
    const vxg_filter_type step = {.struct_size = sizeof(vxg_filter_type),                          \
                                  .name = #step,                                                   \
                                  .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_REPEATABLE,     \
                                  .parameters = parameters,                                        \
                                  .generate_data = (hook),                                         \
                                  .gpu_generate_data = (hook),                                     \
                                  __VA_ARGS__}

N4_STEP(n4_start, start, .inputs = 1, .outputs = 2, .generate_output_information = give_mapping);
N4_STEP(n4_denominators, find_denominators, .inputs = 1, .outputs = 1,
        .generate_output_information = give_controls);
N4_STEP(n4_iteration, iterate, .inputs = N4_VARIABLES + 1, .outputs = N4_VARIABLES,
        .generate_output_information = give_variables,
        .measurements = (const char *const[]){"current_level", "current_convergence_measurement",
                                              NULL});
N4_STEP(n4_refinement, refine, .inputs = 1, .outputs = 1,
        .generate_output_information = give_controls);
N4_STEP(n4_field, evaluate, .inputs = 2, .outputs = 1, .output_type = VXG_F32);
