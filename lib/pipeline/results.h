/* Reading what a filter has computed. */
#ifndef PIPELINE_RESULTS_H
#define PIPELINE_RESULTS_H

#include "pipeline/graph.h"

typedef enum result_kind { A_MEASUREMENT, AN_OBJECT, A_COLUMN } result_kind;

/* Descriptors do not list their columns, so any other name counts as one. */
result_kind kind_of_result(const vxg_filter *filter, const char *name);
/* The filter itself, or the last one inside a composite that has a result of that name. */
vxg_status measurer_of(vxg_filter *filter, const char *name, vxg_filter **measurer);

/* The position among the descriptor's measurements. */
vxg_status measurement_find(const vxg_filter *filter, const char *name, int *position);
vxg_status measurement_read(vxg_filter *measurer, const char *name, double *value);

/* The position among the descriptor's objects; -1, and no message, if there is none. */
int object_position(const vxg_filter *filter, const char *name);
/* Finds the one object that has this name and type. NULL stands for any. */
vxg_status object_find(const vxg_filter *filter, const char *name, const vxg_object_type *type,
                       int *position);
vxg_status object_read(const vxg_filter *measurer, const char *name, vxg_object **object);

/* Whether a filter inside a composite writes something, or measures what the composite reports. */
bool is_purpose_of_composite(const vxg_filter *inner);

#endif
