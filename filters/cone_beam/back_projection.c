/* Spreads a stack of projections back over a volume, which is new or starts as in1. */
#include "joseph.h"
#include "voxel_driven.h"

enum { VOXEL, FDK, JOSEPH };

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *stack = vxg_job_input_info(job, 0);
    if (check_stack(job, stack) != VXG_OK || choose_volume_grid(job, 1) != VXG_OK)
        return vxg_last_status();
    return vxg_job_integer(job, "method") == JOSEPH ? VXG_OK : check_voxel_driven(job, stack);
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    for (int axis = 0; axis < 3 && vxg_job_integer(job, "method") == JOSEPH; axis++)
        vxg_job_take_whole_axis(job, axis);
    take_views_in_slabs(job);
    return vxg_job_input_info(job, 1) ? vxg_job_request_around(job, 1, NULL) : VXG_OK;
}

static vxg_status back_project(vxg_job *job)
{
    bool on_device = vxg_job_on_device(job);
    vxg_slab views = views_of_call(job);
    bool has_addend = vxg_job_input_info(job, 1) != NULL, adds = has_addend || !views.is_first;
    int64_t method = vxg_job_integer(job, "method");
    const vxg_view *stack = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *volume =
        has_addend ? vxg_job_in_place(job, 1, 0, VXG_F32) : vxg_job_output(job, 0, VXG_F32);
    if (!stack || !volume)
        return vxg_job_status(job);
    if (method == JOSEPH)
        return on_device ? joseph_back_project_on_device(job, stack, volume, adds)
                         : joseph_back_project_on_host(job, stack, volume, adds);

    back_projector projector = {.job = job,
                                .volume = volume,
                                .on_device = on_device,
                                .is_weighted = method == FDK,
                                .adds = adds};
    int64_t batch = views_in_a_batch(stack->info);
    for (int64_t done = 0; done < views.count; done += batch) {
        int64_t count = smaller(batch, views.count - done);
        vxg_job_stage(job, (double)done / (double)views.count,
                      (double)(done + count) / (double)views.count);
        voxel_back_project(&projector, stack, done, views.first + done, count);
    }
    return vxg_job_status(job);
}

const vxg_filter_type back_projection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "back_projection",
    .help = "Spreads projections back over a volume, adding to in1 if that is connected.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters =
        PARAMETERS(GEOMETRY,
                   {"method", VXG_CHOICE, 0, "voxel", "voxel|fdk|joseph",
                    .help = "Each voxel samples the projections; the same with FDK's weights; or "
                            "the exact adjoint of forward_projection."},
                   OUTPUT_GRID),
    .generate_output_information = generate_output_information,
    .example = "geometry=orbit:views=9 size=19,18,17\n"
               "geometry=orbit:views=9 size=19,18,17 method=joseph",
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = back_project,
    .gpu_generate_data = back_project,
    .tolerance = 1e-4,
};
