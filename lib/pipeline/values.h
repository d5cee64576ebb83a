/* Reading and checking the values of parameters. All kinds but text and objects are numbers. */
#ifndef PIPELINE_VALUES_H
#define PIPELINE_VALUES_H

#include "core/list.h"
#include "core/number.h"

#include <voxgraft/registry.h>

typedef LIST(number) number_list;

static inline bool is_numeric(const vxg_parameter *parameter)
{
    return parameter->kind < VXG_TEXT;
}

/* Appends the comma-separated values of `spelling`. The caller frees the list. */
vxg_status parse_values(const vxg_parameter *parameter, const char *spelling, number_list *values);
/* Checks their count, kind and range. */
vxg_status check_values(const vxg_parameter *parameter, int count, const number *values);
/* Checks an entry of a descriptor's table. */
vxg_status check_parameter_entry(const vxg_parameter *parameter);

#endif
