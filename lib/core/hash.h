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

/* Each half is a bijection of its earlier value, so no input can erase what came before. */
static inline void hash_add_integer(hash *state, uint64_t value)
{
    uint64_t low = (state->low + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    state->low = low ^ (low >> 29);
    uint64_t high = (state->high ^ state->low) * UINT64_C(0xd6e8feb86659fd93);
    state->high = high ^ (high >> 29);
}

static inline bool hash_equal(hash a, hash b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
