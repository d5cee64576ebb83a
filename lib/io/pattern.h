/* Names that stand for numbered files, such as slice%03d.png.
 *
 * Only the file's own name counts, not its folders. There, %% is a percent sign, and so is any %
 * that starts no number's place. A pattern has exactly one such place. */
#ifndef IO_PATTERN_H
#define IO_PATTERN_H

#include <voxgraft/status.h>

/* "25%dose.mha" is none: a bare %d that runs into a word is taken for a percentage. */
bool is_pattern(const char *path);
/* For a name that no file has. Then "t%dms.mha" can only mean numbered files. */
bool could_be_pattern(const char *path);

/* A new string, or NULL with a message. */
char *pattern_numbered(const char *pattern, int64_t value);
/* Turns each %% of a path that is no pattern into %, unless a file has the very name. */
void pattern_unescape(char *path);

typedef struct number_span {
    int64_t first, last, count;
} number_span;

/* The numbers of the files that are there. With none, `last` is -1. */
vxg_status pattern_find_numbers(const char *pattern, number_span *span);

#endif
