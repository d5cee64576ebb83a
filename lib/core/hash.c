#include "core/hash.h"

#include <string.h>

/* Each half is a bijection of its earlier value, so no input can erase what came before. */
static uint64_t mix(uint64_t value, uint64_t odd_factor)
{
    value *= odd_factor;
    return value ^ (value >> 29);
}

void hash_add_integer(hash *state, uint64_t value)
{
    state->low = mix(state->low + value + 1, UINT64_C(0x9e3779b97f4a7c15));
    state->high = mix(state->high ^ state->low, UINT64_C(0xd6e8feb86659fd93));
}

void hash_add(hash *state, const void *bytes, size_t count)
{
    hash sum = *state;
    const char *next = bytes;
    uint64_t word = 0;
    hash_add_integer(&sum, count);
    for (; count >= sizeof word; count -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash_add_integer(&sum, word);
    }
    word = 0;
    memcpy(&word, next, count);
    hash_add_integer(&sum, word);
    *state = sum;
}

void hash_add_string(hash *state, const char *string)
{
    hash_add(state, string, strlen(string));
}
