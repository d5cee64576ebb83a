/* The columns that label_shape_statistics and label_intensity_statistics share. */
#ifndef FILTERS_LABELS_SHAPES_H
#define FILTERS_LABELS_SHAPES_H

#include "labels/label_map.h"

#include "kernels/labels/inertia.h"

#define SHAPE_PARAMETERS                                                                           \
    {"background_value", VXG_REAL, 0, "0", ANY_NUMBER, .help = "The label that gets no row."},     \
        {"compute_feret_diameter", VXG_BOOLEAN, 0, "0",                                            \
         .help = "Adds the longest distance between the centres of two voxels."},                  \
    {                                                                                              \
        "compute_perimeter", VXG_BOOLEAN, 0, "1",                                                  \
            .help = "Adds the perimeter, or in 3-D the surface, and what follows from it."         \
    }

label_space space_of(const vxg_info *grid);

/* A generate_output_information. */
vxg_status check_shapes(vxg_job *job);
/* In a data hook: maps in0, measures `number_of_labels`, and adds the columns of the shapes. */
vxg_status tabulate_shapes(vxg_job *job, bool with_oriented_box, label_map *map);
/* `prefix` starts each name. */
inertia_columns add_inertia_columns(vxg_job *job, const label_map *map, const char *prefix);

vxg_status add_feret_diameter(vxg_job *job, const label_map *map, int64_t *const box[6]);
vxg_status add_oriented_box(vxg_job *job, const label_map *map, const inertia_columns *principal);

#endif
