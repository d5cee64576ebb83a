/* The HDF5 module: the calls into libhdf5. */
#include "io/hdf5/driver.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_HELD = 32, MOST_DATASETS = 1 << 16 };

struct hdf5_handle {
    hid_t id;
    hid_t voxels; /* the dataset that is read or written by parts, or 0 */
};

/* ---- A call from the library ---- */

static struct {
    hid_t held[MOST_HELD];
    int held_count;
    char cause[512];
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

/* HDF5 loses track of its objects in a damaged file, and would complain of that at the exit. */
static void silence(void)
{
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

/* HDF5 calls this where it would print its errors. */
static herr_t note_errors(hid_t stack, void *data)
{
    static bool will_silence;
    will_silence = will_silence || atexit(silence) == 0;
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_innermost, data);
}

static void enter(void)
{
    call.cause[0] = '\0';
    H5Eget_auto2(H5E_DEFAULT, &call.printer, &call.printer_data);
    H5Eset_auto2(H5E_DEFAULT, note_errors, NULL);
}

static void release_down_to(int count)
{
    while (call.held_count > count)
        H5Idec_ref(call.held[--call.held_count]);
}

static const char *leave(void)
{
    release_down_to(0);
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

static bool wrap(hid_t id, hdf5_handle **file)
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

static hid_t open_to_read(const char *path)
{
    hid_t access = held(H5Pcreate(H5P_FILE_ACCESS));
    /* HDF5's lock keeps out a file that is being written. Some file systems have no locks. */
    return H5Pset_file_locking(access, true, true) < 0 ? H5I_INVALID_HID
                                                       : H5Fopen(path, H5F_ACC_RDONLY, access);
}

static bool open_file(const char *path, hdf5_handle **file)
{
    return wrap(open_to_read(path), file);
}

static bool create_file(hdf5_sink *sink, hdf5_handle **file)
{
    return wrap(driver_create_file(held(H5Pcreate(H5P_FILE_ACCESS)), sink), file);
}

static bool close_file(hdf5_handle *file)
{
    bool ok = file->voxels <= 0 || H5Dclose(file->voxels) >= 0;
    ok &= H5Fclose(file->id) >= 0;
    free(file);
    return ok;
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

static bool list_datasets(hdf5_handle *file, const char *group, hdf5_receiver *receive, void *data)
{
    return H5Lvisit(held(H5Gopen2(file->id, group, H5P_DEFAULT)), H5_INDEX_NAME, H5_ITER_INC,
                    list_link, &(listing){receive, data, 0}) >= 0;
}

static bool has(hdf5_handle *file, hdf5_name name)
{
    hid_t object = held(H5Oopen(file->id, name.path, H5P_DEFAULT));
    return object >= 0 && (!name.attribute || H5Aexists(object, name.attribute) > 0);
}

static bool count_members(hdf5_handle *file, const char *group, int64_t *count)
{
    H5G_info_t facts = {0};
    bool ok = H5Gget_info_by_name(file->id, group, &facts, H5P_DEFAULT) >= 0;
    *count = (int64_t)(facts.nlinks & INT64_MAX);
    return ok;
}

/* ---- Where the values lie ---- */

/* HDF5 gives zeros for what a virtual dataset's missing source would hold. */
static hid_t open_source(hid_t dataset, hid_t layout, size_t which)
{
    char own[PATH_MAX] = "", name[PATH_MAX] = "", inner[PATH_MAX] = "", beside[2 * PATH_MAX];
    if (H5Fget_name(dataset, own, sizeof own) < 0 ||
        H5Pget_virtual_filename(layout, which, name, sizeof name - 1) < 0 ||
        H5Pget_virtual_dsetname(layout, which, inner, sizeof inner - 1) < 0)
        return H5I_INVALID_HID;
    const char *slash = strrchr(own, '/');
    snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - own) : 0, own,
             *name == '/' ? strrchr(name, '/') + 1 : name);
    const char *path = *name == '/' && access(name, F_OK) == 0 ? name : beside;
    hid_t file = held(strcmp(name, ".") == 0 ? H5Iget_file_id(dataset) : open_to_read(path));
    hid_t source = held(H5Dopen2(file, inner, H5P_DEFAULT));
    if (source < 0) {
        call.cause[0] = '\0';
        fail("its source %s in '%s' is missing or truncated", inner, name);
    }
    return source;
}

static bool check_filters(hid_t layout)
{
    for (int i = 0, count = H5Pget_nfilters(layout); i < count; i++) {
        char name[40] = "";
        H5Z_filter_t filter =
            H5Pget_filter2(layout, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0) {
            call.cause[0] = '\0';
            return fail("it needs HDF5's filter %d \"%s\": put that plugin in $HDF5_PLUGIN_PATH, "
                        "or repack the file with gzip",
                        filter, name);
        }
    }
    return true;
}

static bool add_stored_bytes(hid_t dataset, hid_t layout, hdf5_storage *storage)
{
    if (H5Pget_layout(layout) == H5D_VIRTUAL)
        return fail("one virtual dataset is the source of another");
    /* HDF5 would take what is cut off those for zeros. */
    if (H5Pget_external_count(layout) > 0)
        return fail("its values lie in external raw files: read those, with size and pixel_type");
    hsize_t most = 0, bytes = H5Dget_storage_size(dataset);
    if (!check_filters(layout) || H5Fget_filesize(held(H5Iget_file_id(dataset)), &most) < 0)
        return false;
    storage->bytes += (int64_t)(bytes < most ? bytes : most);
    return true;
}

static bool find_storage(hdf5_handle *file, const char *path, hdf5_storage *storage)
{
    *storage = (hdf5_storage){0};
    hid_t dataset = held(H5Dopen2(file->id, path, H5P_DEFAULT));
    hid_t layout = held(H5Dget_create_plist(dataset));
    H5D_layout_t kind = H5Pget_layout(layout);
    hsize_t chunk[HDF5_MOST_AXES];
    int rank = kind == H5D_CHUNKED ? H5Pget_chunk(layout, HDF5_MOST_AXES, chunk) : 0;
    for (int axis = 0; axis < rank; axis++)
        storage->chunk[axis] = (int64_t)chunk[axis];
    storage->is_filtered = rank > 0 && storage->chunk[0] > 0 && H5Pget_nfilters(layout) > 0;
    if (kind != H5D_VIRTUAL)
        return kind != H5D_LAYOUT_ERROR && add_stored_bytes(dataset, layout, storage);
    size_t sources = 0;
    bool ok = H5Pget_virtual_count(layout, &sources) >= 0;
    int kept = call.held_count;
    for (size_t i = 0; ok && i < sources; i++, release_down_to(kept)) {
        hid_t source = open_source(dataset, layout, i);
        ok = source >= 0 && add_stored_bytes(source, held(H5Dget_create_plist(source)), storage);
    }
    return ok;
}

/* ---- Reading ---- */

/* HDF5 has each function twice, for datasets and for attributes. */
typedef struct values {
    hid_t id, type, space;
    bool is_attribute;
} values;

static bool open_values(const hdf5_handle *file, hdf5_name name, values *self)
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
    if (H5Tget_class(type) == H5T_ENUM) {
        if (H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "TRUE") >= 0)
            return VXG_U8;
        type = held(H5Tget_super(type));
    }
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

/* HDF5 has complex numbers as pairs of floats, whose names differ between h5py and MATLAB. */
static const char *const *names_of_parts(hid_t type)
{
    static const char *const names[][2] = {{"r", "i"}, {"real", "imag"}};
    if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2 ||
        H5Tget_member_class(type, 0) != H5T_FLOAT || H5Tget_member_class(type, 1) != H5T_FLOAT)
        return NULL;
    char *first = H5Tget_member_name(type, 0), *second = H5Tget_member_name(type, 1);
    const char *const *found = NULL;
    for (int i = 0; first && second && i < 2; i++)
        if (strcmp(first, names[i][0]) == 0 && strcmp(second, names[i][1]) == 0)
            found = names[i];
    H5free_memory(first);
    H5free_memory(second);
    return found;
}

static vxg_type sample_type(hid_t type)
{
    return pixel_type(names_of_parts(type) ? held(H5Tget_member_type(type, 0)) : type);
}

static hid_t type_in_memory(hid_t type)
{
    hid_t sample = native_type(sample_type(type));
    const char *const *parts = names_of_parts(type);
    if (!parts)
        return sample;
    size_t size = H5Tget_size(sample);
    hid_t pair = held(H5Tcreate(H5T_COMPOUND, 2 * size));
    return H5Tinsert(pair, parts[0], 0, sample) < 0 || H5Tinsert(pair, parts[1], size, sample) < 0
               ? H5I_INVALID_HID
               : pair;
}

static bool describe(hdf5_handle *file, hdf5_name name, hdf5_array *array)
{
    values found;
    if (!open_values(file, name, &found))
        return false;
    hsize_t size[H5S_MAX_RANK];
    *array = (hdf5_array){
        .rank = H5Sget_simple_extent_dims(found.space, size, NULL),
        .count = H5Sget_simple_extent_type(found.space) != H5S_NULL,
        .type = sample_type(found.type),
        .is_complex = names_of_parts(found.type) != NULL,
        .is_text = H5Tget_class(found.type) == H5T_STRING,
        .value_bytes = (int64_t)H5Tget_size(found.type),
    };
    for (int axis = 0; axis < array->rank; axis++) {
        array->size[axis] = size[axis] > INT64_MAX ? INT64_MAX : (int64_t)size[axis];
        if (__builtin_mul_overflow(array->count, array->size[axis], &array->count))
            array->count = INT64_MAX;
    }
    return array->rank >= 0;
}

static bool read_reals(hdf5_handle *file, hdf5_name name, double *to)
{
    values found;
    return open_values(file, name, &found) && read_values(&found, H5T_NATIVE_DOUBLE, to);
}

static bool read_text(hdf5_handle *file, hdf5_name name, hdf5_receiver *receive, void *data)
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

static const hsize_t *copy_sizes(hsize_t *to, const int64_t *from, int rank)
{
    for (int axis = 0; axis < rank; axis++)
        to[axis] = (hsize_t)from[axis];
    return to;
}

static bool open_voxels(hdf5_handle *file, const char *path)
{
    file->voxels = H5Dopen2(file->id, path, H5P_DEFAULT);
    return file->voxels >= 0;
}

static bool read_voxels(hdf5_handle *file, const int64_t *start, const int64_t *size, void *voxels)
{
    hsize_t corner[H5S_MAX_RANK], box[H5S_MAX_RANK];
    hid_t space = held(H5Dget_space(file->voxels));
    int rank = H5Sget_simple_extent_ndims(space);
    return rank > 0 &&
           H5Sselect_hyperslab(space, H5S_SELECT_SET, copy_sizes(corner, start, rank), NULL,
                               copy_sizes(box, size, rank), NULL) >= 0 &&
           H5Dread(file->voxels, type_in_memory(held(H5Dget_type(file->voxels))),
                   held(H5Screate_simple(rank, box, NULL)), space, H5P_DEFAULT, voxels) >= 0;
}

/* ---- Writing ---- */

static hid_t with_groups_on_the_path(void)
{
    hid_t links = held(H5Pcreate(H5P_LINK_CREATE));
    return H5Pset_create_intermediate_group(links, true) < 0 ? H5I_INVALID_HID : links;
}

static bool write_group(hdf5_handle *file, const char *path)
{
    return held(H5Gcreate2(file->id, path, with_groups_on_the_path(), H5P_DEFAULT, H5P_DEFAULT)) >=
           0;
}

/* It has no time stamp, so equal data give equal files. */
static hid_t create_dataset(const hdf5_handle *file, const char *path, hid_t type,
                            const hdf5_array *array, hid_t layout)
{
    hsize_t size[HDF5_MOST_AXES];
    hid_t space =
        held(H5Screate_simple(array->rank, copy_sizes(size, array->size, array->rank), NULL));
    if (H5Pset_obj_track_times(layout, false) < 0)
        return H5I_INVALID_HID;
    return held(
        H5Dcreate2(file->id, path, type, space, with_groups_on_the_path(), layout, H5P_DEFAULT));
}

static bool write_dataset(const hdf5_handle *file, const char *path, hid_t type,
                          const hdf5_array *array, const void *from)
{
    hid_t dataset = create_dataset(file, path, type, array, held(H5Pcreate(H5P_DATASET_CREATE)));
    return H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, from) >= 0;
}

static bool write_numbers(hdf5_handle *file, const char *path, const hdf5_array *array,
                          const void *from)
{
    return write_dataset(file, path, native_type(array->type), array, from);
}

static bool write_text(hdf5_handle *file, const char *path, const char *value)
{
    hid_t type = held(H5Tcopy(H5T_C_S1));
    return H5Tset_size(type, H5T_VARIABLE) >= 0 &&
           write_dataset(file, path, type, &(hdf5_array){.rank = 1, .size = {1}},
                         (const void *)&value);
}

/* Writing the first value allocates them all, after everything else. */
static bool reserve_voxels(hdf5_handle *file, const char *path, const hdf5_array *array,
                           int64_t *offset)
{
    static const hsize_t first[HDF5_MOST_AXES];
    static const double zero;
    hid_t type = native_type(array->type), layout = held(H5Pcreate(H5P_DATASET_CREATE));
    hid_t dataset = create_dataset(file, path, type, array, layout);
    hid_t space = held(H5Dget_space(dataset)), one = held(H5Screate(H5S_SCALAR));
    if (H5Sselect_elements(space, H5S_SELECT_SET, 1, first) < 0 ||
        H5Dwrite(dataset, type, one, space, H5P_DEFAULT, &zero) < 0)
        return false;
    *offset = (int64_t)H5Dget_offset(dataset);
    return *offset > 0;
}

static bool start_chunks(hdf5_handle *file, const char *path, const hdf5_array *array,
                         const int64_t *chunk)
{
    enum { LEVEL_OF_LATER_WRITERS = 2 };
    hsize_t size[HDF5_MOST_AXES];
    hid_t layout = held(H5Pcreate(H5P_DATASET_CREATE));
    if (H5Pset_chunk(layout, array->rank, copy_sizes(size, chunk, array->rank)) < 0 ||
        H5Pset_deflate(layout, LEVEL_OF_LATER_WRITERS) < 0)
        return false;
    file->voxels = create_dataset(file, path, native_type(array->type), array, layout);
    return H5Iinc_ref(file->voxels) >= 0;
}

static bool write_chunk(hdf5_handle *file, const int64_t *index, const void *bytes, size_t count)
{
    hsize_t start[HDF5_MOST_AXES];
    return H5Dwrite_chunk(file->voxels, H5P_DEFAULT, 0, copy_sizes(start, index, HDF5_MOST_AXES),
                          count, bytes) >= 0;
}

__attribute__((visibility("default"))) const hdf5_module HDF5_MODULE_SYMBOL = {
    .enter = enter,
    .leave = leave,
    .open = open_file,
    .create = create_file,
    .close = close_file,
    .list = list_datasets,
    .has = has,
    .count_members = count_members,
    .describe = describe,
    .find_storage = find_storage,
    .read_reals = read_reals,
    .read_text = read_text,
    .open_voxels = open_voxels,
    .read_voxels = read_voxels,
    .write_group = write_group,
    .write_numbers = write_numbers,
    .write_text = write_text,
    .reserve_voxels = reserve_voxels,
    .start_chunks = start_chunks,
    .write_chunk = write_chunk,
};
