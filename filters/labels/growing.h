/* What the filters share that grow a region from seeds. */
#ifndef FILTERS_LABELS_GROWING_H
#define FILTERS_LABELS_GROWING_H

#include "labels/connectivity.h"
#include "points.h"
#include "steps.h"

#define LOWER                                                                                      \
    {                                                                                              \
        "lower", VXG_REAL, 0, "0", ANY_NUMBER,                                                     \
            .help = "The lowest value inside. ITK's C++ default is the type's lowest."             \
    }
#define UPPER                                                                                      \
    {                                                                                              \
        "upper", VXG_REAL, 0, "1", ANY_NUMBER,                                                     \
            .help = "The highest value inside. ITK's C++ default is the type's highest."           \
    }
#define REPLACE_VALUE                                                                              \
    {                                                                                              \
        "replace_value", VXG_INTEGER, 0, "1", "[0, 255]",                                          \
            .help = "What the region's voxels become."                                             \
    }
#define CONFIDENCE_PARAMETERS                                                                      \
    SEED_LIST,                                                                                     \
        {"multiplier",                                                                             \
         VXG_REAL,                                                                                 \
         0,                                                                                        \
         "4.5",                                                                                    \
         "[0, inf)",                                                                               \
         .help = "How many standard deviations a value may lie from the mean. ITK's C++ default "  \
                 "is 2.5."},                                                                       \
        {"number_of_iterations",                                                                   \
         VXG_INTEGER,                                                                              \
         0,                                                                                        \
         "4",                                                                                      \
         "[0, inf)",                                                                               \
         .help = "How often the region is measured and grown anew."},                              \
        {"initial_neighborhood_radius",                                                            \
         VXG_INTEGER,                                                                              \
         0,                                                                                        \
         "1",                                                                                      \
         "[0, 100000]",                                                                            \
         .help = "That of the boxes around the seeds, which give the first statistics."},          \
        REPLACE_VALUE, SEED_DIMENSION

/* Marks the voxels from `lower` to `upper` in u8. */
extern const vxg_filter_type interval_mask;
/* Sets the voxels of `seed_list` to 1 in a u8 mask. */
extern const vxg_filter_type with_seeds;

/* A generate_output_information for SEED_LIST and SEED_DIMENSION. */
vxg_status check_seed_list(vxg_job *job);

/* The values of in0 in a box around each seed, with the seed's own in the middle. */
typedef struct seed_boxes {
    int64_t seeds, voxels; /* in each box */
    double *values;        /* on the host, to be freed; NULL after a failure */
} seed_boxes;

/* In a data hook of a filter with CONFIDENCE_PARAMETERS. It refuses values that are not finite. */
vxg_status fetch_seed_boxes(vxg_job *job, seed_boxes *boxes);
/* There too: sums over the voxels of in0 where `region` is not 0. With 1 put before the components
 * less the pivot's, `sums` gets the lower triangle of their products, row by row. */
vxg_status sum_products(vxg_job *job, vxg_image *region, const double *pivot, double *sums);

#endif
