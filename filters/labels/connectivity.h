/* The connected components of a mask: two steps for composite filters, which add them with
 * vxg_add_type. Both take a u8 mask, whose object is all that is not 0, and have the parameter
 * `fully_connected`. Pointwise neighbours fuse into them. */
#ifndef FILTERS_LABELS_CONNECTIVITY_H
#define FILTERS_LABELS_CONNECTIVITY_H

#include "family.h"

#define FULLY_CONNECTED                                                                            \
    {                                                                                              \
        "fully_connected", VXG_BOOLEAN,                                                            \
            .initial = "0", .help = "Also joins voxels that share only an edge or a corner."       \
    }
#define SEED_LIST                                                                                  \
    {                                                                                              \
        "seed_list", VXG_INTEGER, VXG_LIST | VXG_OPTIONAL,                                         \
            .range = "[0, inf)", .help = "The seeds' indices, one after another."                  \
    }

/* Numbers the components in u32, by their first voxels, and measures `object_count`. */
extern const vxg_filter_type numbered_components;
/* The same, but the measurement is `number_of_objects`. */
extern const vxg_filter_type numbered_objects;

/* Gives `value` (by default 1) in u8 to the components that hold a voxel of `seed_list`, which must
 * lie inside, or one that is not 0 in the optional u8 image in1, or with `from_border=1` one at an
 * end of an axis that has several voxels. All else becomes 0. */
extern const vxg_filter_type reached_components;

/* Tests lower it, to reach the 64-bit indices of the largest images. */
extern int64_t most_runs_with_narrow_indices;

#endif
