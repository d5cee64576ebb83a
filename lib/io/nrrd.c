/* NRRD: lines of "field: value", an empty line, and the voxels there or in other files. */
#include "io/format.h"

#include "core/error.h"
#include "io/fields.h"
#include "io/grid.h"
#include "io/keys.h"
#include "io/nrrd_metadata.h"
#include "io/words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_AXES = VXG_AXES + 1 };

static const type_names TYPES[] = {
    {VXG_U8, "unsigned char", "uchar|uint8|uint8_t"},
    {VXG_I8, "signed char", "char|int8|int8_t"},
    {VXG_U16, "unsigned short", "ushort|unsigned short int|uint16|uint16_t"},
    {VXG_I16, "short", "short int|signed short|signed short int|int16|int16_t"},
    {VXG_U32, "unsigned int", "uint|uint32|uint32_t"},
    {VXG_I32, "int", "signed int|int32|int32_t"},
    {VXG_U64, "unsigned long long int", "ulonglong|unsigned long long|uint64|uint64_t"},
    {VXG_I64, "long long int",
     "longlong|long long|signed long long|signed long long int|int64|int64_t"},
    {VXG_F32, "float", "float32"},
    {VXG_F64, "double", "float64"},
    {0},
};

/* The file's axes: the image's, and at most one that holds the components. */
typedef struct nrrd_axes {
    int count, components_axis;
    const char *kind; /* of that axis, or NULL */
    int space;        /* the length of the vectors, or 0 without a space */
    bool mirrors[2];  /* whether its x and y run against LPS */
    int64_t size[MOST_AXES];
    bool has_step[MOST_AXES];
    double step[MOST_AXES][VXG_AXES];
} nrrd_axes;

/* ---- Reading ---- */

static void squeeze_blanks(char *string)
{
    char *to = string;
    for (const char *from = string; *from; from++)
        if (!is_blank(*from) || !is_blank(from[1]))
            *to++ = is_blank(*from) ? ' ' : *from;
    *to = '\0';
}

static bool lists_files(const char *value)
{
    const char *rest = after_prefix(value, "LIST");
    return rest && (!*rest || (is_blank(*rest) && strlen(skip_blanks(rest)) == 1));
}

/* An empty line ends the header, but for one that has no voxels after it. */
static vxg_status read_fields(input *from, bool is_detached, field_list *fields,
                              vxg_metadata **metadata)
{
    char *line = NULL;
    do
        TRY(input_line(from, &line));
    while (line && !*line);
    if (!line || !after_prefix(line, "NRRD"))
        return vxg_fail(VXG_ERROR_IO, "the first line should be NRRD0004, or the like");
    for (;;) {
        TRY(input_line(from, &line));
        bool voxels_follow =
            (!line || !*line) && !is_detached && !fields_find(fields, "data file|datafile");
        if (!line)
            return voxels_follow
                       ? vxg_fail(
                             VXG_ERROR_IO,
                             "the file is truncated, or lacks the empty line before its voxels")
                       : VXG_OK;
        if (voxels_follow && fields_find(fields, "encoding") && fields_find(fields, "sizes"))
            return VXG_OK;
        if (nrrd_is_key_line(line)) {
            TRY(nrrd_read_key(line, metadata));
            continue;
        }
        char *colon = strchr(line, ':');
        if (!colon || *line == '#')
            continue;
        *colon = '\0';
        char *value = trim(colon + 1);
        squeeze_blanks(trim(line));
        bool names_data = is_one_of(line, "data file|datafile");
        if (!names_data)
            squeeze_blanks(value);
        TRY(fields_add(fields, line, value));
        if (names_data && lists_files(value))
            return VXG_OK;
    }
}

static vxg_status refuse_vectors(const field *found, int count, int length)
{
    return vxg_fail(VXG_ERROR_IO,
                    "%s should be %d vector%s of %d numbers with decimal points, as in "
                    "(0.5,0,0), but is \"%.200s\"",
                    found->key, count, count == 1 ? "" : "s", length, found->value);
}

static vxg_status read_steps(const field_list *fields, nrrd_axes *axes)
{
    const char *space = fields_text(fields, "space");
    int64_t length = !*space ? 0 : ends_with(space, "time") || ends_with(space, "ST") ? 4 : 3;
    TRY(fields_integers(fields, "space dimension|spacedimension", 1, &length));
    const field *found = fields_find(fields, "space directions|spacedirections");
    if (length < (found ? 1 : 0) || length > VXG_AXES)
        return vxg_fail(VXG_ERROR_IO, "the header needs a space of 1 to %d dimensions", VXG_AXES);
    axes->space = (int)length;
    if (!found)
        return VXG_OK;
    const char *at = found->value;
    for (int axis = 0; at && axis < axes->count; axis++) {
        const char *rest = after_prefix(at, "none");
        at = rest ? skip_blanks(rest) : nrrd_parse_vector(at, axes->space, axes->step[axis]);
        axes->has_step[axis] = !rest && !isnan(axes->step[axis][0]);
    }
    return at && !*at ? VXG_OK : refuse_vectors(found, axes->count, axes->space);
}

static vxg_status read_axes(const field_list *fields, nrrd_axes *axes)
{
    int64_t count = 0;
    TRY(fields_require(fields, "dimension"));
    TRY(fields_integers(fields, "dimension", 1, &count));
    if (count < 1 || count > MOST_AXES)
        return vxg_fail(VXG_ERROR_IO, "the dimension is %" PRId64 ", but an image has 1 to %d",
                        count, VXG_AXES);
    axes->count = (int)count;
    TRY(fields_require(fields, "sizes"));
    TRY(fields_integers(fields, "sizes", axes->count, axes->size));
    TRY(read_steps(fields, axes));

    /* Of the axes that lie outside space and time, the first holds the components. */
    const field *found = fields_find(fields, "kinds");
    char *kinds = found ? found->value : NULL;
    bool has_steps = fields_find(fields, "space directions|spacedirections");
    axes->components_axis = -1;
    for (int axis = 0; axis < axes->count && axes->components_axis < 0; axis++) {
        const char *kind = kinds ? next_word(&kinds) : NULL;
        bool is_known = kind && !is_one_of(kind, "none|???");
        if (is_known ? !is_one_of(kind, "domain|space|time") : has_steps)
            axes->components_axis = axes->has_step[axis] || count == 1 ? -1 : axis;
        axes->kind = axes->components_axis == axis ? kind : NULL;
    }
    if (axes->components_axis < 0 && count > VXG_AXES)
        return vxg_fail(VXG_ERROR_IO, "the dimension is 5, and no axis holds components");
    return VXG_OK;
}

/* Reads quoted units into millimetres. What is no length counts as 1. */
static void read_units(const field_list *fields, const char *keys, double scales[MOST_AXES])
{
    const field *found = fields_find(fields, keys);
    char *rest = found ? found->value : NULL;
    for (int i = 0; i < MOST_AXES; i++) {
        char *unit = rest ? next_word(&rest) : NULL;
        if (unit && *unit == '"' && *++unit)
            unit[strcspn(unit, "\"")] = '\0';
        scales[i] = unit && millimetres_in(unit) ? millimetres_in(unit) : 1;
    }
}

/* For axes outside any space, as in the format's early versions. */
static vxg_status read_plain_axes(const field_list *fields, const nrrd_axes *axes, vxg_info *info)
{
    double spacings[MOST_AXES], starts[MOST_AXES], scales[MOST_AXES];
    for (int axis = 0; axis < MOST_AXES; axis++)
        spacings[axis] = starts[axis] = NAN;
    TRY(fields_reals(fields, "spacings", axes->count, spacings));
    TRY(fields_reals(fields, "axis mins|axismins", axes->count, starts));
    read_units(fields, "units", scales);
    const field *found = fields_find(fields, "centers|centerings");
    char *centres = found ? found->value : NULL;
    for (int axis = 0, own = 0; axis < axes->count; axis++) {
        const char *centre = centres ? next_word(&centres) : NULL;
        if (axis == axes->components_axis)
            continue;
        info->size[own] = axes->size[axis];
        if (!isnan(spacings[axis]))
            info->spacing[own] = spacings[axis] * scales[axis];
        if (!isnan(starts[axis]))
            info->origin[own] = starts[axis] * scales[axis] +
                                (centre && same_word(centre, "node") ? 0 : info->spacing[own] / 2);
        own++;
    }
    return VXG_OK;
}

/* Axes without a step, such as time, take the directions that the space leaves free. */
static vxg_status read_space(const field_list *fields, nrrd_axes *axes, vxg_info *info)
{
    double scales[MOST_AXES];
    read_units(fields, "space units|spaceunits", scales);
    int spatial = 0, free_row = axes->space;
    for (int axis = 0; axis < axes->count; axis++)
        spatial += axes->has_step[axis];
    for (int axis = 0, own = 0; spatial > 0 && axis < axes->count; axis++) {
        if (axis == axes->components_axis)
            continue;
        double step[VXG_AXES] = {0};
        for (int row = 0; axes->has_step[axis] && row < axes->space; row++)
            step[row] = axes->step[axis][row] * scales[row];
        if (!axes->has_step[axis] && free_row < VXG_AXES)
            step[free_row++] = info->spacing[own];
        grid_set_step(info, own++, step);
    }
    if (info->dimension == 2 && spatial == 2 && axes->space == 3) {
        info->dimension = 3; /* a slice in space keeps its place */
        grid_set_normal(info);
    }
    const field *origin = fields_find(fields, "space origin|spaceorigin");
    if (origin && !nrrd_parse_vector(origin->value, axes->space, info->origin))
        return refuse_vectors(origin, 1, axes->space);
    for (int row = 0; origin && row < axes->space; row++)
        info->origin[row] = isnan(info->origin[row]) ? 0 : info->origin[row] * scales[row];

    const char *space = fields_text(fields, "space");
    bool is_ras = after_prefix(space, "right") || after_prefix(space, "RAS");
    bool is_las = after_prefix(space, "left-anterior") || after_prefix(space, "left anterior") ||
                  after_prefix(space, "LAS");
    axes->mirrors[0] = (spatial > 0 || origin) && is_ras;
    axes->mirrors[1] = (spatial > 0 || origin) && (is_ras || is_las);
    grid_mirror(info, axes->mirrors[0], axes->mirrors[1]);
    return VXG_OK;
}

static vxg_status read_grid(const field_list *fields, nrrd_axes *axes, vxg_file *file)
{
    vxg_info *info = &file->info;
    grid_reset(info, axes->count - (axes->components_axis >= 0));
    if (axes->components_axis >= 0) {
        info->components = axes->size[axes->components_axis];
        file->stored.plane_axes = axes->components_axis;
    }
    TRY(read_plain_axes(fields, axes, info));
    grid_turn_negative_axes(info);
    return axes->space ? read_space(fields, axes, info) : VXG_OK;
}

static vxg_status read_encoding(const field_list *fields, vxg_file *file)
{
    stored_voxels *stored = &file->stored;
    TRY(fields_require(fields, "type"));
    TRY(fields_require(fields, "encoding"));
    const char *type = fields_text(fields, "type"), *encoding = fields_text(fields, "encoding");
    file->info.type = type_named(TYPES, type);
    if (!file->info.type)
        return vxg_fail(VXG_ERROR_IO, "the type \"%.40s\" is no pixel type", type);
    if (is_one_of(encoding, "gzip|gz"))
        stored->encoding = STORED_DEFLATED;
    else if (is_one_of(encoding, "bzip2|bz2"))
        stored->encoding = STORED_BZIP2;
    else if (is_one_of(encoding, "text|txt|ascii"))
        stored->encoding = STORED_TEXT;
    else if (!same_word(encoding, "raw"))
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "the encoding \"%.40s\" is none of raw, gzip, bzip2 and text", encoding);
    const char *endian = fields_text(fields, "endian");
    bool has_order = stored->encoding != STORED_TEXT && vxg_type_size(file->info.type) > 1;
    if (has_order && !is_one_of(endian, "little|big"))
        return vxg_fail(VXG_ERROR_IO, "the header needs \"endian: little\" or \"endian: big\"");
    stored->big_endian = same_word(endian, "big");
    TRY(fields_integers(fields, "line skip|lineskip", 1, &stored->skipped_lines));
    return fields_integers(fields, "byte skip|byteskip", 1, &stored->skipped_bytes);
}

/* One name; or "LIST [axes]" and a name on each line; or "slice%03d.raw first last step [axes]". */
static vxg_status find_data(vxg_file *file, input *from, const nrrd_axes *axes, char *name)
{
    stored_voxels *stored = &file->stored;
    int64_t numbers[4] = {0, 0, 0, axes->count - 1};
    if (lists_files(name)) {
        if (name[4])
            TRY(parse_integers("the dimension of a data file", name + 4, 1, &numbers[3]));
        TRY(stored_add_list(stored, file->path, from));
    } else if (stored_names_pattern(file->path, name)) {
        if (cut_last_integers(name, 4, numbers) < 3)
            return vxg_fail(VXG_ERROR_IO, "\"%s\" needs a first and last number, and a step", name);
        TRY(stored_add_pattern(stored, file->path, name, numbers[0], numbers[1], numbers[2]));
    } else {
        return path_list_take(&stored->paths, path_beside(file->path, name));
    }
    /* Files with all the axes are slabs of equal thickness. */
    int slabs = stored->paths.count;
    if (numbers[3] == axes->count && slabs > 0 && axes->size[axes->count - 1] % slabs == 0)
        return VXG_OK;
    return stored_expect_parts(stored, axes->count, axes->size, numbers[3]);
}

static vxg_status interpret(vxg_file *file, input *from, field_list *fields)
{
    nrrd_axes axes = {0};
    bool is_detached = ends_with(file->path, ".nhdr");
    TRY(read_fields(from, is_detached, fields, &file->metadata));
    TRY(read_axes(fields, &axes));
    TRY(read_grid(fields, &axes, file));
    TRY(read_encoding(fields, file));
    TRY(nrrd_read_kind(axes.kind, &file->info, &file->metadata));
    TRY(nrrd_read_fields(fields, axes.space, axes.mirrors, &file->info, &file->metadata));
    const field *data = fields_find(fields, "data file|datafile");
    if (data)
        return find_data(file, from, &axes, data->value);
    if (is_detached)
        return fields_require(fields, "data file");
    file->stored.offset = input_position(from);
    return stored_add_file(&file->stored, file->path);
}

static vxg_status read_header(vxg_file *file, input *from)
{
    field_list fields = {0};
    vxg_status status = interpret(file, from, &fields);
    fields_free(&fields);
    return status;
}

/* ---- Writing ---- */

static vxg_status write_header(output *to, const write_request *request, const char *data_name,
                               int64_t data_bytes)
{
    (void)data_bytes;
    const vxg_info *info = &request->info;
    int n = info->dimension;
    bool is_vector = info->components > 1;
    text header = {0};
    text_printf(&header, "NRRD000%d\ntype: %s\ndimension: %d\n", nrrd_version(request->metadata),
                name_of_type(TYPES, info->type), n + is_vector);
    if (n == 3)
        text_add(&header, "space: left-posterior-superior\nsizes:");
    else
        text_printf(&header, "space dimension: %d\nsizes:", n);
    add_integers(&header, is_vector, &info->components);
    add_integers(&header, n, info->size);
    text_printf(&header, "\nspace directions:%s", is_vector ? " none" : "");
    for (int axis = 0; axis < n; axis++) {
        double step[VXG_AXES];
        for (int row = 0; row < n; row++)
            step[row] = info->direction[row][axis] * info->spacing[axis];
        nrrd_add_vector(&header, n, step);
    }
    text_printf(&header, "\nkinds:%s%s", is_vector ? " " : "",
                is_vector ? nrrd_kind_name(info, request->metadata) : "");
    for (int axis = 0; axis < n; axis++)
        text_add(&header, " domain");
    text_printf(&header,
                "\nendian: %s\nencoding: %s\nspace origin:", HOST_IS_BIG_ENDIAN ? "big" : "little",
                request->compress ? "gzip" : "raw");
    nrrd_add_vector(&header, n, info->origin);
    text_add(&header, "\n");
    vxg_status status = nrrd_add_metadata(&header, info, request->metadata);
    text_printf(&header, "%s%s\n", data_name ? "data file: " : "", data_name ? data_name : "");
    if (status == VXG_OK)
        return output_take_text(to, &header);
    text_free(&header);
    return status;
}

static vxg_status check_nrrd(const write_request *request)
{
    text lines = {0};
    return keys_check_lines(&lines, nrrd_add_metadata(&lines, &request->info, request->metadata));
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    layout->write_header = write_header;
    layout->packing = request->compress ? OUTPUT_GZIP : OUTPUT_PLAIN;
    if (!ends_with(request->path, ".nhdr"))
        return VXG_OK;
    return layout_detach(layout, request->path, request->compress ? ".raw.gz" : ".raw");
}

const file_format nrrd_format = {
    .read_header = read_header, .check_write = check_nrrd, .lay_out = lay_out};
