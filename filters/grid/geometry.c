#include "geometry.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

vxg_affine affine_direction(const vxg_info *info)
{
    vxg_affine direction = vxg_affine_identity();
    for (int row = 0; row < info->dimension; row++)
        memcpy(direction.matrix[row], info->direction[row],
               (size_t)info->dimension * sizeof(double));
    return direction;
}

static double direction_volume(const vxg_info *info)
{
    vxg_affine direction = affine_direction(info);
    return fabs(vxg_affine_determinant(&direction));
}

bool direction_is_singular(const vxg_info *info)
{
    return !(direction_volume(info) > 1e-12);
}

double direction_shear(const vxg_info *info)
{
    double largest = 0;
    for (int axis = 0; axis < info->dimension; axis++) {
        for (int other = 0; other <= axis; other++) {
            double product = 0;
            for (int row = 0; row < info->dimension; row++)
                product += info->direction[row][axis] * info->direction[row][other];
            largest = fmax(largest, fabs(product - (axis == other)));
        }
    }
    return largest;
}

bool is_sheared(const vxg_info *info)
{
    return direction_shear(info) > 1e-5;
}

double voxel_volume(const vxg_info *info)
{
    double volume = is_sheared(info) ? direction_volume(info) : 1;
    for (int axis = 0; axis < info->dimension; axis++)
        volume *= info->spacing[axis];
    return volume;
}

void move_origin(vxg_info *info, const double index[VXG_AXES])
{
    vxg_affine to_point = vxg_affine_index_to_point(info);
    vxg_affine_apply(&to_point, index, info->origin);
}

static vxg_status set_output_direction(vxg_job *job, vxg_info *out)
{
    int count = vxg_job_count(job, "output_direction"), dimension = out->dimension;
    double values[VXG_AXES * VXG_AXES];
    if (count != dimension * dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT, "output_direction has %d value%s, and must have %d",
                        count, plural(count), dimension * dimension);
    vxg_job_reals(job, "output_direction", count, values);
    for (int i = 0; i < count; i++)
        out->direction[i / dimension][i % dimension] = values[i];
    if (direction_is_singular(out))
        return vxg_fail(VXG_ERROR_ARGUMENT, "output_direction is a singular matrix");
    return VXG_OK;
}

vxg_status set_output_geometry(vxg_job *job, const vxg_info *grid)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    memcpy(out->spacing, grid->spacing, sizeof out->spacing);
    memcpy(out->origin, grid->origin, sizeof out->origin);
    memcpy(out->direction, grid->direction, sizeof out->direction);
    if (vxg_job_count(job, "output_spacing"))
        vxg_job_reals(job, "output_spacing", out->dimension, out->spacing);
    if (vxg_job_count(job, "output_origin"))
        vxg_job_reals(job, "output_origin", out->dimension, out->origin);
    return vxg_job_count(job, "output_direction") ? set_output_direction(job, out) : VXG_OK;
}

vxg_status require_same_dimension(vxg_job *job, int input)
{
    const vxg_info *first = vxg_job_input_info(job, 0), *other = vxg_job_input_info(job, input);
    if (!other || other->dimension == first->dimension)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH, "in0 has the dimension %d and in%d has %d",
                    first->dimension, input, other->dimension);
}

vxg_status require_same_components(vxg_job *job, int input)
{
    const vxg_info *first = vxg_job_input_info(job, 0), *other = vxg_job_input_info(job, input);
    if (!other || other->components == first->components)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %" PRId64 " components and in%d has %" PRId64,
                    first->components, input, other->components);
}

void request_nothing(vxg_job *job, int input)
{
    if (vxg_job_input_info(job, input))
        vxg_job_request(job, input, &(vxg_region){.size = {1, 1, 1, 1}});
}
