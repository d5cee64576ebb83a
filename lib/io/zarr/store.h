/* Tells a Zarr store from other folders. */
#ifndef IO_ZARR_STORE_H
#define IO_ZARR_STORE_H

#include <voxgraft/status.h>

/* The name of the file that makes a folder an array or a group, or NULL if it has none. */
const char *zarr_marker(const char *folder);
/* Whether the path ends in .zarr, perhaps with slashes. */
bool zarr_is_named(const char *path);
/* Fails unless the path is free, or all that is there is a store's and may be removed. */
vxg_status zarr_check_place(const char *path);

#endif
