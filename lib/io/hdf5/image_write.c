/* Writes an image in ITK's layout. */
#include "io/hdf5/image.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/words.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPRESSED_ROW = 1 << 30 };

static const type_names TYPES[] = {
    {VXG_U8, "UCHAR", NULL},
    {VXG_I8, "CHAR", NULL},
    {VXG_U16, "USHORT", NULL},
    {VXG_I16, "SHORT", NULL},
    {VXG_U32, "UINT", NULL},
    {VXG_I32, "INT", NULL},
    {VXG_U64, "ULONG", NULL},
    {VXG_I64, "LONG", NULL},
    {VXG_F32, "FLOAT", NULL},
    {VXG_F64, "DOUBLE", NULL},
    {0},
};

static int64_t row_bytes(const vxg_info *info)
{
    return info->size[0] * (int64_t)info_voxel_bytes(info);
}

vxg_status hdf5_check_write(const write_request *request)
{
    if (request->compress && row_bytes(&request->info) > LONGEST_COMPRESSED_ROW)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "a compressed HDF5 file holds rows of up to 1 GiB, not %s",
                        info_format(&request->info).text);
    if (request->compress && output_is_direct(request->path))
        return vxg_fail(VXG_ERROR_IO, "a compressed HDF5 file cannot go to a pipe or a device");
    return VXG_OK;
}

static hdf5_array array_of(const vxg_info *info)
{
    hdf5_array array = {.rank = info->dimension + (info->components > 1),
                        .count = vxg_info_samples(info),
                        .type = info->type};
    for (int axis = 0; axis < info->dimension; axis++)
        array.size[info->dimension - 1 - axis] = info->size[axis];
    array.size[info->dimension] = info->components;
    return array;
}

static vxg_status write_grid(hdf5_file *file, const vxg_info *info)
{
    int n = info->dimension;
    double axes[VXG_AXES * VXG_AXES];
    for (int i = 0; i < n * n; i++)
        axes[i] = info->direction[i % n][i / n];
    const hdf5_array sizes = {.rank = 1, .size = {n}, .type = VXG_U64},
                     vector = {.rank = 1, .size = {n}, .type = VXG_F64},
                     matrix = {.rank = 2, .size = {n, n}, .type = VXG_F64};
    TRY(hdf5_write_numbers(file, ITK_IMAGE "Dimension", &sizes, info->size));
    TRY(hdf5_write_numbers(file, ITK_IMAGE "Spacing", &vector, info->spacing));
    TRY(hdf5_write_numbers(file, ITK_IMAGE "Origin", &vector, info->origin));
    TRY(hdf5_write_numbers(file, ITK_IMAGE "Directions", &matrix, axes));
    TRY(hdf5_write_text(file, ITK_IMAGE "VoxelType", name_of_type(TYPES, info->type)));
    if (info->kind != VXG_KIND_VECTOR)
        TRY(hdf5_write_text(file, ITK_IMAGE COMPONENT_KIND, vxg_kind_name(info->kind)));
    return VXG_OK;
}

/* A key is the name of a dataset, which cannot be a dot or have a slash. */
static vxg_status write_metadata(hdf5_file *file, const vxg_metadata *metadata)
{
    vxg_status status = hdf5_write_group(file, ITK_IMAGE ITK_METADATA);
    for (int i = 0; status == VXG_OK && i < vxg_metadata_count(metadata); i++) {
        const char *key = vxg_metadata_key(metadata, i);
        if (strchr(key, '/') || strcmp(key, ".") == 0)
            continue;
        char *path = path_printf(ITK_IMAGE ITK_METADATA "%s", key);
        status =
            path ? hdf5_write_text(file, path, vxg_metadata_value(metadata, i)) : VXG_ERROR_MEMORY;
        free(path);
    }
    return status;
}

/* ---- Uncompressed: all else, and then the voxels in one run ---- */

static vxg_status write_header(output *to, const write_request *request, const char *data_name,
                               int64_t data_bytes)
{
    (void)data_name, (void)data_bytes;
    text header = {0};
    hdf5_file *file = NULL;
    hdf5_array array = array_of(&request->info);
    vxg_status status = hdf5_create_in_memory(&header, &file);
    if (status == VXG_OK)
        status = write_grid(file, &request->info);
    if (status == VXG_OK)
        status = write_metadata(file, request->metadata);
    if (status == VXG_OK)
        status = hdf5_finish_as_header(file, ITK_IMAGE ITK_VOXELS, &array);
    hdf5_close(file);
    if (status == VXG_OK)
        return output_take_text(to, &header);
    text_free(&header);
    return status;
}

/* ---- Compressed: a chunk is some rows of one plane, and all threads deflate a batch of them ----
 */

typedef struct encoder {
    hdf5_file *file;
    const write_request *request;
    int64_t chunk_rows, plane_chunks, chunk_bytes;
    int workers;
    text *streams; /* one for each worker */
    char *batch;
    int64_t batch_start, batch_length; /* in chunks, which are numbered through all planes */
} encoder;

static vxg_status start_file(encoder *self, output *to, const write_request *request)
{
    const vxg_info *info = &request->info;
    self->request = request;
    self->plane_chunks = divide_up(info->size[1], max_i64(CHUNK_BYTES / row_bytes(info), 1));
    self->chunk_rows = divide_up(info->size[1], self->plane_chunks);
    self->plane_chunks = divide_up(info->size[1], self->chunk_rows);
    self->chunk_bytes = self->chunk_rows * row_bytes(info);
    int64_t chunks = self->plane_chunks * info->size[2] * info->size[3];
    self->workers = tasks_workers(chunks, DEFLATER_BYTES + 2 * self->chunk_bytes);
    self->batch_length = min_i64(chunks, self->workers * divide_up(CHUNK_BYTES, self->chunk_bytes));
    self->streams = calloc((size_t)self->workers, sizeof *self->streams);
    self->batch = malloc((size_t)(self->batch_length * self->chunk_bytes));
    if (!self->streams || !self->batch)
        return error_no_memory();

    hdf5_array array = array_of(info), chunk = array;
    for (int axis = 1; axis < info->dimension; axis++)
        chunk.size[info->dimension - 1 - axis] = axis == 1 ? self->chunk_rows : 1;
    TRY(hdf5_create(to, &self->file));
    TRY(write_grid(self->file, info));
    TRY(write_metadata(self->file, request->metadata));
    return hdf5_start_chunks(self->file, ITK_IMAGE ITK_VOXELS, &array, chunk.size);
}

static vxg_status deflate_chunk(void *data, int64_t task, int worker)
{
    const encoder *self = data;
    return deflate_whole(FRAMING_ZLIB, self->request->levels,
                         self->batch + task * self->chunk_bytes, (size_t)self->chunk_bytes,
                         &self->streams[worker]);
}

static vxg_status store_chunk(void *data, int64_t task, int worker)
{
    const encoder *self = data;
    const vxg_info *info = &self->request->info;
    int64_t chunk = self->batch_start + task, plane = chunk / self->plane_chunks;
    int64_t first[VXG_AXES] = {0, chunk % self->plane_chunks * self->chunk_rows,
                               plane % info->size[2], plane / info->size[2]};
    int64_t index[HDF5_MOST_AXES] = {0};
    for (int axis = 0; axis < info->dimension; axis++)
        index[info->dimension - 1 - axis] = first[axis];
    return hdf5_write_chunk(self->file, index, &self->streams[worker]);
}

static vxg_status encode_row(encoder *self, int64_t row, const char *voxels)
{
    const vxg_info *info = &self->request->info;
    int64_t y = row % info->size[1], bytes = row_bytes(info);
    int64_t slot =
        row / info->size[1] * self->plane_chunks + y / self->chunk_rows - self->batch_start;
    int64_t filled = (y % self->chunk_rows + 1) * bytes;
    char *chunk = self->batch + slot * self->chunk_bytes;
    memcpy(chunk + filled - bytes, voxels, (size_t)bytes);
    if (filled < self->chunk_bytes && y + 1 < info->size[1])
        return VXG_OK;
    memset(chunk + filled, 0, (size_t)(self->chunk_bytes - filled));
    bool is_last = row + 1 == info->size[1] * info->size[2] * info->size[3];
    if (slot + 1 < self->batch_length && !is_last)
        return VXG_OK;
    TRY(tasks_run(self->workers, slot + 1,
                  (task_steps){.first = deflate_chunk, .in_order = store_chunk}, self));
    self->batch_start += slot + 1;
    return is_last ? hdf5_finish(self->file) : VXG_OK;
}

static vxg_status encode_rows(void *state, output *to, const write_request *request, int64_t first,
                              int64_t count, const void *voxels)
{
    if (first == 0)
        TRY(start_file(state, to, request));
    for (int64_t i = 0; i < count; i++)
        TRY(encode_row(state, first + i, (const char *)voxels + i * row_bytes(&request->info)));
    return VXG_OK;
}

static void close_encoder(void *state)
{
    encoder *self = state;
    hdf5_close(self->file);
    for (int i = 0; self->streams && i < self->workers; i++)
        text_free(&self->streams[i]);
    free(self->streams);
    free(self->batch);
}

vxg_status hdf5_lay_out(const write_request *request, file_layout *layout)
{
    static const row_encoder rows = {sizeof(encoder), encode_rows, close_encoder};
    if (request->compress)
        layout->encoder = &rows;
    else
        layout->write_header = write_header;
    return VXG_OK;
}
