/* Finds the array that a path and a level stand for, and makes an image of it by OME's metadata. */
#ifndef IO_ZARR_IMAGE_H
#define IO_ZARR_IMAGE_H

#include "io/format.h"
#include "io/zarr/array.h"

enum { NO_AXIS = -1 };

typedef struct zarr_image {
    char *folder, *metadata_path; /* of the array; to be freed */
    hash version;                 /* of those metadata */
    zarr_array array;
    int box_axis[MOST_RANK]; /* for each of the array's; NO_AXIS for one of length 1 without a role
                              */
} zarr_image;

/* Fills in the file's info and metadata too. */
vxg_status zarr_image_open(vxg_file *file, zarr_image *image);

#endif
