/* A growing string, and help with names. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include <voxgraft/status.h>

/* Starts zeroed. A failed allocation is remembered, so check text_status once, at the end. */
typedef struct text {
    char *characters;
    size_t length, capacity;
    bool failed;
} text;

void text_add(text *to, const char *string);
void text_add_bytes(text *to, const char *bytes, size_t count);
void text_printf(text *to, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Never NULL. */
const char *text_string(const text *from);
vxg_status text_status(const text *of);
/* Empties it and keeps its memory. */
void text_clear(text *to);
void text_truncate(text *to, size_t length);
void text_free(text *to);

/* The length of the C identifier that `string` starts with, or 0. */
size_t identifier_length(const char *string);
bool is_identifier(const char *string);

#endif
