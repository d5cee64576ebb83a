/* What the filters of derivatives share. */
#ifndef FILTERS_DERIVATIVES_H
#define FILTERS_DERIVATIVES_H

#include "family.h"

#define USE_IMAGE_DIRECTION                                                                        \
    {                                                                                              \
        "use_image_direction", VXG_BOOLEAN,                                                        \
            .initial = "0",                                                                        \
            .help = "Gives components along the axes of space. ITK's C++ default is 1."            \
    }

#endif
