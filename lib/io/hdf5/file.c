/* Most builds of HDF5 are not thread-safe, so one lock is held for each call of the module. */
#include "io/hdf5/file.h"

#include "core/error.h"
#include "core/lock.h"
#include "io/input.h"
#include "io/modules.h"

#include <inttypes.h>
#include <stdlib.h>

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

vxg_status hdf5_open(const char *path, hdf5_file **file)
{
    TRY(load());
    /* This refuses a pipe, for which HDF5 would wait. */
    TRY(input_file_start(path, (char[1]){0}, 1, &(size_t){0}));
    return leave(enter()->open(path, file), "the file is truncated, in use or no HDF5");
}

void hdf5_close(hdf5_file *file)
{
    if (!file)
        return;
    enter()->close(file);
    leave_quietly();
}

vxg_status hdf5_list(hdf5_file *file, path_list *paths)
{
    return leave(enter()->list(file, add_to_paths, paths), "cannot list its datasets");
}

bool hdf5_has(hdf5_file *file, hdf5_name name)
{
    bool is_there = enter()->has(file, name);
    leave_quietly();
    return is_there;
}

static const char *subject(hdf5_name name)
{
    return name.attribute ? name.attribute : name.path;
}

vxg_status hdf5_describe(hdf5_file *file, hdf5_name name, hdf5_array *array)
{
    return leave(enter()->describe(file, name, array), subject(name));
}

vxg_status hdf5_read_reals(hdf5_file *file, hdf5_name name, double **values, int64_t *count)
{
    hdf5_array array;
    TRY(hdf5_describe(file, name, &array));
    if (!array.type)
        return vxg_fail(VXG_ERROR_IO, "%s holds no numbers", subject(name));
    if ((double)array.count * (double)array.value_bytes >
        (double)array.stored_bytes * BEST_DEFLATE_RATIO)
        return vxg_fail(VXG_ERROR_IO,
                        "the file is truncated: %s promises %" PRId64 " numbers in %" PRId64
                        " bytes",
                        subject(name), array.count, array.stored_bytes);
    double *read = calloc((size_t)array.count + 1, sizeof *read);
    if (!read)
        return error_no_memory();
    vxg_status status = leave(enter()->read_reals(file, name, read), subject(name));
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
    return leave(enter()->read_text(file, name, add_to_text, to), subject(name));
}

vxg_status hdf5_create(hdf5_file **file)
{
    TRY(load());
    return leave(enter()->create(file), "cannot write");
}

vxg_status hdf5_write_numbers(hdf5_file *file, const char *path, const hdf5_array *array,
                              const void *values)
{
    return leave(enter()->write_numbers(file, path, array, values), "cannot write");
}

vxg_status hdf5_write_text(hdf5_file *file, const char *path, const char *value)
{
    return leave(enter()->write_text(file, path, value), "cannot write");
}

vxg_status hdf5_bytes(hdf5_file *file, text *to)
{
    return leave(enter()->image(file, add_to_text, to), "cannot write");
}
