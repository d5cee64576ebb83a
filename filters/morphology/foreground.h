/* For filters that take one pixel value for the object. */
#ifndef FILTERS_RANK_FOREGROUND_H
#define FILTERS_RANK_FOREGROUND_H

#include "pixel_values.h"

#define FOREGROUND_VALUE                                                                           \
    {                                                                                              \
        "foreground_value", VXG_REAL, 0, "1", ANY_NUMBER,                                          \
            .help = "The value of the object. ITK's C++ default is the type's highest."            \
    }

#endif
