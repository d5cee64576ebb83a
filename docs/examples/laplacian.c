/* A Laplacian for both processors, by kernel text. Beyond an edge, the edge's voxel repeats. */
#include <voxgraft/filter.h>

/* clang-format off */
VXG_SHARED_SOURCE(arithmetic,
    typedef struct stencil {
        int64_t index[4], size[4]; /* of the piece to compute */
        double weight[4];
    } stencil;

    VXG_INLINE float laplacian_at(const vxg_sampler *image, const stencil *piece, int64_t voxel)
    {
        int64_t at[4];
        for (int axis = 0; axis < 4; voxel /= piece->size[axis++])
            at[axis] = piece->index[axis] + voxel % piece->size[axis];
        double centre = vxg_sample(image, at, 0), sum = 0;
        for (int axis = 0; axis < image->dimension; axis++) {
            at[axis] -= 1;
            double before = vxg_sample(image, at, 0);
            at[axis] += 2;
            sum += (before - 2 * centre + vxg_sample(image, at, 0)) * piece->weight[axis];
            at[axis] -= 1;
        }
        return (float)sum;
    });

static const char kernel_text[] = VXG_KERNEL_SOURCE(
    __global__ void laplacian(vxg_sampler image, float *out, stencil piece, int64_t count)
    {
        if (vxg_thread() < count)
            out[vxg_thread()] = laplacian_at(&image, &piece, vxg_thread());
    });
/* clang-format on */

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return vxg_job_request_around(job, 0, (int64_t[]){1, 1, 1, 1});
}

static stencil stencil_for(vxg_job *job, const vxg_view *out)
{
    stencil piece;
    for (int axis = 0; axis < 4; axis++) {
        double step = vxg_job_integer(job, "use_image_spacing") ? out->info->spacing[axis] : 1;
        piece.index[axis] = out->region.index[axis];
        piece.size[axis] = out->region.size[axis];
        piece.weight[axis] = 1 / (step * step);
    }
    return piece;
}

static vxg_status generate_data(vxg_job *job)
{
    vxg_sampler image = vxg_sampler_of(vxg_job_input(job, 0, VXG_ANY_TYPE), VXG_BORDER_CLAMP);
    const vxg_view *out = vxg_job_output(job, 0, VXG_F32);
    if (!out)
        return vxg_job_status(job);
    stencil piece = stencil_for(job, out);
    for (int64_t voxel = 0; voxel < out->samples; voxel++)
        ((float *)out->write)[voxel] = laplacian_at(&image, &piece, voxel);
    return VXG_OK;
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    const vxg_view *out = vxg_job_output(job, 0, VXG_F32);
    if (!out)
        return vxg_job_status(job);
    stencil piece = stencil_for(job, out);
    vxg_kernel *kernel = vxg_job_kernel(job, kernel_text, "laplacian");
    vxg_include(kernel, arithmetic);
    vxg_pass_sampler(kernel, vxg_job_input(job, 0, VXG_ANY_TYPE), VXG_BORDER_CLAMP);
    vxg_pass_view(kernel, out);
    vxg_pass_struct(kernel, &piece, sizeof piece);
    vxg_pass_integer(kernel, out->samples);
    return vxg_launch_over(kernel, out->samples);
}

static const vxg_filter_type ported_laplacian = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "ported_laplacian",
    .help = "Sums the second differences along each axis.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = (const vxg_parameter[]){{"use_image_spacing", VXG_BOOLEAN, .initial = "true",
                                           .help = "Differences in millimetres, not voxels."},
                                          {0}},
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
};

VXG_PLUGIN(&ported_laplacian);
