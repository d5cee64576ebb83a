/* One line of a descriptor's example. The library parses it; this only looks at its settings. */
#ifndef CHECK_EXAMPLE_H
#define CHECK_EXAMPLE_H

#include <voxgraft/registry.h>

typedef struct span {
    const char *start; /* NULL for none */
    int length;
} span;

/* A descriptor without an example has one empty line. */
int example_line_count(const vxg_filter_type *type);
span example_line(const vxg_filter_type *type, int number);
/* What the line gives the filter itself for a parameter, or for an input such as "in1". */
span example_value(const vxg_filter_type *type, span line, const char *key);

/* The parts of a text between separators. Numbers beyond the last start again from the first. */
int span_part_count(span whole, char separator);
span span_part(span whole, char separator, int number);
span span_of(const char *text);

#endif
