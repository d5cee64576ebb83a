#include "json.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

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
