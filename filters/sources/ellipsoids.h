/* The ellipsoids of RTK's Shepp-Logan phantom. */
#ifndef FILTERS_SOURCES_ELLIPSOIDS_H
#define FILTERS_SOURCES_ELLIPSOIDS_H

#include "family.h"

#include "kernels/sources/shepp_logan.h"

#define PHANTOM_SCALE                                                                              \
    {                                                                                              \
        "scale", VXG_REAL, 0, "128", "(0, inf)",                                                   \
            .help = "Millimetres to the phantom's unit; the head is 1.84 units long."              \
    }

void shepp_logan_ellipsoids(ellipsoid filled[ELLIPSOID_COUNT]);

#endif
