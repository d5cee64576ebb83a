/* Each voxel becomes a block of smaller ones, which cover the same space. */
#include "interpolators.h"

#include <inttypes.h>

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    int64_t factors[VXG_AXES] = {1, 1, 1, 1};
    double first[VXG_AXES] = {0};
    vxg_job_integers(job, "expand_factors", out->dimension, factors);
    for (int axis = 0; axis < out->dimension; axis++) {
        if (out->size[axis] > LONGEST_AXIS / factors[axis])
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "expand_factors=%" PRId64 " gives axis %d over 2^30 voxels",
                            factors[axis], axis);
        out->size[axis] *= factors[axis];
        out->spacing[axis] /= (double)factors[axis];
        first[axis] = (double)(1 - factors[axis]) / 2;
    }
    move_origin(out, first);
    return VXG_OK;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const lookup settings = interpolating_lookup(job);
    return lookup_graft(job, &settings);
}

const vxg_filter_type expand_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "expand",
    .help = "Interpolates onto a grid that is finer by whole factors.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS({"expand_factors", VXG_INTEGER, VXG_PER_AXIS, "1", "[1, 1073741824]",
                              .help = "The new voxels for each old one."},
                             INTERPOLATOR),
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = "expand_factors=2,1,2",
    .tolerance = 2e-6,
};
