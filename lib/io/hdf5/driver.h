/* A part of the HDF5 module: the file driver through which new files are written to a sink. */
#ifndef IO_HDF5_DRIVER_H
#define IO_HDF5_DRIVER_H

#include "io/hdf5/module.h"

#include <hdf5.h>

/* `access` is a new list of file access properties. The sink must outlast the file. */
hid_t driver_create_file(hid_t access, hdf5_sink *sink);

#endif
