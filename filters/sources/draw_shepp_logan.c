/* The three-dimensional Shepp-Logan phantom with RTK's ellipsoids, tested at voxel centres. In one
 * or two dimensions it is the familiar slice at y = -0.25; along a fourth axis it repeats. */
#include "sources/ellipsoids.h"
#include "sources/source_grid.h"

#include "kernels/sources/shepp_logan.cu.h"

#include <string.h>

enum { VOXELS_IN_A_TASK = 4096 };

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *info = set_source_grid(job);
    for (int axis = 0; axis < info->dimension; axis++)
        info->origin[axis] = -0.5 * (double)(info->size[axis] - 1) * info->spacing[axis];
    if (vxg_job_count(job, "origin"))
        vxg_job_reals(job, "origin", info->dimension, info->origin);
    return VXG_OK;
}

static vxg_status draws_any_piece(vxg_job *job)
{
    return vxg_job_status(job);
}

static phantom phantom_for(vxg_job *job, const vxg_view *out)
{
    phantom drawn = {0};
    shepp_logan_ellipsoids(drawn.parts);
    memcpy(drawn.index, out->region.index, sizeof drawn.index);
    memcpy(drawn.size, out->region.size, sizeof drawn.size);

    double scale = vxg_job_real(job, "scale");
    bool is_slice = out->info->dimension < 3;
    drawn.origin[1] = -0.25;
    for (int axis = 0; axis < (is_slice ? 2 : 3); axis++) {
        int row = is_slice ? 2 * axis : axis;
        drawn.origin[row] = out->info->origin[axis] / scale;
        drawn.steps[row][axis] = out->info->spacing[axis] / scale;
    }
    return drawn;
}

typedef struct drawing {
    phantom drawn;
    const vxg_view *out;
} drawing;

static void draw_voxels(void *data, int64_t task, void *scratch)
{
    const drawing *self = data;
    double *densities = scratch;
    int64_t first = task * VOXELS_IN_A_TASK,
            count = smaller(VOXELS_IN_A_TASK, self->out->samples - first);
    for (int64_t i = 0; i < count; i++)
        densities[i] = phantom_density(&self->drawn, first + i);
    vxg_store(self->out, first, count, VXG_F64, densities);
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!out)
        return vxg_job_status(job);
    drawing work = {phantom_for(job, out), out};
    return vxg_job_parallel(job, parts(out->samples, VOXELS_IN_A_TASK),
                            VOXELS_IN_A_TASK * sizeof(double), draw_voxels, &work);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!out)
        return vxg_job_status(job);
    phantom drawn = phantom_for(job, out);
    vxg_kernel *kernel = vxg_job_kernel(job, shepp_logan_cu, "draw");
    vxg_pass_output(kernel, out);
    vxg_pass_integer(kernel, out->samples);
    vxg_pass_struct(kernel, &drawn, sizeof drawn);
    return vxg_launch_over(kernel, out->samples);
}

const vxg_filter_type draw_shepp_logan_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "draw_shepp_logan",
    .help = "Draws the Shepp-Logan head phantom.",
    .outputs = 1,
    .parameters =
        PARAMETERS(SOURCE_SIZE("256"), SOURCE_SPACING, PHANTOM_SCALE,
                   {"origin", VXG_REAL, VXG_PER_AXIS | VXG_OPTIONAL, .range = "(-inf, inf)",
                    .help = "The first voxel's centre; by default the grid is centred."},
                   SOURCE_DIMENSION, SOURCE_PIXEL_TYPE),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = draws_any_piece,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
};
