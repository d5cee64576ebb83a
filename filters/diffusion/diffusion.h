#ifndef FILTERS_DIFFUSION_H
#define FILTERS_DIFFUSION_H

#include "iteration.h"

#define TIME_STEP(usual)                                                                           \
    {                                                                                              \
        "time_step", VXG_REAL, VXG_OPTIONAL,                                                       \
            .range = "[0, inf)",                                                                   \
            .help =                                                                                \
                "By default " usual                                                                \
                ", or less where the spacing makes that unstable. An unstable step is refused."    \
    }

/* Adds one step of curvature flow, for the filter's time_step divided by `slowness`. */
vxg_status add_curvature_step(vxg_job *job, vxg_filter *image, vxg_type type, double slowness,
                              vxg_filter **step);

#endif
