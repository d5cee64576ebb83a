/* Flat structuring elements, as unions of boxes. All are symmetric about their centre. */
#ifndef FILTERS_ELEMENT_H
#define FILTERS_ELEMENT_H

#include "rank/rank.h"

#define ELEMENT_SHAPES "ball|box|cross|annulus"
typedef enum element_shape { BALL, BOX, CROSS, ANNULUS } element_shape;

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
/* Sets the flag of each voxel of the window that belongs to it. */
void element_mark(const element *self, bool *is_member);
void element_clear(element *self);

#endif
