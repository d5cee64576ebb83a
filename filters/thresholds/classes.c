#include "thresholds/classes.h"

#include "kernels/thresholds/classes.cu.h"

vxg_kernel *classes_kernel(vxg_job *job, const char *name, vxg_type sample)
{
    vxg_kernel *kernel = vxg_job_kernel(job, classes_cu, name);
    vxg_define_type(kernel, "edge", VXG_F64);
    vxg_define_type(kernel, "sample", sample);
    return kernel;
}

vxg_status launch_search(vxg_kernel *kernel, int threads, const void *search, size_t bytes,
                         const vxg_view *boundaries, const vxg_view *column)
{
    vxg_pass_struct(kernel, search, bytes);
    vxg_pass_view(kernel, boundaries);
    vxg_pass_view(kernel, column);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){threads}, 0);
}

static vxg_status measure_boundary(vxg_job *job)
{
    const vxg_view *all = vxg_job_input(job, 0, VXG_F64), *one = vxg_job_measurements(job);
    int64_t which = vxg_job_integer(job, "which");
    if (!all || !one)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job)) {
        *(boundary *)one->write = ((const boundary *)all->read)[which];
        return VXG_OK;
    }
    vxg_kernel *kernel = classes_kernel(job, "take_boundary", VXG_F64);
    vxg_pass_view(kernel, all);
    vxg_pass_integer(kernel, which);
    vxg_pass_view(kernel, one);
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){1}, 0);
}

static const vxg_filter_type one_boundary = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "one_boundary",
    .help = "Makes measurements of a boundary, which an expression can follow.",
    .inputs = 1,
    .flags = VXG_REPEATABLE,
    .parameters = PARAMETERS({"which", VXG_INTEGER, .initial = "0"}),
    .measurements = (const char *const[]){"threshold", "below", "above", NULL},
    .generate_data = measure_boundary,
    .gpu_generate_data = measure_boundary,
};

static vxg_status choose_expression(vxg_job *job)
{
    return vxg_job_set_expression(job, vxg_job_inputs(job) > 1
                                           ? "a > threshold ? output(above) : b"
                                           : "a > threshold ? output(above) : output(below)");
}

static const vxg_filter_type apply_boundary = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "apply_boundary",
    .help = "Labels the values above a threshold, and leaves in1 to the others.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_U8,
    .parameters =
        PARAMETERS({"threshold", VXG_REAL, .initial = "0"}, {"below", VXG_REAL, .initial = "0"},
                   {"above", VXG_REAL, .initial = "0"}),
    .generate_output_information = choose_expression,
};

/* The steps fuse into one pass. */
vxg_status graft_classes(vxg_job *job, vxg_filter *search, int count)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *labels = NULL, *values = vxg_job_source(job, 0);
    for (int which = 0; which < count; which++) {
        vxg_filter *measured = vxg_add_type(inner, &one_boundary, search);
        vxg_set_integer(measured, "which", which);
        vxg_filter *step = vxg_add_type(inner, &apply_boundary, values);
        for (const char *const *name = one_boundary.measurements; *name; name++)
            vxg_set_measured(step, *name, measured, *name);
        if (labels)
            vxg_connect(step, 1, labels, 0);
        labels = step;
    }
    return vxg_graft(job, 0, labels, 0);
}
