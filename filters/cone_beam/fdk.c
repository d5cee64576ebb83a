/* Feldkamp, Davis and Kress's reconstruction. An inner pipeline weights and filters a batch of
 * views at a time, and each batch is added to the volume, so no memory grows with the number of
 * views. A stack that is on the host is uploaded batch by batch, while the device works on the one
 * before. */
#include "ramp.h"
#include "voxel_driven.h"
#include "weighting.h"

static vxg_filter *add_weights(vxg_job *job, vxg_pipeline *inner, const char *name,
                               vxg_filter *input)
{
    vxg_filter *filter = vxg_add(inner, name, input);
    vxg_job_forward(job, "geometry", filter, "geometry");
    vxg_job_forward(job, "angular_gap_threshold", filter, "angular_gap_threshold");
    return filter;
}

/* Returns the last filter. */
static vxg_filter *add_filtering(vxg_job *job, vxg_pipeline *inner, vxg_filter *stack)
{
    if (vxg_job_integer(job, "displaced_detector"))
        stack = add_weights(job, inner, "displaced_detector", stack);
    stack = add_weights(job, inner, "parker_short_scan", stack);
    vxg_job_forward(job, "displaced_detector", stack, "displaced_detector");
    stack = vxg_add(inner, "fft_ramp", add_weights(job, inner, "fdk_weight_projection", stack));
    for (const vxg_parameter *one = PARAMETERS(RAMP_PARAMETERS); one->name; one++)
        vxg_job_forward(job, one->name, stack, one->name);
    return stack;
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (check_stack(job, vxg_job_input_info(job, 0)) != VXG_OK ||
        choose_volume_grid(job, 1) != VXG_OK)
        return vxg_last_status();
    vxg_filter **filtered = vxg_job_state(job);
    *filtered = add_filtering(job, vxg_job_pipeline(job), vxg_job_source(job, 0));
    const vxg_info *stack = vxg_output_info(*filtered, 0);
    return stack ? check_voxel_driven(job, stack) : vxg_last_status();
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    take_views_in_slabs(job);
    return vxg_job_input_info(job, 1) ? vxg_job_request_around(job, 1, NULL) : VXG_OK;
}

static vxg_status reconstruct(vxg_job *job)
{
    bool on_device = vxg_job_on_device(job);
    vxg_filter *filtered = *(vxg_filter **)vxg_job_state(job);
    vxg_slab views = views_of_call(job);
    bool has_addend = vxg_job_input_info(job, 1) != NULL;
    back_projector projector = {.job = job, .on_device = on_device, .is_weighted = true};
    projector.adds = has_addend || !views.is_first;
    vxg_job_source(job, 0);
    projector.volume =
        has_addend ? vxg_job_in_place(job, 1, 0, VXG_F32) : vxg_job_output(job, 0, VXG_F32);
    const vxg_info *stack = projector.volume ? vxg_output_info(filtered, 0) : NULL;
    if (!stack)
        return vxg_last_status();

    /* The last batch overlaps the one before, so that all have one size and share their buffers. */
    int64_t batch = smaller(views.count, views_in_a_batch(stack));
    int64_t size[3] = {stack->size[0], stack->size[1], batch};
    for (int64_t done = 0; done < views.count && vxg_job_status(job) == VXG_OK; done += batch) {
        int64_t first = views.first + done, count = smaller(batch, views.count - done);
        vxg_job_stage(job, (double)done / (double)views.count,
                      (double)(done + count) / (double)views.count);
        if (vxg_update_region(filtered, (int64_t[3]){0, 0, first + count - batch}, size) != VXG_OK)
            return vxg_last_status();
        voxel_back_project(&projector, vxg_job_view(job, vxg_output(filtered, 0), VXG_F32),
                           batch - count, first, count);
    }
    return vxg_job_status(job);
}

const vxg_filter_type fdk_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fdk",
    .help = "Reconstructs a volume from the line integrals of a full, short or half-fan scan.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(GEOMETRY, OUTPUT_GRID, RAMP_PARAMETERS, ANGULAR_GAP_THRESHOLD,
                             DISPLACED_DETECTOR),
    .generate_output_information = generate_output_information,
    .example = "geometry=orbit:views=9 size=19,18,17 displaced_detector=0",
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = reconstruct,
    .gpu_generate_data = reconstruct,
    .state_size = sizeof(vxg_filter *),
    .tolerance = 1e-4,
};
