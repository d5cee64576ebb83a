/* One iteration of a diffusion filter, on either processor. */
#ifndef FILTERS_DIFFUSION_ITERATION_H
#define FILTERS_DIFFUSION_ITERATION_H

#include "smoothing/window.h"

#include <math.h>

#include "kernels/diffusion/diffusion_step.h"

typedef struct iteration {
    vxg_job *job;
    diffusion_scheme scheme;
    diffusion_step step;
    window box; /* says which parts of the image `from` and `to` hold */
    bool is_volume;
    const vxg_view *from, *to; /* the arithmetic has the type of `to` */

    /* For the anisotropic schemes. */
    conductance_rule rule;
    const vxg_view *conductance, *partial_sums;
} iteration;

typedef struct diffusion_processor {
    /* Sets `conductance` from the whole image in `from`, with the same bits on every run. It takes
     * `partial_sums` from the job the first time. */
    void (*find_decay)(iteration *self);
    void (*take_step)(const iteration *self);
} diffusion_processor;

extern const diffusion_processor diffusion_on_host, diffusion_on_device;

#endif
