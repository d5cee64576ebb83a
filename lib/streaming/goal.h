/* A goal is a filter whose results are to be stored, or one that is to be fed in slabs. */
#ifndef STREAMING_GOAL_H
#define STREAMING_GOAL_H

#include "streaming/pass.h"

enum { UNCUT = -1 };

typedef struct goal {
    vxg_filter *filter;
    bool is_fed;
    vxg_region extent; /* of its outputs, or of input 0 if it is fed */
    int axis;          /* along which that is cut, or UNCUT */
    bool narrows;      /* a piece needs only a part of input 0 */
} goal;

/* For the region that is requested of input 0. */
goal goal_of_feeding(vxg_filter *filter);
/* Picks the last axis, or the longest, along which a piece takes less of input 0, or else less
 * work. It spoils the filter's planned regions. */
vxg_status goal_choose_axis(goal *self, bool longest);
int64_t goal_slices(const goal *self);

/* These three take `count` of its slices, from its `first` on. */
/* Lists what a pass must compute. */
vxg_status goal_wish(const goal *self, int64_t first, int64_t count, parcel_list *wishes);
/* Adds what it takes to hand that over. */
void goal_rehearse(const goal *self, int64_t first, int64_t count, footprint *cost);
/* Hands it over, from the outlets that hold it. */
vxg_status goal_take(streamer *run, goal *self, int64_t first, int64_t count, span progress);

/* Gets the memory in which pieces are assembled. */
vxg_status goal_open(goal *self);
/* Makes the assembled images the filter's stored results. */
void goal_complete(goal *self);
/* A filter that has been fed some slabs must then start again from the first. */
void goal_stop_feeding(goal *self);
void goal_abandon(goal *self);

/* Computes and stores a goal that is not cut. */
vxg_status goal_run_uncut(streamer *run, goal *self, span progress);

#endif
