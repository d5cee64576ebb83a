/* VTK's legacy format, for structured points. The first array of values is the image. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "io/grid.h"
#include "io/words.h"

#include <inttypes.h>
#include <math.h>

static const type_names TYPES[] = {
    {VXG_U8, "unsigned_char", "vtktypeuint8"},
    {VXG_I8, "char", "signed_char|vtktypeint8"},
    {VXG_U16, "unsigned_short", "vtktypeuint16"},
    {VXG_I16, "short", "vtktypeint16"},
    {VXG_U32, "unsigned_int", "vtktypeuint32"},
    {VXG_I32, "int", "vtktypeint32|vtkidtype"},
    {VXG_U64, "vtktypeuint64", "unsigned_long|unsigned_long_long"},
    {VXG_I64, "vtktypeint64", "long|long_long"},
    {VXG_F32, "float", "vtktypefloat32"},
    {VXG_F64, "double", "vtktypefloat64"},
    {0},
};

/* ---- Reading ---- */

static vxg_status next_line(input *from, char **line)
{
    do
        TRY(input_line(from, line));
    while (*line && (!**line || **line == '#'));
    return *line ? VXG_OK
                 : vxg_fail(VXG_ERROR_IO, "the file is truncated: it ends before the voxels");
}

static vxg_status read_direction(vxg_info *info, const char *value)
{
    double rows[9];
    TRY(parse_reals("DIRECTION", value, 9, rows));
    for (int i = 0; i < 9; i++)
        info->direction[i / 3][i % 3] = rows[i];
    return VXG_OK;
}

/* Values of cells lie half a step inside the grid of points. */
static void move_to_cells(vxg_info *info)
{
    for (int axis = 0; axis < 3; axis++) {
        if (info->size[axis] <= 1)
            continue;
        info->size[axis]--;
        for (int row = 0; row < 3; row++)
            info->origin[row] += info->direction[row][axis] * info->spacing[axis] / 2;
    }
}

static vxg_status read_grid_line(vxg_file *file, const char *keyword, const char *value)
{
    vxg_info *info = &file->info;
    if (is_one_of(keyword, "ASCII|BINARY"))
        file->stored.encoding = same_word(keyword, "ASCII") ? STORED_TEXT : STORED_RAW;
    else if (same_word(keyword, "DATASET") && !same_word(value, "STRUCTURED_POINTS"))
        return vxg_fail(VXG_ERROR_IO, "the data set is %.40s, but an image is STRUCTURED_POINTS",
                        value);
    else if (same_word(keyword, "DIMENSIONS"))
        return parse_integers(keyword, value, 3, info->size);
    else if (is_one_of(keyword, "SPACING|ASPECT_RATIO"))
        return parse_reals(keyword, value, 3, info->spacing);
    else if (same_word(keyword, "ORIGIN"))
        return parse_reals(keyword, value, 3, info->origin);
    else if (same_word(keyword, "DIRECTION"))
        return read_direction(info, value);
    return VXG_OK;
}

/* Reads up to the line that starts the first array, and gives that line. */
static vxg_status read_grid(vxg_file *file, input *from, char **line)
{
    vxg_info *info = &file->info;
    grid_reset(info, 3);
    info->size[0] = 0;
    int64_t count = -1;
    bool of_cells = false;
    for (;;) {
        TRY(next_line(from, line));
        bool is_cells = after_prefix(*line, "CELL_DATA");
        bool is_count = is_cells || after_prefix(*line, "POINT_DATA");
        if (count >= 0 && !is_count)
            break;
        char *keyword = next_word(line);
        of_cells = is_cells;
        TRY(is_count ? parse_integers(keyword, *line, 1, &count)
                     : read_grid_line(file, keyword, trim(*line)));
    }
    if (of_cells)
        move_to_cells(info);
    if ((double)count != (double)info->size[0] * (double)info->size[1] * (double)info->size[2])
        return vxg_fail(VXG_ERROR_IO, "DIMENSIONS gives %s values, but the data are %" PRId64,
                        info_format_size(3, info->size).text, count);
    if (info->size[2] == 1 && info->direction[2][0] == 0 && info->direction[2][1] == 0 &&
        info->origin[2] == 0) /* a slice elsewhere keeps its place */
        info->dimension = 2;
    grid_turn_negative_axes(info);
    return VXG_OK;
}

static vxg_status set_type(vxg_info *info, const char *name, const char *components)
{
    info->type = type_named(TYPES, name ? name : "");
    if (!info->type)
        return vxg_fail(VXG_ERROR_IO, "the type \"%.40s\" is no pixel type", name ? name : "");
    return components ? parse_integers("the number of components", components, 1, &info->components)
                      : VXG_OK;
}

/* The line that names a lookup table may be missing, and then the voxels have begun. */
static vxg_status skip_lookup_table(vxg_file *file, input *from)
{
    char word[LONGEST_WORD], *line = NULL;
    if (input_word(from, word) == VXG_OK && same_word(word, "LOOKUP_TABLE")) {
        TRY(input_line(from, &line));
        file->stored.offset = input_position(from);
    }
    return VXG_OK;
}

static vxg_status read_array(vxg_file *file, input *from, char *line)
{
    vxg_info *info = &file->info;
    bool is_field = after_prefix(line, "FIELD");
    if (is_field)
        TRY(next_line(from, &line));
    file->stored.offset = input_position(from);
    const char *words[4];
    for (int i = 0; i < 4; i++)
        words[i] = next_word(&line);
    if (is_field)
        return set_type(info, words[3], words[1]);
    if (same_word(words[0], "SCALARS")) {
        TRY(set_type(info, words[2], words[3]));
        return skip_lookup_table(file, from);
    }
    if (is_one_of(words[0], "VECTORS|NORMALS"))
        return set_type(info, words[2], "3");
    if (same_word(words[0], "TENSORS"))
        return set_type(info, words[2], "9");
    if (!same_word(words[0], "COLOR_SCALARS"))
        return vxg_fail(VXG_ERROR_IO, "%.40s does not start an array of values", words[0]);
    if (file->stored.encoding == STORED_TEXT) { /* as text, colours run from 0 to 1 */
        file->stored.type = VXG_F32;
        file->stored.rescaling = (rescaling){255, 0.5};
    }
    info->kind = VXG_KIND_COLOUR;
    return set_type(info, "unsigned_char", words[2]);
}

static vxg_status read_header(vxg_file *file, input *from)
{
    char *line = NULL;
    do
        TRY(input_line(from, &line));
    while (line && !*line);
    if (!line || *line != '#' || !after_prefix(skip_blanks(line + 1), "vtk"))
        return vxg_fail(VXG_ERROR_IO, "the first line should be \"# vtk DataFile Version 3.0\"");
    TRY(input_line(from, &line)); /* the title */
    if (line && same_word(line, "ASCII"))
        file->stored.encoding = STORED_TEXT;
    TRY(read_grid(file, from, &line));
    TRY(read_array(file, from, line));
    file->stored.big_endian = true;
    return stored_add_file(&file->stored, file->path);
}

/* ---- Writing ---- */

/* Whether dropping the direction would move a voxel by more than rounding in a header does. */
static bool is_turned(const vxg_info *info)
{
    for (int axis = 0; axis < 3; axis++) {
        double length = (double)(info->size[axis] - 1) * info->spacing[axis];
        for (int row = 0; row < VXG_AXES; row++)
            if (row != axis &&
                fabs(info->direction[row][axis]) * length > 0.01 * info->spacing[row])
                return true;
    }
    return false;
}

static vxg_status check_vtk(const write_request *request)
{
    const vxg_info *info = &request->info;
    if (request->compress)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a legacy VTK file cannot be compressed");
    if (info->size[3] > 1)
        return vxg_fail(VXG_ERROR_MISMATCH, "VTK holds up to 3 dimensions, not %s",
                        info_format(info).text);
    if (is_turned(info))
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "VTK holds no direction, and this image is turned or sheared: write .mha "
                        "or .nrrd, resample it onto upright axes, or drop the direction with "
                        "change_information");
    return VXG_OK;
}

static vxg_status write_header(output *to, const write_request *request, const char *data_name,
                               int64_t data_bytes)
{
    (void)data_name, (void)data_bytes;
    const vxg_info *info = &request->info;
    const char *type = name_of_type(TYPES, info->type);
    int64_t samples = vxg_info_samples(info);
    text header = {0};
    text_add(&header, "# vtk DataFile Version 3.0\nWritten by Voxgraft\nBINARY\n"
                      "DATASET STRUCTURED_POINTS\nDIMENSIONS");
    add_integers(&header, 3, info->size);
    text_add(&header, "\nSPACING");
    for (int axis = 0; axis < 3; axis++) { /* VTK and ITK take a negative one as a reversed axis */
        double along = info->direction[axis][axis];
        double step = info->spacing[axis] * (info->size[axis] > 1 ? along : copysign(1, along));
        add_reals(&header, 1, &step);
    }
    text_add(&header, "\nORIGIN");
    add_reals(&header, 3, info->origin);
    text_printf(&header, "\nPOINT_DATA %" PRId64 "\n", samples / info->components);
    if (info->kind == VXG_KIND_COLOUR && info->type == VXG_U8)
        text_printf(&header, "COLOR_SCALARS colours %" PRId64 "\n", info->components);
    else if (info->components == 3 && !vxg_type_is_integer(info->type))
        text_printf(&header, "VECTORS vectors %s\n", type);
    else
        text_printf(&header, "SCALARS scalars %s %" PRId64 "\nLOOKUP_TABLE default\n", type,
                    info->components);
    return output_take_text(to, &header);
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    (void)request;
    layout->write_header = write_header;
    layout->big_endian = true;
    return VXG_OK;
}

const file_format vtk_format = {
    .read_header = read_header,
    .check_write = check_vtk,
    .lay_out = lay_out,
};
