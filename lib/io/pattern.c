#include "io/pattern.h"

#include "core/region.h"
#include "io/path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 18 };

typedef struct number_place {
    const char *start, *end;
    int width;
    bool zeros;
} number_place;

/* A pattern is text from outside, so printf never sees it. */
static bool parse_place(const char *percent, number_place *place)
{
    const char *at = percent + 1;
    *place = (number_place){.start = percent, .zeros = *at == '0' || *at == '.'};
    for (at += *at == '.'; *at >= '0' && *at <= '9' && place->width < 10; at++)
        place->width = 10 * place->width + (*at - '0');
    place->end = at + 1;
    /* "my%20data.mha" is a downloaded file's name, not a call for 20 columns. */
    return *at && strchr("diu", *at) && (place->zeros || place->width < 10);
}

static bool runs_into_word(const number_place *place)
{
    unsigned char next = (unsigned char)*place->end;
    return !place->zeros && (((next | 0x20) >= 'a' && (next | 0x20) <= 'z') || next >= 0x80);
}

static int count_places(const char *path, bool within_words, number_place *last)
{
    int count = 0;
    for (const char *at = strchr(path_name(path), '%'); at; at = strchr(at + 1, '%')) {
        number_place place;
        if (at[1] == '%') {
            at++;
        } else if (parse_place(at, &place) && (within_words || !runs_into_word(&place))) {
            *last = place;
            count++;
        }
    }
    return count;
}

static bool find_place(const char *pattern, number_place *place)
{
    return count_places(pattern, false, place) == 1 || count_places(pattern, true, place) == 1;
}

bool is_pattern(const char *path)
{
    return count_places(path, false, &(number_place){0}) == 1;
}

bool could_be_pattern(const char *path)
{
    return find_place(path, &(number_place){0});
}

static void unescape_name(char *path)
{
    char *to = path + (path_name(path) - path);
    for (const char *from = to; *from; from += from[0] == '%' && from[1] == '%' ? 2 : 1)
        *to++ = *from;
    *to = '\0';
}

void pattern_unescape(char *path)
{
    if (strstr(path_name(path), "%%") && !path_exists(path))
        unescape_name(path);
}

char *pattern_numbered(const char *pattern, int64_t value)
{
    number_place place = {0};
    if (!find_place(pattern, &place)) {
        vxg_fail(VXG_ERROR_IO, "the pattern \"%s\" needs one number's place, such as %%03d",
                 pattern);
        return NULL;
    }
    char *path = path_printf(place.zeros ? "%.*s%0*" PRId64 "%s" : "%.*s%*" PRId64 "%s",
                             (int)(place.start - pattern), pattern, place.width, value, place.end);
    if (path)
        unescape_name(path);
    return path;
}

/* The number for which the pattern gives this name, or -1. */
static int64_t number_in(const char *name, const char *start, const char *end,
                         const number_place *place)
{
    size_t before = strlen(start), after = strlen(end), length = strlen(name);
    if (length <= before + after || length - before - after > MOST_DIGITS ||
        strncmp(name, start, before) != 0 || strcmp(name + length - after, end) != 0)
        return -1;
    char digits[MOST_DIGITS + 1] = "", expected[128];
    memcpy(digits, name + before, length - before - after);
    int64_t value = strtoll(digits, NULL, 10);
    snprintf(expected, sizeof expected, place->zeros ? "%0*" PRId64 : "%*" PRId64, place->width,
             value);
    return value >= 0 && strcmp(digits, expected) == 0 ? value : -1;
}

vxg_status pattern_find_numbers(const char *pattern, number_span *span)
{
    *span = (number_span){.first = INT64_MAX, .last = -1};
    number_place place = {0};
    if (!find_place(pattern, &place))
        return VXG_OK;
    const char *name = path_name(pattern);
    char *start = path_printf("%.*s", (int)(place.start - name), name);
    char *end = path_printf("%s", place.end), *folder = path_folder(pattern);
    path_list paths = {0};
    vxg_status status = VXG_ERROR_MEMORY;
    if (start && end && folder) {
        unescape_name(start);
        unescape_name(end);
        status = path_list_folder(&paths, folder);
    }
    for (int i = 0; i < paths.count; i++) {
        int64_t value = number_in(path_name(paths.items[i]), start, end, &place);
        if (value >= 0)
            *span = (number_span){min_i64(span->first, value), max_i64(span->last, value),
                                  span->count + 1};
    }
    path_list_free(&paths);
    free(folder);
    free(end);
    free(start);
    return status;
}
