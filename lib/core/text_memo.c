#include "core/text_memo.h"

#include <stdlib.h>
#include <string.h>

static int entry_for(text_memo *memo, const char *string)
{
    for (int entry = 0; entry < MEMO_ENTRIES; entry++)
        if (memo->addresses[entry] == string)
            return entry;
    int taken = memo->oldest;
    memo->oldest = (taken + 1) % MEMO_ENTRIES;
    memo->addresses[taken] = string;
    return taken;
}

void text_memo_add_to_hash(text_memo *memo, hash *state, const char *string)
{
    int entry = entry_for(memo, string);
    if (!memo->copies[entry] || strcmp(memo->copies[entry], string) != 0) {
        free(memo->copies[entry]);
        memo->copies[entry] = strdup(string); /* without it, the next call hashes again */
        memo->hashes[entry] = (hash){0};
        hash_add_string(&memo->hashes[entry], string);
    }
    hash_add_integer(state, memo->hashes[entry].low);
    hash_add_integer(state, memo->hashes[entry].high);
}

void text_memo_free(text_memo *memo)
{
    for (int entry = 0; entry < MEMO_ENTRIES; entry++)
        free(memo->copies[entry]);
}
