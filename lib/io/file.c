/* The public functions on image files, and what all formats share. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "io/output.h"
#include "io/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct file_stamp {
    char *path;
    struct stat seen;
};

vxg_status file_watch(vxg_file *file, const char *path)
{
    file_stamp stamp = {0};
    if (stat(path, &stamp.seen) != 0)
        return system_failure("cannot open", path);
    TRY(LIST_ADD(file->stamps, stamp));
    char **copy = &file->stamps.items[file->stamps.count - 1].path;
    *copy = strdup(path);
    return *copy ? VXG_OK : error_no_memory();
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

static vxg_status read_header(vxg_file *file)
{
    TRY(file_watch(file, file->path));
    file->format = format_for_reading(file->path);
    if (!file->format)
        return vxg_last_status();
    if (file->format->state_size && !(file->state = calloc(1, file->format->state_size)))
        return error_no_memory();
    TRY(file->format->open(file));
    if (info_accept(&file->info, &file->info) != VXG_OK)
        return vxg_fail(VXG_ERROR_IO, "%s", vxg_last_error());
    if (file->stored.paths.count == 0)
        return VXG_OK;
    for (int part = 0; part < file->stored.paths.count; part++)
        TRY(file_watch(file, file->stored.paths.items[part]));
    return stored_prepare(&file->stored, &file->info);
}

vxg_file *vxg_file_open(const char *path)
{
    if (!path) {
        error_null(__func__, "path");
        return error_no_handle();
    }
    vxg_file *file = calloc(1, sizeof *file);
    if (!file || !(file->path = strdup(path))) {
        free(file);
        error_no_memory();
        return error_no_handle();
    }
    file->info.struct_size = sizeof file->info;
    if (read_header(file) == VXG_OK)
        return file;
    blame_file(path);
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
    stored_free(&file->stored);
    for (int i = 0; i < file->stamps.count; i++)
        free(file->stamps.items[i].path);
    free(file->stamps.items);
    free(file->path);
    free(file);
}

const vxg_info *vxg_file_info(const vxg_file *file)
{
    return file ? &file->info : NULL;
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
    int64_t samples = vxg_info_samples(&file->info) / slices;
    vxg_status status = file->format->read
                            ? file->format->read(file, first, count, voxels)
                            : stored_read(&file->stored, first * samples, count * samples, voxels);
    return status == VXG_OK ? VXG_OK : blame_file(file->path);
}

static vxg_status check_then_write(write_request *request, const vxg_info *info, unsigned flags)
{
    if (flags & ~(unsigned)VXG_WRITE_COMPRESSED)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the flags %#x are unknown", flags);
    request->compress = flags & VXG_WRITE_COMPRESSED;
    TRY(info_accept(&request->info, info));
    const file_format *format = format_for_writing(request->path);
    if (!format)
        return vxg_last_status();
    if (format->check_write)
        TRY(format->check_write(request));
    TRY(output_check(request->path));
    return request->voxels ? format->write(request) : VXG_OK;
}

vxg_status vxg_file_check_write(const char *path, const vxg_info *info, unsigned flags)
{
    if (!path)
        return error_null(__func__, "path");
    write_request request = {.path = path};
    return check_then_write(&request, info, flags) == VXG_OK ? VXG_OK : blame_file(path);
}

vxg_status vxg_file_write(const char *path, const vxg_info *info, const void *voxels,
                          unsigned flags)
{
    if (!path || !voxels)
        return error_null(__func__, path ? "voxels" : "path");
    write_request request = {.path = path, .voxels = voxels};
    return check_then_write(&request, info, flags) == VXG_OK ? VXG_OK : blame_file(path);
}
