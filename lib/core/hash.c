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

enum { LANES = 4, ROUND_BYTES = LANES * 16 };

/* Each launch hashes its kernel's text, so long inputs go through lanes that run side by side. */
static void add_rounds(hash *state, const char *bytes, size_t rounds)
{
    uint64_t lanes[LANES] = {state->low, state->high, ~state->low, ~state->high};
    for (; rounds > 0; rounds--) {
#pragma GCC unroll 4
        for (int lane = 0; lane < LANES; lane++, bytes += 16) {
            uint64_t first, second;
            memcpy(&first, bytes, 8);
            memcpy(&second, bytes + 8, 8);
            __uint128_t product =
                (__uint128_t)(first ^ UINT64_C(0xc2b2ae3d27d4eb4f)) * (second ^ lanes[lane]);
            lanes[lane] += (uint64_t)product ^ (uint64_t)(product >> 64);
        }
    }
    for (int lane = 0; lane < LANES; lane++)
        hash_add_integer(state, lanes[lane]);
}

void hash_add(hash *state, const void *bytes, size_t count)
{
    hash sum = *state;
    const char *next = bytes;
    uint64_t word = 0;
    hash_add_integer(&sum, count);
    if (count >= (size_t)2 * ROUND_BYTES) {
        add_rounds(&sum, next, count / ROUND_BYTES);
        next += count - count % ROUND_BYTES;
        count %= ROUND_BYTES;
    }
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
