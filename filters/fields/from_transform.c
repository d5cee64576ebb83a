/* The field that displaces each point of a grid as a transform does. */
#include "fields/field.h"

#include <voxgraft/body.h>
#include <voxgraft/transform.h>

#include <string.h>

VXG_BODY(displace, (const vxg_point_map *transform), {
    double point[VXG_AXES] = {0};
    FOR_AXES (axis)
        point[axis] = POINT(axis);
    vxg_map_point(transform, point);
    FOR_AXES (axis)
        OUT(0, axis, point[axis] - POINT(axis));
});

/* Without a loop over the transform's stages, this is vector code on the host. */
VXG_BODY(displace_linearly, (const double *matrix, const double *offset), {
    FOR_AXES (row) {
        double moved = offset[row];
        FOR_AXES (axis)
            moved += matrix[VXG_AXES * row + axis] * POINT(axis);
        OUT(0, row, moved - POINT(row));
}
});

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_object *transform = vxg_job_object(job, "transform");
    const vxg_transform_stage *first = vxg_transform_stages(transform);
    if (!first)
        return vxg_job_status(job);
    int dimension = vxg_transform_dimension(transform);
    const vxg_info *reference = vxg_job_input_info(job, 0);
    if (reference && reference->dimension != dimension)
        return vxg_fail(VXG_ERROR_MISMATCH, "transform has the dimension %d and in0 has %d",
                        dimension, reference->dimension);
    vxg_info grid = reference ? *reference : plain_grid(dimension, 64);
    vxg_info *out = vxg_job_output_info(job, 0);
    if (vxg_type_is_integer(out->type))
        return vxg_fail(VXG_ERROR_ARGUMENT, "output_pixel_type=%s must be f32 or f64",
                        vxg_type_name(out->type));
    out->components = out->dimension = dimension;
    memcpy(out->size, grid.size, sizeof out->size);
    if (vxg_job_count(job, "size"))
        vxg_job_integers(job, "size", dimension, out->size);
    vxg_traversal *traversal = vxg_job_traversal(job);
    if (traversal && !first->image) {
        traversal->body = &displace_linearly;
        vxg_job_set_argument(job, "matrix", VXG_AXES * VXG_AXES, first->affine.matrix[0]);
        vxg_job_set_argument(job, "offset", VXG_AXES, first->affine.offset);
    }
    return set_output_geometry(job, &grid);
}

const vxg_filter_type transform_to_displacement_field_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "transform_to_displacement_field",
    .help = "The displacement field of a transform. A reference grid may be at in0.",
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .output_type = VXG_F64,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS(
        {"transform", VXG_OBJECT, .object_type = &vxg_transform_type,
         .help = "A transform file, or @filter."},
        {"size", VXG_INTEGER, VXG_PER_AXIS | VXG_OPTIONAL, .range = ANY_SIZE,
         .help = "The output's size, in voxels; by default that of in0, or 64."},
        OUTPUT_GEOMETRY,
        {"output_pixel_type", VXG_PIXEL_TYPE, VXG_OPTIONAL, .help = "f32, or by default f64."}),
    .generate_output_information = generate_output_information,
    .traversal = VXG_TRAVERSAL(&displace, .components = VXG_ONE_PER_AXIS, .real = VXG_F64),
    .example = "transform=@t , make_transform euler parameters=0.1,0,0.5,1,2,3 name=t\n"
               "size=7,6,5 transform=@t , bspline_transform name=t " EXAMPLE_FIELD,
};
