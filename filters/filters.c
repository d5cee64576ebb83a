/* The one list of built-in filters. */
#include <voxgraft/registry.h>

#define FILTER(name) extern const vxg_filter_type name##_filter;
#include "list.h"
#undef FILTER

const vxg_filter_type *const vxg_builtin_filters[] = {
#define FILTER(name) &name##_filter,
#include "list.h"
    NULL};
