/* Recursive filtering along one axis, for filters with VXG_FUSES. */
#ifndef FILTERS_RECURSIVE_H
#define FILTERS_RECURSIVE_H

#include "family.h"
#include "kernels/smoothing/recursive.h"

typedef struct recursive {
    int axis;
    bool needs_f64;
    recursive_pass pass; /* its poles, weights and gain */
} recursive;

/* Hooks for a filter whose state is a `recursive`. A piece needs whole lines along the axis. */
vxg_status recursive_request(vxg_job *job);
vxg_status recursive_on_host(vxg_job *job);
vxg_status recursive_on_device(vxg_job *job);

/* Only the host flushes subnormal numbers to 0. */
#define RECURSIVE_TOLERANCE 1e-30

#define NORMALIZE_ACROSS_SCALE                                                                     \
    {                                                                                              \
        "normalize_across_scale", VXG_BOOLEAN,                                                     \
            .initial = "0", .help = "Multiplies a derivative by sigma, once for each order."       \
    }

/* Adds recursive_gaussian for one axis to the inner pipeline of a filter that has the parameters
 * sigma and normalize_across_scale. */
vxg_filter *add_recursive_gaussian(vxg_job *job, vxg_filter *input, int axis, int order);

#endif
