/* ImageJ's description, which has lines of "key=value". */
#include "io/tiff_stack.h"

#include "core/error.h"
#include "core/number.h"
#include "core/region.h"
#include "io/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_VALUE = 64, MOST_COEFFICIENTS = 5 };

/* ImageJ's numbers for the functions that calibrate values. */
enum {
    STRAIGHT_LINE = 0,
    QUADRATIC = 1,
    CUBIC = 2,
    QUARTIC = 3,
    EXPONENTIAL = 4,
    POWER = 5,
    LOGARITHM = 6,
    RODBARD = 7,
    EXPONENTIAL_WITH_OFFSET = 11,
    NO_FUNCTION = 20,
    OPTICAL_DENSITY = 21
};

/* False if the key is missing. */
static bool find_text(const char *description, const char *key, char value[LONGEST_VALUE])
{
    value[0] = '\0';
    if (!after_prefix(description, "ImageJ="))
        return false;
    for (const char *line = strchr(description, '\n'); line; line = strchr(line + 1, '\n')) {
        const char *rest = after_prefix(line + 1 + strspn(line + 1, " \t"), key);
        if (rest && *rest == '=')
            snprintf(value, LONGEST_VALUE, "%.*s",
                     (int)min_i64((int64_t)strcspn(rest + 1, "\r\n"), LONGEST_VALUE - 1), rest + 1);
    }
    return value[0];
}

static double find_number(const char *description, const char *key, double otherwise)
{
    char word[LONGEST_VALUE];
    number value = 0;
    find_text(description, key, word);
    return number_parse(word, &value) && isfinite((double)value) ? (double)value : otherwise;
}

static int64_t find_count(const char *description, const char *key)
{
    double count = find_number(description, key, 1);
    return count >= 1 && count < INT32_MAX ? (int64_t)count : 1;
}

/* A unit that we do not know counts as 1, so that voxels keep their proportions. */
static double find_unit(const char *description, const char *key, double (*size_of)(const char *),
                        double otherwise)
{
    char unit[LONGEST_VALUE];
    if (!find_text(description, key, unit))
        return otherwise;
    double size = size_of(trim(unit));
    return size > 0 ? size : 1;
}

static void read_grid(const tiff_contents *file, tiff_stack *stack)
{
    const char *description = file->description;
    double tagged = file->millimetres > 0 ? file->millimetres : 1;
    double unit = find_unit(description, "unit", millimetres_in, tagged);
    if (file->dots[0] > 0 && file->dots[1] > 0) {
        stack->spacing[0] = unit / file->dots[0];
        stack->spacing[1] = find_unit(description, "yunit", millimetres_in, unit) / file->dots[1];
    }
    /* ImageJ leaves out a spacing of one unit. */
    double depth = fabs(find_number(description, "spacing", 0));
    double depth_unit = depth > 0 ? unit : find_unit(description, "unit", millimetres_in, 1);
    stack->spacing[2] =
        (depth > 0 ? depth : 1) * find_unit(description, "zunit", millimetres_in, depth_unit);
    double interval = fabs(find_number(description, "finterval", 0));
    if (interval > 0)
        stack->spacing[3] = interval * find_unit(description, "tunit", seconds_in, 1);

    /* These are the indices at which the coordinates are 0. */
    static const char *const origins[] = {"xorigin", "yorigin", "zorigin"};
    for (int axis = 0; axis < 3; axis++)
        stack->origin[axis] = 0 - find_number(description, origins[axis], 0) * stack->spacing[axis];
}

vxg_status imagej_describe(const tiff_contents *file, tiff_stack *stack)
{
    const char *description = file->description;
    if (!after_prefix(description, "ImageJ="))
        return VXG_OK;
    read_grid(file, stack);
    /* Above 4 GB, ImageJ writes one directory, and all the pages' pixels in a row. */
    int64_t pages = file->could_start_run ? find_count(description, "images") : file->pages;
    stack->size[SLICES] = pages;
    tiff_stack hyperstack = *stack;
    hyperstack.size[CHANNELS] = find_count(description, "channels");
    hyperstack.size[SLICES] = find_count(description, "slices");
    hyperstack.size[FRAMES] = find_count(description, "frames");
    if (stack_planes(&hyperstack) != (double)pages) /* ImageJ too shows a plain stack then */
        return VXG_OK;
    *stack = hyperstack;
    char order[LONGEST_VALUE];
    if (!stack_set_order(stack, find_text(description, "order", order) ? order : "CZT"))
        return vxg_fail(VXG_ERROR_IO, "ImageJ's order \"%s\" is not one of c, z and t", order);
    return VXG_OK;
}

bool imagej_has_calibration(const char *description)
{
    return find_number(description, "cf", NO_FUNCTION) != NO_FUNCTION;
}

/* 0 for a function that we do not know. */
static int coefficient_count(int function)
{
    switch (function) {
    case STRAIGHT_LINE:
    case QUADRATIC:
    case CUBIC:
    case QUARTIC:
        return function + 2;
    case EXPONENTIAL:
    case POWER:
    case LOGARITHM:
        return 2;
    case EXPONENTIAL_WITH_OFFSET:
        return 3;
    case RODBARD:
        return 4;
    default:
        return 0;
    }
}

static double evaluate(int function, const double c[MOST_COEFFICIENTS], double x)
{
    switch (function) {
    case EXPONENTIAL:
        return c[0] * exp(c[1] * x);
    case POWER:
        return x == 0 ? 0 : c[0] * pow(x, c[1]);
    case LOGARITHM:
        return c[0] * log(c[1] * x);
    case RODBARD:
        return c[3] + (c[0] - c[3]) / (1 + (x == 0 ? 0 : pow(x / c[2], c[1])));
    case EXPONENTIAL_WITH_OFFSET:
        return c[0] * exp(-c[1] * x) + c[2];
    case OPTICAL_DENSITY:
        return log10(UINT8_MAX / fmax(x, 0.5));
    default:
        return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4])));
    }
}

vxg_status imagej_calibrate(const char *description, double *values, int count)
{
    double named = find_number(description, "cf", NO_FUNCTION);
    int function = fabs(named) < INT8_MAX ? (int)named : NO_FUNCTION;
    if (!coefficient_count(function) && function != OPTICAL_DENSITY)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "ImageJ's calibration function cf=%s is not known: convert the image to "
                        "32 bits in ImageJ, which applies it",
                        number_format(named).text);
    double coefficients[MOST_COEFFICIENTS] = {0};
    for (int i = 0; i < coefficient_count(function); i++) {
        const char key[] = {'c', (char)('0' + i), '\0'};
        if (isnan(coefficients[i] = find_number(description, key, NAN)))
            return vxg_fail(VXG_ERROR_IO, "ImageJ's calibration lacks the coefficient %s", key);
    }
    char word[LONGEST_VALUE];
    bool clips = find_text(description, "zeroclip", word) && same_word(word, "true");
    for (int i = 0; i < count; i++) {
        double value = evaluate(function, coefficients, values[i]);
        values[i] = clips && value < 0 ? 0 : value;
    }
    return VXG_OK;
}
