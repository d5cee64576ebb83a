/* ITK's .mat files, in which ANTs keeps linear transforms. They have MATLAB's format of version 4,
 * and an entry is two vectors: one with the name of the class, and one named "fixed". */
#include "transform/file.h"

#include "io/input.h"
#include "io/samples.h"

#include <stdlib.h>
#include <string.h>

#define FIXED "fixed"

/* The name and the values follow. */
typedef struct matrix_header {
    int32_t type, rows, columns, is_complex, name_bytes;
} matrix_header;

/* The digits of the type. */
enum { BIG_ENDIAN_TYPE = 1000, BY_ROWS_TYPE = 100, FLOAT_TYPE = 10 };

typedef struct named_vector {
    char name[LONGEST_NAME + 1];
    int64_t count;
    double *values;
} named_vector;

/* False unless it is of a real matrix of floats or doubles. */
static bool parse_header(const void *bytes, matrix_header *header, bool *swaps)
{
    memcpy(header, bytes, sizeof *header);
    *swaps = header->name_bytes < 0 || header->name_bytes > UINT16_MAX;
    if (*swaps)
        swap_bytes(header, sizeof(int32_t), sizeof *header / sizeof(int32_t));
    int32_t type = header->type % BIG_ENDIAN_TYPE % BY_ROWS_TYPE;
    return header->type >= 0 && header->type < 2 * BIG_ENDIAN_TYPE &&
           (type == 0 || type == FLOAT_TYPE) && header->rows >= 0 && header->columns >= 0 &&
           !header->is_complex && header->name_bytes > 0 && header->name_bytes <= LONGEST_NAME;
}

bool matlab_file_starts_with(const char start[MATLAB_HEADER_BYTES])
{
    return parse_header(start, &(matrix_header){0}, &(bool){0});
}

static vxg_status read_vector(input *from, named_vector *vector)
{
    char bytes[MATLAB_HEADER_BYTES];
    matrix_header header;
    bool swaps = false;
    TRY(input_read(from, bytes, sizeof bytes));
    if (!parse_header(bytes, &header, &swaps) || (header.rows > 1 && header.columns > 1))
        return vxg_fail(VXG_ERROR_IO, "it holds something other than vectors of real numbers, "
                                      "so it is not one of ITK's transforms");
    TRY(input_read(from, vector->name, (size_t)header.name_bytes));
    vxg_type type = header.type % BY_ROWS_TYPE == FLOAT_TYPE ? VXG_F32 : VXG_F64;
    int64_t count = (int64_t)header.rows * header.columns, size = (int64_t)vxg_type_size(type);
    int64_t held = input_file_size(from) - input_position(from);
    if (count * size > held)
        return fail_truncated(count * size, held);
    if (count > MOST_VALUES_OF_A_FIELD)
        return vxg_fail(VXG_ERROR_IO, "a vector has over %d values", MOST_VALUES_OF_A_FIELD);
    if (!(vector->values = calloc((size_t)count + 1, sizeof(double))))
        return error_no_memory();
    vector->count = count;
    TRY(input_read(from, vector->values, (size_t)(count * size)));
    if (swaps)
        swap_bytes(vector->values, (size_t)size, count);
    for (int64_t i = count - 1; type == VXG_F32 && i >= 0; i--) {
        float value = 0;
        memcpy(&value, (char *)vector->values + i * size, sizeof value);
        vector->values[i] = value;
    }
    return VXG_OK;
}

/* ITK writes the fixed parameters second, and scripts either way. */
static vxg_status read_entry(input *from, named_vector pair[2], entry_list *entries)
{
    TRY(read_vector(from, &pair[0]));
    TRY(read_vector(from, &pair[1]));
    bool is_turned = strcmp(pair[0].name, FIXED) == 0;
    const named_vector *given = &pair[is_turned], *fixed = &pair[!is_turned];
    TRY(entries_begin(entries, given->name));
    if (entries->current)
        return entries_end(entries, (value_list){given->count, given->values},
                           (value_list){fixed->count, fixed->values});
    if (input_position(from) == input_file_size(from))
        return vxg_fail(VXG_ERROR_IO,
                        "the composite's parts are missing: the file is truncated, or "
                        "from ITK, which saves them only in .h5 and .tfm");
    return VXG_OK;
}

vxg_status matlab_file_read(const char *path, entry_list *entries)
{
    input *from = input_open(path);
    vxg_status status = from ? VXG_OK : vxg_last_status();
    while (status == VXG_OK && input_position(from) < input_file_size(from)) {
        named_vector pair[2] = {0};
        status = read_entry(from, pair, entries);
        free(pair[0].values);
        free(pair[1].values);
    }
    input_close(from);
    return status;
}

static void add_vector(text *bytes, const char *name, value_list list)
{
    matrix_header header = {.type = HOST_IS_BIG_ENDIAN ? BIG_ENDIAN_TYPE : 0,
                            .rows = (int32_t)list.count,
                            .columns = 1,
                            .name_bytes = (int32_t)strlen(name) + 1};
    text_add_bytes(bytes, (const char *)&header, sizeof header);
    text_add_bytes(bytes, name, (size_t)header.name_bytes);
    if (list.count > 0)
        text_add_bytes(bytes, (const char *)list.values, (size_t)list.count * sizeof(double));
}

static vxg_status write_entry(void *bytes, const file_entry *entry)
{
    add_vector(bytes, entry->name, entry->parameters);
    add_vector(bytes, FIXED, entry->fixed);
    return text_status(bytes);
}

vxg_status matlab_file_write(const vxg_object *transform, text *bytes)
{
    return entries_write(transform, write_entry, bytes);
}
