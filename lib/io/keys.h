/* Which keys of an image's metadata may go into a file. */
#ifndef IO_KEYS_H
#define IO_KEYS_H

#include "core/metadata.h"

/* Removes the keys that tell of an earlier file's storage or grid, and unless they are asked for,
 * the DICOM tags. */
vxg_status keys_keep_storable(vxg_metadata **metadata, bool keeps_dicom_tags);

#endif
