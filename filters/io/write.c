/* Writes an image file. What the format cannot hold is refused before any work is done. */
#include <voxgraft/file.h>
#include <voxgraft/filter.h>

static const vxg_parameter parameters[] = {
    {.name = "path", .kind = VXG_TEXT, .help = "the file; its extension picks the format"},
    {.name = "compress", .kind = VXG_BOOLEAN, .initial = "false", .help = "compress the voxels"},
    {0},
};

static unsigned write_flags(vxg_job *job)
{
    return vxg_job_integer(job, "compress") ? VXG_WRITE_COMPRESSED : 0;
}

static vxg_status generate_output_information(vxg_job *job)
{
    return vxg_job_will_write(job, vxg_job_text(job, "path"), write_flags(job));
}

static void close_writer(void *state)
{
    vxg_writer **writer = state;
    vxg_writer_free(*writer);
    *writer = NULL;
}

static vxg_status generate_data(vxg_job *job)
{
    vxg_writer **writer = vxg_job_state(job);
    vxg_slab slab = vxg_job_slab(job);
    const vxg_view *input = vxg_job_input(job, 0, VXG_ANY_TYPE);
    if (!input)
        return vxg_job_status(job);
    if (slab.is_first)
        *writer =
            vxg_writer_new(vxg_job_text(job, "path"), input->info, write_flags(job), slab.shared);
    vxg_status status = *writer ? vxg_writer_write(*writer, slab.first, slab.count, input->read)
                                : vxg_last_status();
    if (status != VXG_OK || !slab.is_last)
        return status;
    status = vxg_writer_commit(*writer);
    close_writer(writer);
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
    .state_size = sizeof(vxg_writer *),
    .abandon_slabs = close_writer,
    .example = "path=image.mha",
};
