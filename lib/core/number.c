#include "core/number.h"

#include "core/type.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold 64-bit integers");

static locale_t shared_c_locale;

static void make_c_locale(void)
{
    shared_c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return shared_c_locale;
}

const char *number_parse(const char *string, number *value)
{
    const char *digits = string + (*string == '-' || *string == '+');
    if (!*digits || !strchr("0123456789.iInN", *digits))
        return NULL;
    if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'))
        return NULL;

    char *end = NULL;
    *value = strtod_l(string, &end, c_locale());
    if (end == string)
        return NULL;
    if (end == digits + strspn(digits, "0123456789")) {
        errno = 0;
        number magnitude = strtoull(digits, NULL, 10);
        if (errno == 0)
            *value = *string == '-' ? -magnitude : magnitude;
    }
    return end;
}

number_text number_format(number value)
{
    number_text result;
    locale_t previous = uselocale(c_locale());
    if (value == truncl(value) && fabsl(value) <= (number)UINT64_MAX) {
        snprintf(result.text, sizeof result.text, "%.0Lf", value);
    } else {
        for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
            snprintf(result.text, sizeof result.text, "%.*g", digits, (double)value);
            if (strtod(result.text, NULL) == (double)value)
                break;
        }
    }
    uselocale(previous);
    return result;
}

void number_store(number value, vxg_type type, void *sample)
{
    switch (type) {
#define STORE_INTEGER(TYPE, T, LOWEST, HIGHEST)                                                    \
    case TYPE:                                                                                     \
        *(T *)sample = isnan(value) ? 0 : (T)fminl(fmaxl(value, LOWEST), HIGHEST);                 \
        break;
        INTEGER_TYPES(STORE_INTEGER)
#undef STORE_INTEGER
    case VXG_F32:
        *(float *)sample = (float)value;
        break;
    default:
        *(double *)sample = (double)value;
    }
}

number number_load(vxg_type type, const void *samples, int64_t which)
{
    switch (type) {
#define LOAD_INTEGER(TYPE, T, LOWEST, HIGHEST)                                                     \
    case TYPE:                                                                                     \
        return ((const T *)samples)[which];
        INTEGER_TYPES(LOAD_INTEGER)
#undef LOAD_INTEGER
    case VXG_F32:
        return ((const float *)samples)[which];
    default:
        return ((const double *)samples)[which];
    }
}
