/* What a filter holds from one update to the next. */
#ifndef PIPELINE_CACHE_H
#define PIPELINE_CACHE_H

#include "expression/program.h"
#include "pipeline/table.h"

/* The voxels of a region of an output. */
typedef struct held_image {
    vxg_image *image;
    vxg_region region;
    bool is_transient; /* nobody asked for it, so it goes with its last reader */
} held_image;

typedef struct output_cache {
    held_image result;
    uint64_t result_stamp; /* of its buffer, to notice when the caller edits it */

    /* What vxg_output lends. */
    vxg_image *shown;
    vxg_region shown_region;
    uint64_t shown_stamp;
} output_cache;

typedef struct filter_cache {
    uint64_t computed_version; /* of the results; 0 if there are none */
    uint64_t shown_version;
    uint64_t edited; /* when the caller last edited a result */
    vxg_image *measured;
    vxg_object **objects; /* one for each of the descriptor's */
    result_table table;
    const char *device; /* where it last ran */
    bool ran_on_device;
    bool has_failed; /* the last update that asked for it did */

    /* Of the step that it was last the root of. */
    hash program_key;
    program program;
    struct recorded_step *recorded;
} filter_cache;

void cache_drop_results(vxg_filter *filter);
void cache_drop_shown(vxg_filter *filter);
/* Gives an output an image that covers `region`. */
void cache_put_result(vxg_filter *filter, int output, vxg_image *image, const vxg_region *region,
                      bool is_transient);
void cache_free(vxg_filter *filter);

#endif
