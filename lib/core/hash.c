#include "core/hash.h"

#include <string.h>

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
