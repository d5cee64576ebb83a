/* What the filters on displacement fields share. A field has a component for each axis, and leads
 * from a voxel's point to another, in millimetres. */
#ifndef FILTERS_FIELDS_FIELD_H
#define FILTERS_FIELDS_FIELD_H

#include "grid/geometry.h"

#include <inttypes.h>

#define TAKES_A_FIELD .types = VXG_FLOAT_TYPES, .dimensions = VXG_BIT(2) | VXG_BIT(3)

/* Ends an example, to give it a smooth field with steps of up to a voxel. */
#define EXAMPLE_FIELD                                                                              \
    "in0=@field , constant size=13,11,9 ! expression "                                             \
    "'per_axis(sum(index) * (20 - index) * 0.002)' name=field"

/* With a spacing of 1, the origin at 0 and the axes of space. */
static inline vxg_info plain_grid(int dimension, int64_t size)
{
    vxg_info grid = VXG_INFO(.dimension = dimension);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        grid.size[axis] = axis < dimension ? size : 1;
        grid.spacing[axis] = grid.direction[axis][axis] = 1;
    }
    return grid;
}

/* An input that is not connected passes. */
static inline vxg_status require_field(vxg_job *job, int input)
{
    const vxg_info *field = vxg_job_input_info(job, input);
    if (!field || field->components == field->dimension)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH,
                    "in%d must have a component for each of its %d axes, and has %" PRId64, input,
                    field->dimension, field->components);
}

static inline vxg_status require_fields(vxg_job *job)
{
    return require_field(job, 0) == VXG_OK ? require_field(job, 1) : vxg_last_status();
}

#endif
