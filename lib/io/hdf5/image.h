/* Images in HDF5. ITK keeps one in a group, with the datasets Dimension, Spacing, Origin,
 * Directions (a row for each axis) and VoxelData, whose last axis may count the components. */
#ifndef IO_HDF5_IMAGE_H
#define IO_HDF5_IMAGE_H

#include "io/format.h"
#include "io/hdf5/file.h"

#define ITK_IMAGE "ITKImage/0/"
#define ITK_VOXELS "VoxelData"
#define ITK_METADATA "MetaData/"
/* A dataset of our own in that group, which ITK passes over. */
#define COMPONENT_KIND "ComponentKind"

vxg_status hdf5_check_write(const write_request *request);
vxg_status hdf5_lay_out(const write_request *request, file_layout *layout);

#endif
