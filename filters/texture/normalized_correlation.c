/* Pearson's correlation of a template with the window around each voxel, in f64. Beyond the border,
 * the edge voxel repeats. As in ITK, a template of even size gets zeros in front. */
#include "composing.h"

/* The template with a mean of 0 and a norm of 1, mirrored for `convolution`. */
static vxg_filter *add_kernel(vxg_job *job, int64_t *radius, double *voxels)
{
    const vxg_info *info = vxg_job_input_info(job, 2);
    vxg_pipeline *inner = vxg_job_pipeline(job);
    int64_t pad[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++) {
        radius[axis] = info->size[axis] / 2;
        pad[axis] = 1 - info->size[axis] % 2;
        *voxels *= (double)(info->size[axis] + pad[axis]);
    }
    vxg_filter *odd = vxg_add(inner, "constant_pad", vxg_job_source(job, 2));
    vxg_set_integers(odd, "pad_lower_bound", info->dimension, pad);
    vxg_filter *moments = vxg_add(inner, "statistics", odd);
    vxg_filter *unit = add_formula_of(job, "sigma > 0 ? (a - mean) / (sigma * sqrt(n - 1)) : 0",
                                      VXG_F64, odd, NULL);
    vxg_set_measured(unit, "mean", moments, "mean");
    vxg_set_measured(unit, "sigma", moments, "sigma");
    vxg_set_real(unit, "n", *voxels);
    vxg_filter *mirrored = vxg_add(inner, "flip", unit);
    vxg_set_integers(mirrored, "flip_axes", info->dimension, (int64_t[]){1, 1, 1, 1});
    return mirrored;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    if (vxg_job_input_info(job, 2)->dimension > info->dimension)
        return vxg_fail(VXG_ERROR_MISMATCH, "the template, in2, has more axes than the image");
    int64_t radius[VXG_AXES];
    double voxels = 1;
    vxg_filter *source = vxg_job_source(job, 0), *kernel = add_kernel(job, radius, &voxels);
    vxg_filter *products = vxg_add(vxg_job_pipeline(job), "convolution",
                                   add_conversion(job, source, info->type, VXG_F64));
    vxg_connect(products, 1, kernel, 0);
    vxg_filter *mean = add_mean_over(job, add_conversion(job, source, info->type, VXG_F64), radius);
    vxg_filter *squares =
        add_mean_over(job, add_formula_of(job, "a * a", VXG_F64, source, NULL), radius);
    /* A variance within the round-off of the squares is that of a flat window. */
    vxg_filter *result = add_formula_of(job,
                                        "variance = d - c * c; b == 0 || variance <= 4e-15 * d"
                                        "? 0 : clamp(a / sqrt(n * variance), -1, 1)",
                                        VXG_F64, products, vxg_job_source(job, 1));
    vxg_connect(result, 2, mean, 0);
    vxg_connect(result, 3, squares, 0);
    vxg_set_real(result, "n", voxels);
    return vxg_graft(job, 0, result, 0);
}

const vxg_filter_type normalized_correlation_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "normalized_correlation",
    .help = "Correlates each window with the template in2. Gives 0 where the mask in1 is 0, or "
            "either is flat.",
    .inputs = 3,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .output_type = VXG_F64,
    .generate_pipeline = generate_pipeline,
    .example = "in2=@template , @in2 ! region_of_interest size=3 name=template",
    .tolerance = 1e-9,
};
