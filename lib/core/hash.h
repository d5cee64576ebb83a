/* A 128-bit fingerprint for caches. It guards against accidents, not against attackers. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
typedef struct hash {
    uint64_t low, high;
} hash;

void hash_add(hash *state, const void *bytes, size_t count);
void hash_add_string(hash *state, const char *string);
void hash_add_integer(hash *state, uint64_t value);

static inline bool hash_equal(hash a, hash b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
