/* Splits a pipeline's text into words, as a shell would, but expands nothing. */
#ifndef TEXT_WORDS_H
#define TEXT_WORDS_H

#include "core/list.h"

typedef struct word {
    const char *text;
    int line, column; /* from 1; both 0 for a word that was given by itself */
} word;

/* Starts zeroed. */
typedef struct word_list {
    LIST(word) list;
    char *storage;
} word_list;

vxg_status words_add(word_list *words, word next);
vxg_status words_split(word_list *words, const char *source);
void words_free(word_list *words);

/* Puts the place of word `index` before the thread's message, and returns that message's status. */
vxg_status words_blame(const word_list *words, int index);

#endif
