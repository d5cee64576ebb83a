#include "json.h"

#include <float.h>
#include <jansson.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void print_number(FILE *to, long double value)
{
    if (value == truncl(value) && fabsl(value) <= (long double)UINT64_MAX) {
        fprintf(to, "%.0Lf", value);
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, (double)value);
        if (strtod(text, NULL) == (double)value)
            break;
    }
    fputs(text, to);
}

void print_json_number(FILE *to, long double value)
{
    if (isnan(value))
        fputs("null", to);
    else if (isinf(value))
        fputs(value < 0 ? "-1e999" : "1e999", to);
    else
        print_number(to, value);
}

bool print_json_string(FILE *to, const char *text)
{
    json_t *string = json_string(text);
    bool is_printed = string && json_dumpf(string, to, JSON_ENCODE_ANY) == 0;
    json_decref(string);
    return is_printed;
}

void print_json_path(FILE *to, const char *path)
{
    if (print_json_string(to, path))
        return;
    char *text = calloc(2 * strlen(path) + 1, 1), *end = text;
    for (const unsigned char *at = (const unsigned char *)path; text && *at; at++) {
        if (*at >= 0x80)
            *end++ = (char)(0xc0 | *at >> 6);
        *end++ = (char)(*at >= 0x80 ? *at & 0xbf : *at);
    }
    if (!text || !print_json_string(to, text))
        fputs("null", to);
    free(text);
}

void json_line_key(json_line *self, const char *key)
{
    if (!self->uses)
        self->uses = json_object();
    long long use = json_integer_value(json_object_get(self->uses, key)) + 1;
    json_object_set_new(self->uses, key, json_integer(use));
    fprintf(self->to, "%s\"%s", self->members++ ? ", " : "{", key);
    if (use > 1)
        fprintf(self->to, "_%lld", use);
    fputs("\": ", self->to);
}

void json_line_end(json_line *self)
{
    if (self->members)
        fputs("}\n", self->to);
    json_decref(self->uses);
    *self = (json_line){.to = self->to};
}
