/* A radix sort, a byte at a time from the lowest. A pass in which all keys have the same digit is
 * left out. The first other pass moves the samples from their source to the spare copy, and later
 * ones go to and fro between that and the result. */
#include "keys.h"

enum { DIGITS = 256, SORT_TILE = 2048 };
enum { IN_SOURCE, IN_SPARE, IN_RESULT, SORT_COPIES };

typedef struct sorting {
    void *keys[SORT_COPIES], *values[SORT_COPIES]; /* a source of NULL stands for the indices */
    key_order order;
    const int64_t *count; /* or NULL */
    int64_t room;
    int64_t *places; /* for each digit and each share of the keys: a count, and then a place */
    int64_t *copies; /* on the device: where the samples lie after each pass */
} sorting;

VXG_INLINE int64_t sorted_count(const sorting *self)
{
    const int64_t count = self->count ? *self->count : self->room;
    return count < 0 ? 0 : count < self->room ? count : self->room;
}

VXG_INLINE int digit_of(const key_order *order, uint64_t bits, int pass)
{
    return (int)(sorting_key(order, bits) >> 8 * pass) & (DIGITS - 1);
}

VXG_INLINE int next_copy(int copy)
{
    return copy == IN_SPARE ? IN_RESULT : IN_SPARE;
}
