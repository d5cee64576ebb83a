#include "io/zarr/array.h"

#include "core/error.h"
#include "core/number.h"
#include "core/region.h"
#include "io/samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *names[2]; /* in versions 2 and 3 */
    vxg_type type;
    bool is_half, is_complex;
} TYPES[] = {
    {{"u1", "uint8"}, .type = VXG_U8},
    {{"i1", "int8"}, .type = VXG_I8},
    {{"u2", "uint16"}, .type = VXG_U16},
    {{"i2", "int16"}, .type = VXG_I16},
    {{"u4", "uint32"}, .type = VXG_U32},
    {{"i4", "int32"}, .type = VXG_I32},
    {{"u8", "uint64"}, .type = VXG_U64},
    {{"i8", "int64"}, .type = VXG_I64},
    {{"f4", "float32"}, .type = VXG_F32},
    {{"f8", "float64"}, .type = VXG_F64},
    {{"b1", "bool"}, .type = VXG_U8},
    {{"f2", "float16"}, VXG_F32, .is_half = true},
    {{"c8", "complex64"}, VXG_F32, .is_complex = true},
    {{"c16", "complex128"}, VXG_F64, .is_complex = true},
};

const char *zarr_type_name(vxg_type type, int version)
{
    return TYPES[type - VXG_U8].names[version - 2];
}

static vxg_status take_type(const char *name, int version, zarr_array *array)
{
    for (size_t i = 0; i < sizeof TYPES / sizeof *TYPES; i++)
        if (strcmp(name + (version == 2 && *name), TYPES[i].names[version - 2]) == 0) {
            array->type = TYPES[i].type;
            array->is_half = TYPES[i].is_half;
            array->is_complex = TYPES[i].is_complex;
            return VXG_OK;
        }
    return vxg_fail(VXG_ERROR_UNSUPPORTED, "the data type \"%.40s\" is no pixel type",
                    *name ? name : "of several fields");
}

static vxg_status take_sizes(const json_t *object, const char *key, int rank, int64_t *sizes)
{
    const json_t *list = json_object_get(object, key);
    bool is_valid = json_array_size(list) == (size_t)rank;
    for (int axis = 0; is_valid && axis < rank; axis++) {
        double size = json_number_value(json_array_get(list, (size_t)axis));
        is_valid = size >= 1 && size <= 0x1p53 && size == floor(size);
        sizes[axis] = is_valid ? (int64_t)size : 1;
    }
    return is_valid ? VXG_OK
                    : vxg_fail(VXG_ERROR_IO, "\"%s\" is not a list of %d sizes from 1 to 2^53", key,
                               rank);
}

/* ---- Fill values ---- */

/* Version 3 may give a float's bits. */
static number float_of_bits(uint64_t bits, const zarr_array *array)
{
    uint32_t low = (uint32_t)bits;
    return array->is_half ? half_to_float((uint16_t)bits)
           : array->type == VXG_F32
               ? number_load(VXG_F32, memcpy(&(float){0}, &low, sizeof low), 0)
               : number_load(VXG_F64, memcpy(&(double){0}, &bits, sizeof bits), 0);
}

static vxg_status take_fill_sample(const json_t *given, zarr_array *array, size_t which)
{
    const char *word = json_string_value(given);
    bool is_integer = vxg_type_is_integer(array->type), is_valid = true;
    number value = json_is_integer(given) ? (number)json_integer_value(given)
                   : json_is_true(given)  ? 1
                                          : (number)json_real_value(given);
    if (word && strncmp(word, "0x", 2) == 0 && !is_integer)
        value = float_of_bits(strtoull(word, NULL, 16), array);
    else if (word && strcmp(word + (*word == '-'), "Infinity") == 0)
        value = *word == '-' ? -INFINITY : INFINITY;
    else if (word && strcmp(word, "NaN") == 0)
        value = NAN;
    else if (word || json_is_array(given) || json_is_object(given))
        is_valid = false;
    /* The parser has rounded a larger integer. Only the highest one comes out right. */
    if (is_integer && json_is_real(given) && fabsl(value) > 0x1p53L && value != 0x1p64L)
        is_valid = false;
    number_store(value, array->type, (char *)array->fill + which * vxg_type_size(array->type));
    return is_valid ? VXG_OK : vxg_fail(VXG_ERROR_IO, "the fill_value cannot be read");
}

static vxg_status take_fill(const json_t *metadata, zarr_array *array)
{
    const json_t *given = json_object_get(metadata, "fill_value");
    if (!array->is_complex || json_array_size(given) != 2)
        return take_fill_sample(given, array, 0);
    TRY(take_fill_sample(json_array_get(given, 0), array, 0));
    return take_fill_sample(json_array_get(given, 1), array, 1);
}

/* ---- Version 2 ---- */

static vxg_status take_separator(const char *separator, zarr_array *array)
{
    if (*separator && strcmp(separator, ".") != 0 && strcmp(separator, "/") != 0)
        return vxg_fail(VXG_ERROR_IO, "\"%.10s\" is no separator of keys", separator);
    if (*separator)
        array->separator = *separator;
    return VXG_OK;
}

static vxg_status parse_version_2(const json_t *metadata, zarr_array *array, int *order)
{
    const char *type = json_text(metadata, "dtype");
    TRY(take_type(type, 2, array));
    array->encoding.big_endian = *type == '>';
    TRY(take_sizes(metadata, "chunks", array->rank, array->chunk));
    for (int i = 0; i < array->rank && strcmp(json_text(metadata, "order"), "F") == 0; i++)
        order[i] = array->rank - 1 - i;
    const json_t *filter = json_array_get(json_object_get(metadata, "filters"), 0);
    if (filter)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "the filter \"%.40s\" is not read",
                        json_text(filter, "id"));
    const json_t *compressor = json_object_get(metadata, "compressor");
    if (compressor && !json_is_null(compressor))
        TRY(codec_named(json_text(compressor, "id"), &array->encoding.codec));
    return take_separator(json_text(metadata, "dimension_separator"), array);
}

/* ---- Version 3 ---- */

static const char *name_of(const json_t *extension)
{
    return json_is_string(extension) ? json_string_value(extension) : json_text(extension, "name");
}

static bool is_named(const json_t *extension, const char *name)
{
    return strcmp(name_of(extension), name) == 0;
}

static const json_t *configuration_of(const json_t *extension)
{
    return json_object_get(extension, "configuration");
}

static vxg_status transpose(const json_t *codec, int rank, int *order)
{
    const json_t *list = json_object_get(configuration_of(codec), "order");
    int before[MOST_RANK];
    unsigned seen = 0;
    memcpy(before, order, sizeof before);
    for (int i = 0; i < rank; i++) {
        const json_t *entry = json_array_get(list, (size_t)i);
        json_int_t axis = json_is_integer(entry) ? json_integer_value(entry) : -1;
        if (axis < 0 || axis >= rank || seen & 1U << axis)
            return vxg_fail(VXG_ERROR_IO, "the order of \"transpose\" is not one of the axes");
        seen |= 1U << axis;
        order[i] = before[axis];
    }
    return VXG_OK;
}

/* `order` is NULL where nothing may be transposed or compressed. */
static vxg_status take_codecs(const json_t *codecs, int rank, int *order, zarr_encoding *encoding)
{
    size_t next = 0;
    while (order && is_named(json_array_get(codecs, next), "transpose"))
        TRY(transpose(json_array_get(codecs, next++), rank, order));
    const json_t *codec = json_array_get(codecs, next);
    if (is_named(codec, "bytes")) {
        encoding->big_endian = strcmp(json_text(configuration_of(codec), "endian"), "big") == 0;
        codec = json_array_get(codecs, ++next);
        if (order && codec && !is_named(codec, "crc32c")) {
            const char *name = name_of(codec), *dot = strrchr(name, '.'); /* as in numcodecs.zlib */
            TRY(codec_named(dot ? dot + 1 : name, &encoding->codec));
            codec = json_array_get(codecs, ++next);
        }
        encoding->has_crc = is_named(codec, "crc32c");
        if (!(codec = json_array_get(codecs, next + encoding->has_crc)))
            return VXG_OK;
    }
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "the codec \"%.40s\" is not read in that place; the order is transpose, bytes, "
                    "one compressor and crc32c, alone or within sharding_indexed",
                    name_of(codec));
}

static vxg_status take_sharding(const json_t *sharding, zarr_array *array, int *order)
{
    memcpy(array->shard, array->chunk, sizeof array->shard);
    TRY(take_sizes(sharding, "chunk_shape", array->rank, array->chunk));
    array->is_sharded = true;
    array->shard_chunks = 1;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->shard[axis] % array->chunk[axis] != 0)
            return vxg_fail(VXG_ERROR_IO, "the chunks do not divide their shards");
        array->shard[axis] /= array->chunk[axis];
        if (array->shard[axis] > MOST_IN_SHARD / array->shard_chunks)
            return vxg_fail(VXG_ERROR_IO, "the limit is %d chunks in a shard", MOST_IN_SHARD);
        array->shard_chunks *= array->shard[axis];
    }
    array->has_index_first = strcmp(json_text(sharding, "index_location"), "start") == 0;
    TRY(take_codecs(json_object_get(sharding, "index_codecs"), 0, NULL, &array->index_encoding));
    return take_codecs(json_object_get(sharding, "codecs"), array->rank, order, &array->encoding);
}

static vxg_status parse_version_3(const json_t *metadata, zarr_array *array, int *order)
{
    const json_t *grid = json_object_get(metadata, "chunk_grid");
    const json_t *keys = json_object_get(metadata, "chunk_key_encoding");
    const json_t *codecs = json_object_get(metadata, "codecs"), *first = json_array_get(codecs, 0);
    TRY(take_type(name_of(json_object_get(metadata, "data_type")), 3, array));
    if (!is_named(grid, "regular"))
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "the chunk_grid \"%.40s\" is not read",
                        name_of(grid));
    TRY(take_sizes(configuration_of(grid), "chunk_shape", array->rank, array->chunk));
    array->has_prefix = is_named(keys, "default");
    if (!array->has_prefix && !is_named(keys, "v2"))
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "the chunk_key_encoding \"%.40s\" is not read",
                        name_of(keys));
    array->separator = array->has_prefix ? '/' : '.';
    TRY(take_separator(json_text(configuration_of(keys), "separator"), array));
    if (json_array_size(json_object_get(metadata, "storage_transformers")) > 0)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "storage_transformers are not read");
    return json_array_size(codecs) == 1 && is_named(first, "sharding_indexed")
               ? take_sharding(configuration_of(first), array, order)
               : take_codecs(codecs, array->rank, order, &array->encoding);
}

/* ---- Both ---- */

static vxg_status lay_out_chunks(zarr_array *array, const int *order)
{
    int64_t most_samples = LARGEST_CHUNK / (int64_t)vxg_type_size(array->type);
    double chunks = 1;
    array->chunk_samples = array->is_complex ? 2 : 1;
    for (int i = array->rank - 1; i >= 0; i--) {
        int axis = order[i];
        if (array->chunk[axis] > most_samples / array->chunk_samples)
            return vxg_fail(VXG_ERROR_IO, "the limit of a chunk is %d MiB", LARGEST_CHUNK >> 20);
        array->step[axis] = array->chunk_samples;
        array->chunk_samples *= array->chunk[axis];
        chunks *= (double)divide_up(array->shape[axis], array->chunk[axis]);
    }
    return chunks > MOST_CHUNKS ? vxg_fail(VXG_ERROR_IO, "the limit is %d chunks", MOST_CHUNKS)
                                : VXG_OK;
}

vxg_status zarr_array_parse(const json_t *metadata, zarr_array *array)
{
    double version = json_number_value(json_object_get(metadata, "zarr_format"));
    size_t rank = json_array_size(json_object_get(metadata, "shape"));
    if (version != 2 && version != 3)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "the zarr_format is neither 2 nor 3");
    if (rank < 1 || rank > MOST_RANK)
        return vxg_fail(VXG_ERROR_IO, "the shape has %zu axes, not 1 to %d", rank, MOST_RANK);
    *array = (zarr_array){.rank = (int)rank};
    int order[MOST_RANK]; /* the axes of a stored chunk */
    for (int i = 0; i < MOST_RANK; i++)
        order[i] = i;
    TRY(take_sizes(metadata, "shape", array->rank, array->shape));
    TRY((version == 2 ? parse_version_2 : parse_version_3)(metadata, array, order));
    TRY(take_fill(metadata, array));
    return lay_out_chunks(array, order);
}

char *zarr_chunk_path(const zarr_array *array, const char *folder, const int64_t *index)
{
    text path = {0};
    text_printf(&path, "%s/%s", folder, array->has_prefix ? "c" : "");
    for (int axis = 0; axis < array->rank; axis++)
        text_printf(&path, "%.*s%" PRId64, axis > 0 || array->has_prefix, &array->separator,
                    index[axis]);
    if (text_status(&path) == VXG_OK)
        return path.characters;
    text_free(&path);
    return NULL;
}
