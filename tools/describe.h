/* Phrases about a filter, which `voxgraft help` and the filter reference print alike. */
#ifndef TOOLS_DESCRIBE_H
#define TOOLS_DESCRIBE_H

#include <voxgraft/registry.h>

/* Such as "1 to 2, scalar, on one grid". */
void print_input_rules(const vxg_filter_type *type);
/* These two put a space before each entry. */
void print_pixel_types(const vxg_filter_type *type);
void print_dimensions(const vxg_filter_type *type);
/* A line for each example. */
void print_examples(const vxg_filter_type *type, const char *indent);

/* Such as "whole number". NULL for a choice, which its range describes. */
const char *describe_kind(const vxg_parameter *parameter);

/* The families in the order of the alphabet, from NULL to NULL. */
const char *next_family(const char *after);

#endif
