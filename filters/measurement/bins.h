/* The steps that histogram, otsu_threshold and histogram_matching share. They hand each other small
 * images, which stay on the device, and those that read the large one can be split. */
#ifndef FILTERS_MEASUREMENT_BINS_H
#define FILTERS_MEASUREMENT_BINS_H

#include "family.h"

#include <math.h>

typedef double edge;

#include "kernels/measurement/bins.h"

#define MOST_BINS "1048576"

/* Only finite values count. With a mask, only those where it is not 0, or with `has_mask_value`
 * where it has the filter's `mask_value`. */
typedef struct binned_input {
    int input, mask; /* -1 for no mask */
    bool has_mask_value;
    int rule;
    int64_t bins;
    double minimum, maximum; /* NaN for the image's own */
} binned_input;

/* The filters whose outputs are the bins + 2 values of edge_at, and the i64 counts. */
typedef struct histogram_steps {
    vxg_filter *edges, *counts;
} histogram_steps;

/* These are for generate_pipeline. */
histogram_steps add_histogram(vxg_job *job, const binned_input *of);
/* The input, with NaN outside the mask. A pass that gets one of its own fuses with it. */
vxg_filter *add_values(vxg_job *job, const binned_input *of);
/* Adds up the u32 counts of the chunks. */
vxg_filter *add_totals(vxg_job *job, vxg_filter *counts, int64_t bins);
/* A step whose first two inputs are those. */
vxg_filter *add_reader(vxg_job *job, const vxg_filter_type *type, histogram_steps of);
/* Gives the lowest, the highest and the mean of the finite values, or NaNs. */
vxg_filter *add_finite_range(vxg_job *job, vxg_filter *values);
/* Its two halves. The first measures `least` and `most`, in the wrong order if there is none. */
vxg_filter *add_finite_totals(vxg_job *job, vxg_filter *values);
vxg_filter *list_finite_range(vxg_job *job, vxg_filter *totals);

/* Fails if in1 is a vector image. */
vxg_status check_scalar_mask(vxg_job *job);

/* In data hooks: the histogram whose edges and counts are this input and the next. */
histogram histogram_at(vxg_job *job, int input);
/* A call of a kernel in kernels/measurement/bins.cu. */
vxg_kernel *bins_kernel(vxg_job *job, const char *name);

static inline int pixels_of(vxg_type type)
{
    return type == VXG_F64 ? DOUBLE_PIXELS : type == VXG_F32 ? SINGLE_PIXELS : INTEGER_PIXELS;
}

static inline vxg_status describe_list(vxg_job *job, vxg_type type, int64_t count)
{
    *vxg_job_output_info(job, 0) = VXG_INFO(.type = type, .dimension = 1, .size = {count});
    return vxg_job_status(job);
}

#endif
