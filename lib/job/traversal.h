/* The engine's hooks for filters that compute by an expression, on both processors. */
#ifndef JOB_TRAVERSAL_H
#define JOB_TRAVERSAL_H

#include <voxgraft/filter.h>

vxg_status run_pointwise(vxg_job *job);
vxg_status run_stencil(vxg_job *job);

#endif
