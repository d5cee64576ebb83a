/* The one list of built-in filters. */
#include <voxgraft/registry.h>

#define FAMILY(name)
#define FILTER(name) extern const vxg_filter_type name##_filter;
#include "list.h"
#undef FILTER

const vxg_filter_type *const vxg_builtin_filters[] = {
#define FILTER(name) &name##_filter,
#include "list.h"
    NULL};
#undef FILTER
#undef FAMILY

const char *const vxg_builtin_families[] = {
#define FAMILY(name) #name,
#define FILTER(name) NULL,
#include "list.h"
};
