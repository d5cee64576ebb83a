#include "pipeline/values.h"

#include "core/compatibility.h"
#include "core/error.h"
#include "core/text.h"
#include "core/type.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char TYPE_NAMES[] = "u8|i8|u16|i16|u32|i32|u64|i64|f32|f64";

typedef struct interval {
    number lowest, highest;
    bool has_lowest, has_highest; /* whether the ends belong to it */
} interval;

static bool parse_interval(const char *range, interval *parsed)
{
    if (*range != '[' && *range != '(')
        return false;
    const char *at = number_parse(range + 1, &parsed->lowest);
    if (!at || *at != ',')
        return false;
    at = number_parse(at + 1 + strspn(at + 1, " "), &parsed->highest);
    if (!at || (*at != ']' && *at != ')') || at[1])
        return false;
    parsed->has_lowest = *range == '[';
    parsed->has_highest = *at == ']';
    return true;
}

static bool is_within(const char *range, number value)
{
    interval allowed;
    return parse_interval(range, &allowed) &&
           (allowed.has_lowest ? value >= allowed.lowest : value > allowed.lowest) &&
           (allowed.has_highest ? value <= allowed.highest : value < allowed.highest);
}

/* The position of a word among "one|two|three", or -1. */
static int find_choice(const char *choices, const char *word, size_t length)
{
    for (int position = 0;; position++) {
        size_t choice_length = strcspn(choices, "|");
        if (choice_length == length && strncmp(choices, word, length) == 0)
            return position;
        if (!choices[choice_length])
            return -1;
        choices += choice_length + 1;
    }
}

static int count_choices(const char *choices)
{
    int count = 1;
    for (; *choices; choices++)
        count += *choices == '|';
    return count;
}

static vxg_status parse_value(const vxg_parameter *parameter, const char *word, size_t length,
                              number *value)
{
    if (parameter->kind == VXG_REAL || parameter->kind == VXG_INTEGER) {
        if (number_parse(word, value) == word + length)
            return VXG_OK;
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: \"%.*s\" is not a number", parameter->name,
                        (int)length, word);
    }
    const char *choices = parameter->kind == VXG_BOOLEAN      ? "0|1|false|true"
                          : parameter->kind == VXG_PIXEL_TYPE ? TYPE_NAMES
                                                              : parameter->range;
    int position = find_choice(choices, word, length);
    if (position < 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: \"%.*s\" is not one of %s", parameter->name,
                        (int)length, word, choices);
    *value = parameter->kind == VXG_BOOLEAN      ? position % 2
             : parameter->kind == VXG_PIXEL_TYPE ? (int)VXG_U8 + position
                                                 : position;
    return VXG_OK;
}

vxg_status parse_values(const vxg_parameter *parameter, const char *spelling, number_list *values)
{
    if (!*spelling && (parameter->flags & VXG_LIST))
        return VXG_OK;
    for (const char *at = spelling;; at++) {
        at += strspn(at, " \t");
        size_t length = strcspn(at, ","), trimmed = length;
        while (trimmed > 0 && (at[trimmed - 1] == ' ' || at[trimmed - 1] == '\t'))
            trimmed--;
        number value = 0;
        TRY(parse_value(parameter, at, trimmed, &value));
        TRY(LIST_ADD(*values, value));
        at += length;
        if (!*at)
            return VXG_OK;
    }
}

static vxg_status check_value(const vxg_parameter *parameter, number value)
{
    const char *range = parameter->range, *problem = NULL;
    bool is_whole = value == truncl(value) && value >= INT64_MIN && value <= INT64_MAX;
    if (parameter->kind != VXG_REAL && !is_whole) {
        problem = "is not a whole number of 64 bits";
        range = "";
    } else if (parameter->kind == VXG_BOOLEAN) {
        problem = value == 0 || value == 1 ? NULL : "is not one of ";
        range = "0|1";
    } else if (parameter->kind == VXG_PIXEL_TYPE) {
        problem = value >= VXG_U8 && value <= VXG_F64 ? NULL : "is not one of ";
        range = TYPE_NAMES;
    } else if (parameter->kind == VXG_CHOICE) {
        problem = value >= 0 && value < count_choices(range) ? NULL : "is not a position in ";
    } else if (range && !is_within(range, value)) {
        problem = "is outside ";
    }
    if (!problem)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s=%s %s%s", parameter->name, number_format(value).text,
                    problem, range);
}

vxg_status check_values(const vxg_parameter *parameter, int count, const number *values)
{
    bool is_per_axis = parameter->flags & VXG_PER_AXIS;
    if (!(parameter->flags & VXG_LIST) && (count < 1 || count > (is_per_axis ? VXG_AXES : 1)))
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s takes one value%s, not %d", parameter->name,
                        is_per_axis ? " or one for each axis" : "", count);
    for (int i = 0; i < count; i++)
        TRY(check_value(parameter, values[i]));
    return VXG_OK;
}

static bool is_reserved(const char *name)
{
    bool is_input =
        strncmp(name, "in", 2) == 0 && name[2] && !name[2 + strspn(name + 2, "0123456789")];
    return is_input || strcmp(name, "name") == 0;
}

vxg_status check_parameter_entry(const vxg_parameter *parameter)
{
    const char *name = parameter->name;
    interval ignored;
    if (!is_identifier(name) || is_reserved(name))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a parameter cannot be named \"%s\"", name);
    TRY(CHECK_RESERVED(name, parameter));
    TRY(check_flags(name, parameter->flags, VXG_OPTIONAL | VXG_PER_AXIS | VXG_LIST));
    if (parameter->kind < VXG_REAL || parameter->kind > VXG_OBJECT)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the parameter %s has no known kind", name);
    if (parameter->kind == VXG_CHOICE && !parameter->range)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the choice %s has no range", name);
    if (parameter->kind == VXG_OBJECT && !parameter->object_type)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the object %s has no object_type", name);
    if (parameter->kind == VXG_OBJECT)
        TRY(CHECK_STRUCT("the vxg_object_type", parameter->object_type));
    if (parameter->kind <= VXG_INTEGER && parameter->range &&
        !parse_interval(parameter->range, &ignored))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the range of %s is not an interval such as (0, 1]",
                        name);
    if (!parameter->initial || !is_numeric(parameter))
        return VXG_OK;
    number_list values = {0};
    vxg_status status = parse_values(parameter, parameter->initial, &values);
    if (status == VXG_OK)
        status = check_values(parameter, values.count, values.items);
    free(values.items);
    return status;
}
