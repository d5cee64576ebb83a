/* Writes an image file. What the format cannot hold is refused before any work is done. */
#include <voxgraft/filter.h>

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

const vxg_filter_type write_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "write",
    .help = "Writes an image file, and replaces an earlier one only when the new one is complete",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .parameters = parameters,
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = vxg_job_take_slabs,
    .generate_data = vxg_job_write_input,
    .example = "path=image.mha",
};
