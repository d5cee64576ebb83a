/* Compiled kernels on disk. The cache only saves time, so none of its failures is an error. */
#ifndef DEVICE_CACHE_H
#define DEVICE_CACHE_H

#include "core/hash.h"
#include "core/text.h"

#include <limits.h>

/* An entry's file starts with its content, so a shared object can be opened where it lies. */
typedef struct cache_entry {
    hash key;
    char path[PATH_MAX]; /* empty when there is no folder for a cache */
} cache_entry;

void cache_locate(cache_entry *entry, hash key, const char *extension);
/* False when the entry is missing or damaged. */
bool cache_load(const cache_entry *entry, text *content);
bool cache_store(const cache_entry *entry, const text *content);
/* cache_pruning.c: after a new entry of that many bytes, keeps its folder within the limit. */
void cache_prune(const cache_entry *added, size_t bytes);

/* Adds what tells one version of a program or library from another, without running it. */
void hash_add_file_version(hash *key, const char *path);
/* These two say whether they could. */
bool file_read_all(const char *path, text *content);
bool file_write_all(int file, const void *bytes, size_t count);

#endif
