/* A gradient filter as an RTK user would write it: one step fills an image for each axis, `compose`
 * interleaves them, and the result is grafted as the output. The job lends all memory, so there is
 * no cudaMalloc to get wrong. The program checks the filter against forward_difference_gradient.
 *
 * Usage: story_gradient [DEVICE] */
#include <voxgraft/filter.h>

#include <stdio.h>
#include <stdlib.h>

/* ---- The step. Both hooks get whole f32 volumes. ---- */

static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F32);
    for (int64_t axis = 0, stride = 1; axis < 3; axis++) {
        const vxg_view *out = vxg_job_output(job, (int)axis, VXG_F32);
        if (!in || !out)
            return vxg_job_status(job);
        const float *u = in->read, per_mm = (float)(1 / in->info->spacing[axis]);
        float *slope = out->write;
        int64_t size = in->info->size[axis];
        for (int64_t i = 0; i < in->samples; i++)
            slope[i] = i / stride % size == size - 1 ? 0 : (u[i + stride] - u[i]) * per_mm;
        stride *= size;
    }
    return VXG_OK;
}

/* clang-format off */
static const char source[] = VXG_KERNEL_SOURCE(
    __global__ void differences(const float *u, float *dx, float *dy, float *dz,
                                int64_t nx, int64_t ny, int64_t nz,
                                float x_per_mm, float y_per_mm, float z_per_mm)
    {
        const int64_t i = vxg_thread(), x = i % nx, y = i / nx % ny, z = i / nx / ny;
        if (z >= nz)
            return;
        dx[i] = x == nx - 1 ? 0 : (u[i + 1] - u[i]) * x_per_mm;
        dy[i] = y == ny - 1 ? 0 : (u[i + nx] - u[i]) * y_per_mm;
        dz[i] = z == nz - 1 ? 0 : (u[i + nx * ny] - u[i]) * z_per_mm;
    });
/* clang-format on */

static vxg_status gpu_generate_data(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    vxg_kernel *kernel = vxg_job_kernel(job, source, "differences");
    vxg_pass_view(kernel, vxg_job_input(job, 0, VXG_F32));
    for (int axis = 0; axis < 3; axis++)
        vxg_pass_view(kernel, vxg_job_output(job, axis, VXG_F32));
    for (int axis = 0; axis < 3; axis++)
        vxg_pass_integer(kernel, grid->size[axis]);
    for (int axis = 0; axis < 3; axis++)
        vxg_pass_real(kernel, 1 / grid->spacing[axis]);
    return vxg_launch_over(kernel, vxg_info_samples(grid));
}

static const vxg_filter_type axis_differences = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "axis_differences",
    .inputs = 1,
    .outputs = 3,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
};

/* ---- The filter ---- */

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *floats = vxg_add(inner, "cast", vxg_job_source(job, 0));
    vxg_filter *differences = vxg_add_type(inner, &axis_differences, floats);
    vxg_filter *vectors = vxg_add(inner, "compose", NULL);
    for (int axis = 0; axis < 3; axis++)
        vxg_connect(vectors, axis, differences, axis);
    return vxg_graft(job, 0, vectors, 0);
}

static const vxg_filter_type story_gradient = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "story_gradient",
    .help = "The gradient of a volume, by forward differences.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(3),
    .generate_pipeline = generate_pipeline,
};

int main(int argc, char **argv)
{
    vxg_register(&story_gradient);
    vxg_context *context = vxg_context_new(argc > 1 ? argv[1] : NULL);
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_parse(pipeline, "draw_shepp_logan size=31,24,17 spacing=4.5,7,11 name=head , "
                        "@head ! forward_difference_gradient name=built_in , "
                        "@head ! story_gradient ! compare in1=@built_in name=check");

    double difference = -1;
    if (vxg_update_all(pipeline, 0, NULL) == VXG_OK &&
        vxg_measurement(vxg_find(pipeline, "check"), "maximum_absolute", &difference) == VXG_OK)
        printf("%sThe largest difference is %g.\n", vxg_explain(pipeline), difference);
    else
        fprintf(stderr, "story_gradient: %s\n", vxg_last_error());
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    return difference == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
