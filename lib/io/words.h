/* The words of text headers, read the same way in every locale. */
#ifndef IO_WORDS_H
#define IO_WORDS_H

#include "core/text.h"

#include <voxgraft/info.h>

static inline bool is_blank(int character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* These ignore the letter case of ASCII. */
bool same_word(const char *a, const char *b);
bool ends_with(const char *string, const char *ending);
/* What follows the prefix, or NULL if the string does not start with it. */
const char *after_prefix(const char *string, const char *prefix);
/* Whether the word is one of those in "first|second|third". */
bool is_one_of(const char *word, const char *choices);

const char *skip_blanks(const char *string);
/* Cuts the blanks off both ends, in place. */
char *trim(char *string);
/* Ends the first word in place and moves the cursor past it. NULL if no word is left. */
char *next_word(char **cursor);

/* Read exactly `count` numbers between blanks. `name` is for the message. */
vxg_status parse_reals(const char *name, const char *value, int count, double *reals);
vxg_status parse_integers(const char *name, const char *value, int count, int64_t *integers);
/* Cuts up to `most` whole numbers off the end of the string, and tells how many. */
int cut_last_integers(char *string, int most, int64_t *integers);
/* Append each number with a blank before it. */
void add_reals(text *to, int count, const double *reals);
void add_integers(text *to, int count, const int64_t *integers);

/* The millimetres in a unit of length, or 0 if it is none. */
double millimetres_in(const char *unit);
/* The seconds in a unit of time, or 0 if it is none. */
double seconds_in(const char *unit);

/* A format's names for pixel types: a table that ends with a zeroed entry. */
typedef struct type_names {
    vxg_type type;
    const char *written;
    const char *others; /* "first|second" */
} type_names;

/* VXG_ANY_TYPE for an unknown name. */
vxg_type type_named(const type_names *table, const char *name);
const char *name_of_type(const type_names *table, vxg_type type);

#endif
