/* A filter's parameter values. */
#ifndef PIPELINE_PARAMETERS_H
#define PIPELINE_PARAMETERS_H

#include "pipeline/graph.h"

vxg_status parameters_init(vxg_filter *filter);
void parameters_free(vxg_filter *filter);

/* The position in the table; -1, and no message, if there is none. */
int parameter_position(const vxg_filter_type *type, const char *name);
/* The error for an unknown name suggests the nearest one. */
vxg_status parameter_find(const vxg_filter *filter, const char *name, int *position);
/* These check and set a value, without ending what the parameter follows. */
vxg_status parameter_store(vxg_filter *filter, int position, int count, const number *values);
vxg_status parameter_store_object(vxg_filter *filter, int position, vxg_object *object);
vxg_status parameter_store_column(vxg_filter *filter, int position, const vxg_column *column);

/* Takes over the name. With NULL for both, the parameter follows nothing. */
void parameter_follow(parameter_value *value, vxg_filter *from, char *result);
/* Brings a value that follows a measurement to the host now, if it is pending. */
vxg_status parameter_fetch(vxg_filter *filter, int position);
/* Gives a parameter the value that it has in another filter of the same type, or unsets it. */
vxg_status parameter_take(vxg_filter *to, const vxg_filter *from, int position);
/* Sets the parameter `name` of `to` as one of `from` is, unless that is unset. */
vxg_status parameter_copy(vxg_filter *to, const char *name, const vxg_filter *from, int position);

#endif
