/* What the library does with dictionaries, beyond <voxgraft/metadata.h>. */
#ifndef CORE_METADATA_H
#define CORE_METADATA_H

#include <voxgraft/metadata.h>

/* Replaces the reference in `slot`. Either may be NULL. */
void metadata_assign(vxg_metadata **slot, const vxg_metadata *metadata);
/* Removes the keys that `test` is true of. A failure leaves the dictionary as it was. */
typedef bool key_test(const char *key, const void *user);
vxg_status metadata_remove_if(vxg_metadata **metadata, key_test *test, const void *user);
/* In the pattern, * stands for any run of characters. */
bool key_matches(const char *key, const char *pattern);

#endif
