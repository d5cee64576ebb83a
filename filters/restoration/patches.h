#ifndef FILTERS_RESTORATION_PATCHES_H
#define FILTERS_RESTORATION_PATCHES_H

#include "family.h"

#define PATCH_PARAMETERS                                                                           \
    {"patch_radius",                                                                               \
     VXG_INTEGER,                                                                                  \
     0,                                                                                            \
     "4",                                                                                          \
     "[0, 1024]",                                                                                  \
     .help = "In voxels of the coarsest axis. A patch is a ball in space."},                       \
        {"number_of_sample_patches",                                                               \
         VXG_INTEGER,                                                                              \
         0,                                                                                        \
         "200",                                                                                    \
         "[1, 65536]",                                                                             \
         .help = "How many other patches each is compared with."},                                 \
    {                                                                                              \
        "sample_variance", VXG_REAL, 0, "400", "[0, 1e12]",                                        \
            .help = "Of the Gaussian by which those lie around it, in square voxels."              \
    }

/* How many voxels a patch's box has, on in0's grid. */
double patch_voxels(vxg_job *job);

/* For a filter with those parameters: compares the patches of an image of f32 on in0's grid, in
 * units of the bandwidth. kernels/restoration/patches.h explains `row_step` and the two components
 * of the result. */
vxg_filter *add_patch_comparison(vxg_job *job, vxg_filter *image, int64_t row_step);

#endif
