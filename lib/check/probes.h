/* What the battery asks of a filter in one trial. */
#ifndef CHECK_PROBES_H
#define CHECK_PROBES_H

#include "trial.h"

enum {
    PROBE_WHOLE = 1 << 0, /* in the checking mode, against the CPU */
    PROBE_SECOND_RUN = 1 << 1,
    PROBE_IN_PLACE = 1 << 2,
    PROBE_REGIONS = 1 << 3,
    PROBE_FUSION = 1 << 4,
    PROBE_SOME_FAILURES = 1 << 5, /* these two need "sim" */
    PROBE_ALL_FAILURES = 1 << 6
};

/* `reference` gives the result that `tested` is held to. */
vxg_status probe_trial(const trial *tried, vxg_context *reference, vxg_context *tested,
                       unsigned probes);

#endif
