/* A pass computes some regions of some outputs, from what is stored and from sources. */
#ifndef STREAMING_PASS_H
#define STREAMING_PASS_H

#include "streaming/footprint.h"

/* What the parts of one streamed run share. */
typedef struct streamer {
    vxg_pipeline *planner;
    side home;           /* where results are stored */
    bool is_frugal;      /* nothing is stored for longer than it must be */
    bool cuts_across;    /* slices are too large, so goals are cut along their longest axis */
    vxg_filter *culprit; /* for which memory last ran short */

    /* While stages are scheduled. */
    vxg_filter *probed; /* the goal whose pieces show what else must be stored */
    int stage;          /* whose reads are noted, or -1 */
    int latest_read;    /* the last stage that made something that was read */
} streamer;

/* A region that is wished for, and then the voxels of a region around it. A stored output needs no
 * image. An `output` of -1 wishes only that the filter run. */
typedef struct parcel {
    outlet_link of;
    vxg_region region;
    vxg_image *image;
} parcel;

typedef LIST(parcel) parcel_list;

/* A part of the update's progress. */
typedef struct span {
    double from, to;
} span;

static inline span span_part(span whole, double from, double to, double of)
{
    double length = whole.to - whole.from;
    return (span){whole.from + length * from / of, whole.from + length * to / of};
}

/* Whether something failed for want of room, so that another way may succeed. */
static inline bool is_shortage(const queue *used, vxg_status status)
{
    return status == VXG_ERROR_MEMORY && used->is_short;
}

/* Wishes for each output's `region`, or for the filter's effect if it has none. */
vxg_status parcels_add_outputs(parcel_list *list, vxg_filter *filter, const vxg_region *region);
/* Moves their images into their outlets. */
void parcels_unpack(parcel_list *list);
void parcels_free(parcel_list *list);

/* Forgets the last pass, and all results that are not stored. */
void pass_forget(const streamer *self);
/* Runs what is planned. */
vxg_status pass_run(streamer *self, span progress);
vxg_status pass_compute(streamer *self, parcel *wishes, int count, span progress);
/* Adds to `cost` what that would take. */
vxg_status pass_rehearse(streamer *self, parcel *wishes, int count, footprint *cost);

#endif
