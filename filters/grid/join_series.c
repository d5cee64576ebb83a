/* Images of one grid, stacked along a new last axis. */
#include "parts.h"

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    for (int input = 1; input < vxg_job_inputs(job); input++) {
        if (!vxg_job_input_info(job, input))
            return vxg_fail(VXG_ERROR_ARGUMENT, "in%d is not connected", input);
        if (require_same_components(job, input) != VXG_OK)
            return vxg_last_status();
    }
    int axis = out->dimension++;
    out->size[axis] = vxg_job_inputs(job);
    out->spacing[axis] = vxg_job_real(job, "spacing");
    out->origin[axis] = vxg_job_real(job, "origin");
    return VXG_OK;
}

static bool find_part(vxg_job *job, int input, index_map *map, vxg_region *part)
{
    const vxg_region *piece = vxg_job_region(job);
    int axis = vxg_job_input_info(job, 0)->dimension;
    *map = index_map_identity();
    map->start[axis] = -input;
    *part = *piece;
    part->index[axis] = input;
    part->size[axis] = 1;
    return input >= piece->index[axis] && input < piece->index[axis] + piece->size[axis];
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return request_parts(job, find_part);
}

static vxg_status join(vxg_job *job)
{
    const vxg_region *piece = vxg_job_region(job);
    int axis = vxg_job_input_info(job, 0)->dimension;
    if (piece->size[axis] == 1)
        return vxg_graft_image(job, 0, vxg_job_input_image(job, (int)piece->index[axis]));
    return copy_parts(job, find_part, vxg_job_output(job, 0, VXG_ANY_TYPE));
}

const vxg_filter_type join_series_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "join_series",
    .help = "Stacks its inputs along a new axis.",
    .inputs = 1,
    .optional_inputs = VXG_MAX_INPUTS - 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS(
        {"origin", VXG_REAL, 0, "0", "(-inf, inf)", .help = "The origin on the new axis."},
        {"spacing", VXG_REAL, 0, "1", "(0, inf)", .help = "The spacing on the new axis."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = join,
    .gpu_generate_data = join,
    .example = "spacing=2.5",
};
