/* What to say about a mistyped name. Start with `.wanted` alone, and show it each known name. */
#ifndef CORE_SUGGESTION_H
#define CORE_SUGGESTION_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_SUGGESTED = 4, HINT_CAPACITY = 256 };

typedef struct suggestion {
    const char *wanted;
    int known;                           /* how many names it has seen */
    const char *first[MOST_SUGGESTED];   /* the first of those */
    int count;                           /* of near names */
    const char *nearest[MOST_SUGGESTED]; /* the nearest first */
    size_t distances[MOST_SUGGESTED];
    char hint[HINT_CAPACITY];
} suggestion;

void suggestion_consider(suggestion *self, const char *candidate);
/* The end of a message: "; the nearest is a", or all names if there are few and none is near, or
 * nothing. */
const char *suggestion_hint(suggestion *self);

/* Whether two names of up to 64 letters differ only in case and in underscores. */
bool is_spelling_of(const char *spelling, const char *name);

#endif
