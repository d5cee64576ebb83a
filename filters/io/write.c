/* Writes an image file. What the format cannot hold is refused before any work is done. */
#include "family.h"

enum { PART_BYTES_PER_THREAD = 8 << 20 };

static const vxg_parameter parameters[] = {
    {.name = "path", .kind = VXG_TEXT, .help = "the file; its extension picks the format"},
    {.name = "compress", .kind = VXG_BOOLEAN, .initial = "false", .help = "compress the voxels"},
    {.name = "compression_level",
     .kind = VXG_INTEGER,
     .flags = VXG_OPTIONAL,
     .range = "[1, 9]",
     .help = "compress at this level: 1 is quickest, and 9 gives the smallest file; by default 2"},
    {0},
};

static vxg_status generate_output_information(vxg_job *job)
{
    unsigned flags = vxg_job_integer(job, "compress") ? VXG_WRITE_COMPRESSED : 0;
    if (vxg_job_count(job, "compression_level"))
        flags |= VXG_WRITE_LEVEL(vxg_job_integer(job, "compression_level"));
    return vxg_job_will_write(job, vxg_job_text(job, "path"), flags);
}

/* Large scalar images go in parts, for progress and cancellation. Formats that store components
 * one after another would have to sort such parts. */
static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *input = vxg_job_input(job, 0, VXG_ANY_TYPE);
    vxg_writer *writer = vxg_job_writer(job);
    if (!input || !writer)
        return vxg_job_status(job);
    vxg_slab slab = vxg_job_slab(job);
    int64_t slice_bytes = input->samples / slab.count * (int64_t)vxg_type_size(input->type);
    int64_t part_bytes = (int64_t)vxg_job_threads(job) * PART_BYTES_PER_THREAD;
    int64_t part = input->info->components == 1 ? part_bytes / slice_bytes + 1 : slab.count;
    vxg_status status = VXG_OK;
    for (int64_t done = 0; done < slab.count && status == VXG_OK; done += part) {
        status = vxg_job_progress(job, (double)done / (double)slab.count);
        if (status == VXG_OK)
            status = vxg_writer_write(writer, slab.first + done, smaller(part, slab.count - done),
                                      (const char *)input->read + done * slice_bytes);
    }
    return status;
}

const vxg_filter_type write_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "write",
    .help = "Writes an image file, and replaces an earlier one only when the new one is complete",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .parameters = parameters,
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = vxg_job_take_slabs,
    .generate_data = generate_data,
    .example = "path=image.mha",
};
