/* Which keys of an image's metadata may go into a file, and how they go into a text header. */
#ifndef IO_KEYS_H
#define IO_KEYS_H

#include "core/metadata.h"
#include "core/text.h"

#include <voxgraft/info.h>

/* The key that holds the kind of the components, where a format has no word for it. */
#define KIND_KEY "ComponentKind"
/* A vector, for NULL or an unknown name. */
vxg_component_kind kind_named(const char *name);

/* Removes the keys that tell of an earlier file's storage or grid, and unless they are asked for,
 * the DICOM tags. */
vxg_status keys_keep_storable(vxg_metadata **metadata, bool keeps_dicom_tags);

/* With blanks in place of line ends. */
void add_on_one_line(text *to, const char *value);
/* Fails if a header with these lines could not be read again. It frees them. */
vxg_status keys_check_lines(text *lines, vxg_status status);

#endif
