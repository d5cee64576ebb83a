/* The results that the caller gets from an update: asked for, kept or bound. */
#ifndef PASSES_REQUESTS_H
#define PASSES_REQUESTS_H

#include "plan/update.h"

/* In the order of an update: lists them and demands their regions; */
vxg_status requests_make(update *current);
/* once it is known what runs, lets go of what will be replaced; */
void requests_prepare(update *current);
/* after the steps, sets what vxg_output lends; */
vxg_status requests_show(update *current);
/* and fills bound images: those whose copy can be queued, or `all`. */
vxg_status requests_deliver(update *current, bool all);
void requests_abandon(update *current);

#endif
