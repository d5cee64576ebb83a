/* The exact line integrals of the Shepp-Logan phantom, from the source to each pixel's centre. */
#include "cone_beam/rays.h"
#include "sources/ellipsoids.h"

#include "kernels/cone_beam/project_shepp_logan.cu.h"
#include "kernels/cone_beam/project_shepp_logan.h"

static vxg_status generate_output_information(vxg_job *job)
{
    return choose_stack_grid(job, 0);
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return vxg_job_input_info(job, 0) ? vxg_job_request_around(job, 0, NULL) : VXG_OK;
}

typedef struct projecting {
    exposure scene;
    const vxg_view *stack, *poses;
    bool adds;
} projecting;

static bool prepare(vxg_job *job, projecting *self)
{
    self->adds = vxg_job_input_info(job, 0);
    if (!(self->stack = output_or_addend(job, 0)))
        return false;
    double scale = vxg_job_real(job, "scale");
    vxg_info units =
        VXG_INFO(.spacing = {scale, scale, scale}, .direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
    self->scene = (exposure){.panel = detector_of(job, self->stack), .scale = scale};
    shepp_logan_ellipsoids(self->scene.parts);
    return (self->poses = poses_of(job, self->stack, &units));
}

static void project_row(void *data, int64_t line, void *scratch)
{
    (void)scratch;
    const projecting *self = data;
    const int64_t *size = self->scene.panel.size;
    const pose *view = (const pose *)self->poses->read + line / size[1];
    float *row = (float *)self->stack->write + line * size[0];
    for (int64_t column = 0; column < size[0]; column++)
        row[column] = (self->adds ? row[column] : 0) +
                      phantom_integral(&self->scene, view, column, line % size[1]);
}

static vxg_status generate_data(vxg_job *job)
{
    projecting work;
    if (!prepare(job, &work))
        return vxg_last_status();
    const int64_t *size = work.scene.panel.size;
    return vxg_job_parallel(job, size[1] * size[2], 0, project_row, &work);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    projecting work;
    if (!prepare(job, &work))
        return vxg_last_status();
    vxg_kernel *kernel = vxg_job_kernel(job, project_shepp_logan_cu, "project");
    vxg_pass_view(kernel, work.stack);
    vxg_pass_view(kernel, work.poses);
    vxg_pass_struct(kernel, &work.scene, sizeof work.scene);
    vxg_pass_integer(kernel, work.adds);
    return vxg_launch_over(kernel, work.stack->samples);
}

const vxg_filter_type project_shepp_logan_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "project_shepp_logan",
    .help = "Exact projections of the Shepp-Logan phantom, added to in0 if that is connected.",
    .optional_inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(GEOMETRY, OUTPUT_GRID, PHANTOM_SCALE),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .example = "geometry=orbit:views=9 size=31,24 spacing=13\n"
               "geometry=orbit:views=9,rad_cyl=1536 scale=5",
    .tolerance = 1e-5,
};
