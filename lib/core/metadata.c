#include "core/metadata.h"

#include "core/error.h"
#include "core/hash.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 1 << 24 };

/* Recordings of tracked ultrasound have several keys for each of thousands of frames, so keys are
 * found through a hash table, with linear probing. */
struct vxg_metadata {
    atomic_int references;
    int count, capacity; /* the capacity is 0 or a power of two */
    char **entries;      /* each holds a key, and after its end the value */
    int *slots;          /* twice the capacity: 1 + the index of an entry, or 0 */
};

vxg_metadata *vxg_metadata_ref(const vxg_metadata *metadata)
{
    vxg_metadata *shared = (vxg_metadata *)metadata;
    if (shared)
        shared->references++;
    return shared;
}

void vxg_metadata_unref(vxg_metadata *metadata)
{
    if (!metadata || --metadata->references > 0)
        return;
    for (int i = 0; i < metadata->count; i++)
        free(metadata->entries[i]);
    free((void *)metadata->entries);
    free(metadata->slots);
    free(metadata);
}

void metadata_assign(vxg_metadata **slot, const vxg_metadata *metadata)
{
    vxg_metadata *old = *slot;
    *slot = vxg_metadata_ref(metadata);
    vxg_metadata_unref(old);
}

int vxg_metadata_count(const vxg_metadata *metadata)
{
    return metadata ? metadata->count : 0;
}

const char *vxg_metadata_key(const vxg_metadata *metadata, int index)
{
    return metadata && index >= 0 && index < metadata->count ? metadata->entries[index] : NULL;
}

const char *vxg_metadata_value(const vxg_metadata *metadata, int index)
{
    const char *key = vxg_metadata_key(metadata, index);
    return key ? key + strlen(key) + 1 : NULL;
}

/* The key's slot, or the empty one that it would take. */
static int *find_slot(const vxg_metadata *self, const char *key)
{
    hash mixed = {0};
    hash_add_string(&mixed, key);
    uint64_t mask = 2 * (uint64_t)self->capacity - 1, at = mixed.high & mask;
    while (self->slots[at] && strcmp(self->entries[self->slots[at] - 1], key) != 0)
        at = (at + 1) & mask;
    return &self->slots[at];
}

const char *vxg_metadata_get(const vxg_metadata *metadata, const char *key)
{
    return metadata && key ? vxg_metadata_value(metadata, *find_slot(metadata, key) - 1) : NULL;
}

static vxg_status make_room(vxg_metadata *self)
{
    if (self->count < self->capacity)
        return VXG_OK;
    if (self->count == MOST_KEYS)
        return vxg_fail(VXG_ERROR_ARGUMENT, "metadata has at most %d keys", MOST_KEYS);
    size_t capacity = self->capacity ? 2 * (size_t)self->capacity : 8;
    char **entries = (char **)realloc((void *)self->entries, capacity * sizeof *entries);
    if (entries)
        self->entries = entries;
    int *slots = entries ? calloc(2 * capacity, sizeof *slots) : NULL;
    if (!slots)
        return error_no_memory();
    free(self->slots);
    self->slots = slots;
    self->capacity = (int)capacity;
    for (int i = 0; i < self->count; i++)
        *find_slot(self, entries[i]) = i + 1;
    return VXG_OK;
}

/* Into a dictionary that nobody else has, which this makes if it is NULL. Even after a failure the
 * caller must free it. */
static vxg_status put(vxg_metadata **own, const char *key, const char *value)
{
    if (!*own) {
        if (!(*own = calloc(1, sizeof **own)))
            return error_no_memory();
        atomic_init(&(*own)->references, 1);
    }
    vxg_metadata *self = *own;
    TRY(make_room(self));
    size_t key_bytes = strlen(key) + 1, value_bytes = strlen(value) + 1;
    char *entry = malloc(key_bytes + value_bytes);
    if (!entry)
        return error_no_memory();
    memcpy(entry, key, key_bytes);
    memcpy(entry + key_bytes, value, value_bytes);
    int *slot = find_slot(self, key);
    if (*slot)
        free(self->entries[*slot - 1]);
    else
        *slot = ++self->count;
    self->entries[*slot - 1] = entry;
    return VXG_OK;
}

/* Leaves out the keys that `skips` is true of, unless it is NULL. */
static vxg_status put_all(vxg_metadata **own, const vxg_metadata *from, key_test *skips,
                          const void *user)
{
    for (int i = 0; i < vxg_metadata_count(from); i++)
        if (!skips || !skips(from->entries[i], user))
            TRY(put(own, from->entries[i], vxg_metadata_value(from, i)));
    return VXG_OK;
}

static vxg_status replace(vxg_metadata **slot, vxg_metadata *fresh, vxg_status status)
{
    if (status == VXG_OK)
        metadata_assign(slot, fresh);
    vxg_metadata_unref(fresh);
    return status;
}

vxg_status vxg_metadata_set(vxg_metadata **metadata, const char *key, const char *value)
{
    if (!metadata || !key || !value)
        return error_null(__func__, !metadata ? "the place of the metadata"
                                    : key     ? "the value"
                                              : "the key");
    if (!*key)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a key of metadata cannot be empty");
    if (*metadata && (*metadata)->references == 1)
        return put(metadata, key, value);
    vxg_metadata *fresh = NULL;
    vxg_status status = put_all(&fresh, *metadata, NULL, NULL);
    if (status == VXG_OK)
        status = put(&fresh, key, value);
    return replace(metadata, fresh, status);
}

vxg_status metadata_remove_if(vxg_metadata **metadata, key_test *test, const void *user)
{
    bool has_any = false;
    for (int i = 0; i < vxg_metadata_count(*metadata) && !has_any; i++)
        has_any = test((*metadata)->entries[i], user);
    if (!has_any)
        return VXG_OK;
    vxg_metadata *fresh = NULL;
    vxg_status status = put_all(&fresh, *metadata, test, user);
    return replace(metadata, fresh, status);
}

bool key_matches(const char *key, const char *pattern)
{
    const char *after_star = NULL, *tried = NULL;
    while (*key) {
        if (*pattern == '*') {
            after_star = ++pattern;
            tried = key;
        } else if (*pattern == *key) {
            pattern++;
            key++;
        } else if (after_star) {
            pattern = after_star;
            key = ++tried;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool matches(const char *key, const void *pattern)
{
    return key_matches(key, pattern);
}

static bool differs(const char *key, const void *pattern)
{
    return !key_matches(key, pattern);
}

vxg_status vxg_metadata_remove(vxg_metadata **metadata, const char *pattern)
{
    if (!metadata || !pattern)
        return error_null(__func__, metadata ? "the pattern" : "the place of the metadata");
    return metadata_remove_if(metadata, matches, pattern);
}

vxg_status vxg_metadata_copy(vxg_metadata **to, const vxg_metadata *from, const char *pattern)
{
    if (!to || !pattern)
        return error_null(__func__, to ? "the pattern" : "the place of the metadata");
    vxg_metadata *fresh = NULL;
    vxg_status status = put_all(&fresh, *to, NULL, NULL);
    if (status == VXG_OK)
        status = put_all(&fresh, from, differs, pattern);
    return replace(to, fresh, status);
}
