/* Reads an image file, or the piece of it that is asked for. */
#include <voxgraft/file.h>
#include <voxgraft/filter.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLAB_BYTES = 256 << 20 };

typedef struct reader {
    vxg_file *file;
} reader;

static const vxg_parameter parameters[] = {
    {.name = "path",
     .kind = VXG_TEXT,
     .help = "a file, a Zarr store, a DICOM folder, DICOM files on a line each, or numbered files "
             "such as "
             "slice%03d.png"},
    {.name = "series",
     .kind = VXG_TEXT,
     .flags = VXG_OPTIONAL,
     .help = "in a DICOM folder: the series' number in the list, its description or its UID; in an "
             "OME-TIFF: the image's number or name"},
    {.name = "numbers",
     .kind = VXG_INTEGER,
     .flags = VXG_OPTIONAL | VXG_LIST,
     .range = "[0, inf)",
     .help = "of numbered files: the first and the last; by default all that are there"},
    {.name = "size",
     .kind = VXG_INTEGER,
     .flags = VXG_OPTIONAL | VXG_LIST,
     .range = "[1, inf)",
     .help = "of a raw file: the voxels along each axis"},
    {.name = "pixel_type", .kind = VXG_PIXEL_TYPE, .flags = VXG_OPTIONAL, .help = "of a raw file"},
    {.name = "components",
     .kind = VXG_INTEGER,
     .flags = VXG_OPTIONAL,
     .range = "[1, inf)",
     .help = "of a raw file; by default 1"},
    {.name = "header_size",
     .kind = VXG_INTEGER,
     .flags = VXG_OPTIONAL,
     .range = "[-1, inf)",
     .help = "of a raw file: the bytes to skip, or -1 if the voxels are its last bytes"},
    {.name = "big_endian",
     .kind = VXG_BOOLEAN,
     .flags = VXG_OPTIONAL,
     .help = "of a raw file; by default false"},
    {.name = "spacing",
     .kind = VXG_REAL,
     .flags = VXG_OPTIONAL | VXG_PER_AXIS,
     .range = "(0, inf)",
     .help = "in place of the file's"},
    {.name = "origin",
     .kind = VXG_REAL,
     .flags = VXG_OPTIONAL | VXG_PER_AXIS,
     .help = "in place of the file's"},
    {.name = "direction",
     .kind = VXG_REAL,
     .flags = VXG_OPTIONAL | VXG_LIST,
     .help = "in place of the file's: the matrix, row by row"},
    {.name = "dataset",
     .kind = VXG_TEXT,
     .flags = VXG_OPTIONAL,
     .help = "in an HDF5 file with several arrays: the path of one, such as exchange/data"},
    {.name = "level",
     .kind = VXG_INTEGER,
     .initial = "0",
     .range = "[0, inf)",
     .help = "of an OME-Zarr pyramid; 0 is the finest"},
    {.name = "volume",
     .kind = VXG_INTEGER,
     .flags = VXG_OPTIONAL,
     .range = "[0, inf)",
     .help =
         "of DICOM with several images in each place: which one; by default all, as a fourth axis"},
    {.name = "resample",
     .kind = VXG_BOOLEAN,
     .initial = "false",
     .help = "of DICOM: interpolate uneven slices, at the step of spacing or else their narrowest"},
    {0},
};

static int64_t integer_or(vxg_job *job, const char *parameter, int64_t otherwise)
{
    return vxg_job_count(job, parameter) ? vxg_job_integer(job, parameter) : otherwise;
}

static bool describes_raw_file(vxg_job *job)
{
    return vxg_job_count(job, "size") || vxg_job_count(job, "pixel_type") ||
           vxg_job_count(job, "components") || vxg_job_count(job, "header_size") ||
           vxg_job_count(job, "big_endian");
}

/* A spacing says where uneven slices are to go, or at which step they are resampled. */
static void treat_uneven_slices(vxg_job *job, vxg_file_options *options)
{
    int count = vxg_job_count(job, "spacing");
    double spacing[VXG_AXES];
    options->uneven = vxg_job_integer(job, "resample") ? VXG_UNEVEN_RESAMPLED
                      : count                          ? VXG_UNEVEN_STACKED
                                                       : VXG_UNEVEN_REFUSED;
    if (options->uneven == VXG_UNEVEN_RESAMPLED && count > 0 && count <= VXG_AXES &&
        vxg_job_reals(job, "spacing", count, spacing) == VXG_OK)
        options->slice_step = spacing[count > 2 ? 2 : 0];
}

/* A file that has the very name counts first. */
static vxg_file *open_path_or_lines(const char *path, const vxg_file_options *options)
{
    if (!strchr(path, '\n') || access(path, F_OK) == 0)
        return vxg_file_open_with(path, options);
    char *lines = strdup(path), *rest = NULL;
    const char **paths = calloc(strlen(path) / 2 + 2, sizeof *paths);
    vxg_file *file = NULL;
    if (lines && paths) {
        for (size_t i = 0; (paths[i] = strtok_r(i ? NULL : lines, "\n", &rest));)
            i++;
        file = vxg_file_open_list(paths, options);
    } else {
        vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    }
    free(paths);
    free(lines);
    return file;
}

static vxg_status open_file(vxg_job *job, vxg_file **file)
{
    vxg_info raw = VXG_INFO(.type = (vxg_type)integer_or(job, "pixel_type", VXG_ANY_TYPE),
                            .dimension = vxg_job_count(job, "size"),
                            .components = integer_or(job, "components", 1));
    vxg_file_options options = VXG_FILE_OPTIONS(.series = vxg_job_text(job, "series"),
                                                .raw_offset = integer_or(job, "header_size", 0),
                                                .raw_big_endian = integer_or(job, "big_endian", 0));
    options.dataset = vxg_job_text(job, "dataset");
    if (describes_raw_file(job)) {
        if (!raw.type || raw.dimension < 1 || raw.dimension > VXG_AXES)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "a raw file needs a pixel_type, and a size of 1 to %d values",
                            VXG_AXES);
        vxg_job_integers(job, "size", raw.dimension, raw.size);
        options.raw = &raw;
    }
    options.level = vxg_job_integer(job, "level");
    int64_t numbers[2];
    if (vxg_job_count(job, "numbers")) {
        vxg_job_integers(job, "numbers", 2, numbers);
        options.numbers = numbers;
    }
    int64_t volume = integer_or(job, "volume", -1);
    options.volume = volume < 0 ? NULL : &volume;
    treat_uneven_slices(job, &options);
    if (vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);
    *file = open_path_or_lines(vxg_job_text(job, "path"), &options);
    return *file ? VXG_OK : vxg_last_status();
}

static void replace_geometry(vxg_job *job, vxg_info *info)
{
    int n = info->dimension;
    double matrix[VXG_AXES * VXG_AXES];
    if (vxg_job_count(job, "spacing"))
        vxg_job_reals(job, "spacing", n, info->spacing);
    if (vxg_job_count(job, "origin"))
        vxg_job_reals(job, "origin", n, info->origin);
    if (vxg_job_count(job, "direction") && vxg_job_reals(job, "direction", n * n, matrix) == VXG_OK)
        for (int i = 0; i < n * n; i++)
            info->direction[i / n][i % n] = matrix[i];
}

static vxg_status generate_output_information(vxg_job *job)
{
    reader *self = vxg_job_state(job);
    vxg_file_close(self->file);
    self->file = NULL;
    vxg_status status = open_file(job, &self->file);
    if (status != VXG_OK)
        return status;
    vxg_info *info = vxg_job_output_info(job, 0);
    *info = *vxg_file_info(self->file);
    replace_geometry(job, info);
    vxg_job_set_metadata(job, 0, vxg_file_metadata(self->file));
    vxg_file_suspend(self->file);
    return vxg_job_status(job);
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

/* Large scalar volumes come in slabs, for progress and cancellation. For other images, some formats
 * would have to decode the file anew for each slab. */
static vxg_status read_slabs(vxg_job *job, vxg_file *file, const vxg_view *output)
{
    int last = output->info->dimension - 1;
    int64_t first = output->region.index[last], count = output->region.size[last];
    int64_t slice_bytes = output->samples / count * (int64_t)vxg_type_size(output->type);
    int64_t slab =
        last >= 2 && output->info->components == 1 ? SLAB_BYTES / slice_bytes + 1 : count;
    vxg_status status = VXG_OK;
    for (int64_t done = 0; done < count && status == VXG_OK; done += slab) {
        status = vxg_job_progress(job, (double)done / (double)count);
        if (status == VXG_OK)
            status = vxg_file_read(file, first + done, slab < count - done ? slab : count - done,
                                   (char *)output->write + done * slice_bytes);
    }
    return status;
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
    if (output->samples == count * slice_samples) {
        vxg_status status = read_slabs(job, self->file, output);
        if (count == output->info->size[last]) /* so that one update can read thousands of files */
            vxg_file_suspend(self->file);
        return status;
    }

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

static void end_update(void *state)
{
    vxg_file_suspend(((reader *)state)->file);
}

static bool is_outdated(void *state)
{
    const reader *self = state;
    return !self->file || vxg_file_changed(self->file);
}

const vxg_filter_type read_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "read",
    .help = "Reads an image from a file, a DICOM folder or numbered files",
    .outputs = 1,
    .parameters = parameters,
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .state_size = sizeof(reader),
    .free_state = free_state,
    .is_outdated = is_outdated,
    .end_update = end_update,
    .example = "path=image.mha",
};
