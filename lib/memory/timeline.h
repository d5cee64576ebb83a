/* Tells the caller's vxg_timeline when each phase of the work began and ended. */
#ifndef MEMORY_TIMELINE_H
#define MEMORY_TIMELINE_H

#include "memory/context.h"

double timeline_now(void);

/* The same, unless nobody listens. */
static inline double timeline_start(const vxg_context *context)
{
    return context->timeline ? timeline_now() : 0;
}

/* For a phase that ends now. */
static inline void timeline_add(const vxg_context *context, const char *phase, double start)
{
    if (context->timeline)
        context->timeline(context->timeline_user, phase, start, timeline_now());
}

#endif
