/* The passes of a radix selection over an image. Like a histogram's, they can be split. */
#ifndef FILTERS_MEASUREMENT_DIGITS_H
#define FILTERS_MEASUREMENT_DIGITS_H

#include "measurement/bins.h"

#include <string.h>

#include "kernels/measurement/percentiles.h"

enum { MOST_PERCENTS = 256 };

/* What every step has: the measured image's type, and which digit of its keys is meant. */
#define DIGIT_PARAMETERS                                                                           \
    {"pixel_type", VXG_PIXEL_TYPE, .initial = "f32"}, {"pass", VXG_INTEGER, .initial = "0"},       \
    {                                                                                              \
        "percents", VXG_REAL, VXG_LIST, .initial = "50"                                            \
    }

digit digit_in_pass(vxg_type type, int64_t pass);
digit digit_of(vxg_job *job);
int64_t groups_of(vxg_job *job);

/* Counts in0 for the wanted values of in1, which the first pass lacks. It gives rows of chunks. */
extern const vxg_filter_type digit_counts;

#endif
