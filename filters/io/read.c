/* Reads an image file, or the piece of it that is asked for. */
#include <voxgraft/file.h>
#include <voxgraft/filter.h>

#include <string.h>

typedef struct reader {
    vxg_file *file;
} reader;

static const vxg_parameter parameters[] = {
    {.name = "path", .kind = VXG_TEXT, .help = "the file"},
    {0},
};

static vxg_status generate_output_information(vxg_job *job)
{
    reader *self = vxg_job_state(job);
    vxg_file_close(self->file);
    self->file = vxg_file_open(vxg_job_text(job, "path"));
    if (!self->file)
        return vxg_last_status();
    *vxg_job_output_info(job, 0) = *vxg_file_info(self->file);
    return VXG_OK;
}

/* There is no input. Having this hook says that any piece can be read. */
static vxg_status generate_input_requested_region(vxg_job *job)
{
    (void)job;
    return VXG_OK;
}

/* Copies the rows of one whole slice that lie in the output, and returns where they end. */
static char *crop_slice(const char *slice, const vxg_view *output, char *to)
{
    const vxg_info *info = output->info;
    const vxg_region *box = &output->region;
    size_t voxel_bytes = (size_t)info->components * vxg_type_size(info->type);
    size_t row_bytes = (size_t)box->size[0] * voxel_bytes;
    int64_t first_z = info->dimension > 3 ? box->index[2] : 0;
    int64_t first_y = info->dimension > 2 ? box->index[1] : 0;
    int64_t end_z = first_z + (info->dimension > 3 ? box->size[2] : 1);
    int64_t end_y = first_y + (info->dimension > 2 ? box->size[1] : 1);
    for (int64_t z = first_z; z < end_z; z++)
        for (int64_t y = first_y; y < end_y; y++, to += row_bytes) {
            int64_t voxel = (z * info->size[1] + y) * info->size[0] + box->index[0];
            memcpy(to, slice + (size_t)voxel * voxel_bytes, row_bytes);
        }
    return to;
}

static vxg_status generate_data(vxg_job *job)
{
    reader *self = vxg_job_state(job);
    const vxg_view *output = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!output)
        return vxg_job_status(job);
    int last = output->info->dimension - 1;
    int64_t first = output->region.index[last], count = output->region.size[last];
    int64_t slice_samples = vxg_info_samples(output->info) / output->info->size[last];
    if (output->samples == count * slice_samples)
        return vxg_file_read(self->file, first, count, output->write);

    const vxg_view *slice = vxg_job_scratch(job, output->type, slice_samples);
    vxg_status status = vxg_job_status(job);
    char *to = output->write;
    for (int64_t i = 0; i < count && status == VXG_OK; i++) {
        status = vxg_file_read(self->file, first + i, 1, slice->write);
        if (status == VXG_OK) {
            to = crop_slice(slice->write, output, to);
            status = vxg_job_progress(job, (double)(i + 1) / (double)count);
        }
    }
    return status;
}

static void free_state(void *state)
{
    vxg_file_close(((reader *)state)->file);
}

static bool is_outdated(void *state)
{
    const reader *self = state;
    return !self->file || vxg_file_changed(self->file);
}

const vxg_filter_type read_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "read",
    .help = "Reads an image file",
    .outputs = 1,
    .parameters = parameters,
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .state_size = sizeof(reader),
    .free_state = free_state,
    .is_outdated = is_outdated,
};
