/* A trial is one way to drive a filter: its inputs and parameters. */
#ifndef CHECK_TRIAL_H
#define CHECK_TRIAL_H

#include "samples.h"

enum { PATH_CAPACITY = 1024 };

typedef enum shape {
    ODD,
    THIN,      /* one voxel along x */
    FLAT,      /* one voxel along the last axis */
    WIDE,      /* several tiles and whole packets, on an oblique grid */
    SWALLOWED, /* smaller than the radii */
    SHAPE_COUNT
} shape;

/* What a further input is like, beside input 0. */
typedef enum likeness {
    TWIN,
    SMALL,
    MASK,
    REAL,
    SMALL_REAL,
    FIELD,
    DOUBLE_FIELD,
    LIKENESS_COUNT
} likeness;

typedef struct trial {
    const vxg_filter_type *filter;
    const char *folder;
    int line; /* of the example */
    vxg_type type;
    int dimension;
    shape shape;
    int64_t size[VXG_AXES]; /* where it is not 0, in place of the shape's */
    bool spares_optional_inputs;
    int variation; /* turns choices and booleans, and adds components and optional inputs */

    /* Found by trial_settle. */
    int components, input_count;
    likeness likenesses[2]; /* of input 1, and of all later ones */
    bool turns_choices, cuts_lists;

    /* If set, rigs copy their inputs from these, which is quicker than making them. */
    vxg_image *const *originals;
} trial;

/* What stands between the filter and its sources. */
typedef enum setting {
    ALONE,
    AFTER_COPIES,       /* which the filter may overwrite */
    BETWEEN_EXPRESSIONS /* which change nothing, and may be fused */
} setting;

/* A pipeline that is set up for a trial. */
typedef struct rig {
    const trial *trial;
    vxg_pipeline *pipeline;
    vxg_filter *filter, *last;
    vxg_image *inputs[VXG_MAX_INPUTS];
    char path[PATH_CAPACITY]; /* empty unless the filter has a file */
} rig;

/* Seeks inputs that the filter accepts. Fails with the first refusal if there are none. */
vxg_status trial_settle(trial *self, vxg_context *context);
vxg_image *trial_make_input(const trial *self, int input);
bool filter_has_radii(const vxg_filter_type *filter);
/* Puts the filter, the settings and the inputs before the message, unless `status` is VXG_OK. */
vxg_status trial_blame(const trial *self, vxg_status status);

/* A rig must be closed even if it fails to open. */
vxg_status rig_open(rig *self, const trial *tried, vxg_context *context, setting around);
void rig_close(rig *self);
/* Against the trial's originals. */
vxg_status rig_check_inputs(const rig *self);

#endif
