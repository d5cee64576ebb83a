/* A composite's inner pipeline is built anew whenever a parameter changes. Mostly that gives the
 * same graph, and then the old one can go on, with the results that are still right. */
#ifndef PIPELINE_REUSE_H
#define PIPELINE_REUSE_H

#include "pipeline/graph.h"

/* Whether the two differ only in parameters and in the images of their sources. */
bool reuse_fits(vxg_pipeline *old, vxg_pipeline *fresh);
/* These two are for pipelines that fit. */
vxg_filter *reuse_counterpart(const vxg_pipeline *old, const vxg_filter *fresh);
vxg_status reuse_take_parameters(vxg_pipeline *old, const vxg_pipeline *fresh);

#endif
