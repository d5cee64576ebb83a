/* Warps a volume by a field of displacements, with an existing .cu file. The output has the
 * field's grid, and zeros lie around the volume. */
#include "warp_kernel.h"

#include <voxgraft/cu.h>

typedef struct matrices {
    float index_to_point[12], point_to_index[12];
} matrices;

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *field = vxg_job_input_info(job, 1);
    if (vxg_job_input_info(job, 0)->components != 1 || field->components != 3 ||
        field->dimension != 3)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 must be scalar, and in1 a volume of 3 components");
    *vxg_job_output_info(job, 0) = *field;
    vxg_job_output_info(job, 0)->components = 1;
    return VXG_OK;
}

static double cofactor(const double m[VXG_AXES][VXG_AXES], int row, int column)
{
    int r = (row + 1) % 3, s = (row + 2) % 3, c = (column + 1) % 3, d = (column + 2) % 3;
    return m[r][c] * m[s][d] - m[r][d] * m[s][c];
}

static matrices matrices_for(const vxg_info *in, const vxg_info *out)
{
    double determinant = 0;
    for (int column = 0; column < 3; column++)
        determinant += in->direction[0][column] * cofactor(in->direction, 0, column);
    matrices made;
    for (int row = 0; row < 3; row++) {
        double shift = 0;
        for (int column = 0; column < 3; column++) {
            double inverse = cofactor(in->direction, column, row) / determinant / in->spacing[row];
            made.point_to_index[4 * row + column] = (float)inverse;
            shift -= inverse * in->origin[column];
            made.index_to_point[4 * row + column] =
                (float)(out->direction[row][column] * out->spacing[column]);
        }
        made.point_to_index[4 * row + 3] = (float)shift;
        made.index_to_point[4 * row + 3] = (float)out->origin[row];
    }
    return made;
}

static void apply(const float *m, const double *from, double *to)
{
    for (int row = 0; row < 3; row++, m += 4)
        to[row] = m[0] * from[0] + m[1] * from[1] + m[2] * from[2] + m[3];
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F32), *field = vxg_job_input(job, 1, VXG_F32);
    const vxg_view *out = vxg_job_output(job, 0, VXG_F32);
    if (!out)
        return vxg_job_status(job);
    vxg_sampler volume = vxg_sampler_of(in, VXG_BORDER_ZERO);
    matrices grids = matrices_for(in->info, out->info);
    const int64_t *size = out->info->size;
    for (int64_t voxel = 0; voxel < out->samples; voxel++) {
        int64_t row = voxel / size[0], slice = row / size[1];
        double at[VXG_AXES] = {voxel % size[0], row % size[1], slice}, point[3];
        apply(grids.index_to_point, at, point);
        for (int axis = 0; axis < 3; axis++)
            point[axis] += ((const float *)field->read)[3 * voxel + axis];
        apply(grids.point_to_index, point, at);
        ((float *)out->write)[voxel] = (float)vxg_sample_linear(&volume, at, 0);
    }
    return VXG_OK;
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F32), *field = vxg_job_input(job, 1, VXG_F32);
    const vxg_view *out = vxg_job_output(job, 0, VXG_F32);
    uint64_t volume = vxg_job_texture(job, in, VXG_BORDER_ZERO, VXG_TEXTURE_LINEAR);
    if (vxg_cu_begin(job, NULL) != VXG_OK)
        return vxg_job_status(job);
    matrices grids = matrices_for(in->info, out->info);
    const int64_t *size = out->info->size;
    launch_warp(volume, field->read, out->write, (int[]){size[0], size[1], size[2]},
                grids.index_to_point, grids.point_to_index);
    return VXG_OK;
}

static const vxg_filter_type texture_warp = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "texture_warp",
    .help = "Reads in0 at each point of in1's grid plus the displacement there.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_GRIDS,
    .types = VXG_BIT(VXG_F32),
    .dimensions = VXG_BIT(3),
    .generate_output_information = generate_output_information,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .example = "in1=@field , draw_shepp_logan size=9,8,7 spacing=0.9 origin=0.2 scale=9 name=x "
               "! compose in1=@x in2=@x name=field",
    .tolerance = 0.012, /* along each axis, the texture unit rounds a position to 1/256 */
};

VXG_PLUGIN(&texture_warp);
