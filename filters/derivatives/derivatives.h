/* What the filters of derivatives share. */
#ifndef FILTERS_DERIVATIVES_H
#define FILTERS_DERIVATIVES_H

#include "shear.h"

/* An expression for the slopes along the grid's axes. */
#define CENTRAL_DIFFERENCES "per_axis((a(1) - a(-1)) * (use_image_spacing ? 0.5 / spacing : 0.5))"

#define USE_IMAGE_DIRECTION                                                                        \
    {                                                                                              \
        "use_image_direction", VXG_BOOLEAN,                                                        \
            .initial = "0",                                                                        \
            .help = "Gives components along the axes of space. ITK's C++ default is 1."            \
    }

#endif
