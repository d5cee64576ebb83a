/* ITK's .h5 files of transforms, which ANTs and Slicer prefer for composites. An entry is a group
 * whose name is its number. */
#include "transform/file.h"

#include "io/hdf5/file.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct dataset_path {
    char text[80];
} dataset_path;

static dataset_path path_of(int entry, const char *name)
{
    dataset_path path;
    snprintf(path.text, sizeof path.text, HDF5_TRANSFORMS "/%d/%s", entry, name);
    return path;
}

/* Many releases of ITK left a letter out of these names. */
static vxg_status read_list(hdf5_file *file, int entry, bool is_fixed, int64_t most,
                            double **values, int64_t *count)
{
    dataset_path path = path_of(entry, is_fixed ? "TranformFixedParameters" : "TranformParameters");
    if (!hdf5_has(file, (hdf5_name){path.text, NULL}))
        path = path_of(entry, is_fixed ? "TransformFixedParameters" : "TransformParameters");
    return hdf5_read_reals(file, (hdf5_name){path.text, NULL}, most, values, count);
}

static vxg_status read_lists(hdf5_file *file, int entry, entry_list *entries)
{
    double *given = NULL, *fixed = NULL;
    int64_t count = 0, fixed_count = 0;
    vxg_status status = read_list(file, entry, true, MOST_VALUES, &fixed, &fixed_count);
    if (status == VXG_OK)
        status = read_list(file, entry, false, entries_most_parameters(entries), &given, &count);
    if (status == VXG_OK)
        status = entries_end(entries, (value_list){count, given}, (value_list){fixed_count, fixed});
    free(given);
    free(fixed);
    return status;
}

static vxg_status read_entries(hdf5_file *file, entry_list *entries, text *name)
{
    int64_t count = 0;
    TRY(hdf5_count_members(file, HDF5_TRANSFORMS, &count));
    if (count == 0)
        return vxg_fail(VXG_ERROR_IO, "it holds no transform");
    for (int entry = 0; entry < count; entry++) {
        text_clear(name);
        TRY(hdf5_read_text(file, (hdf5_name){path_of(entry, "TransformType").text, NULL}, name));
        TRY(entries_begin(entries, text_string(name)));
        if (entries->current)
            TRY(read_lists(file, entry, entries));
    }
    return VXG_OK;
}

vxg_status hdf5_file_read(const char *path, entry_list *entries)
{
    hdf5_file *file = NULL;
    text name = {0};
    vxg_status status = hdf5_open(path, &file);
    if (status == VXG_OK && hdf5_has(file, (hdf5_name){HDF5_TRANSFORMS, NULL}))
        status = read_entries(file, entries, &name);
    text_free(&name);
    hdf5_close(file);
    return status;
}

static vxg_status write_list(hdf5_file *file, int entry, const char *name, value_list list)
{
    return hdf5_write_numbers(file, path_of(entry, name).text,
                              &(hdf5_array){.rank = 1, .size = {list.count}, .type = VXG_F64},
                              list.values);
}

static vxg_status write_entry(void *file, const file_entry *entry)
{
    TRY(hdf5_write_text(file, path_of(entry->number, "TransformType").text, entry->name));
    if (entry->is_heading)
        return VXG_OK;
    TRY(write_list(file, entry->number, "TransformFixedParameters", entry->fixed));
    return write_list(file, entry->number, "TransformParameters", entry->parameters);
}

vxg_status hdf5_file_write(const vxg_object *transform, text *bytes)
{
    hdf5_file *file = NULL;
    vxg_status status = hdf5_create_in_memory(bytes, &file);
    if (status == VXG_OK)
        status = entries_write(transform, write_entry, file);
    if (status == VXG_OK)
        status = hdf5_finish(file);
    hdf5_close(file);
    return status;
}
