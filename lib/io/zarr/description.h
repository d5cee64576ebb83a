/* How an image is laid out in a store that is written, and the metadata that say so. */
#ifndef IO_ZARR_DESCRIPTION_H
#define IO_ZARR_DESCRIPTION_H

#include "io/format.h"
#include "io/zarr/array.h"
#include "io/zarr/boxes.h"

typedef struct store_plan {
    int version;
    chunking grid;
    zarr_array array; /* its rank, codec and keys */
    int box_axis[BOX_AXES];
} store_plan;

vxg_status store_plan_make(const write_request *request, store_plan *plan);
/* Makes the folder, with a group in it and the array "0" in that. */
vxg_status store_describe(const write_request *request, const store_plan *plan, const char *folder);

#endif
