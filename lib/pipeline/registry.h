/* The kinds of filter that the process knows by name. */
#ifndef PIPELINE_REGISTRY_H
#define PIPELINE_REGISTRY_H

#include <voxgraft/registry.h>

/* The one list of built-in filters, in filters/. It ends with NULL. */
extern const vxg_filter_type *const vxg_builtin_filters[];
/* That list again: the name of each family, and then NULL for each of its filters. */
extern const char *const vxg_builtin_families[];

/* Fails, naming the fault, unless the engine can work with the descriptor. */
vxg_status check_filter_type(const vxg_filter_type *type);
bool is_built_in(const vxg_filter_type *type);
bool is_registered(const vxg_filter_type *type);

#endif
