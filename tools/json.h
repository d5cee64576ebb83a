/* Numbers and JSON as the program prints them. */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include <stdbool.h>
#include <stdio.h>

/* The fewest digits that read back as the same double; whole numbers of 64 bits are exact. */
void print_number(FILE *to, long double value);
/* The same, but JSON has no word for infinity, which becomes 1e999, or for NaN: null. */
void print_json_number(FILE *to, long double value);
/* False, with nothing printed, unless the text is UTF-8. */
bool print_json_string(FILE *to, const char *text);
/* A file's name need not be UTF-8. Then its bytes count as Latin-1. */
void print_json_path(FILE *to, const char *path);

/* An object on a line of its own. Start with `.to` alone. */
typedef struct json_line {
    FILE *to;
    int members;
    struct json_t *uses; /* of each key */
} json_line;

/* Starts a member, whose value the caller prints. A key that comes again gets _2, _3 and so on. */
void json_line_key(json_line *self, const char *key);
/* Prints nothing if it has no members. */
void json_line_end(json_line *self);

#endif
