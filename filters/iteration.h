/* What the iterative filters have in common. */
#ifndef FILTERS_ITERATION_H
#define FILTERS_ITERATION_H

#include "family.h"

#include <voxgraft/loop.h>

#define TOLERANCE_PARAMETER                                                                        \
    {                                                                                              \
        "tolerance", VXG_REAL, 0, "0", "[0, inf)",                                                 \
            .help = "Stops early once an iteration changes the image by less than this fraction "  \
                    "of its norm."                                                                 \
    }

/* Ends the loop by that parameter. The images are an iteration's first and last. */
vxg_status stop_when_settled(vxg_job *job, vxg_loop *loop, vxg_filter *before, vxg_filter *after);

#define MAXIMUM_RMS_ERROR                                                                          \
    {                                                                                              \
        "maximum_rms_error", VXG_REAL, VXG_OPTIONAL,                                               \
            .range = "[0, inf)",                                                                   \
            .help = "Stops once rms_change is below this. By default 0.02 mm as in ITK, but at "   \
                    "most 4% of the finest spacing."                                               \
    }

/* That parameter, or else ITK's `usual` default, lowered for a spacing below 0.5 mm. */
double rms_tolerance(vxg_job *job, double usual);
/* Ends the loop by that parameter and the measurement `rms_change`. */
vxg_status stop_by_rms_change(vxg_job *job, vxg_loop *loop, vxg_filter *measurer);

/* Of in0. */
double finest_spacing(const vxg_job *job);

#endif
