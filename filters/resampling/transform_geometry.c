/* Puts the voxels where `resample` would show them, by changing the grid alone. */
#include "grid/geometry.h"
#include "hooks.h"

#include <voxgraft/transform.h>

#include <math.h>

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    const vxg_object *transform = vxg_job_object(job, "transform");
    const vxg_transform_stage *first = vxg_transform_stages(transform);
    if (!first)
        return vxg_job_status(job);
    const int axes = vxg_transform_dimension(transform);
    if (axes != smaller(out->dimension, 3))
        return vxg_fail(VXG_ERROR_MISMATCH, "transform has the dimension %d and in0 has %d", axes,
                        out->dimension);
    if (first->image)
        return vxg_fail(VXG_ERROR_ARGUMENT, "transform must be linear: use resample for this one");
    vxg_object *inverse = vxg_transform_inverse(transform);
    if (!inverse)
        return vxg_last_status();
    vxg_affine to_point = vxg_affine_index_to_point(out);
    to_point = vxg_affine_compose(&vxg_transform_stages(inverse)->affine, &to_point);
    vxg_object_unref(inverse);
    for (int axis = 0; axis < axes; axis++) {
        out->origin[axis] = to_point.offset[axis];
        out->spacing[axis] = 0;
        for (int row = 0; row < axes; row++)
            out->spacing[axis] = hypot(out->spacing[axis], to_point.matrix[row][axis]);
        for (int row = 0; row < axes; row++)
            out->direction[row][axis] = to_point.matrix[row][axis] / out->spacing[axis];
    }
    return VXG_OK;
}

static vxg_status graft_input(vxg_job *job)
{
    return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
}

const vxg_filter_type transform_geometry_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "transform_geometry",
    .help = "Moves the image as resample would, by changing its grid and not its voxels.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .dimensions = VXG_BIT(2) | VXG_BIT(3) | VXG_BIT(4),
    .parameters = PARAMETERS({"transform", VXG_OBJECT, .object_type = &vxg_transform_type,
                              .help = "A linear one, from the output's points to the input's."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = request_the_piece,
    .generate_data = graft_input,
    .gpu_generate_data = graft_input,
    .example = "transform=@t , make_transform euler parameters=0.1,0,0.5,1,2,3 name=t",
};
