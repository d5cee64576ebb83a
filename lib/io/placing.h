/* Where the one or two files of an image go, and how they join a commit. */
#ifndef IO_PLACING_H
#define IO_PLACING_H

#include "io/data_files.h"
#include "io/format.h"

/* A commit while images are being added to it. Starts zeroed. */
typedef struct placement {
    commit files;
    header_survey survey;
} placement;

void placement_free(placement *self);

/* Numbered files are one image, for which the first of them is the guard. */
typedef enum image_part { WHOLE_IMAGE, FIRST_SLICE, LATER_SLICE } image_part;

/* Refuses what the format cannot hold, and places that cannot or must not be written. */
vxg_status placing_check(const write_request *request);
/* The file whose folder is to get the voxels. A new string. */
char *placing_voxel_path(const write_request *request, const file_layout *layout);
/* Takes over the temporary file with the voxels, and adds a header if that is a file of its own.
 * Files that are new get the permissions of `model`, unless that is NULL. */
vxg_status placing_add(placement *self, const write_request *request, image_part part,
                       char *temporary, const char *model);

#endif
