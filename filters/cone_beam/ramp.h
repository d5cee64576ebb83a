/* The ramp filter's parameters, which `fdk` shares, and its frequency response. */
#ifndef FILTERS_CONE_BEAM_RAMP_H
#define FILTERS_CONE_BEAM_RAMP_H

#include "family.h"

#define CUT_FREQUENCY(name, window)                                                                \
    {                                                                                              \
        name, VXG_REAL, 0, "0", "[0, inf)",                                                        \
            .help = window ", as a fraction of Nyquist's frequency; 0 for none."                   \
    }

/* Of the windows along u, the first that is set applies. */
#define RAMP_PARAMETERS                                                                            \
    CUT_FREQUENCY("hann_cut_frequency", "Where a Hann window ends"),                               \
        CUT_FREQUENCY("cosine_cut_frequency", "Where a cosine window ends"),                       \
        CUT_FREQUENCY("hamming_frequency", "Where a Hamming window ends"),                         \
        CUT_FREQUENCY("ram_lak_cut_frequency", "Where the plain ramp ends"),                       \
        CUT_FREQUENCY("shepp_logan_cut_frequency", "Where Shepp and Logan's window ends"),         \
        CUT_FREQUENCY("hann_cut_frequency_y", "Where a Hann window along v ends"),                 \
    {                                                                                              \
        "truncation_correction", VXG_REAL, 0, "0", "[0, 1]",                                       \
            .help = "Extends rows that the detector cuts off, by this fraction of their width."    \
    }

/* How the lines along one axis are filtered. */
typedef struct line_filter {
    int64_t padded, before, extended; /* as in ramp_lines; `padded` is 0 if they are not */
    double *response;                 /* padded / 2 + 1 values, with the transforms' 1 / padded */
    double *fading;                   /* extended + 1 values */
} line_filter;

/* From the job's parameters. They replace what `filter` holds. */
vxg_status design_row_filter(vxg_job *job, const vxg_info *stack, line_filter *filter);
vxg_status design_column_filter(vxg_job *job, const vxg_info *stack, line_filter *filter);
void line_filter_free(line_filter *filter);

#endif
