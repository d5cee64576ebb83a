/* Most builds of HDF5 are not thread-safe, so one lock is held for each call of the module. */
#include "io/hdf5/file.h"

#include "core/error.h"
#include "core/lock.h"
#include "core/region.h"
#include "io/input.h"
#include "io/modules.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Chunks that were never written take no room, so a small file may hold this much. */
enum { TRUSTED_BYTES = 256 << 20 };

struct hdf5_file {
    hdf5_handle *handle;
    /* A new file goes to one of these two. */
    text *memory;
    output *disk;
    hdf5_sink sink;
    int64_t written_end;
    saved_error failure;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const hdf5_module *_Atomic module;

static vxg_status load(void)
{
    if (!HAVE_HDF5)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "this build lacks HDF5 files: install the package "
                                               "libhdf5-dev and build again");
    const hdf5_module *loaded = module;
    if (!loaded && !(loaded = module_load(HDF5_MODULE_FILE, MODULE_SYMBOL(HDF5_MODULE_SYMBOL),
                                          "HDF5", "its library (libhdf5-dev)")))
        return vxg_last_status();
    module = loaded;
    return VXG_OK;
}

static const hdf5_module *enter(void)
{
    lock_take(&lock);
    module->enter();
    return module;
}

static void leave_quietly(void)
{
    module->leave();
    lock_release(&lock);
}

/* As in leave(enter()->function(...), "what failed"). */
static vxg_status leave(bool succeeded, const char *subject)
{
    const char *cause = module->leave();
    vxg_status status = succeeded ? VXG_OK
                                  : vxg_fail(VXG_ERROR_IO, "%s: %s", subject,
                                             *cause ? cause : "HDF5 gives no reason");
    lock_release(&lock);
    return status;
}

static bool add_to_text(void *to, const char *bytes, size_t count)
{
    text_add_bytes(to, bytes, count);
    return text_status(to) == VXG_OK;
}

static bool add_to_paths(void *to, const char *bytes, size_t count)
{
    return path_list_take(to, path_printf("%.*s", (int)count, bytes)) == VXG_OK;
}

/* ---- Reading ---- */

static vxg_status allocate(hdf5_file **file)
{
    TRY(load());
    *file = calloc(1, sizeof **file);
    return *file ? VXG_OK : error_no_memory();
}

vxg_status hdf5_open(const char *path, hdf5_file **file)
{
    TRY(allocate(file));
    /* This refuses a pipe, for which HDF5 would wait. */
    TRY(input_file_start(path, (char[1]){0}, 1, &(size_t){0}));
    return leave(enter()->open(path, &(*file)->handle), "the file is truncated, in use or no HDF5");
}

void hdf5_close(hdf5_file *file)
{
    if (file && file->handle) {
        /* What is still written may fail, and must not hide why the file is abandoned. */
        saved_error cause = {0};
        error_save(&cause, vxg_last_status());
        enter()->close(file->handle);
        leave_quietly();
        error_restore(&cause);
    }
    free(file);
}

vxg_status hdf5_list(hdf5_file *file, const char *group, path_list *paths)
{
    return leave(enter()->list(file->handle, group, add_to_paths, paths),
                 "cannot list its datasets");
}

bool hdf5_has(hdf5_file *file, hdf5_name name)
{
    bool is_there = enter()->has(file->handle, name);
    leave_quietly();
    return is_there;
}

vxg_status hdf5_count_members(hdf5_file *file, const char *group, int64_t *count)
{
    return leave(enter()->count_members(file->handle, group, count), group);
}

static const char *subject(hdf5_name name)
{
    return name.attribute ? name.attribute : name.path;
}

vxg_status hdf5_describe(hdf5_file *file, hdf5_name name, hdf5_array *array)
{
    return leave(enter()->describe(file->handle, name, array), subject(name));
}

vxg_status hdf5_check_storage(hdf5_file *file, const char *path, const hdf5_array *array,
                              hdf5_storage *storage)
{
    TRY(leave(enter()->find_storage(file->handle, path, storage), path));
    double chunk = 1;
    for (int axis = 0; axis < array->rank; axis++)
        chunk *= (double)storage->chunk[axis];
    double promised = fmax((double)array->count, chunk) * (double)array->value_bytes;
    if (promised > TRUSTED_BYTES && promised > (double)storage->bytes * BEST_DEFLATE_RATIO)
        return vxg_fail(VXG_ERROR_IO,
                        "the file is truncated, or was never filled: %s calls for %.0f bytes, but "
                        "only %" PRId64 " are stored",
                        path, promised, storage->bytes);
    return VXG_OK;
}

vxg_status hdf5_read_reals(hdf5_file *file, hdf5_name name, int64_t most, double **values,
                           int64_t *count)
{
    hdf5_array array;
    hdf5_storage storage = {.bytes = 1};
    TRY(hdf5_describe(file, name, &array));
    if (!array.type || array.is_complex)
        return vxg_fail(VXG_ERROR_IO, "%s holds no real numbers", subject(name));
    if (array.count > most)
        return vxg_fail(VXG_ERROR_IO, "%s has over %" PRId64 " values", subject(name), most);
    if (!name.attribute)
        TRY(hdf5_check_storage(file, name.path, &array, &storage));
    if (array.count > storage.bytes * BEST_DEFLATE_RATIO)
        return vxg_fail(VXG_ERROR_IO, "the file is truncated: the values of %s were not written",
                        subject(name));
    double *read = calloc((size_t)array.count + 1, sizeof *read);
    if (!read)
        return error_no_memory();
    vxg_status status = leave(enter()->read_reals(file->handle, name, read), subject(name));
    if (status != VXG_OK) {
        free(read);
        return status;
    }
    *values = read;
    *count = array.count;
    return VXG_OK;
}

vxg_status hdf5_read_text(hdf5_file *file, hdf5_name name, text *to)
{
    hdf5_array array;
    TRY(hdf5_describe(file, name, &array));
    if (!array.is_text || array.count != 1 || array.value_bytes > LONGEST_HEADER)
        return vxg_fail(VXG_ERROR_IO, "%s is not one string of up to %d MiB", subject(name),
                        LONGEST_HEADER >> 20);
    return leave(enter()->read_text(file->handle, name, add_to_text, to), subject(name));
}

vxg_status hdf5_open_voxels(hdf5_file *file, const char *path)
{
    return leave(enter()->open_voxels(file->handle, path), path);
}

vxg_status hdf5_read_voxels(hdf5_file *file, const int64_t *start, const int64_t *size,
                            void *voxels)
{
    return leave(enter()->read_voxels(file->handle, start, size, voxels), "cannot read the voxels");
}

/* ---- Writing ---- */

static vxg_status lengthen(text *bytes, int64_t length)
{
    static const char zeros[4096];
    while (!bytes->failed && (int64_t)bytes->length < length)
        text_add_bytes(bytes, zeros,
                       (size_t)min_i64(sizeof zeros, length - (int64_t)bytes->length));
    return text_status(bytes);
}

static void write_bytes(void *data, int64_t offset, const void *bytes, size_t count)
{
    hdf5_file *file = data;
    if (file->failure.status != VXG_OK)
        return;
    int64_t end = offset + (int64_t)count;
    if (error_save(&file->failure, file->disk ? output_write_at(file->disk, offset, bytes, count)
                                              : lengthen(file->memory, end)) != VXG_OK)
        return;
    if (!file->disk)
        memcpy(file->memory->characters + offset, bytes, count);
    file->written_end = max_i64(file->written_end, end);
}

static void read_bytes(void *data, int64_t offset, void *bytes, size_t count)
{
    hdf5_file *file = data;
    memset(bytes, 0, count);
    int64_t there = min_i64((int64_t)count, file->written_end - offset);
    if (there > 0 && file->disk)
        error_save(&file->failure, output_read_at(file->disk, offset, bytes, (size_t)there));
    else if (there > 0)
        memcpy(bytes, file->memory->characters + offset, (size_t)there);
}

static vxg_status leave_writing(const hdf5_file *file, bool succeeded)
{
    vxg_status status = leave(succeeded, "cannot write");
    return file->failure.status != VXG_OK ? error_restore(&file->failure) : status;
}

static vxg_status create(text *memory, output *disk, hdf5_file **file)
{
    TRY(allocate(file));
    hdf5_file *self = *file;
    self->memory = memory;
    self->disk = disk;
    self->sink = (hdf5_sink){.write = write_bytes, .read = read_bytes, .data = self};
    return leave_writing(self, enter()->create(&self->sink, &self->handle));
}

vxg_status hdf5_create(output *to, hdf5_file **file)
{
    return create(NULL, to, file);
}

vxg_status hdf5_create_in_memory(text *to, hdf5_file **file)
{
    return create(to, NULL, file);
}

vxg_status hdf5_write_group(hdf5_file *file, const char *path)
{
    return leave_writing(file, enter()->write_group(file->handle, path));
}

vxg_status hdf5_write_numbers(hdf5_file *file, const char *path, const hdf5_array *array,
                              const void *values)
{
    return leave_writing(file, enter()->write_numbers(file->handle, path, array, values));
}

vxg_status hdf5_write_text(hdf5_file *file, const char *path, const char *value)
{
    return leave_writing(file, enter()->write_text(file->handle, path, value));
}

vxg_status hdf5_start_chunks(hdf5_file *file, const char *path, const hdf5_array *array,
                             const int64_t *chunk)
{
    return leave_writing(file, enter()->start_chunks(file->handle, path, array, chunk));
}

vxg_status hdf5_write_chunk(hdf5_file *file, const int64_t index[HDF5_MOST_AXES],
                            const text *stream)
{
    return leave_writing(
        file, enter()->write_chunk(file->handle, index, stream->characters, stream->length));
}

static vxg_status close_handle(hdf5_file *file)
{
    hdf5_handle *handle = file->handle;
    file->handle = NULL;
    return leave_writing(file, enter()->close(handle));
}

vxg_status hdf5_finish(hdf5_file *file)
{
    TRY(close_handle(file));
    return file->disk ? output_resize(file->disk, file->sink.size)
                      : lengthen(file->memory, file->sink.size);
}

vxg_status hdf5_finish_as_header(hdf5_file *file, const char *path, const hdf5_array *array)
{
    int64_t offset = 0;
    TRY(leave_writing(file, enter()->reserve_voxels(file->handle, path, array, &offset)));
    TRY(close_handle(file));
    if (file->sink.size - offset != array->count * (int64_t)vxg_type_size(array->type))
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "this release of HDF5 does not put the voxels last: use compress=1");
    text_truncate(file->memory, (size_t)offset);
    return VXG_OK;
}
