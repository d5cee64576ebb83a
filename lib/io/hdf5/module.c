/* The HDF5 module: all calls into libhdf5. */
#include "io/hdf5/module.h"

#include <hdf5.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_HELD = 32, MOST_DATASETS = 1 << 16 };

struct hdf5_file {
    hid_t id;
};

/* ---- A call from the library ---- */

static struct {
    hid_t held[MOST_HELD];
    int held_count;
    char cause[256];
    H5E_auto2_t printer; /* the program's, which may use HDF5 itself */
    void *printer_data;
} call;

__attribute__((format(printf, 1, 2))) static bool fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!call.cause[0])
        vsnprintf(call.cause, sizeof call.cause, format, arguments);
    va_end(arguments);
    return false;
}

static herr_t note_innermost(unsigned depth, const H5E_error2_t *error, void *data)
{
    (void)depth, (void)data;
    fail("%s", error->desc);
    return 1;
}

/* HDF5 calls this where it would print its errors. */
static herr_t note_errors(hid_t stack, void *data)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_innermost, data);
}

static void enter(void)
{
    call.cause[0] = '\0';
    H5Eget_auto2(H5E_DEFAULT, &call.printer, &call.printer_data);
    H5Eset_auto2(H5E_DEFAULT, note_errors, NULL);
}

static const char *leave(void)
{
    while (call.held_count > 0)
        H5Idec_ref(call.held[--call.held_count]);
    H5Eset_auto2(H5E_DEFAULT, call.printer, call.printer_data);
    return call.cause;
}

/* Has `leave` close the object. HDF5 refuses the identifier of one that could not be made, so a
 * failure shows in the next function that takes it. */
static hid_t held(hid_t id)
{
    if (id >= 0 && call.held_count < MOST_HELD)
        call.held[call.held_count++] = id;
    return id;
}

/* ---- Files ---- */

static bool wrap(hid_t id, hdf5_file **file)
{
    if (id < 0)
        return false;
    if (!(*file = calloc(1, sizeof **file))) {
        H5Fclose(id);
        return fail("out of host memory");
    }
    (*file)->id = id;
    return true;
}

static bool open_file(const char *path, hdf5_file **file)
{
    hid_t access = held(H5Pcreate(H5P_FILE_ACCESS));
    /* HDF5's lock keeps out a file that is being written. Some file systems have no locks. */
    return H5Pset_file_locking(access, true, true) >= 0 &&
           wrap(H5Fopen(path, H5F_ACC_RDONLY, access), file);
}

static bool create_file(hdf5_file **file)
{
    /* HDF5 tells files in memory apart by their names, and first looks for one on the disk. */
    static unsigned long serial;
    char name[48];
    snprintf(name, sizeof name, "/dev/null/voxgraft-%lu", serial++);
    hid_t access = held(H5Pcreate(H5P_FILE_ACCESS));
    return H5Pset_fapl_core(access, 1 << 16, false) >= 0 &&
           wrap(H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, access), file);
}

static bool file_image(hdf5_file *file, hdf5_receiver *receive, void *data)
{
    ssize_t size =
        H5Fflush(file->id, H5F_SCOPE_LOCAL) < 0 ? -1 : H5Fget_file_image(file->id, NULL, 0);
    if (size < 0)
        return false;
    char *bytes = malloc((size_t)size);
    bool ok = bytes && H5Fget_file_image(file->id, bytes, (size_t)size) == size &&
              receive(data, bytes, (size_t)size);
    free(bytes);
    return ok || fail("out of host memory");
}

static void close_file(hdf5_file *file)
{
    H5Fclose(file->id);
    free(file);
}

/* ---- Finding datasets ---- */

typedef struct listing {
    hdf5_receiver *receive;
    void *data;
    int count;
} listing;

static herr_t list_link(hid_t root, const char *path, const H5L_info_t *link, void *data)
{
    listing *into = data;
    if (link->type == H5L_TYPE_SOFT)
        return 0;
    hid_t object = H5Oopen(root, path, H5P_DEFAULT);
    if (object < 0)
        return link->type == H5L_TYPE_HARD ? -1 : 0; /* another file need not be there */
    bool is_dataset = H5Iget_type(object) == H5I_DATASET;
    H5Oclose(object);
    if (is_dataset && ++into->count > MOST_DATASETS) {
        fail("the file has more than %d datasets", MOST_DATASETS);
        return -1;
    }
    return !is_dataset || into->receive(into->data, path, strlen(path)) ? 0 : -1;
}

static bool list_datasets(hdf5_file *file, hdf5_receiver *receive, void *data)
{
    return H5Lvisit(file->id, H5_INDEX_NAME, H5_ITER_INC, list_link,
                    &(listing){receive, data, 0}) >= 0;
}

static bool has(hdf5_file *file, hdf5_name name)
{
    hid_t object = held(H5Oopen(file->id, name.path, H5P_DEFAULT));
    return object >= 0 && (!name.attribute || H5Aexists(object, name.attribute) > 0);
}

/* ---- Reading ---- */

/* HDF5 has each function twice, for datasets and for attributes. */
typedef struct values {
    hid_t id, type, space;
    bool is_attribute;
} values;

static bool open_values(const hdf5_file *file, hdf5_name name, values *self)
{
    self->is_attribute = name.attribute != NULL;
    self->id = held(name.attribute ? H5Aopen_by_name(file->id, name.path, name.attribute,
                                                     H5P_DEFAULT, H5P_DEFAULT)
                                   : H5Dopen2(file->id, name.path, H5P_DEFAULT));
    self->type = held(name.attribute ? H5Aget_type(self->id) : H5Dget_type(self->id));
    self->space = held(name.attribute ? H5Aget_space(self->id) : H5Dget_space(self->id));
    return self->type >= 0 && self->space >= 0;
}

static bool read_values(const values *self, hid_t type, void *to)
{
    return (self->is_attribute ? H5Aread(self->id, type, to)
                               : H5Dread(self->id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, to)) >= 0;
}

static hid_t native_type(vxg_type type)
{
    const hid_t types[] = {
        [VXG_ANY_TYPE] = H5I_INVALID_HID, [VXG_U8] = H5T_NATIVE_UINT8,
        [VXG_I8] = H5T_NATIVE_INT8,       [VXG_U16] = H5T_NATIVE_UINT16,
        [VXG_I16] = H5T_NATIVE_INT16,     [VXG_U32] = H5T_NATIVE_UINT32,
        [VXG_I32] = H5T_NATIVE_INT32,     [VXG_U64] = H5T_NATIVE_UINT64,
        [VXG_I64] = H5T_NATIVE_INT64,     [VXG_F32] = H5T_NATIVE_FLOAT,
        [VXG_F64] = H5T_NATIVE_DOUBLE,
    };
    return types[type];
}

/* The narrowest that holds the values. h5py's booleans are an enumeration. */
static vxg_type pixel_type(hid_t type)
{
    if (H5Tget_class(type) == H5T_ENUM)
        type = held(H5Tget_super(type));
    size_t size = H5Tget_size(type);
    if (H5Tget_class(type) == H5T_FLOAT)
        return size <= 4 ? VXG_F32 : VXG_F64;
    if (H5Tget_class(type) != H5T_INTEGER || size > 8)
        return VXG_ANY_TYPE;
    vxg_type without_sign = size == 1   ? VXG_U8
                            : size == 2 ? VXG_U16
                            : size <= 4 ? VXG_U32
                                        : VXG_U64;
    return H5Tget_sign(type) == H5T_SGN_NONE ? without_sign : without_sign + 1;
}

static bool describe_values(const values *self, hdf5_array *array)
{
    hsize_t size[H5S_MAX_RANK];
    *array = (hdf5_array){
        .rank = H5Sget_simple_extent_dims(self->space, size, NULL),
        .count = H5Sget_simple_extent_type(self->space) != H5S_NULL,
        .type = pixel_type(self->type),
        .is_text = H5Tget_class(self->type) == H5T_STRING,
        .value_bytes = (int64_t)H5Tget_size(self->type),
        .stored_bytes = (int64_t)(self->is_attribute ? H5Aget_storage_size(self->id)
                                                     : H5Dget_storage_size(self->id)),
    };
    if (array->rank > HDF5_MOST_AXES)
        return fail("it has more than %d axes", HDF5_MOST_AXES);
    for (int axis = 0; axis < array->rank; axis++) {
        array->size[axis] = size[axis] > INT64_MAX ? INT64_MAX : (int64_t)size[axis];
        if (__builtin_mul_overflow(array->count, array->size[axis], &array->count))
            array->count = INT64_MAX;
    }
    hsize_t file_bytes = 0;
    if (H5Fget_filesize(held(H5Iget_file_id(self->id)), &file_bytes) < 0)
        return false;
    if ((hsize_t)array->stored_bytes > file_bytes)
        array->stored_bytes = (int64_t)file_bytes;
    return array->rank >= 0;
}

static bool describe(hdf5_file *file, hdf5_name name, hdf5_array *array)
{
    values found;
    return open_values(file, name, &found) && describe_values(&found, array);
}

static bool read_reals(hdf5_file *file, hdf5_name name, double *to)
{
    values found;
    return open_values(file, name, &found) && read_values(&found, H5T_NATIVE_DOUBLE, to);
}

static bool read_text(hdf5_file *file, hdf5_name name, hdf5_receiver *receive, void *data)
{
    values found;
    if (!open_values(file, name, &found))
        return false;
    bool ok = false;
    if (H5Tis_variable_str(found.type) > 0) {
        char *string = NULL;
        ok = read_values(&found, found.type, (void *)&string) &&
             (!string || receive(data, string, strlen(string)));
        H5free_memory(string);
    } else {
        size_t size = H5Tget_size(found.type);
        char *string = malloc(size);
        ok = string && read_values(&found, found.type, string) &&
             receive(data, string, strnlen(string, size));
        free(string);
    }
    return ok || fail("out of host memory");
}

/* ---- Writing ---- */

/* Also makes the groups on its path. It has no time stamp, so equal data give equal files. */
static hid_t create_dataset(const hdf5_file *file, const char *path, hid_t type,
                            const hdf5_array *array, hid_t layout)
{
    hsize_t size[HDF5_MOST_AXES];
    for (int axis = 0; axis < array->rank; axis++)
        size[axis] = (hsize_t)array->size[axis];
    hid_t links = held(H5Pcreate(H5P_LINK_CREATE));
    if (H5Pset_create_intermediate_group(links, true) < 0 ||
        H5Pset_obj_track_times(layout, false) < 0)
        return H5I_INVALID_HID;
    return held(H5Dcreate2(file->id, path, type, held(H5Screate_simple(array->rank, size, NULL)),
                           links, layout, H5P_DEFAULT));
}

static bool write_dataset(const hdf5_file *file, const char *path, hid_t type,
                          const hdf5_array *array, const void *from)
{
    hid_t dataset = create_dataset(file, path, type, array, held(H5Pcreate(H5P_DATASET_CREATE)));
    return H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, from) >= 0;
}

static bool write_numbers(hdf5_file *file, const char *path, const hdf5_array *array,
                          const void *from)
{
    return write_dataset(file, path, native_type(array->type), array, from);
}

static bool write_text(hdf5_file *file, const char *path, const char *value)
{
    hid_t type = held(H5Tcopy(H5T_C_S1));
    return H5Tset_size(type, H5T_VARIABLE) >= 0 &&
           write_dataset(file, path, type, &(hdf5_array){.rank = 1, .size = {1}},
                         (const void *)&value);
}

__attribute__((visibility("default"))) const hdf5_module HDF5_MODULE_SYMBOL = {
    .enter = enter,
    .leave = leave,
    .open = open_file,
    .create = create_file,
    .image = file_image,
    .close = close_file,
    .list = list_datasets,
    .has = has,
    .describe = describe,
    .read_reals = read_reals,
    .read_text = read_text,
    .write_numbers = write_numbers,
    .write_text = write_text,
};
