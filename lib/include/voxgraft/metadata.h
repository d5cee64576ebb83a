/* Metadata: a dictionary of text that goes with an image or a file, in the order in which its keys
 * were added. NULL is the empty dictionary.
 *
 * Dictionaries are reference-counted, and one that is shared never changes, so threads can share
 * it: a change then goes to a copy, which takes the place of the caller's reference. */
#ifndef VOXGRAFT_METADATA_H
#define VOXGRAFT_METADATA_H

#include <voxgraft/status.h>

typedef struct vxg_metadata vxg_metadata;

VXG_API vxg_metadata *vxg_metadata_ref(const vxg_metadata *metadata);
VXG_API void vxg_metadata_unref(vxg_metadata *metadata);

/* These lend their text until the dictionary changes. They give NULL for what is not there. */
VXG_API const char *vxg_metadata_get(const vxg_metadata *metadata, const char *key);
VXG_API const char *vxg_metadata_key(const vxg_metadata *metadata, int index);
VXG_API const char *vxg_metadata_value(const vxg_metadata *metadata, int index);
VXG_API int vxg_metadata_count(const vxg_metadata *metadata);

/* `*metadata` is a reference of the caller's, or NULL. A failure leaves it as it was.
 * Key and value are copied, and should be UTF-8. A key is not empty, and its letter case counts. */
VXG_API vxg_status vxg_metadata_set(vxg_metadata **metadata, const char *key, const char *value);
/* In a pattern, * stands for any run of characters. It need not match any key. */
VXG_API vxg_status vxg_metadata_remove(vxg_metadata **metadata, const char *pattern);
VXG_API vxg_status vxg_metadata_copy(vxg_metadata **to, const vxg_metadata *from,
                                     const char *pattern);

#endif
