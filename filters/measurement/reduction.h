/* The two steps of filters that sum over whole images: a summary of each stretch, and their merger.
 * A summary is a struct of doubles. */
#ifndef FILTERS_MEASUREMENT_REDUCTION_H
#define FILTERS_MEASUREMENT_REDUCTION_H

#include "measurement/runs.h"

/* On the host, samples are loaded in chunks and summed in a fixed number of lanes, which
 * vectorises and gives the same bits with every instruction set. */
enum { CHUNK = 512, LANES = 16, MOST_FIELDS = 8 };

typedef struct reduction {
    const vxg_view *inputs[2]; /* the second may be NULL */
    vxg_type exact;            /* a type of the filter's choice, under this name in kernels too */
    /* For the host. */
    void (*summarise)(const struct reduction *self, int64_t first, int64_t end, void *summary);
    /* For the device: a text that includes kernels/measurement/reduction.cuh. */
    const char *source;
} reduction;

/* The first step's hooks. */
vxg_status describe_summaries(vxg_job *job, size_t summary_size);
vxg_status request_summarised(vxg_job *job);
vxg_status summarise_stretches(vxg_job *job, const reduction *self);

/* The second step's parameters, which report_summary gets, and its hooks. */
#define REPORT_PARAMETERS                                                                          \
    PARAMETERS({"count", VXG_REAL, .initial = "0", .help = "How many samples were summarised."},   \
               {"setting", VXG_REAL, .initial = "0", .help = "A value of the filter's choice."})
typedef void reporter(const void *summaries, int64_t stretch_count, double count, double setting,
                      double *measurements);
vxg_status report_totals(vxg_job *job, size_t summary_size, reporter *report, const char *source,
                         const vxg_view *results);

/* In generate_pipeline: adds both steps, and gives the second. */
vxg_filter *add_reduction(vxg_job *job, const vxg_filter_type *first,
                          const vxg_filter_type *second);

#endif
