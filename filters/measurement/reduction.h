/* The traversal of filters that sum over whole images. The samples are cut into stretches that
 * depend on their number alone, and the stretches' summaries are merged in a fixed order, so every
 * run and every number of threads gives the same bits. */
#ifndef FILTERS_MEASUREMENT_REDUCTION_H
#define FILTERS_MEASUREMENT_REDUCTION_H

#include "family.h"

/* On the host, samples are loaded in chunks and summed in a fixed number of lanes, which
 * vectorises and gives the same bits with every instruction set. */
enum { CHUNK = 512, LANES = 16 };

typedef struct reduction {
    const vxg_view *inputs[2]; /* the second may be NULL */
    vxg_type exact;            /* a type of the filter's choice, under this name in kernels too */
    double setting;            /* a value of the filter's choice, for report_summary */
    size_t summary_size;       /* of a struct of doubles */

    /* For the host. `report` merges `count` summaries, in order. */
    void (*summarise)(const struct reduction *self, int64_t first, int64_t end, void *summary);
    void (*report)(const struct reduction *self, const void *summaries, int64_t count,
                   double *measurements);
    /* For the device: a text that includes kernels/reduction.cuh. */
    const char *source;
} reduction;

vxg_status reduce_on_host(vxg_job *job, const reduction *self);
vxg_status reduce_on_device(vxg_job *job, const reduction *self);

#endif
