/* The results that the caller gets from an update: asked for, kept or bound. */
#ifndef PLAN_REQUESTS_H
#define PLAN_REQUESTS_H

#include "pipeline/graph.h"

/* In the order of an update: lists them and demands their regions; */
vxg_status requests_make(vxg_pipeline *planner);
/* once it is known what runs, lets go of what will be replaced; */
void requests_prepare(vxg_pipeline *planner);
/* after the steps, sets what vxg_output lends; */
vxg_status requests_show(vxg_pipeline *planner);
/* and fills bound images: those whose copy can be queued, or `all`. */
vxg_status requests_deliver(vxg_pipeline *planner, bool all);
void requests_abandon(vxg_pipeline *planner);

#endif
