/* A detector that is shifted sideways: how far it reaches to both sides of the axis of rotation. */
#ifndef FILTERS_CONE_BEAM_HALF_FAN_H
#define FILTERS_CONE_BEAM_HALF_FAN_H

#include "weighting.h"

/* Whether the columns that all views have hold the axis, 5% or more off their middle, as in RTK. */
bool is_displaced(const vxg_object *geometry, const vxg_info *stack);

/* After weights_begin: fails unless the detector sees the axis, and keeps to one side of it. */
vxg_status check_detector(vxg_job *job);

/* Sets the overlap and the side. Unless pad_on_truncated_side is off, the rows are then doubled in
 * width, on the short side: the ramp filter spreads into that side, and the
 * back-projector reads from it. */
void weigh_displaced(vxg_job *job);

#define PAD_ON_TRUNCATED_SIDE                                                                      \
    {                                                                                              \
        "pad_on_truncated_side", VXG_BOOLEAN, .initial = "1",                                      \
                                              .help = "Doubles the width, as FDK needs."           \
    }

#endif
