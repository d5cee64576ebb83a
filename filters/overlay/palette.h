/* The colours of labels. */
#ifndef FILTERS_OVERLAY_PALETTE_H
#define FILTERS_OVERLAY_PALETTE_H

#include "family.h"

#define LABEL_COLORMAP                                                                             \
    {                                                                                              \
        "colormap", VXG_INTEGER, VXG_LIST | VXG_OPTIONAL, NULL, "[0, 255]",                        \
            .help = "The red, green and blue of labels 0, 1 and so on, which repeat; by default "  \
                    "ITK's 30 colours."                                                            \
    }
#define OPACITY                                                                                    \
    {                                                                                              \
        "opacity", VXG_REAL, 0, "0.5", "[0, 1]", .help = "The colour's share of a voxel."          \
    }

/* In generate_pipeline of a filter with those two parameters: grafts a label_overlay of in1. */
vxg_status graft_overlay(vxg_job *job, vxg_filter *labels);

#endif
