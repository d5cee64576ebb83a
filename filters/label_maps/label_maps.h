#ifndef FILTERS_LABEL_MAPS_H
#define FILTERS_LABEL_MAPS_H

#include "family.h"

/* A step that gives 0 the type's highest value, so that a minimum finds the lowest label. */
extern const vxg_filter_type raised_background;

#endif
