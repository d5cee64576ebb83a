/* Dark lines with Gaussian profiles. The image is a product of one profile for each axis. */
#include "sources/source_grid.h"

#include <stdlib.h>
#include <voxgraft/body.h>

VXG_BODY(draw, (const double *profiles, double scale), {
    double product = 1;
    int64_t start = 0;
    FOR_AXES (axis) {
        product *= profiles[start + INDEX(axis)];
        start += SIZE(axis);
    }
    OUT(0, scale * product);
});

enum { MOST_LINES = 1 << 20 };

/* As in ITK, the lines start at the offset, and end one beyond the image. */
static void draw_profile(double *profile, int64_t size, double step, double sigma, double period,
                         double offset, double lines)
{
    double highest = 0, reach = 39 * sigma; /* beyond which exp gives 0 */
    for (int64_t i = 0; i < size; i++) {
        double place = (double)i * step - fmin(offset, period);
        double first = fmin(fmax(ceil((place - reach) / period), 0), lines);
        for (int line = (int)first; line < lines && line * period <= place + reach; line++) {
            double distance = (place - line * period) / sigma;
            profile[i] += exp(-0.5 * distance * distance);
        }
        highest = fmax(highest, profile[i]);
    }
    for (int64_t i = 0; i < size; i++)
        profile[i] = highest > 0 ? 1 - profile[i] / highest : 1;
}

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *out = vxg_job_output_info(job, 0);
    if (place_source(job) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    double sigma[VXG_AXES], period[VXG_AXES], offset[VXG_AXES], lines[VXG_AXES], length = 0;
    int64_t has_lines[VXG_AXES], start = 0;
    vxg_job_reals(job, "sigma", out->dimension, sigma);
    vxg_job_reals(job, "grid_spacing", out->dimension, period);
    vxg_job_reals(job, "grid_offset", out->dimension, offset);
    if (vxg_job_integers(job, "which_dimensions", out->dimension, has_lines) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    for (int axis = 0; axis < out->dimension; axis++) {
        length += (double)out->size[axis];
        lines[axis] = has_lines[axis]
                          ? ceil((double)out->size[axis] * out->spacing[axis] / period[axis]) + 2
                          : 0;
        if (lines[axis] > MOST_LINES)
            return vxg_fail(VXG_ERROR_ARGUMENT, "grid_spacing=%g makes over %d lines", period[axis],
                            MOST_LINES);
    }
    double *profiles = length < INT32_MAX ? calloc((size_t)length + 1, sizeof *profiles) : NULL;
    if (!profiles)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int axis = 0; axis < out->dimension; start += out->size[axis++]) {
        /* ITK measures along the axis of space that has the same number. */
        double cosine = fabs(out->direction[axis][axis]);
        draw_profile(profiles + start, out->size[axis],
                     out->spacing[axis] * (cosine > 1e-6 ? cosine : 1), sigma[axis], period[axis],
                     offset[axis], lines[axis]);
    }
    vxg_job_set_argument(job, "profiles", start, profiles);
    free(profiles);
    return vxg_job_status(job);
}

const vxg_filter_type grid_source_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "grid_source",
    .help = "Makes an image of dark grid lines, as for showing a deformation.",
    .outputs = 1,
    .parameters = PARAMETERS(
        SOURCE_GRID,
        {"sigma", VXG_REAL, VXG_PER_AXIS, "0.5", "(0, inf)",
         .help = "The standard deviation of a line's profile, in millimetres."},
        {"grid_spacing", VXG_REAL, VXG_PER_AXIS, "4", "(0, inf)",
         .help = "From line to line, in millimetres."},
        {"grid_offset", VXG_REAL, VXG_PER_AXIS, "0", "(-inf, inf)",
         .help = "From the origin to the first line; at most grid_spacing counts."},
        {"scale", VXG_REAL, 0, "255", "(-inf, inf)", .help = "The value far from all lines."},
        {"which_dimensions", VXG_BOOLEAN, VXG_PER_AXIS, "1",
         .help = "Whether lines cross each axis."}),
    .generate_output_information = generate_output_information,
    .traversal = VXG_TRAVERSAL(&draw, .real = VXG_F64),
    .example = "size=13,11,9",
};
