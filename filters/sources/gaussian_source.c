/* A Gaussian in space, alone or as the envelope of a wave along x. Integers are truncated. */
#include "sources/source_grid.h"

#include <voxgraft/body.h>

VXG_BODY(draw, (const double *mean, const double *steepness, double height), {
    double squares = 0;
    FOR_AXES (axis) {
        const double distance = (POINT(axis) - mean[axis]) * steepness[axis];
        squares += distance * distance;
    }
    OUT(0, height * exp(-0.5 * squares));
});

VXG_BODY(draw_wave, (const double *mean, const double *steepness, double frequency), {
    double squares = 0;
    FOR_AXES (axis) {
        const double distance = (POINT(axis) - mean[axis]) * steepness[axis];
        squares += distance * distance;
    }
    OUT(0, exp(-0.5 * squares) * cos(6.283185307179586 * frequency * (POINT(0) - mean[0])));
});

static vxg_status describe_envelope(vxg_job *job)
{
    vxg_status status = place_source(job);
    int dimension = vxg_job_output_info(job, 0)->dimension;
    double values[VXG_AXES];
    vxg_job_reals(job, "mean", dimension, values); /* checks their number */
    vxg_job_reals(job, "sigma", dimension, values);
    for (int axis = 0; axis < dimension; axis++)
        values[axis] = 1 / values[axis];
    return status == VXG_OK ? vxg_job_set_argument(job, "steepness", dimension, values) : status;
}

static vxg_status describe_gaussian(vxg_job *job)
{
    vxg_status status = describe_envelope(job);
    int dimension = vxg_job_output_info(job, 0)->dimension;
    double height = vxg_job_real(job, "scale"), sigma[VXG_AXES];
    vxg_job_reals(job, "sigma", dimension, sigma);
    for (int axis = 0; vxg_job_integer(job, "normalized") && axis < dimension; axis++)
        height /= sigma[axis] * sqrt(2 * M_PI);
    return status == VXG_OK ? vxg_job_set_value(job, "height", height) : status;
}

#define ENVELOPE                                                                                   \
    {"sigma",         VXG_REAL,                                                                    \
     VXG_PER_AXIS,    "16",                                                                        \
     "[1e-300, inf)", .help = "The standard deviation along each axis of space, in millimetres."}, \
    {                                                                                              \
        "mean", VXG_REAL, VXG_PER_AXIS, "32", "(-inf, inf)", .help = "The centre, in space."       \
    }

const vxg_filter_type gaussian_source_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gaussian_source",
    .help = "Makes an image of a Gaussian.",
    .outputs = 1,
    .parameters = PARAMETERS(
        SOURCE_GRID, ENVELOPE,
        {"scale", VXG_REAL, 0, "255", "(-inf, inf)", .help = "The value at the centre."},
        {"normalized", VXG_BOOLEAN, .initial = "0", .help = "Makes scale the integral instead."}),
    .generate_output_information = describe_gaussian,
    .traversal = VXG_TRAVERSAL(&draw, .real = VXG_F64),
    .example = "size=13,11,9 sigma=3 mean=5",
    .tolerance = 2e-7,
};

const vxg_filter_type gabor_source_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gabor_source",
    .help = "Makes an image of a cosine along x under a Gaussian, with 1 at the centre.",
    .outputs = 1,
    .parameters = PARAMETERS(
        SOURCE_GRID, ENVELOPE,
        {"frequency", VXG_REAL, 0, "0.4", "(-inf, inf)", .help = "Cycles in a millimetre."}),
    .generate_output_information = describe_envelope,
    .traversal = VXG_TRAVERSAL(&draw_wave, .real = VXG_F64),
    .example = "size=13,11,9 sigma=3 mean=5",
    .tolerance = 2e-7,
};
