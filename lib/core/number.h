/* Numbers as text, with a decimal point in every locale. */
#ifndef CORE_NUMBER_H
#define CORE_NUMBER_H

#include <voxgraft/info.h>

/* Holds every i64, u64 and f64 exactly. */
typedef long double number;

/* Reads the decimal number that `string` starts with, and returns what follows it, or NULL if there
 * is none. "inf" and "nan" count. Whole numbers of up to 64 bits stay exact. */
const char *number_parse(const char *string, number *value);

/* The shortest text that reads back as the same value: printf("%s", number_format(x).text). */
typedef struct number_text {
    char text[32];
} number_text;

number_text number_format(number value);

/* Stores it as one sample. Integers are truncated and saturate, and NaN becomes 0. */
void number_store(number value, vxg_type type, void *sample);
number number_load(vxg_type type, const void *samples, int64_t which);

#endif
