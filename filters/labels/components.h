/* The work behind the steps of connectivity.h, on each processor. */
#ifndef FILTERS_LABELS_COMPONENTS_H
#define FILTERS_LABELS_COMPONENTS_H

#include "family.h"

#include "kernels/labels/run_graph.h"

typedef struct components {
    run_graph graph;
    const vxg_view *mask, *out;
    const vxg_view *object_count; /* if the components are to be numbered */

    /* Otherwise `value` goes to those that are reached in any of three ways. */
    int64_t value;
    const vxg_view *seeds; /* offsets of voxels */
    const vxg_view *markers;
    bool is_from_border;
} components;

vxg_status paint_components_on_host(vxg_job *job, const components *self);
vxg_status paint_components_on_device(vxg_job *job, const components *self);

#endif
