/* MetaImage: lines of "Key = value", the last of which says where the voxels are. */
#include "io/format.h"

#include "core/error.h"
#include "io/fields.h"
#include "io/grid.h"
#include "io/keys.h"
#include "io/words.h"

#include <inttypes.h>

#include <string.h>

static const type_names TYPES[] = {
    {VXG_U8, "MET_UCHAR", NULL},
    {VXG_I8, "MET_CHAR", "MET_ASCII_CHAR"},
    {VXG_U16, "MET_USHORT", NULL},
    {VXG_I16, "MET_SHORT", NULL},
    {VXG_U32, "MET_UINT", "MET_ULONG"},
    {VXG_I32, "MET_INT", "MET_LONG"},
    {VXG_U64, "MET_ULONG_LONG", NULL},
    {VXG_I64, "MET_LONG_LONG", NULL},
    {VXG_F32, "MET_FLOAT", NULL},
    {VXG_F64, "MET_DOUBLE", NULL},
    {0},
};

/* The keys that tell of the storage or the grid. All others are metadata. */
static const char OWN_KEYS[] =
    "ObjectType|ObjectSubType|TransformType|NDims|DimSize|HeaderSize|BinaryData|"
    "BinaryDataByteOrderMSB|ElementByteOrderMSB|CompressedData|CompressedDataSize|TransformMatrix|"
    "Orientation|Rotation|ElementDirection|Offset|Origin|Position|ImagePosition|ElementOrigin|"
    "CenterOfRotation|AnatomicalOrientation|ElementSpacing|ElementSize|DistanceUnits|ElementMin|"
    "ElementMax|ElementNBits|ElementNumberOfChannels|ElementType|ElementDataFile|" KIND_KEY;

/* ---- Reading ---- */

static vxg_status read_fields(input *from, field_list *fields, vxg_metadata **metadata)
{
    for (;;) {
        char *line = NULL;
        TRY(input_line(from, &line));
        if (!line)
            return fields_require(fields, "ElementDataFile");
        char *separator = strpbrk(line, "=:");
        if (!separator || *line == '#')
            continue;
        *separator = '\0';
        const char *key = trim(line), *value = trim(separator + 1);
        if (is_one_of(key, OWN_KEYS))
            TRY(fields_add(fields, key, value));
        else if (*key)
            TRY(vxg_metadata_set(metadata, key, value));
        if (same_word(line, "ElementDataFile"))
            return VXG_OK;
    }
}

static vxg_status read_flag(const field_list *fields, const char *keys, bool *flag)
{
    const field *found = fields_find(fields, keys);
    if (!found)
        return VXG_OK;
    *flag = is_one_of(found->value, "true|t|1|yes");
    if (*flag || is_one_of(found->value, "false|f|0|no"))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_IO, "%s should be True or False, but is \"%.40s\"", found->key,
                    found->value);
}

static vxg_status read_type(const field_list *fields, vxg_info *info)
{
    TRY(fields_require(fields, "ElementType"));
    char *name = fields_find(fields, "ElementType")->value;
    if (ends_with(name, "_ARRAY"))
        *strrchr(name, '_') = '\0';
    info->type = type_named(TYPES, name);
    if (!info->type)
        return vxg_fail(VXG_ERROR_IO, "ElementType \"%.40s\" is unknown", name);
    info->kind = kind_named(fields_text(fields, KIND_KEY));
    return fields_integers(fields, "ElementNumberOfChannels", 1, &info->components);
}

/* Headers of 2-D images often give three values. */
static vxg_status read_per_axis(const field_list *fields, const char *keys, int dimension,
                                double *values)
{
    double three[3] = {0};
    if (dimension != 2 || !fields_find(fields, keys) ||
        fields_reals(fields, keys, 3, three) != VXG_OK)
        return fields_reals(fields, keys, dimension, values);
    memcpy(values, three, 2 * sizeof *values);
    return VXG_OK;
}

/* A fourth axis is no length. */
static void convert_to_millimetres(const field_list *fields, vxg_info *info)
{
    double scale = millimetres_in(fields_text(fields, "DistanceUnits"));
    bool has_spacing = false;
    for (int axis = 0; axis < info->dimension; axis++)
        has_spacing |= info->spacing[axis] != 0;
    for (int axis = 0; scale != 0 && axis < info->dimension; axis++) {
        info->spacing[axis] = (has_spacing ? info->spacing[axis] : 1) * (axis < 3 ? scale : 1);
        info->origin[axis] *= axis < 3 ? scale : 1;
    }
}

static vxg_status read_grid(const field_list *fields, vxg_info *info)
{
    int64_t dimension = 0;
    TRY(fields_require(fields, "NDims"));
    TRY(fields_integers(fields, "NDims", 1, &dimension));
    if (dimension < 1 || dimension > VXG_AXES)
        return vxg_fail(VXG_ERROR_IO, "NDims is %" PRId64 ", but an image has 1 to %d dimensions",
                        dimension, VXG_AXES);
    int n = info->dimension = (int)dimension;
    TRY(fields_require(fields, "DimSize"));
    TRY(fields_integers(fields, "DimSize", n, info->size));
    const char *spacing = fields_find(fields, "ElementSpacing") ? "ElementSpacing" : "ElementSize";
    TRY(read_per_axis(fields, spacing, n, info->spacing));
    TRY(read_per_axis(fields, "Offset|Origin|Position", n, info->origin));
    convert_to_millimetres(fields, info);

    double axes[VXG_AXES * VXG_AXES] = {0};
    for (int axis = 0; axis < n; axis++)
        axes[axis * n + axis] = 1;
    TRY(fields_reals(fields, "TransformMatrix|Orientation|Rotation", n * n, axes));
    for (int axis = 0; axis < n; axis++)
        for (int row = 0; row < n; row++)
            info->direction[row][axis] = axes[axis * n + row];
    grid_turn_negative_axes(info);
    return VXG_OK;
}

static vxg_status read_encoding(const field_list *fields, stored_voxels *stored)
{
    bool binary = true, compressed = false;
    TRY(read_flag(fields, "BinaryData", &binary));
    TRY(read_flag(fields, "CompressedData", &compressed));
    TRY(read_flag(fields, "ElementByteOrderMSB", &stored->big_endian));
    TRY(read_flag(fields, "BinaryDataByteOrderMSB", &stored->big_endian));
    stored->encoding = !binary ? STORED_TEXT : compressed ? STORED_DEFLATED : STORED_RAW;
    TRY(fields_integers(fields, "CompressedDataSize", 1, &stored->compressed_bytes));
    int64_t header_size = 0;
    TRY(fields_integers(fields, "HeaderSize", 1, &header_size));
    if (header_size == -1)
        stored->skipped_bytes = stored->encoding == STORED_RAW ? STORED_AT_END : 0;
    else if (header_size != 0)
        stored->offset = header_size;
    return VXG_OK;
}

/* "LIST" or "LIST 2D", and then a name on each line. */
static vxg_status find_listed_files(vxg_file *file, input *from, const char *block)
{
    int axes = file->info.dimension - 1;
    if (*block >= '1' && *block < '0' + file->info.dimension + 1)
        axes = *block - '0';
    TRY(stored_add_list(&file->stored, file->path, from));
    return stored_expect_parts(&file->stored, file->info.dimension, file->info.size, axes);
}

/* "slice%03d.raw", which the first number, the last and the step may follow. */
static vxg_status find_numbered_files(vxg_file *file, char *pattern)
{
    const vxg_info *info = &file->info;
    int64_t numbers[3] = {1, 0, 1};
    if (cut_last_integers(pattern, 3, numbers) < 2)
        numbers[1] = numbers[0] + info->size[info->dimension - 1] - 1;
    TRY(stored_add_pattern(&file->stored, file->path, pattern, numbers[0], numbers[1], numbers[2]));
    return stored_expect_parts(&file->stored, info->dimension, info->size, info->dimension - 1);
}

static vxg_status find_data(vxg_file *file, input *from, char *name)
{
    stored_voxels *stored = &file->stored;
    if (same_word(name, "LOCAL")) {
        if (stored->offset == 0)
            stored->offset = input_position(from);
        return stored_add_file(stored, file->path);
    }
    const char *rest = after_prefix(name, "LIST");
    if (rest && (!*rest || (is_blank(*rest) && strlen(skip_blanks(rest)) <= 2)))
        return find_listed_files(file, from, skip_blanks(rest));
    if (!*name)
        return vxg_fail(VXG_ERROR_IO, "ElementDataFile names no file");
    if (stored_names_pattern(file->path, name))
        return find_numbered_files(file, name);
    return path_list_take(&stored->paths, path_beside(file->path, name));
}

static vxg_status interpret(vxg_file *file, input *from, field_list *fields)
{
    TRY(read_fields(from, fields, &file->metadata));
    TRY(read_grid(fields, &file->info));
    TRY(read_type(fields, &file->info));
    TRY(read_encoding(fields, &file->stored));
    return find_data(file, from, fields_find(fields, "ElementDataFile")->value);
}

static vxg_status read_header(vxg_file *file, input *from)
{
    field_list fields = {0};
    vxg_status status = interpret(file, from, &fields);
    fields_free(&fields);
    return status;
}

/* ---- Writing ---- */

/* ITK's MetaIO fails on a whole file for one line that is too long for its buffers, or that lacks
 * the numbers which it expects of a key. */
static bool can_hold(const char *key, const char *value, int dimension)
{
    enum { LONGEST_NAME = 254, LONGEST_VALUE = 32766 };
    size_t length = strlen(key);
    if (length > LONGEST_NAME || strpbrk(key, "=:\r\n") || *key == '#' || is_blank(*key) ||
        is_blank(key[length - 1]) || is_one_of(key, OWN_KEYS))
        return false;
    static const char *const names[] = {"Comment", "Name", "AcquisitionDate", "Modality", NULL};
    for (const char *const *name = names; *name; name++)
        if (strcmp(key, *name) == 0)
            return strlen(value) <= LONGEST_NAME;
    const struct {
        const char *key;
        int count;
    } lists[] = {{"ID", 1},
                 {"ParentID", 1},
                 {"Color", 4},
                 {"SequenceID", dimension},
                 {"ElementToIntensityFunctionSlope", 1},
                 {"ElementToIntensityFunctionOffset", 1}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (strcmp(key, lists[i].key) == 0)
            return parse_reals(key, value, lists[i].count, (double[VXG_AXES]){0}) == VXG_OK;
    return strlen(value) <= LONGEST_VALUE;
}

static void add_metadata(text *to, const write_request *request)
{
    if (request->info.kind)
        text_printf(to, KIND_KEY " = %s\n", vxg_kind_name(request->info.kind));
    for (int i = 0; i < vxg_metadata_count(request->metadata); i++) {
        const char *key = vxg_metadata_key(request->metadata, i);
        const char *value = vxg_metadata_value(request->metadata, i);
        if (!can_hold(key, value, request->info.dimension))
            continue;
        text_printf(to, "%s = ", key);
        add_on_one_line(to, value);
        text_add(to, "\n");
    }
}

static vxg_status check_metaimage(const write_request *request)
{
    text lines = {0};
    add_metadata(&lines, request);
    return keys_check_lines(&lines, VXG_OK);
}

static vxg_status write_header(output *to, const write_request *request, const char *data_name,
                               int64_t data_bytes)
{
    const vxg_info *info = &request->info;
    int n = info->dimension;
    text header = {0};
    text_printf(&header, "ObjectType = Image\nNDims = %d\nBinaryData = True\n", n);
    text_printf(&header, "BinaryDataByteOrderMSB = %s\n", HOST_IS_BIG_ENDIAN ? "True" : "False");
    text_printf(&header, "CompressedData = %s\n", request->compress ? "True" : "False");
    if (request->compress) /* of a fixed width, to be filled in later */
        text_printf(&header, "CompressedDataSize = %-19" PRId64 "\n", data_bytes);
    text_add(&header, "TransformMatrix =");
    for (int axis = 0; axis < n; axis++)
        for (int row = 0; row < n; row++)
            add_reals(&header, 1, &info->direction[row][axis]);
    text_add(&header, "\nOffset =");
    add_reals(&header, n, info->origin);
    text_add(&header, "\nElementSpacing =");
    add_reals(&header, n, info->spacing);
    text_add(&header, "\nDimSize =");
    add_integers(&header, n, info->size);
    if (info->components > 1)
        text_printf(&header, "\nElementNumberOfChannels = %" PRId64, info->components);
    text_add(&header, "\n");
    add_metadata(&header, request);
    text_printf(&header, "ElementType = %s\nElementDataFile = %s\n",
                name_of_type(TYPES, info->type), data_name ? data_name : "LOCAL");
    return output_take_text(to, &header);
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    layout->write_header = write_header;
    layout->header_counts_bytes = request->compress;
    layout->packing = request->compress ? OUTPUT_ZLIB : OUTPUT_PLAIN;
    if (!ends_with(request->path, ".mhd"))
        return VXG_OK;
    return layout_detach(layout, request->path, request->compress ? ".zraw" : ".raw");
}

const file_format metaimage_format = {
    .read_header = read_header, .check_write = check_metaimage, .lay_out = lay_out};
