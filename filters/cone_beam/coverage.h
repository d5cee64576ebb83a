/* Which part of the turn a scan covers, and how much of it each view stands for. Angles are those
 * of the source about y, in radians, so the views' order and the number of turns do not matter. */
#ifndef FILTERS_CONE_BEAM_COVERAGE_H
#define FILTERS_CONE_BEAM_COVERAGE_H

#include "scan.h"

#include <math.h>

#include "kernels/cone_beam/view_weights.h"

typedef struct covered_view {
    double angle;
    double share;        /* half of the gaps to its neighbours, but nothing of a hole */
    double folded_share; /* the same on half a turn, where opposite parallel views coincide */
} covered_view;

typedef struct coverage {
    covered_view *views; /* the caller frees it */
    orbit_holes holes;
    double arc;        /* the turn less its widest gap */
    double step;       /* the median gap */
    double unseen;     /* how far two gaps face each other, at most */
    bool is_full_turn; /* so every view has others opposite it */
} coverage;

/* A gap from `threshold` degrees on is a hole, unless it is one of the scan's ordinary steps. */
vxg_status find_coverage(const vxg_object *geometry, double threshold, coverage *found);

/* Where a view's source is in the world. */
void find_source(const vxg_projection *view, double source[3]);

#define DEFAULT_GAP_THRESHOLD 20
#define ANGULAR_GAP_THRESHOLD                                                                      \
    {                                                                                              \
        "angular_gap_threshold", VXG_REAL, 0, "20", "(0, inf)",                                    \
            .help = "The gap between views, in degrees, from which a scan counts as short; above " \
                    "360, none does."                                                              \
    }

#endif
