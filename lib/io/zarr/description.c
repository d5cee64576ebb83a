#include "io/zarr/description.h"

#include "core/error.h"
#include "core/number.h"
#include "core/region.h"
#include "io/folders.h"
#include "io/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_VOXELS = 1 << 19, CHUNK_SLICES = 32, LEAST_SIDE = 128 };

/* ---- The plan ---- */

/* The same number of chunks as `most` would give, with the least padding. */
static int64_t even_chunk(int64_t size, int64_t most)
{
    return divide_up(size, divide_up(size, most));
}

static void choose_chunks(chunking *grid)
{
    int64_t *chunk = grid->chunk;
    chunk[2] = even_chunk(grid->size[2], CHUNK_SLICES);
    int64_t side = LEAST_SIDE;
    while (side < CHUNK_VOXELS &&
           2 * min_i64(side, grid->size[0]) * min_i64(side, grid->size[1]) * chunk[2] <=
               CHUNK_VOXELS)
        side *= 2;
    chunk[0] = even_chunk(grid->size[0], side);
    chunk[1] = even_chunk(grid->size[1], side);
}

static vxg_status choose_codec(const write_request *request, zarr_codec *codec)
{
    unsigned flags = request->options.flags;
    unsigned named = flags & (VXG_WRITE_GZIP | VXG_WRITE_ZSTD | VXG_WRITE_BLOSC);
    if (named & (named - 1))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the flags name several compressors");
    zarr_codec usual = HAVE_ZSTD ? ZARR_ZSTD : ZARR_GZIP;
    *codec = flags & VXG_WRITE_GZIP    ? ZARR_GZIP
             : flags & VXG_WRITE_ZSTD  ? ZARR_ZSTD
             : flags & VXG_WRITE_BLOSC ? ZARR_BLOSC
             : request->compress       ? usual
                                       : ZARR_PLAIN;
    return codec_require(*codec);
}

vxg_status store_plan_make(const write_request *request, store_plan *plan)
{
    const vxg_info *info = &request->info;
    *plan =
        (store_plan){request->options.flags & VXG_WRITE_ZARR_2 ? 2 : 3, .grid = chunking_of(info)};
    choose_chunks(&plan->grid);
    zarr_array *array = &plan->array;
    array->has_prefix = plan->version == 3;
    array->separator = '/';
    static const int order[] = {3, COMPONENTS, 2, 1, 0}; /* OME's, which has at least y and x */
    for (int i = 0; i < BOX_AXES; i++)
        if (order[i] == COMPONENTS ? info->components > 1 : order[i] < max_i64(info->dimension, 2))
            plan->box_axis[array->rank++] = order[i];
    const chunking *grid = &plan->grid;
    if (layer_chunks(grid) >
        MOST_CHUNKS / divide_up(grid->size[grid->last], grid->chunk[grid->last]))
        return vxg_fail(VXG_ERROR_MISMATCH, "the limit is %d chunks", MOST_CHUNKS);
    return choose_codec(request, &array->encoding.codec);
}

/* ---- JSON ---- */

static void add_sizes(text *to, const char *key, const store_plan *plan, const int64_t *sizes)
{
    text_printf(to, "\"%s\": [", key);
    for (int i = 0; i < plan->array.rank; i++)
        text_printf(to, "%s%" PRId64, i ? ", " : "", sizes[plan->box_axis[i]]);
    text_add(to, "]");
}

static void add_transformation(text *to, const char *type, const store_plan *plan,
                               const double *values, double of_components)
{
    text_printf(to, "{\"type\": \"%s\", \"%s\": [", type, type);
    for (int i = 0; i < plan->array.rank; i++) {
        int axis = plan->box_axis[i];
        text_printf(to, "%s%s", i ? ", " : "",
                    number_format(axis == COMPONENTS ? of_components : values[axis]).text);
    }
    text_add(to, "]}");
}

static void add_multiscales(text *to, const vxg_info *info, const store_plan *plan)
{
    text_printf(to, "\"multiscales\": [{%s\n  \"axes\": [",
                plan->version == 2 ? "\"version\": \"0.4\"," : "");
    for (int i = 0; i < plan->array.rank; i++) {
        int axis = plan->box_axis[i];
        text_printf(to, "%s\n    {\"name\": \"%c\", \"type\": %s}", i ? "," : "", "xyztc"[axis],
                    axis == COMPONENTS ? "\"channel\""
                    : axis == 3        ? "\"time\", \"unit\": \"second\""
                                       : "\"space\", \"unit\": \"millimeter\"");
    }
    text_add(to, "],\n  \"datasets\": [{\"path\": \"0\", \"coordinateTransformations\": [\n    ");
    add_transformation(to, "scale", plan, info->spacing, 1);
    text_add(to, ",\n    ");
    add_transformation(to, "translation", plan, info->origin, 0);
    text_add(to, "]}]}]");
}

static int add_dumped(const char *bytes, size_t count, void *to)
{
    text_add_bytes(to, bytes, count);
    return 0;
}

/* JSON holds only UTF-8, so any other text is taken for Latin-1. */
static void add_string(text *to, const char *string)
{
    json_t *value = json_string(string);
    json_t *trial = value ? NULL : json_string_nocheck(string);
    if (value)
        to->failed |= json_dump_callback(value, add_dumped, to, JSON_ENCODE_ANY) != 0;
    to->failed |= !value && !trial;
    if (trial) {
        text_add(to, "\"");
        for (const unsigned char *at = (const unsigned char *)string; *at; at++)
            text_printf(to, "\\u%04x", *at);
        text_add(to, "\"");
    }
    json_decref(trial);
    json_decref(value);
}

static void add_own_attributes(text *to, const write_request *request)
{
    const vxg_info *info = &request->info;
    int n = (int)max_i64(info->dimension, 2);
    text_printf(to, "\"voxgraft\": {\n  \"kind\": \"%s\",\n  \"direction\": [",
                vxg_kind_name(info->kind));
    for (int i = 0; i < n * n; i++)
        text_printf(to, "%s%s", i ? ", " : "", number_format(info->direction[i / n][i % n]).text);
    text_add(to, "],\n  \"metadata\": {");
    for (int i = 0; i < vxg_metadata_count(request->metadata); i++) {
        text_add(to, i ? ",\n    " : "\n    ");
        add_string(to, vxg_metadata_key(request->metadata, i));
        text_add(to, ": ");
        add_string(to, vxg_metadata_value(request->metadata, i));
    }
    text_add(to, "}}");
}

static void add_codec_settings(text *to, const write_request *request, const store_plan *plan)
{
    zarr_codec codec = plan->array.encoding.codec;
    text_printf(to, "\"%slevel\": %d", codec == ZARR_BLOSC ? "c" : "",
                codec_level(codec, request->levels.level));
    if (codec == ZARR_ZSTD && plan->version == 3)
        text_add(to, ", \"checksum\": true");
    if (codec == ZARR_BLOSC)
        text_add(to, ", \"cname\": \"zstd\", \"blocksize\": 0, \"shuffle\": ");
    if (codec == ZARR_BLOSC && plan->version == 3)
        text_printf(to, "\"shuffle\", \"typesize\": %zu", plan->grid.sample_bytes);
    else if (codec == ZARR_BLOSC)
        text_add(to, "1");
}

static void add_array_2(text *to, const write_request *request, const store_plan *plan)
{
    zarr_codec codec = plan->array.encoding.codec;
    add_sizes(to, "chunks", plan, plan->grid.chunk);
    const char *byte_order = HOST_IS_BIG_ENDIAN ? ">" : "<";
    text_printf(to,
                ",\n\"dtype\": \"%s%s\",\n\"order\": \"C\",\n\"dimension_separator\": \"/\",\n"
                "\"filters\": null,\n\"compressor\": ",
                plan->grid.sample_bytes == 1 ? "|" : byte_order,
                zarr_type_name(request->info.type, 2));
    if (!codec) {
        text_add(to, "null");
        return;
    }
    text_printf(to, "{\"id\": \"%s\", ", codec_name(codec));
    add_codec_settings(to, request, plan);
    text_add(to, "}");
}

static void add_array_3(text *to, const write_request *request, const store_plan *plan)
{
    zarr_codec codec = plan->array.encoding.codec;
    text_printf(to, "\"node_type\": \"array\",\n\"data_type\": \"%s\",\n\"dimension_names\": [",
                zarr_type_name(request->info.type, 3));
    for (int i = 0; i < plan->array.rank; i++)
        text_printf(to, "%s\"%c\"", i ? ", " : "", "xyztc"[plan->box_axis[i]]);
    text_add(to, "],\n\"chunk_grid\": {\"name\": \"regular\", \"configuration\": {");
    add_sizes(to, "chunk_shape", plan, plan->grid.chunk);
    text_printf(to,
                "}},\n\"chunk_key_encoding\": "
                "{\"name\": \"default\", \"configuration\": {\"separator\": \"/\"}},\n"
                "\"codecs\": [{\"name\": \"bytes\", \"configuration\": {\"endian\": \"%s\"}}",
                HOST_IS_BIG_ENDIAN ? "big" : "little");
    if (codec) {
        text_printf(to, ",\n  {\"name\": \"%s\", \"configuration\": {", codec_name(codec));
        add_codec_settings(to, request, plan);
        text_add(to, "}}");
    }
    text_add(to, "]");
}

/* ---- Files ---- */

/* Frees the text. */
static vxg_status put_json(const write_request *request, const char *folder, const char *name,
                           text *json)
{
    char *path = path_printf("%s/%s", folder, name);
    output *to = NULL;
    vxg_status status =
        path ? folder_make_for(path, (size_t)(path_name(folder) - 1 - folder)) : VXG_ERROR_MEMORY;
    if (status == VXG_OK && json->length > LONGEST_HEADER)
        status = fail_long_header();
    if (status == VXG_OK)
        status = output_open_named(request->path, path, &to);
    if (status == VXG_OK)
        status = output_take_text(to, json);
    if (status == VXG_OK)
        status = output_finish(to);
    output_free(to);
    text_free(json);
    free(path);
    return status;
}

vxg_status store_describe(const write_request *request, const store_plan *plan, const char *folder)
{
    bool is_3 = plan->version == 3;
    text json = {0};
    text_add(&json, is_3 ? "{\"zarr_format\": 3,\n\"node_type\": \"group\",\n"
                           "\"attributes\": {\"ome\": {\"version\": \"0.5\", "
                         : "{");
    add_multiscales(&json, &request->info, plan);
    text_add(&json, is_3 ? "},\n" : ",\n");
    add_own_attributes(&json, request);
    text_add(&json, is_3 ? "}}\n" : "}\n");
    TRY(put_json(request, folder, is_3 ? "zarr.json" : ".zattrs", &json));
    if (!is_3) {
        text_add(&json, "{\"zarr_format\": 2}\n");
        TRY(put_json(request, folder, ".zgroup", &json));
    }
    text_printf(&json, "{\"zarr_format\": %d,\n\"fill_value\": 0,\n", plan->version);
    add_sizes(&json, "shape", plan, plan->grid.size);
    text_add(&json, ",\n");
    (is_3 ? add_array_3 : add_array_2)(&json, request, plan);
    text_add(&json, "}\n");
    return put_json(request, folder, is_3 ? "0/zarr.json" : "0/.zarray", &json);
}
