#include "io/zarr/image.h"

#include "core/error.h"
#include "io/grid.h"
#include "io/words.h"
#include "io/zarr/boxes.h"
#include "io/zarr/store.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A group or an array. Starts zeroed. */
typedef struct node {
    char *folder, *metadata_path;
    hash version;
    json_t *metadata, *attributes;
    bool is_array;
} node;

/* The nodes that make up an image. */
typedef struct image_nodes {
    node group, array, finest;
    const json_t *multiscale, *dataset; /* NULL for a plain array */
} image_nodes;

/* ---- Nodes ---- */

static void node_free(node *self)
{
    json_decref(self->attributes);
    json_decref(self->metadata);
    free(self->metadata_path);
    free(self->folder);
    *self = (node){0};
}

static vxg_status read_attributes(vxg_file *file, node *self)
{
    char *path = path_printf("%s/.zattrs", self->folder);
    vxg_status status = path ? VXG_OK : VXG_ERROR_MEMORY;
    if (path && path_exists(path) && (status = file_watch(file, path)) == VXG_OK)
        status = json_read_file(path, &self->attributes);
    free(path);
    return status;
}

/* Takes the folder's string over. NULL passes on the failure that gave it. */
static vxg_status node_open(vxg_file *file, char *folder, node *self)
{
    node_free(self);
    if (!(self->folder = folder))
        return vxg_last_status();
    const char *marker = zarr_marker(folder);
    if (!marker)
        return vxg_fail(VXG_ERROR_IO,
                        "'%s' is no Zarr store, or an incomplete one: it has no zarr.json, .zgroup "
                        "or .zarray",
                        folder);
    if (!(self->metadata_path = path_printf("%s/%s", folder, marker)))
        return VXG_ERROR_MEMORY;
    TRY(file_watch(file, self->metadata_path));
    self->version = path_version(self->metadata_path);
    TRY(json_read_file(self->metadata_path, &self->metadata));
    self->is_array = strcmp(marker, ".zarray") == 0 ||
                     strcmp(json_text(self->metadata, "node_type"), "array") == 0;
    if (*marker == '.')
        return read_attributes(file, self);
    self->attributes = json_incref(json_object_get(self->metadata, "attributes"));
    return VXG_OK;
}

/* Version 0.5 has put OME's attributes under a key. */
static const json_t *ome_attribute(const node *group, const char *key)
{
    const json_t *ome = json_object_get(group->attributes, "ome");
    return json_object_get(ome ? ome : group->attributes, key);
}

/* ---- Finding the array ---- */

static vxg_status refuse_group(const node *group)
{
    enum { MOST_LISTED = 20 };
    path_list entries = {0};
    text members = {0};
    vxg_status status = path_list_folder(&entries, group->folder);
    for (int i = 0, listed = 0; status == VXG_OK && i < entries.count && listed <= MOST_LISTED; i++)
        if (zarr_marker(entries.items[i]))
            text_printf(&members, " %s",
                        listed++ < MOST_LISTED ? path_name(entries.items[i]) : "...");
    if (status == VXG_OK)
        status = vxg_fail(VXG_ERROR_IO, "the group is no single image%s%s",
                          members.length ? "; add one of its members to the path:" : "",
                          text_string(&members));
    text_free(&members);
    path_list_free(&entries);
    return status;
}

/* bioformats2raw numbers a file's images from 0, also if there is only one. */
static vxg_status enter_only_image(vxg_file *file, node *group)
{
    if (!ome_attribute(group, "bioformats2raw.layout") || ome_attribute(group, "plate"))
        return VXG_OK;
    char *second = path_printf("%s/1", group->folder);
    if (!second)
        return VXG_ERROR_MEMORY;
    bool has_several = path_exists(second);
    free(second);
    return has_several ? VXG_OK : node_open(file, path_printf("%s/0", group->folder), group);
}

static vxg_status open_dataset(vxg_file *file, const node *group, const json_t *dataset,
                               node *array)
{
    const char *path = json_text(dataset, "path");
    if (!*path || *path == '/' || strstr(path, ".."))
        return vxg_fail(VXG_ERROR_IO, "the dataset's path \"%.40s\" is not within the store", path);
    TRY(node_open(file, path_printf("%s/%s", group->folder, path), array));
    return array->is_array ? VXG_OK : vxg_fail(VXG_ERROR_IO, "'%s' is no array", array->folder);
}

static vxg_status find_in_group(vxg_file *file, image_nodes *nodes)
{
    TRY(enter_only_image(file, &nodes->group));
    if (!(nodes->multiscale = json_array_get(ome_attribute(&nodes->group, "multiscales"), 0)))
        return refuse_group(&nodes->group);
    const json_t *datasets = json_object_get(nodes->multiscale, "datasets");
    int64_t level = file->options.level;
    if (level < 0 || !(nodes->dataset = json_array_get(datasets, (size_t)level)))
        return vxg_fail(level ? VXG_ERROR_ARGUMENT : VXG_ERROR_IO,
                        "there is no level %" PRId64 ": the pyramid has %zu, numbered from 0",
                        level, json_array_size(datasets));
    return open_dataset(file, &nodes->group, nodes->dataset, &nodes->array);
}

/* The group is the first `length` bytes of the array's path. */
static vxg_status look_in_group(vxg_file *file, const char *array, size_t length,
                                image_nodes *nodes)
{
    char *folder = path_printf("%.*s/", (int)length, array);
    if (folder && !zarr_marker(folder)) {
        free(folder);
        return VXG_OK;
    }
    TRY(node_open(file, folder, &nodes->group));
    const json_t *multiscale = json_array_get(ome_attribute(&nodes->group, "multiscales"), 0);
    const json_t *datasets = json_object_get(multiscale, "datasets");
    for (size_t i = 0; i < json_array_size(datasets); i++)
        if (strcmp(json_text(json_array_get(datasets, i), "path"), array + length + 1) == 0) {
            nodes->multiscale = multiscale;
            nodes->dataset = json_array_get(datasets, i);
        }
    return VXG_OK;
}

/* An array that is a level of a pyramid has its axes and its spacing in a group above it. Its path
 * from there is like "0" or "scale0/image". */
static vxg_status find_group_above(vxg_file *file, image_nodes *nodes)
{
    enum { DEEPEST_LEVEL = 2 };
    if (file->options.level != 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "it is a single array, which has no levels");
    char *real = realpath(nodes->array.folder, NULL);
    if (!real)
        return system_failure("cannot open", nodes->array.folder);
    vxg_status status = VXG_OK;
    size_t length = strlen(real);
    for (int up = 0; up < DEEPEST_LEVEL && length > 0 && status == VXG_OK && !nodes->dataset;
         up++) {
        length = (size_t)((const char *)memrchr(real, '/', length) - real);
        status = look_in_group(file, real, length, nodes);
    }
    free(real);
    return status;
}

static vxg_status find_array(vxg_file *file, image_nodes *nodes)
{
    TRY(node_open(file, path_printf("%s", file->path), &nodes->group));
    if (!nodes->group.is_array)
        return find_in_group(file, nodes);
    nodes->array = nodes->group;
    nodes->group = (node){0};
    return find_group_above(file, nodes);
}

/* ---- Axes ---- */

typedef struct array_axis {
    char role; /* x, y, z, t or c; s for space under another name; 0 for anything else */
    double unit, scale, translation;
} array_axis;

static char role_of(const json_t *axis)
{
    const char *name = json_is_string(axis) ? json_string_value(axis) : json_text(axis, "name");
    const char *type = json_text(axis, "type");
    if (same_word(type, "time") || (!*type && is_one_of(name, "t|time")))
        return 't';
    if (same_word(type, "channel") || (!*type && is_one_of(name, "c|channel")))
        return 'c';
    if (is_one_of(name, "x|y|z") && (!*type || same_word(type, "space")))
        return (char)(*name | ('a' - 'A'));
    return same_word(type, "space") ? 's' : 0;
}

static vxg_status take_axes(const image_nodes *nodes, int rank, array_axis *axes)
{
    const json_t *listed = json_object_get(nodes->multiscale, "axes");
    if (json_object_get(nodes->multiscale, "coordinateSystems"))
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "OME-Zarr is read up to version 0.5, which has no "
                                               "coordinateSystems");
    if (listed && json_array_size(listed) != (size_t)rank)
        return vxg_fail(VXG_ERROR_IO, "the image has %zu axes, but its array has %d",
                        json_array_size(listed), rank);
    const json_t *names = json_object_get(nodes->array.metadata, "dimension_names");
    names = names ? names : json_object_get(nodes->array.attributes, "_ARRAY_DIMENSIONS");
    bool has_roles = true;
    for (int i = 0; i < rank; i++) {
        const json_t *axis = json_array_get(listed ? listed : names, (size_t)i);
        const char *unit = json_text(axis, "unit");
        axes[i] = (array_axis){role_of(axis), .scale = 1};
        double size = axes[i].role == 't' ? seconds_in(unit) : millimetres_in(unit);
        axes[i].unit = size > 0 ? size : 1;
        has_roles &= listed || axes[i].role;
    }
    const char *usual = rank > VXG_AXES ? "xyzct" : "xyzt";
    for (int i = 0; i < rank && !has_roles; i++)
        axes[rank - 1 - i].role = (size_t)i < strlen(usual) ? usual[i] : (char)0;
    return VXG_OK;
}

static vxg_status apply_transformations(const json_t *owner, int rank, array_axis *axes)
{
    const json_t *list = json_object_get(owner, "coordinateTransformations");
    for (size_t step = 0; step < json_array_size(list); step++) {
        const char *type = json_text(json_array_get(list, step), "type");
        const json_t *values = json_object_get(json_array_get(list, step), type);
        bool is_scale = strcmp(type, "scale") == 0;
        if (strcmp(type, "identity") == 0)
            continue;
        if (!is_scale && strcmp(type, "translation") != 0)
            return vxg_fail(VXG_ERROR_UNSUPPORTED, "the transformation \"%.40s\" is not read",
                            type);
        for (int i = 0; i < rank; i++) {
            const json_t *given = json_array_get(values, (size_t)i);
            if (!json_is_number(given) || json_array_size(values) != (size_t)rank)
                return vxg_fail(VXG_ERROR_IO, "the %s is not a list of %d numbers", type, rank);
            /* Some programs give a scale of 0 where they know none. */
            double value = json_number_value(given), factor = is_scale && value != 0 ? value : 1;
            axes[i].scale *= factor;
            axes[i].translation = axes[i].translation * factor + (is_scale ? 0 : value);
        }
    }
    return VXG_OK;
}

/* Before version 0.4 there were no transformations, so only its size tells how coarse a level is.
 */
static vxg_status scale_by_sizes(vxg_file *file, image_nodes *nodes, const zarr_array *array,
                                 array_axis *axes)
{
    const json_t *first = json_array_get(json_object_get(nodes->multiscale, "datasets"), 0);
    if (nodes->dataset == first || json_object_get(nodes->dataset, "coordinateTransformations"))
        return VXG_OK;
    zarr_array finest;
    TRY(open_dataset(file, &nodes->group, first, &nodes->finest));
    TRY(zarr_array_parse(nodes->finest.metadata, &finest));
    for (int i = 0; i < array->rank; i++) {
        axes[i].scale = fmax(round((double)finest.shape[i] / (double)array->shape[i]), 1);
        axes[i].translation = (axes[i].scale - 1) / 2;
    }
    return VXG_OK;
}

static vxg_status place_axis(zarr_image *image, int i, const array_axis *axis, vxg_info *info)
{
    int64_t size = image->array.shape[i];
    bool is_component = !axis->role || axis->role == 'c';
    if (is_component && size == 1)
        return VXG_OK;
    if (is_component ? info->components > 1 : info->dimension == VXG_AXES)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "the array's axes do not fit %d dimensions and one list of components",
                        VXG_AXES);
    image->box_axis[i] = is_component ? COMPONENTS : info->dimension;
    if (is_component) {
        info->components = size;
        return VXG_OK;
    }
    info->size[info->dimension] = size;
    info->spacing[info->dimension] = axis->scale * axis->unit;
    info->origin[info->dimension++] = axis->translation * axis->unit;
    return VXG_OK;
}

static vxg_status place_axes(zarr_image *image, const array_axis *axes, vxg_info *info)
{
    static const char order[] = "xyzstc"; /* and the zero at its end */
    const zarr_array *array = &image->array;
    bool has_unnamed_space = false;
    for (int i = 0; i < array->rank; i++) {
        image->box_axis[i] = NO_AXIS;
        has_unnamed_space |= axes[i].role == 's';
    }
    grid_reset(info, VXG_AXES);
    info->dimension = 0;
    info->type = array->type;
    info->components = array->is_complex ? 2 : 1;
    info->kind = array->is_complex ? VXG_KIND_COMPLEX : VXG_KIND_VECTOR;
    for (size_t turn = 0; turn < sizeof order; turn++)
        for (int i = array->rank - 1; i >= 0; i--)
            if ((has_unnamed_space && axes[i].role >= 'x' ? 's' : axes[i].role) == order[turn])
                TRY(place_axis(image, i, &axes[i], info));
    return info->dimension ? VXG_OK : vxg_fail(VXG_ERROR_IO, "the array has no axis of space");
}

/* ---- What OME has no place for ---- */

static vxg_status take_own_attributes(vxg_file *file, const json_t *own)
{
    vxg_info *info = &file->info;
    const json_t *direction = json_object_get(own, "direction");
    size_t n = (size_t)info->dimension;
    if (direction && json_array_size(direction) != n * n)
        return vxg_fail(VXG_ERROR_IO, "the direction is not a list of %zu numbers", n * n);
    for (size_t i = 0; direction && i < n * n; i++)
        info->direction[i / n][i % n] = json_number_value(json_array_get(direction, i));
    for (vxg_component_kind kind = VXG_KIND_VECTOR; vxg_kind_name(kind); kind++)
        if (strcmp(json_text(own, "kind"), vxg_kind_name(kind)) == 0)
            info->kind = kind;
    json_t *keys = json_object_get(own, "metadata");
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at)) {
        const char *key = json_object_iter_key(at);
        if (*key)
            TRY(vxg_metadata_set(&file->metadata, key, json_text(keys, key)));
    }
    return VXG_OK;
}

static vxg_status describe(vxg_file *file, image_nodes *nodes, zarr_image *image)
{
    TRY(find_array(file, nodes));
    const zarr_array *array = &image->array;
    if (zarr_array_parse(nodes->array.metadata, &image->array) != VXG_OK)
        return blame_file(nodes->array.metadata_path);
    array_axis axes[MOST_RANK] = {0};
    TRY(take_axes(nodes, array->rank, axes));
    TRY(scale_by_sizes(file, nodes, array, axes));
    TRY(apply_transformations(nodes->dataset, array->rank, axes));
    TRY(apply_transformations(nodes->multiscale, array->rank, axes));
    vxg_info *info = &file->info;
    TRY(place_axes(image, axes, info));
    const json_t *own =
        nodes->dataset ? json_object_get(nodes->group.attributes, "voxgraft") : NULL;
    /* Many programs give every image all five axes. */
    while (array->rank > VXG_AXES && !own && info->dimension > 2 &&
           info->size[info->dimension - 1] == 1 && info->origin[info->dimension - 1] == 0)
        info->dimension--;
    TRY(take_own_attributes(file, own));
    grid_turn_negative_axes(info);
    return VXG_OK;
}

vxg_status zarr_image_open(vxg_file *file, zarr_image *image)
{
    if (file->options.series)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a Zarr store has no series: give its member's path");
    image_nodes nodes = {0};
    vxg_status status = describe(file, &nodes, image);
    image->folder = nodes.array.folder;
    image->metadata_path = nodes.array.metadata_path;
    image->version = nodes.array.version;
    nodes.array.folder = nodes.array.metadata_path = NULL;
    node_free(&nodes.finest);
    node_free(&nodes.array);
    node_free(&nodes.group);
    return status;
}
