/* NumPy's .npy: a Python dictionary with the type, order and shape, and then the array. */
#include "io/format.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "core/region.h"
#include "io/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PREAMBLE_BYTES = 10, ALIGNMENT = 64 };

static const type_names TYPES[] = {
    {VXG_U8, "u1", "b1"},
    {VXG_I8, "i1", NULL},
    {VXG_U16, "u2", NULL},
    {VXG_I16, "i2", NULL},
    {VXG_U32, "u4", NULL},
    {VXG_I32, "i4", NULL},
    {VXG_U64, "u8", NULL},
    {VXG_I64, "i8", NULL},
    {VXG_F32, "f4", "c8"},
    {VXG_F64, "f8", "c16"},
    {0},
};

typedef struct npy_state {
    bool fortran_order;
    bool is_complex;
} npy_state;

/* ---- Reading ---- */

/* What follows the key and its colon; empty if it is not there. */
static const char *value_of(const char *dictionary, const char *key)
{
    const char *at = strstr(dictionary, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? skip_blanks(at + 1) : "";
}

static vxg_status parse_type(vxg_file *file, const char *value)
{
    npy_state *self = file->state;
    char code[8] = "";
    if ((*value == '\'' || *value == '"') && value[1] && strchr("<>|=", value[1])) {
        size_t length = strcspn(value + 2, "'\"");
        bool is_numeric = value[2] >= 'a' && length < sizeof code; /* "U4" is text */
        memcpy(code, value + 2, is_numeric ? length : 0);
        file->stored.big_endian = value[1] == '=' ? HOST_IS_BIG_ENDIAN : value[1] == '>';
    }
    file->info.type = type_named(TYPES, code);
    self->is_complex = code[0] == 'c';
    file->info.components = self->is_complex ? 2 : 1;
    file->info.kind = self->is_complex ? VXG_KIND_COMPLEX : VXG_KIND_VECTOR;
    if (!file->info.type)
        return vxg_fail(VXG_ERROR_IO,
                        "the dtype %.*s is no pixel type: save integers, float32 or float64",
                        (int)min_i64((int64_t)strcspn(value, ","), 40), value);
    return VXG_OK;
}

static vxg_status parse_shape(vxg_file *file, const char *value)
{
    const npy_state *self = file->state;
    int64_t shape[VXG_AXES + 1] = {1};
    int count = 0, most = self->is_complex ? VXG_AXES : VXG_AXES + 1;
    const char *at = *value == '(' ? skip_blanks(value + 1) : NULL;
    while (at && *at != ')') {
        if (count == most)
            return vxg_fail(VXG_ERROR_IO, "the array has more than %d dimensions", most);
        number size = 0;
        at = number_parse(at, &size);
        if (!at || size != truncl(size) || fabsl(size) > INT64_MAX / 4)
            return vxg_fail(VXG_ERROR_IO, "the shape %.60s is not a tuple of sizes", value);
        shape[count++] = (int64_t)size;
        at += strspn(at, "L, ");
    }
    if (!at)
        return vxg_fail(VXG_ERROR_IO, "the header has no shape");
    if (count > VXG_AXES)
        file->info.components = shape[--count];
    file->info.dimension = count ? count : 1;
    for (int axis = 0; axis < file->info.dimension; axis++)
        file->info.size[axis] = shape[file->info.dimension - 1 - axis];
    return VXG_OK;
}

static vxg_status parse_dictionary(vxg_file *file, const char *dictionary)
{
    npy_state *self = file->state;
    self->fortran_order = after_prefix(value_of(dictionary, "fortran_order"), "True");
    TRY(parse_type(file, value_of(dictionary, "descr")));
    return parse_shape(file, value_of(dictionary, "shape"));
}

static vxg_status read_header(vxg_file *file, input *from)
{
    unsigned char start[PREAMBLE_BYTES + 2] = {0};
    TRY(input_read(from, start, PREAMBLE_BYTES));
    if (memcmp(start, "\x93NUMPY", 6) != 0)
        return vxg_fail(VXG_ERROR_IO, "this is not a .npy file");
    if (start[6] > 1) /* later versions have four bytes for the length */
        TRY(input_read(from, start + PREAMBLE_BYTES, 2));
    uint32_t length = little_endian_u32(start + 8);
    if (length > LONGEST_HEADER)
        return fail_long_header();
    char *dictionary = calloc(length + 1, 1);
    if (!dictionary)
        return error_no_memory();
    vxg_status status = input_read(from, dictionary, length);
    if (status == VXG_OK)
        status = parse_dictionary(file, dictionary);
    free(dictionary);
    file->stored.offset = input_position(from);
    return status == VXG_OK ? stored_add_file(&file->stored, file->path) : status;
}

/* In Fortran's order the image's last axis runs fastest, so each run in the file holds one voxel
 * of every slice. */
static vxg_status read_transposed(vxg_file *file, int64_t first, int64_t count, char *voxels,
                                  char *run)
{
    const vxg_info *info = &file->info;
    int64_t parts = ((const npy_state *)file->state)->is_complex ? 2 : 1;
    int64_t size = parts * (int64_t)vxg_type_size(info->type);
    int64_t components = info->components / parts, slices = info->size[info->dimension - 1];
    int64_t slice_values = vxg_info_samples(info) / slices / parts;
    for (int64_t i = 0; i < slice_values; i++) {
        int64_t rest = i, voxel = 0;
        for (int axis = info->dimension - 2; axis >= 0; axis--) {
            voxel = voxel * info->size[axis] + rest % info->size[axis];
            rest /= info->size[axis];
        }
        TRY(stored_read(&file->stored, (i * slices + first) * parts, count * parts, run));
        copy_samples((size_t)size, voxels + (voxel * components + rest) * size, slice_values, run,
                     1, count);
    }
    return VXG_OK;
}

static vxg_status read_npy(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    if (!((const npy_state *)file->state)->fortran_order)
        return stored_read_slices(&file->stored, &file->info, first, count, voxels);
    char *run = calloc((size_t)count, 2 * vxg_type_size(file->info.type));
    vxg_status status = run ? read_transposed(file, first, count, voxels, run) : error_no_memory();
    free(run);
    return status;
}

/* ---- Writing ---- */

static vxg_status check_npy(const write_request *request)
{
    return request->compress ? vxg_fail(VXG_ERROR_ARGUMENT, "a .npy file cannot be compressed")
                             : VXG_OK;
}

static vxg_status write_header(output *to, const write_request *request, const char *data_name,
                               int64_t data_bytes)
{
    (void)data_name, (void)data_bytes;
    const vxg_info *info = &request->info;
    const char *order = vxg_type_size(info->type) == 1 ? "|" : HOST_IS_BIG_ENDIAN ? ">" : "<";
    bool is_complex = info_has_complex_floats(info);
    const char *complex_name = info->type == VXG_F32 ? "c8" : "c16";
    text header = {0};
    text_add_bytes(&header, "\x93NUMPY\1\0\0\0", PREAMBLE_BYTES);
    text_printf(&header, "{'descr': '%s%s', 'fortran_order': False, 'shape': (", order,
                is_complex ? complex_name : name_of_type(TYPES, info->type));
    for (int axis = info->dimension - 1; axis >= 0; axis--)
        text_printf(&header, "%" PRId64 ", ", info->size[axis]);
    if (info->components > 1 && !is_complex)
        text_printf(&header, "%" PRId64, info->components);
    text_add(&header, ")}");
    text_printf(&header, "%*s\n", ALIGNMENT - 1 - (int)(header.length % ALIGNMENT), "");
    if (text_status(&header) == VXG_OK)
        header.characters[8] = (char)(header.length - PREAMBLE_BYTES); /* it is below 256 */
    return output_take_text(to, &header);
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    (void)request;
    layout->write_header = write_header;
    return VXG_OK;
}

const file_format npy_format = {
    .read_header = read_header,
    .read = read_npy,
    .state_size = sizeof(npy_state),
    .check_write = check_npy,
    .lay_out = lay_out,
};
