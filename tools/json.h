/* Numbers as the program prints them. */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include <stdio.h>

/* The fewest digits that read back as the same double; whole numbers of 64 bits are exact. */
void print_number(FILE *to, long double value);
/* The same, but JSON has no word for infinity, which becomes 1e999, or for NaN: null. */
void print_json_number(FILE *to, long double value);

#endif
