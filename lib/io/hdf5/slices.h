/* Reads a dataset by slices along its slowest axis.
 *
 * Compressed chunks span many slices, so thin pieces would decode each again and again. The chunks
 * that lie side by side, a layer, are therefore decoded once, into a temporary file. It holds two
 * layers, since pieces overlap. */
#ifndef IO_HDF5_SLICES_H
#define IO_HDF5_SLICES_H

#include "io/hdf5/file.h"

/* Starts zeroed, and then gets the first two. */
typedef struct slice_reader {
    hdf5_array array;
    hdf5_storage storage;
    int64_t pieces_read;
    output *scratch;
    int64_t layer_ends[2]; /* the slice after the even and the odd layer that it holds, or 0 */
} slice_reader;

/* After hdf5_open_voxels. */
vxg_status slices_read(slice_reader *self, hdf5_file *file, int64_t first, int64_t count,
                       char *voxels);
/* Drops the temporary file. */
void slices_forget(slice_reader *self);

#endif
