/* Writes one image file, by pieces. To every format the voxels are a run of bytes.
 *
 * Where that run lies in the file as it is, each piece goes straight to its place. Otherwise it
 * passes through a compressor or an encoder, which takes it from front to back: pieces that come
 * early, or from other processes, then wait in a scratch file until all are there. */
#include "io/writer.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "core/tasks.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };

typedef struct single_file {
    const write_request *request;
    file_layout layout;
    int64_t run_bytes;
    char *block;

    char *voxel_path;
    output *file;
    int64_t run_start;
    bool is_direct;
    bool is_guest; /* the file is another writer's */

    /* If it is not direct: */
    int64_t bytes_passed;
    output *scratch;
    void *encoder;
    char *row; /* gathers a row that comes in parts */
} single_file;

static vxg_status start_file(single_file *self)
{
    const write_request *request = self->request;
    const file_layout *layout = &self->layout;
    if (request->temporary) {
        TRY(output_open_named(request->path, request->temporary, &self->file));
    } else {
        if (!(self->voxel_path = placing_voxel_path(request, layout)))
            return vxg_last_status();
        TRY(output_open(self->voxel_path, &self->file));
    }
    if (layout->write_header && !layout->header_path)
        TRY(layout->write_header(self->file, request, NULL, 0));
    self->run_start = output_size(self->file);
    self->is_direct &= output_can_seek(self->file);
    if (layout->encoder && !(self->encoder = calloc(1, layout->encoder->state_size)))
        return error_no_memory();
    if (self->is_direct)
        output_reserve(self->file, self->run_start + self->run_bytes);
    return output_pack(self->file, layout->packing, layout->levels);
}

/* The shared file ends with the run. It is the image's or the scratch file, as its owner needs. */
static vxg_status join_file(single_file *self, const char *shared)
{
    TRY(output_join(self->request->path, shared, &self->file));
    self->is_guest = self->is_direct = true;
    self->run_start = output_size(self->file) - self->run_bytes;
    if (self->run_start < 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the temporary file '%s' is of a smaller image",
                        shared);
    return VXG_OK;
}

static vxg_status start(void *state, const write_request *request, const char *shared)
{
    single_file *self = state;
    self->request = request;
    self->run_bytes = (int64_t)vxg_info_bytes(&request->info);
    TRY(layout_make(request, &self->layout));
    self->is_direct = !self->layout.encoder && !self->layout.packing;
    if (!(self->block = malloc(BLOCK_BYTES)))
        return error_no_memory();
    return shared ? join_file(self, shared) : start_file(self);
}

static vxg_status need_scratch(single_file *self)
{
    const char *neighbour = self->voxel_path ? self->voxel_path : self->request->path;
    return self->scratch ? VXG_OK : output_open_scratch(neighbour, &self->scratch);
}

static vxg_status share(void *state, const char **temporary)
{
    single_file *self = state;
    if (self->is_direct)
        return output_share(self->file, self->run_start + self->run_bytes, temporary);
    TRY(need_scratch(self));
    return output_share(self->scratch, self->run_bytes, temporary);
}

static vxg_status encode_rows(single_file *self, const char *bytes, int64_t count)
{
    const vxg_info *info = &self->request->info;
    int64_t row_bytes = info->size[0] * (int64_t)info_voxel_bytes(info);
    for (int64_t done = 0, step = 0; done < count; done += step) {
        int64_t at = self->bytes_passed + done, filled = at % row_bytes;
        int64_t rows = filled ? 0 : (count - done) / row_bytes;
        step = rows ? rows * row_bytes : min_i64(row_bytes - filled, count - done);
        if (!rows) {
            if (!self->row && !(self->row = malloc((size_t)row_bytes)))
                return error_no_memory();
            memcpy(self->row + filled, bytes + done, (size_t)step);
        }
        if (filled + step >= row_bytes)
            TRY(self->layout.encoder->encode(self->encoder, self->file, self->request,
                                             at / row_bytes, rows ? rows : 1,
                                             rows ? bytes + done : self->row));
    }
    return VXG_OK;
}

/* Takes the part of the run that starts at `offset`. */
static vxg_status put(single_file *self, int64_t offset, const char *bytes, int64_t count)
{
    if (self->is_direct)
        return output_write_at(self->file, self->run_start + offset, bytes, (size_t)count);
    if (offset != self->bytes_passed) {
        TRY(need_scratch(self));
        return output_write_at(self->scratch, offset, bytes, (size_t)count);
    }
    TRY(self->encoder ? encode_rows(self, bytes, count)
                      : output_write(self->file, bytes, (size_t)count));
    self->bytes_passed += count;
    return VXG_OK;
}

/* `first` and `count` are in voxels. */
static vxg_status put_planar_slices(single_file *self, int64_t first, int64_t count,
                                    const char *voxels)
{
    const vxg_info *info = &self->request->info;
    int64_t size = (int64_t)vxg_type_size(info->type), area = info->size[0] * info->size[1];
    int64_t planes = info->components;
    for (int64_t at = first, run = 0; at < first + count; at += run) {
        run = min_i64(first + count - at, area - at % area);
        for (int64_t plane = 0; plane < planes; plane++)
            for (int64_t done = 0; done < run; done += BLOCK_BYTES / size) {
                int64_t samples = min_i64(BLOCK_BYTES / size, run - done);
                int64_t place = (at / area * planes + plane) * area + at % area + done;
                copy_samples((size_t)size, self->block, 1,
                             voxels + ((at - first + done) * planes + plane) * size, planes,
                             samples);
                TRY(put(self, place * size, self->block, samples * size));
            }
    }
    return VXG_OK;
}

static vxg_status write_slices(void *state, int64_t first, int64_t count, const void *voxels)
{
    single_file *self = state;
    const vxg_info *info = &self->request->info;
    int64_t slice = vxg_info_samples(info) / info->components / slice_count(info);
    if (self->layout.has_planar_slices)
        return put_planar_slices(self, first * slice, count * slice, voxels);
    int64_t size = (int64_t)vxg_type_size(info->type);
    int64_t planes = self->layout.is_planar ? info->components : 1;
    int64_t plane_bytes = self->run_bytes / planes, slice_bytes = plane_bytes / slice_count(info);
    int64_t offset = first * slice_bytes, bytes = count * slice_bytes;
    bool swaps = self->layout.big_endian != HOST_IS_BIG_ENDIAN && size > 1;
    if (planes == 1 && !swaps)
        return put(self, offset, voxels, bytes);
    for (int64_t plane = 0; plane < planes; plane++)
        for (int64_t done = 0; done < bytes; done += BLOCK_BYTES) {
            int64_t samples = min_i64(BLOCK_BYTES, bytes - done) / size;
            const char *from =
                (const char *)voxels + done * planes + component_of_plane(info, plane) * size;
            copy_samples((size_t)size, self->block, 1, from, planes, samples);
            if (self->layout.mirrors_vectors && plane < 2)
                negate_samples(self->block, info->type, samples, 1);
            if (swaps)
                swap_bytes(self->block, (size_t)size, samples);
            TRY(put(self, plane * plane_bytes + offset + done, self->block, samples * size));
        }
    return VXG_OK;
}

static void end_encoding(single_file *self)
{
    if (self->encoder && self->layout.encoder->close)
        self->layout.encoder->close(self->encoder);
    free(self->encoder);
    free(self->block);
    output_free(self->scratch);
    self->encoder = self->block = NULL;
    self->scratch = NULL;
}

/* In runs that are long enough for all threads to compress. */
static vxg_status pass_scratch(single_file *self)
{
    int64_t blocks = divide_up(self->run_bytes - self->bytes_passed, BLOCK_BYTES);
    int64_t longest = min_i64(blocks, 4 * tasks_workers(blocks, 4 * BLOCK_BYTES)) * BLOCK_BYTES;
    free(self->block);
    if (!(self->block = malloc((size_t)longest)))
        return error_no_memory();
    while (self->bytes_passed < self->run_bytes) {
        int64_t count = min_i64(longest, self->run_bytes - self->bytes_passed);
        TRY(output_read_at(self->scratch, self->bytes_passed, self->block, (size_t)count));
        TRY(put(self, self->bytes_passed, self->block, count));
    }
    return VXG_OK;
}

static vxg_status finish(void *state)
{
    single_file *self = state;
    const file_layout *layout = &self->layout;
    if (self->is_guest)
        return output_finish(self->file);
    if (!self->is_direct && self->bytes_passed < self->run_bytes)
        TRY(pass_scratch(self));
    if (layout->header_counts_bytes && !layout->header_path) {
        TRY(output_end_packing(self->file));
        int64_t data_bytes = output_size(self->file) - self->run_start;
        TRY(output_rewind(self->file));
        TRY(layout->write_header(self->file, self->request, NULL, data_bytes));
    }
    end_encoding(self);
    return output_finish(self->file);
}

static vxg_status add_locks(void *state, folder_locks *locks)
{
    const single_file *self = state;
    return self->layout.header_path ? locks_add(locks, self->layout.header_path) : VXG_OK;
}

static vxg_status place(void *state, placement *into)
{
    single_file *self = state;
    char *temporary = NULL;
    TRY(output_take_file(self->file, &temporary));
    return temporary ? placing_add(into, self->request, WHOLE_IMAGE, temporary, NULL) : VXG_OK;
}

static void close_file(void *state)
{
    single_file *self = state;
    end_encoding(self);
    output_free(self->file);
    layout_free(&self->layout);
    free(self->voxel_path);
    free(self->row);
}

const write_method single_file_method = {
    .check = placing_check,
    .state_size = sizeof(single_file),
    .start = start,
    .share = share,
    .write = write_slices,
    .finish = finish,
    .add_locks = add_locks,
    .place = place,
    .close = close_file,
};
