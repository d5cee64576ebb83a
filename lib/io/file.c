/* The public functions that read image files, and what all formats share. */
#include "io/format.h"

#include "core/compatibility.h"
#include "core/error.h"
#include "core/info.h"
#include "io/pattern.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

struct file_stamp {
    char *path;
    struct stat seen;
};

/* File times advance in ticks of some milliseconds, and a second write in the tick of the first
 * would go unnoticed. So a file that has just been written is read in the next tick. */
static void outwait_tick(struct timespec written)
{
    const int64_t longest_tick = 20000000;
    struct timespec now, pause = {.tv_nsec = 250000};
    while (clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 &&
           llabs((long long)written.tv_sec - now.tv_sec) <= 1) {
        int64_t ahead = (written.tv_sec - now.tv_sec) * 1000000000 + written.tv_nsec - now.tv_nsec;
        if (ahead < 0 || ahead > longest_tick)
            return;
        nanosleep(&pause, NULL);
    }
}

vxg_status file_watch(vxg_file *file, const char *path)
{
    file_stamp stamp = {0};
    if (stat(path, &stamp.seen) != 0)
        return system_failure("cannot open", path);
    outwait_tick(stamp.seen.st_ctim);
    TRY(LIST_ADD(file->stamps, stamp));
    char **copy = &file->stamps.items[file->stamps.count - 1].path;
    *copy = strdup(path);
    return *copy ? VXG_OK : error_no_memory();
}

vxg_status file_take_watches(vxg_file *file, vxg_file *from)
{
    for (; from->stamps.count > 0; from->stamps.count--)
        TRY(LIST_ADD(file->stamps, from->stamps.items[from->stamps.count - 1]));
    return VXG_OK;
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool vxg_file_changed(const vxg_file *file)
{
    for (int i = 0; file && i < file->stamps.count; i++) {
        const struct stat *seen = &file->stamps.items[i].seen;
        struct stat now;
        if (stat(file->stamps.items[i].path, &now) != 0 || now.st_dev != seen->st_dev ||
            now.st_ino != seen->st_ino || now.st_size != seen->st_size ||
            !same_time(now.st_mtim, seen->st_mtim) || !same_time(now.st_ctim, seen->st_ctim))
            return true;
    }
    return false;
}

size_t file_slice_bytes(const vxg_file *file)
{
    return vxg_info_bytes(&file->info) / (size_t)file->info.size[file->info.dimension - 1];
}

vxg_status file_require_same_layout(const vxg_info *expected, const vxg_info *found)
{
    if (expected->type == found->type && expected->components == found->components &&
        memcmp(expected->size, found->size, sizeof found->size) == 0)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_IO, "it holds %s, where %s is expected", info_format(found).text,
                    info_format(expected).text);
}

/* ---- Reading ---- */

/* A file that has the name counts first, so "25%dose.mha" is a pattern only as a last resort. */
static vxg_status interpret_name(vxg_file *file, bool *is_series)
{
    if (is_pattern(file->path)) {
        *is_series = !path_exists(file->path);
        return VXG_OK;
    }
    char *plain = path_printf("%s", file->path);
    if (!plain)
        return VXG_ERROR_MEMORY;
    pattern_unescape(plain);
    *is_series = could_be_pattern(file->path) && !path_exists(plain);
    free(*is_series ? plain : file->path);
    file->path = *is_series ? file->path : plain;
    return VXG_OK;
}

static vxg_status choose_format(vxg_file *file)
{
    const vxg_file_options *options = &file->options;
    bool is_series = false;
    TRY(interpret_name(file, &is_series));
    if (options->numbers && !is_series)
        return vxg_fail(VXG_ERROR_ARGUMENT, "numbers are for a series, such as slice%%03d.png");
    if (options->series && !path_is_folder(file->path) &&
        (is_series || !format_has_series(file->path)))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "a series can be picked only from a DICOM folder or an OME-TIFF");
    if (!is_series)
        TRY(file_watch(file, file->path));
    file->format = is_series      ? &series_format
                   : options->raw ? &raw_format
                                  : format_for_reading(file->path);
    if (file->format && options->dataset && !is_series && file->format != &hdf5_format)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a dataset can be picked only from an HDF5 file");
    if (file->format && options->level != 0 && file->format != &zarr_format)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a level can be picked only from an OME-Zarr store");
    return file->format ? VXG_OK : vxg_last_status();
}

static vxg_status choose_format_of_list(vxg_file *file)
{
    if (file->options.numbers || file->options.raw)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a list holds DICOM files, not raw or numbered ones");
    file->format = format_of_dicom();
    return file->format ? VXG_OK : vxg_last_status();
}

static vxg_status check_dicom_options(const vxg_file *file)
{
    const vxg_file_options *options = &file->options;
    if (!format_is_dicom(file->format) &&
        (options->volume || options->uneven == VXG_UNEVEN_RESAMPLED || options->slice_step != 0))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "only of a DICOM file, folder or list can a volume be picked, or the "
                        "slices be resampled");
    return VXG_OK;
}

static vxg_status open_with_format(vxg_file *file)
{
    if (file->format->state_size && !(file->state = calloc(1, file->format->state_size)))
        return error_no_memory();
    if (file->format->open)
        return file->format->open(file);
    input *from = input_open(file->path);
    vxg_status status = from ? file->format->read_header(file, from) : vxg_last_status();
    input_close(from);
    return status;
}

/* A header is replaced before its data file. So if it is still there, the two belong together. */
static vxg_status check_header_stays(const vxg_file *file, int header_stamps)
{
    for (int i = 0; i < header_stamps; i++) {
        const file_stamp *stamp = &file->stamps.items[i];
        struct stat now;
        if (stat(stamp->path, &now) != 0 || now.st_ino != stamp->seen.st_ino ||
            !same_time(now.st_mtim, stamp->seen.st_mtim))
            return vxg_fail(VXG_ERROR_IO, "the file has changed while its header was read");
    }
    return VXG_OK;
}

static vxg_status read_header(vxg_file *file, const vxg_file_options *options)
{
    if (options)
        TRY(CHECK_STRUCT("the vxg_file_options", options));
    file->options = options ? *options : VXG_FILE_OPTIONS();
    file->info.struct_size = sizeof file->info;
    TRY(file->listed ? choose_format_of_list(file) : choose_format(file));
    TRY(check_dicom_options(file));
    file->version = path_version(file->path);
    TRY(open_with_format(file));
    if (info_accept(&file->info, &file->info) != VXG_OK)
        return vxg_fail(VXG_ERROR_IO, "%s", vxg_last_error());
    if (file->stored.paths.count == 0)
        return VXG_OK;
    int header_stamps = file->stamps.count;
    for (int part = 0; part < file->stored.paths.count; part++)
        TRY(file_watch(file, file->stored.paths.items[part]));
    TRY(stored_prepare(&file->stored, &file->info));
    return check_header_stays(file, header_stamps);
}

static vxg_file *file_new(const char *path)
{
    vxg_file *file = calloc(1, sizeof *file);
    if (file && (file->path = strdup(path)))
        return file;
    free(file);
    error_no_memory();
    return NULL;
}

vxg_status file_list_data(const file_format *format, const char *header, path_list *paths)
{
    vxg_file *file = file_new(header);
    if (!file)
        return VXG_ERROR_MEMORY;
    file->format = format;
    vxg_status status = open_with_format(file);
    if (status == VXG_OK) {
        *paths = file->stored.paths;
        file->stored.paths = (path_list){0};
    }
    vxg_file_close(file);
    return status == VXG_ERROR_MEMORY ? status : VXG_OK;
}

vxg_file *vxg_file_open(const char *path)
{
    return vxg_file_open_with(path, NULL);
}

static vxg_file *open_path(const char *path, const vxg_file_options *options, bool is_numbered)
{
    vxg_file *file = file_new(path);
    if (!file)
        return error_no_handle();
    file->is_numbered = is_numbered;
    if (read_header(file, options) == VXG_OK)
        return file;
    blame_file(path);
    vxg_file_close(file);
    return error_no_handle();
}

vxg_file *vxg_file_open_with(const char *path, const vxg_file_options *options)
{
    if (path)
        return open_path(path, options, false);
    error_null("vxg_file_open", "path");
    return error_no_handle();
}

vxg_file *file_open_numbered(const char *path, const vxg_file_options *options)
{
    return open_path(path, options, true);
}

vxg_file *vxg_file_open_list(const char *const *paths, const vxg_file_options *options)
{
    if (!paths || !*paths) {
        vxg_fail(VXG_ERROR_ARGUMENT, "the list of files is empty");
        return error_no_handle();
    }
    vxg_file *file = file_new(*paths);
    if (!file)
        return error_no_handle();
    file->listed = paths;
    if (read_header(file, options) == VXG_OK)
        return file;
    vxg_file_close(file);
    return error_no_handle();
}

void vxg_file_close(vxg_file *file)
{
    if (!file)
        return;
    if (file->state && file->format->close)
        file->format->close(file->state);
    free(file->state);
    vxg_metadata_unref(file->metadata);
    output_free(file->decoded_rows);
    stored_free(&file->stored);
    for (int i = 0; i < file->stamps.count; i++)
        free(file->stamps.items[i].path);
    free(file->stamps.items);
    free(file->path);
    free(file);
}

void vxg_file_suspend(vxg_file *file)
{
    if (!file)
        return;
    if (file->format->suspend)
        file->format->suspend(file->state);
    stored_suspend(&file->stored);
    output_free(file->decoded_rows);
    file->decoded_rows = NULL;
    file->pieces_read = 0;
}

const vxg_info *vxg_file_info(const vxg_file *file)
{
    return file ? &file->info : NULL;
}

const vxg_metadata *vxg_file_metadata(const vxg_file *file)
{
    return file ? file->metadata : NULL;
}

vxg_status vxg_file_read(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    if (!file || !voxels)
        return error_null(__func__, file ? "voxels" : "file");
    int64_t slices = file->info.size[file->info.dimension - 1];
    if (first < 0 || count < 1 || count > slices - first)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "'%s' has %" PRId64 " slices, so %" PRId64 " cannot be read from %" PRId64,
                        file->path, slices, count, first);

    vxg_status status = file->format->read
                            ? file->format->read(file, first, count, voxels)
                            : stored_read_slices(&file->stored, &file->info, first, count, voxels);
    return status == VXG_OK ? VXG_OK : blame_file(file->path);
}

/* ---- Writing ---- */

vxg_status require_one_slice(const char *format, const vxg_info *info, int64_t longest_side)
{
    if (info->size[2] > 1 || info->size[3] > 1)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "%s holds one slice, not %s: put %%03d in the name for a file per slice, "
                        "or use preview",
                        format, info_format(info).text);
    if (info->size[0] > longest_side || info->size[1] > longest_side)
        return vxg_fail(VXG_ERROR_MISMATCH, "%s holds up to %" PRId64 " pixels a side, not %s",
                        format, longest_side, info_format(info).text);
    return VXG_OK;
}

vxg_status layout_make(const write_request *request, file_layout *layout)
{
    *layout = (file_layout){.levels = request->levels, .big_endian = HOST_IS_BIG_ENDIAN};
    return format_for_writing(request->path)->lay_out(request, layout);
}

void layout_free(file_layout *layout)
{
    free(layout->header_path);
    free(layout->data_path);
}

vxg_status layout_detach(file_layout *layout, const char *path, const char *extension)
{
    layout->data_extension = extension;
    layout->header_path = path_printf("%s", path);
    return layout->header_path ? VXG_OK : VXG_ERROR_MEMORY;
}
