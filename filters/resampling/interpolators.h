/* SimpleITK's interpolators, as the values of a parameter. */
#ifndef FILTERS_INTERPOLATORS_H
#define FILTERS_INTERPOLATORS_H

#include "lookup.h"

#define INTERPOLATOR_NAMES                                                                         \
    "nearest_neighbor|linear|bspline|bspline1|bspline2|bspline3|bspline4|bspline5|"                \
    "bspline_resampler|bspline_resampler_order1|bspline_resampler_order2|"                         \
    "bspline_resampler_order3|bspline_resampler_order4|bspline_resampler_order5|"                  \
    "gaussian|label_gaussian|label_linear|hamming_windowed_sinc|cosine_windowed_sinc|"             \
    "welch_windowed_sinc|lanczos_windowed_sinc|blackman_windowed_sinc"

#define INTERPOLATOR                                                                               \
    {                                                                                              \
        "interpolator", VXG_CHOICE, 0, "linear", INTERPOLATOR_NAMES,                               \
            .help = "How to find values between voxels. bspline is cubic. A resampler takes the "  \
                    "voxels for the coefficients that bspline_decomposition gives."                \
    }

/* The job's output, and what its parameter `interpolator` says. */
static inline lookup interpolating_lookup(vxg_job *job)
{
    enum { SPLINES = 2, RESAMPLERS = 8, OTHERS = 14 }; /* where each group of names starts */
    const int choice = (int)vxg_job_integer(job, "interpolator");
    lookup settings = {*vxg_job_output_info(job, 0), .interpolator = choice};
    if (choice >= OTHERS) {
        settings.window = GAUSSIAN + choice - OTHERS;
        settings.interpolator =
            settings.window == LABEL_GAUSSIAN || settings.window == LABEL_LINEAR ? VOTED : WINDOWED;
    } else if (choice >= SPLINES) {
        const int order = choice - (choice < RESAMPLERS ? SPLINES : RESAMPLERS);
        settings.window = order ? order : 3;
        settings.interpolator = settings.window == 3 ? BSPLINE : WINDOWED;
        settings.prefilters = choice < RESAMPLERS && order != 1;
    }
    return settings;
}

#endif
