#include "io/words.h"

#include "core/error.h"
#include "core/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Leaves room for sums. */
static const int64_t LARGEST_INTEGER = INT64_MAX / 4;

static int lower(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

const char *after_prefix(const char *string, const char *prefix)
{
    for (; *prefix; string++, prefix++)
        if (lower(*string) != lower(*prefix))
            return NULL;
    return string;
}

bool same_word(const char *a, const char *b)
{
    const char *rest = after_prefix(a, b);
    return rest && !*rest;
}

bool ends_with(const char *string, const char *ending)
{
    size_t length = strlen(string), tail = strlen(ending);
    return length >= tail && same_word(string + length - tail, ending);
}

bool is_one_of(const char *word, const char *choices)
{
    for (;;) {
        size_t length = strcspn(choices, "|"), same = 0;
        while (same < length && lower(word[same]) == lower(choices[same]))
            same++;
        if (same == length && !word[length])
            return true;
        if (!choices[length])
            return false;
        choices += length + 1;
    }
}

const char *skip_blanks(const char *string)
{
    while (is_blank(*string))
        string++;
    return string;
}

char *trim(char *string)
{
    size_t length = strlen(string);
    while (length > 0 && is_blank(string[length - 1]))
        string[--length] = '\0';
    return string + (skip_blanks(string) - string);
}

char *next_word(char **cursor)
{
    char *word = *cursor + (skip_blanks(*cursor) - *cursor), *end = word;
    while (*end && !is_blank(*end))
        end++;
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

static vxg_status refuse_numbers(const char *name, const char *value, int count, const char *kind)
{
    const char *hint =
        strchr(value, ',') ? ": write decimal points, and blanks between numbers" : "";
    return vxg_fail(VXG_ERROR_IO, "%s should be %d %s%s, but is \"%.200s\"%s", name, count, kind,
                    count == 1 ? "" : "s", value, hint);
}

/* NULL unless a whole word is a number. */
static const char *next_number(const char *at, number *value)
{
    at = at ? number_parse(skip_blanks(at), value) : NULL;
    return at && (!*at || is_blank(*at)) ? at : NULL;
}

static const char *next_integer(const char *at, int64_t *integer)
{
    number found = 0;
    at = next_number(at, &found);
    bool is_whole = at && found == truncl(found) && fabsl(found) <= LARGEST_INTEGER;
    *integer = is_whole ? (int64_t)found : 0;
    return is_whole ? at : NULL;
}

vxg_status parse_reals(const char *name, const char *value, int count, double *reals)
{
    const char *at = value;
    for (int i = 0; i < count; i++) {
        number found = 0;
        at = next_number(at, &found);
        reals[i] = (double)found;
    }
    return at && !*skip_blanks(at) ? VXG_OK : refuse_numbers(name, value, count, "number");
}

vxg_status parse_integers(const char *name, const char *value, int count, int64_t *integers)
{
    const char *at = value;
    for (int i = 0; i < count; i++)
        at = next_integer(at, &integers[i]);
    return at && !*skip_blanks(at) ? VXG_OK : refuse_numbers(name, value, count, "whole number");
}

int cut_last_integers(char *string, int most, int64_t *integers)
{
    for (int count = 0;; count++) {
        char *word = string + strlen(string);
        while (word > string && !is_blank(word[-1]))
            word--;
        int64_t value = 0;
        if (count == most || word == string || !next_integer(word, &value))
            return count;
        memmove(integers + 1, integers, (size_t)count * sizeof *integers);
        integers[0] = value;
        *word = '\0';
        trim(string);
    }
}

void add_reals(text *to, int count, const double *reals)
{
    for (int i = 0; i < count; i++)
        text_printf(to, " %s", number_format(reals[i] + 0.0).text); /* never "-0" */
}

void add_integers(text *to, int count, const int64_t *integers)
{
    for (int i = 0; i < count; i++)
        text_printf(to, " %" PRId64, integers[i]);
}

double millimetres_in(const char *unit)
{
    static const struct {
        const char *names;
        double millimetres;
    } units[] = {
        {"mm|millimeter|millimeters|millimetre|millimetres", 1},
        {"um|\xc2\xb5m|\xce\xbcm|\xb5m|\\u00b5m|\\u03bcm|micron|microns|micrometer|micrometers|"
         "micrometre|"
         "micrometres",
         1e-3},
        {"nm|nanometer|nanometers|nanometre|nanometres", 1e-6},
        {"cm|centimeter|centimeters|centimetre|centimetres", 10},
        {"m|meter|meters|metre|metres", 1000},
        {"in|inch|inches", 25.4},
        {"\xc3\x85|\xe2\x84\xab|\xc5|\\u00c5|\\u212b|a|angstrom|angstroms", 1e-7},
        {"pm|picometer|picometers|picometre|picometres", 1e-9},
        {"dm|decimeter|decimetre", 100},
        {"km|kilometer|kilometers|kilometre|kilometres", 1e6},
        {"ft|foot|feet", 304.8},
    };
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (is_one_of(unit, units[i].names))
            return units[i].millimetres;
    return 0;
}

double seconds_in(const char *unit)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {
        {"s|sec|secs|second|seconds", 1},
        {"ms|msec|millisecond|milliseconds", 1e-3},
        {"us|usec|\xc2\xb5s|\xce\xbcs|\xb5s|\\u00b5s|\\u00b5sec|microsecond|microseconds", 1e-6},
        {"ns|nsec|nanosecond|nanoseconds", 1e-9},
        {"ps|picosecond|picoseconds", 1e-12},
        {"min|mins|minute|minutes", 60},
        {"h|hr|hrs|hour|hours", 3600},
        {"d|day|days", 86400},
    };
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (is_one_of(unit, units[i].names))
            return units[i].seconds;
    return 0;
}

vxg_type type_named(const type_names *table, const char *name)
{
    while (table->type && !same_word(name, table->written) &&
           !(table->others && is_one_of(name, table->others)))
        table++;
    return table->type;
}

const char *name_of_type(const type_names *table, vxg_type type)
{
    while (table->type && table->type != type)
        table++;
    return table->written;
}
