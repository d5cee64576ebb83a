#include "core/text.h"

#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(text *to, size_t count)
{
    if (!to->failed && to->length + count >= to->capacity) {
        size_t capacity = 2 * (to->length + count) + 64;
        char *grown = realloc(to->characters, capacity);
        to->failed = !grown;
        if (grown) {
            to->characters = grown;
            to->capacity = capacity;
        }
    }
    return !to->failed;
}

void text_add_bytes(text *to, const char *bytes, size_t count)
{
    if (!make_room(to, count))
        return;
    memcpy(to->characters + to->length, bytes, count);
    to->length += count;
    to->characters[to->length] = '\0';
}

void text_add(text *to, const char *string)
{
    text_add_bytes(to, string, strlen(string));
}

void text_printf(text *to, const char *format, ...)
{
    size_t needed = 128;
    while (make_room(to, needed)) {
        size_t room = to->capacity - to->length;
        va_list arguments;
        va_start(arguments, format);
        needed = (size_t)vsnprintf(to->characters + to->length, room, format, arguments);
        va_end(arguments);
        if (needed < room) {
            to->length += needed;
            return;
        }
    }
}

const char *text_string(const text *from)
{
    return from->length ? from->characters : "";
}

vxg_status text_status(const text *of)
{
    return of->failed ? error_no_memory() : VXG_OK;
}

void text_clear(text *to)
{
    to->length = 0;
    to->failed = false;
}

void text_truncate(text *to, size_t length)
{
    if (length < to->length) {
        to->length = length;
        to->characters[length] = '\0';
    }
}

void text_free(text *to)
{
    free(to->characters);
    *to = (text){0};
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

size_t identifier_length(const char *string)
{
    size_t length = 0;
    while (is_letter(string[length]) || (length && string[length] >= '0' && string[length] <= '9'))
        length++;
    return length;
}

bool is_identifier(const char *string)
{
    return string && *string && string[identifier_length(string)] == '\0';
}
