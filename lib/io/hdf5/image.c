/* Reads a dataset as an image: with ITK's grid if it is part of ITK's layout, and else as an array
 * whose size is the shape reversed. */
#include "io/hdf5/image.h"

#include "core/error.h"
#include "core/region.h"
#include "io/grid.h"
#include "io/hdf5/slices.h"
#include "io/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 20, LONGEST_LIST = 1024 };

typedef struct hdf5_state {
    hdf5_file *file; /* NULL between reads */
    text dataset;
    slice_reader slices;
} hdf5_state;

/* ---- Choosing the dataset ---- */

static void add_to_choices(text *choices, const char *path, const hdf5_array *array)
{
    text_printf(choices, "\n  %.60s: %s (", path, vxg_type_name(array->type));
    for (int axis = 0; axis < array->rank; axis++)
        text_printf(choices, "%s%" PRId64, axis ? ", " : "", array->size[axis]);
    text_add(choices, ")");
}

/* Lists the arrays with at least `rank` axes, and notes the last. */
static vxg_status find_arrays(hdf5_state *self, const path_list *paths, int rank, text *choices,
                              int *count)
{
    for (int i = 0; i < paths->count; i++) {
        hdf5_array array;
        TRY(hdf5_describe(self->file, (hdf5_name){paths->items[i], NULL}, &array));
        if (!array.type || array.rank < rank || array.count == 0)
            continue;
        if (++*count <= MOST_LISTED)
            add_to_choices(choices, paths->items[i], &array);
        text_clear(&self->dataset);
        text_add(&self->dataset, paths->items[i]);
    }
    if (*count > MOST_LISTED)
        text_printf(choices, "\n  and %d more", *count - MOST_LISTED);
    return text_status(choices);
}

/* Takes the only array, unless another one was `wanted`. Lists of numbers count last. */
static vxg_status choose_among_all(hdf5_state *self, const char *wanted)
{
    path_list paths = {0};
    text choices = {0};
    int count = 0;
    vxg_status status = hdf5_list(self->file, "/", &paths);
    for (int rank = 2; status == VXG_OK && count == 0 && rank > 0; rank--)
        status = find_arrays(self, &paths, rank, &choices, &count);
    if (status == VXG_OK && count == 0)
        status = vxg_fail(VXG_ERROR_IO, "the file holds no array of numbers");
    else if (status == VXG_OK && wanted)
        status = vxg_fail(VXG_ERROR_ARGUMENT, "it has no dataset \"%s\", but:%s", wanted,
                          text_string(&choices));
    else if (status == VXG_OK && count > 1)
        status = vxg_fail(VXG_ERROR_ARGUMENT, "it holds %d arrays; pick one with dataset=%s", count,
                          text_string(&choices));
    text_free(&choices);
    path_list_free(&paths);
    return status;
}

static bool has(hdf5_state *self, const char *path)
{
    return hdf5_has(self->file, (hdf5_name){path, NULL});
}

static bool take_if_there(hdf5_state *self, const char *path, const char *ending)
{
    text_clear(&self->dataset);
    text_printf(&self->dataset, "%s%s", path, ending);
    return has(self, text_string(&self->dataset));
}

static vxg_status choose_dataset(hdf5_state *self, const char *wanted)
{
    if (wanted) {
        bool is_there =
            take_if_there(self, wanted, "/" ITK_VOXELS) ||
            (take_if_there(self, wanted, "") &&
             hdf5_describe(self->file, (hdf5_name){wanted, NULL}, &(hdf5_array){0}) == VXG_OK);
        return is_there ? VXG_OK : choose_among_all(self, wanted);
    }
    if (take_if_there(self, ITK_IMAGE, ITK_VOXELS))
        return VXG_OK;
    if (has(self, HDF5_TRANSFORMS))
        return vxg_fail(VXG_ERROR_IO, "it holds a transform, not an image: give it as transform=");
    if (has(self, "minc-2.0"))
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "MINC's grid and scaling are not read: convert the file, or take its bare "
                        "values with dataset=minc-2.0/image/0/image");
    return choose_among_all(self, NULL);
}

/* ---- Its grid and metadata ---- */

/* The path of a dataset in the same group as the voxels. */
static const char *neighbour(const hdf5_state *self, const char *name, text *path)
{
    const char *voxels = text_string(&self->dataset);
    text_clear(path);
    text_printf(path, "%.*s%s", (int)(path_name(voxels) - voxels), voxels, name);
    return text_string(path);
}

static vxg_status read_exactly(hdf5_state *self, hdf5_name name, int wanted, double *to)
{
    double *values = NULL;
    int64_t count = 0;
    TRY(hdf5_read_reals(self->file, name, VXG_AXES * VXG_AXES, &values, &count));
    if (count == wanted)
        memcpy(to, values, (size_t)count * sizeof *to);
    free(values);
    return count == wanted ? VXG_OK
                           : vxg_fail(VXG_ERROR_IO, "%s has %" PRId64 " values, and must have %d",
                                      name.attribute ? name.attribute : name.path, count, wanted);
}

static vxg_status take_shape(vxg_info *info, const hdf5_array *array, int64_t dimension)
{
    bool has_components = array->rank == dimension + 1 && !array->is_complex;
    if (dimension < 1 || dimension > VXG_AXES || (array->rank != dimension && !has_components))
        return vxg_fail(VXG_ERROR_IO,
                        "the dataset has %d axes, where an image has 1 to %d and perhaps one for "
                        "its components",
                        array->rank, VXG_AXES);
    grid_reset(info, (int)dimension);
    for (int axis = 0; axis < dimension; axis++)
        info->size[axis] = array->size[dimension - 1 - axis];
    info->type = array->type;
    info->components = array->is_complex ? 2 : has_components ? array->size[dimension] : 1;
    info->kind = array->is_complex ? VXG_KIND_COMPLEX : VXG_KIND_VECTOR;
    return VXG_OK;
}

static vxg_status read_kind(hdf5_state *self, const char *path, vxg_info *info)
{
    text name = {0};
    vxg_status status = hdf5_read_text(self->file, (hdf5_name){path, NULL}, &name);
    for (vxg_component_kind kind = 0; vxg_kind_name(kind); kind++)
        if (strcmp(vxg_kind_name(kind), text_string(&name)) == 0)
            info->kind = kind;
    text_free(&name);
    return status;
}

/* Passes over what is neither a string nor a short list of numbers. */
static vxg_status read_key(vxg_file *file, const char *key, text *path, text *value)
{
    hdf5_state *self = file->state;
    neighbour(self, ITK_METADATA, path);
    text_add(path, key);
    text_clear(value);
    hdf5_name name = {text_string(path), NULL};
    hdf5_array array;
    TRY(hdf5_describe(self->file, name, &array));
    if (array.is_text && array.count == 1) {
        TRY(hdf5_read_text(self->file, name, value));
        return vxg_metadata_set(&file->metadata, key, text_string(value));
    }
    if (!array.type || array.is_complex || array.count < 1 || array.count > LONGEST_LIST)
        return VXG_OK;
    double *numbers = NULL;
    TRY(hdf5_read_reals(self->file, name, LONGEST_LIST, &numbers, &array.count));
    add_reals(value, (int)array.count, numbers);
    free(numbers);
    TRY(text_status(value));
    return vxg_metadata_set(&file->metadata, key, skip_blanks(text_string(value)));
}

static vxg_status read_itk_metadata(vxg_file *file, text *path)
{
    hdf5_state *self = file->state;
    if (!has(self, neighbour(self, ITK_METADATA, path)))
        return VXG_OK;
    path_list keys = {0};
    text value = {0};
    vxg_status status = hdf5_list(self->file, text_string(path), &keys);
    for (int i = 0; status == VXG_OK && i < keys.count; i++)
        status = read_key(file, keys.items[i], path, &value);
    text_free(&value);
    path_list_free(&keys);
    return status;
}

static vxg_status read_itk_header(vxg_file *file, const hdf5_array *array, text *path)
{
    hdf5_state *self = file->state;
    vxg_info *info = &file->info;
    hdf5_array sizes;
    TRY(hdf5_describe(self->file, (hdf5_name){neighbour(self, "Dimension", path), NULL}, &sizes));
    TRY(take_shape(info, array, sizes.count));
    int n = info->dimension;
    double size[VXG_AXES] = {0}, axes[VXG_AXES * VXG_AXES] = {0};
    TRY(read_exactly(self, (hdf5_name){text_string(path), NULL}, n, size));
    TRY(read_exactly(self, (hdf5_name){neighbour(self, "Spacing", path), NULL}, n, info->spacing));
    TRY(read_exactly(self, (hdf5_name){neighbour(self, "Origin", path), NULL}, n, info->origin));
    TRY(read_exactly(self, (hdf5_name){neighbour(self, "Directions", path), NULL}, n * n, axes));
    for (int axis = 0; axis < n; axis++) {
        if (size[axis] != (double)info->size[axis])
            return vxg_fail(VXG_ERROR_IO, "Dimension is not the size of " ITK_VOXELS);
        for (int row = 0; row < n; row++)
            info->direction[row][axis] = axes[axis * n + row];
    }
    grid_turn_negative_axes(info);
    TRY(read_itk_metadata(file, path));
    return has(self, neighbour(self, COMPONENT_KIND, path))
               ? read_kind(self, text_string(path), info)
               : VXG_OK;
}

/* Fiji and ilastik give the spacing in microns, z first. With further axes, their order is open. */
static vxg_status read_element_size(vxg_file *file)
{
    hdf5_state *self = file->state;
    hdf5_name name = {text_string(&self->dataset), "element_size_um"};
    int n = file->info.dimension;
    hdf5_array array;
    if (n > 3 || !hdf5_has(self->file, name))
        return VXG_OK;
    TRY(hdf5_describe(self->file, name, &array));
    int count = array.count == 3 ? 3 : n;
    double microns[3] = {0};
    TRY(read_exactly(self, name, count, microns));
    for (int axis = 0; axis < n; axis++)
        if (microns[count - 1 - axis] > 0)
            file->info.spacing[axis] = microns[count - 1 - axis] / 1000;
    return VXG_OK;
}

static vxg_status read_grid(vxg_file *file, const hdf5_array *array, text *path)
{
    hdf5_state *self = file->state;
    if (strcmp(path_name(text_string(&self->dataset)), ITK_VOXELS) == 0) {
        neighbour(self, "Dimension", path);
        TRY(text_status(path));
        if (has(self, text_string(path)))
            return read_itk_header(file, array, path);
    }
    TRY(take_shape(&file->info, array, min_i64(array->rank, VXG_AXES)));
    return read_element_size(file);
}

static void suspend(void *state)
{
    hdf5_state *self = state;
    hdf5_close(self->file);
    self->file = NULL;
    slices_forget(&self->slices);
}

static vxg_status open_hdf5(vxg_file *file)
{
    hdf5_state *self = file->state;
    TRY(hdf5_open(file->path, &self->file));
    vxg_status status = choose_dataset(self, file->options.dataset);
    TRY(text_status(&self->dataset));
    TRY(status);
    const char *dataset = text_string(&self->dataset);
    hdf5_array array;
    TRY(hdf5_describe(self->file, (hdf5_name){dataset, NULL}, &array));
    if (!array.type || array.count == 0)
        return vxg_fail(VXG_ERROR_IO, "%s holds no numbers", dataset);
    self->slices.array = array;
    TRY(hdf5_check_storage(self->file, dataset, &array, &self->slices.storage));
    text path = {0};
    status = read_grid(file, &array, &path);
    if (path.failed)
        status = error_no_memory();
    text_free(&path);
    suspend(self);
    return status;
}

/* ---- Its voxels ---- */

static vxg_status resume(vxg_file *file)
{
    hdf5_state *self = file->state;
    vxg_status status = hdf5_open(file->path, &self->file);
    TRY(path_require_version(file->path, file->version));
    return status == VXG_OK ? hdf5_open_voxels(self->file, text_string(&self->dataset)) : status;
}

static vxg_status read_hdf5(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    hdf5_state *self = file->state;
    vxg_status status = self->file ? VXG_OK : resume(file);
    if (status == VXG_OK)
        return slices_read(&self->slices, self->file, first, count, voxels);
    suspend(self);
    return status;
}

static void close_hdf5(void *state)
{
    suspend(state);
    text_free(&((hdf5_state *)state)->dataset);
}

const file_format hdf5_format = {
    .open = open_hdf5,
    .read = read_hdf5,
    .state_size = sizeof(hdf5_state),
    .close = close_hdf5,
    .suspend = suspend,
    .check_write = hdf5_check_write,
    .lay_out = hdf5_lay_out,
};
