/* The flood works on heights and labels of 32 bits, so wider ones are replaced by their ranks. */
#include "labels/connectivity.h"
#include "watersheds/flood.h"

static vxg_status run_pass(vxg_job *job, const flood *self, flood_pass pass)
{
    ENSURE(vxg_job_status(job));
    return vxg_job_on_device(job) ? flood_pass_on_device(job, self, pass)
                                  : flood_pass_on_host(job, self, pass);
}

/* Wide keys are sorted on the way. */
static const vxg_view *narrowed(vxg_job *job, flood *self, const vxg_view *keys)
{
    if (!keys || keys->type == VXG_U32)
        return keys;
    const vxg_view *order = vxg_job_scratch(job, VXG_U32, keys->samples);
    const vxg_view *ranks = vxg_job_scratch(job, VXG_U32, keys->samples);
    const vxg_view *ranked = vxg_job_scratch(job, VXG_U32, keys->samples);
    self->values = scratch_memory(job, VXG_U64, keys->samples + 1);
    if (vxg_job_sort(job, VXG_RISING, keys, NULL, keys, order, NULL) != VXG_OK)
        return NULL;
    self->sorted = keys->read;
    self->order = order->read;
    self->ranks = ranks->write;
    self->ranked = ranked->write;
    run_pass(job, self, MARK_RANKS);
    vxg_job_scan(job, VXG_INCLUSIVE, ranks, ranks, NULL);
    run_pass(job, self, GIVE_RANKS);
    return ranked;
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    flood self = {grid_of(job, vxg_job_integer(job, "fully_connected")),
                  .has_lines = (int)vxg_job_integer(job, "mark_watershed_line"),
                  .waters = scratch_memory(job, VXG_U64, 2 * vxg_info_samples(info))};
    key_code as_they_are = {.all = code_of(vxg_job_input_info(job, 1)->type, VXG_RISING).all};
    const vxg_view *heights = narrowed(
        job, &self,
        load_keys(job, vxg_job_input(job, 0, VXG_ANY_TYPE), code_of(info->type, VXG_RISING)));
    const vxg_view *markers = load_keys(job, vxg_job_input(job, 1, VXG_ANY_TYPE), as_they_are);
    const vxg_view *labels = narrowed(job, &self, markers);
    if (!heights || !labels)
        return vxg_job_status(job);
    self.heights = heights->write;
    self.labels = labels->write;
    self.wide_labels = markers->write;
    if (self.has_lines)
        run_pass(job, &self, SINK_MARKERS);
    ENSURE(vxg_job_status(job));
    ENSURE(vxg_job_on_device(job) ? flood_on_device(job, &self, heights)
                                  : flood_on_host(job, &self, heights));
    run_pass(job, &self, TAKE_LABELS);
    if (labels != markers)
        run_pass(job, &self, WIDEN_LABELS);
    return store_keys(job, markers, as_they_are, vxg_job_output(job, 0, VXG_ANY_TYPE));
}

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 1)->type;
    if (!vxg_type_is_integer(type))
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the markers in1 are %s, but labels are integers. The relief is in0",
                        vxg_type_name(type));
    vxg_job_output_info(job, 0)->type = type;
    return check_relief_size(job);
}

const vxg_filter_type morphological_watershed_from_markers_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "morphological_watershed_from_markers",
    .help = "Floods in0 from the labels of in1 that are not 0, and gives each its basin.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_FUSES,
    .dimensions = FLOODED_DIMENSIONS,
    .parameters = PARAMETERS(MARK_WATERSHED_LINE, FULLY_CONNECTED),
    .generate_output_information = generate_output_information,
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = "in1=@markers , @in0 ! expression a>90?a:0 output_pixel_type=u8 name=markers",
};
