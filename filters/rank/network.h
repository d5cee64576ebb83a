/* Comparison networks, for small windows. A network has no branches, so it runs on whole vectors,
 * and it gives a tile of neighbouring outputs at once, so that they share what their windows share.
 * The tile extends along y and z; the processors' lanes lie along x. */
#ifndef FILTERS_NETWORK_H
#define FILTERS_NETWORK_H

#include "rank.h"

enum { LARGEST_WINDOW = 729, MOST_OUTPUTS = 32, NO_WIRE = -1 };

/* What a network should do. It has no padding, so that two can be compared as bytes. */
typedef struct network_problem {
    int64_t width[VXG_AXES], image_size[VXG_AXES];
    /* Limits at which the tile stops growing. Rows are those of the span. */
    int64_t most_outputs, most_length, most_rows;
    /* With members, it finds the highest of those voxels of a window; else the median of all. */
    int64_t has_members, above_median;
    bool is_member[(LARGEST_WINDOW + 7) / 8 * 8];
} network_problem;

/* Wires are numbered: first the voxels of the span, then the slots for what is computed. */
typedef struct comparison {
    int left, right;
    int lower, higher; /* one may be NO_WIRE; neither is `left` or `right` */
} comparison;

typedef struct network {
    network_problem problem;
    int64_t tile[VXG_AXES], span[VXG_AXES]; /* the outputs, and what their windows cover */
    int inputs, slots, operations, count;
    comparison *steps;
    int results[MOST_OUTPUTS];
    /* On the device: the shape of a block, and the kernel's text. */
    int64_t threads[VXG_AXES];
    char *text;
} network;

/* Whether a network should serve this work, given the largest window for which one pays. */
bool network_suits(const rank_work *work, int64_t largest_window);
/* Runs one. `kept` starts zeroed, and keeps it for the next time. `is_member` has a flag for each
 * voxel of a window, of which the highest is wanted; NULL asks for the median. */
vxg_status network_run(const rank_work *work, network *kept, const bool *is_member);
void network_clear(network *self);

/* ---- Between the files that build and run networks ---- */

typedef struct wiring wiring;

/* Gives the wire of the lower of two wires. The higher is on the next. */
int wiring_compare(wiring *self, int left, int right);
/* Makes the comparisons for the problem and the tile of `plan`, and sets its results. */
void wire_selection(wiring *self, network *plan);

/* How far a voxel of the span is from the first, in a box of another size. */
int64_t network_input_offset(const network *self, int wire, const int64_t *size);
vxg_status network_on_host(const rank_work *work, const network *plan);
int64_t network_rows_on_device(const rank_work *work);
vxg_status network_on_device(const rank_work *work, network *plan);

#endif
