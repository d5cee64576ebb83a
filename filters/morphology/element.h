/* Flat structuring elements, as unions of boxes. All but polygons are symmetric. */
#ifndef FILTERS_ELEMENT_H
#define FILTERS_ELEMENT_H

#include "rank/rank.h"

#define ELEMENT_SHAPES                                                                             \
    "ball|box|cross|annulus|polygon3|polygon4|polygon5|polygon6|polygon7|polygon8|polygon9"
/* The other polygons follow the first. */
typedef enum element_shape {
    BALL,
    BOX,
    CROSS,
    ANNULUS,
    POLYGON3,
    POLYGON9 = POLYGON3 + 6
} element_shape;

/* 0 for what is no polygon. */
static inline int lines_of(element_shape shape)
{
    return shape >= POLYGON3 ? (int)shape - POLYGON3 + 3 : 0;
}

/* Counted from the corner of the window. */
typedef struct element_box {
    int64_t first[VXG_AXES], size[VXG_AXES];
} element_box;

typedef struct element {
    int64_t reach[VXG_AXES]; /* the window's radius */
    int64_t count;
    element_box *boxes; /* at least one; the narrowest along x come first */
} element;

/* Replaces a zeroed or earlier element. Each axis has a distance, `outside`, from which on nothing
 * but the outside of the image is reached; the element is cut off there. */
vxg_status element_make(element *self, element_shape shape, const int64_t *radius,
                        const int64_t *outside);
/* Turns it about its centre. */
void element_reflect(element *self);
/* Sets the flag of each voxel of the window that belongs to it. */
void element_mark(const element *self, bool *is_member);
void element_clear(element *self);

#endif
