/* The engine's hooks for filters that compute by an expression, on both processors. */
#ifndef JOB_TRAVERSAL_H
#define JOB_TRAVERSAL_H

#include "job/job.h"

vxg_status run_pointwise(vxg_job *job);
vxg_status run_stencil(vxg_job *job);
vxg_status run_hook_and_stencil(vxg_job *job);

/* On the device: runs the stencil whose program is fused into `out`. */
vxg_status launch_stencil(vxg_job *job, const vxg_view *in, const lease *out);

/* On the host: runs the program that is fused into an output, for `count` items from `first` on. */
void compute_output(const lease *out, int64_t first, int64_t count, const given_values *given);

#endif
