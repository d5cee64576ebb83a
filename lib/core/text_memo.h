/* The hashes of long strings that come again and again, such as a kernel's text at each launch.
 * Comparing a string with a copy is many times as fast as hashing it. */
#ifndef CORE_TEXT_MEMO_H
#define CORE_TEXT_MEMO_H

#include "core/hash.h"

enum { MEMO_ENTRIES = 32 };

/* Starts zeroed, and belongs to one thread at a time. */
typedef struct text_memo {
    const char *addresses[MEMO_ENTRIES]; /* only a hint: the string there may have changed */
    char *copies[MEMO_ENTRIES];
    hash hashes[MEMO_ENTRIES];
    int oldest;
} text_memo;

void text_memo_add_to_hash(text_memo *memo, hash *state, const char *string);
void text_memo_free(text_memo *memo);

#endif
