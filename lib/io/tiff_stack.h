/* What a TIFF's pages are. TIFF itself does not say, so programs put it in the first page's
 * description, each in its own way. */
#ifndef IO_TIFF_STACK_H
#define IO_TIFF_STACK_H

#include "io/tiff_files.h"

enum { CHANNELS, SLICES, FRAMES, STACK_AXES };

/* What a description is read against. */
typedef struct tiff_contents {
    const char *path, *description;
    const char *series;   /* the image that the user has picked, or NULL */
    vxg_info page;        /* the first one, with the spacing of its resolution tags */
    double dots[2];       /* those tags, or 0, */
    double millimetres;   /* and their unit, or 0 */
    tiff_files *files;    /* the first is this one, and OME-XML may add others */
    bool stands_alone;    /* it may not, since this is one of numbered files */
    int64_t pages;        /* of this file, without thumbnails */
    bool could_start_run; /* there is one page, and further pixels might follow its own */
} tiff_contents;

/* It starts as a plain stack of the pages, with the first one's spacing. */
typedef struct tiff_stack {
    int64_t size[STACK_AXES];
    int64_t step[STACK_AXES];                   /* in pages */
    double spacing[VXG_AXES], origin[VXG_AXES]; /* along x, y, the slices and the frames */
    /* In place of the steps: the directory of each plane, channels fastest. To be freed. */
    int *directories;
    int64_t page_size[2]; /* if the description has one */
    /* If it has a dimension: the sizes and components that the same samples really have. */
    vxg_info shape;
} tiff_stack;

/* Sets the steps from an order such as "CZT", whose first letter runs fastest. */
bool stack_set_order(tiff_stack *stack, const char *order);

static inline double stack_planes(const tiff_stack *stack)
{
    return (double)stack->size[CHANNELS] * (double)stack->size[SLICES] *
           (double)stack->size[FRAMES];
}

/* Each of these leaves the stack as it is if the description is not of its kind. */
vxg_status imagej_describe(const tiff_contents *file, tiff_stack *stack);
vxg_status ome_describe(const tiff_contents *file, tiff_stack *stack);
vxg_status shaped_describe(const tiff_contents *file, tiff_stack *stack);

bool imagej_has_calibration(const char *description);
/* Turns stored numbers into the values that they stand for, in place. */
vxg_status imagej_calibrate(const char *description, double *values, int count);

#endif
