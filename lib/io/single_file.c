/* Writes one image file, by pieces. To every format the voxels are a run of bytes.
 *
 * Where that run lies in the file as it is, each piece goes straight to its place. Otherwise it
 * passes through a compressor or an encoder, which takes it from front to back: pieces that come
 * early, or from other processes, then wait in a scratch file until the commit. */
#include "io/writer.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/info.h"
#include "core/region.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 20 };

typedef struct single_file {
    const write_request *request;
    file_layout layout;
    int64_t run_bytes;
    char *block;

    output *draft;
    int64_t run_start;
    bool is_direct;
    bool is_guest; /* the draft is another writer's */

    /* If it is not direct: */
    int64_t bytes_passed;
    output *scratch;
    void *encoder;
    char *row; /* gathers a row that comes in parts */
} single_file;

static vxg_status check(const write_request *request)
{
    const file_format *format = format_for_writing(request->path);
    if (!format)
        return vxg_last_status();
    if (format->check_write)
        TRY(format->check_write(request));
    return output_check(request->path);
}

static const char *data_path(const single_file *self)
{
    return self->layout.data_path ? self->layout.data_path : self->request->path;
}

static vxg_status start_draft(single_file *self)
{
    const file_layout *layout = &self->layout;
    if (layout->header_path)
        TRY(output_check(layout->header_path));
    TRY(output_open(data_path(self), &self->draft));
    if (layout->write_header && !layout->header_path)
        TRY(layout->write_header(self->draft, self->request, NULL, 0));
    self->run_start = output_size(self->draft);
    self->is_direct &= output_can_seek(self->draft);
    if (layout->encoder && !(self->encoder = calloc(1, layout->encoder->state_size)))
        return error_no_memory();
    return output_pack(self->draft, layout->packing);
}

/* The shared file ends with the run. It is the draft or the scratch file, as its owner needs. */
static vxg_status join_draft(single_file *self, const char *shared)
{
    TRY(output_join(data_path(self), shared, &self->draft));
    self->is_guest = self->is_direct = true;
    self->run_start = output_size(self->draft) - self->run_bytes;
    if (self->run_start < 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the draft '%s' is of a smaller image", shared);
    return VXG_OK;
}

static vxg_status start(void *state, const write_request *request, const char *shared)
{
    single_file *self = state;
    self->request = request;
    self->run_bytes = (int64_t)vxg_info_bytes(&request->info);
    self->layout.big_endian = HOST_IS_BIG_ENDIAN;
    TRY(format_for_writing(request->path)->lay_out(request, &self->layout));
    self->is_direct = !self->layout.encoder && !self->layout.packing;
    if (!(self->block = malloc(BLOCK_BYTES)))
        return error_no_memory();
    return shared ? join_draft(self, shared) : start_draft(self);
}

static vxg_status need_scratch(single_file *self)
{
    return self->scratch ? VXG_OK : output_open_scratch(data_path(self), &self->scratch);
}

static vxg_status share(void *state, const char **draft)
{
    single_file *self = state;
    if (self->is_direct)
        return output_share(self->draft, self->run_start + self->run_bytes, draft);
    TRY(need_scratch(self));
    return output_share(self->scratch, self->run_bytes, draft);
}

static vxg_status encode_rows(single_file *self, const char *bytes, int64_t count)
{
    const vxg_info *info = &self->request->info;
    int64_t row_bytes = info->size[0] * (int64_t)info_voxel_bytes(info);
    for (int64_t done = 0, step = 0; done < count; done += step) {
        int64_t at = self->bytes_passed + done, filled = at % row_bytes;
        step = min_i64(row_bytes - filled, count - done);
        if (step < row_bytes) {
            if (!self->row && !(self->row = malloc((size_t)row_bytes)))
                return error_no_memory();
            memcpy(self->row + filled, bytes + done, (size_t)step);
        }
        if (filled + step == row_bytes)
            TRY(self->layout.encoder->encode(self->encoder, self->draft, self->request,
                                             at / row_bytes, filled ? self->row : bytes + done));
    }
    return VXG_OK;
}

/* Takes the part of the run that starts at `offset`. */
static vxg_status put(single_file *self, int64_t offset, const char *bytes, int64_t count)
{
    if (self->is_direct)
        return output_write_at(self->draft, self->run_start + offset, bytes, (size_t)count);
    if (offset != self->bytes_passed) {
        TRY(need_scratch(self));
        return output_write_at(self->scratch, offset, bytes, (size_t)count);
    }
    TRY(self->encoder ? encode_rows(self, bytes, count)
                      : output_write(self->draft, bytes, (size_t)count));
    self->bytes_passed += count;
    return VXG_OK;
}

static vxg_status write_slices(void *state, int64_t first, int64_t count, const void *voxels)
{
    single_file *self = state;
    const vxg_info *info = &self->request->info;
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
            const char *from = (const char *)voxels + done * planes + plane * size;
            copy_samples((size_t)size, self->block, 1, from, planes, samples);
            if (swaps)
                swap_bytes(self->block, (size_t)size, samples);
            TRY(put(self, plane * plane_bytes + offset + done, self->block, samples * size));
        }
    return VXG_OK;
}

/* Whether a line of that text header ends in the name. */
static bool header_names(const char *header, const char *name, char *block)
{
    FILE *file = fopen(header, "rbe");
    size_t length = strlen(name), count = file ? fread(block, 1, BLOCK_BYTES - 1, file) : 0;
    if (file)
        fclose(file);
    block[count] = '\0';
    for (const char *at = block; (at = strstr(at, name)); at++)
        if (at > block && strchr(" =/", at[-1]) && strchr("\r\n", at[length]))
            return true;
    return false;
}

/* The voxels of a.mhd and a.nhdr would both be in a.raw, so the second takes a longer name. */
static vxg_status avoid_rival(single_file *self)
{
    const file_layout *layout = &self->layout;
    char *rival = path_with_extension(layout->header_path, layout->rival);
    char *longer = path_printf("%s%s", layout->header_path, strrchr(layout->data_path, '.'));
    vxg_status status = rival && longer ? VXG_OK : VXG_ERROR_MEMORY;
    if (status == VXG_OK && header_names(rival, path_name(layout->data_path), self->block))
        status = output_redirect(self->draft, longer);
    free(longer);
    free(rival);
    return status;
}

static vxg_status commit(void *state)
{
    single_file *self = state;
    const file_layout *layout = &self->layout;
    if (self->is_guest)
        return output_commit(self->draft);
    while (!self->is_direct && self->bytes_passed < self->run_bytes) {
        int64_t count = min_i64(BLOCK_BYTES, self->run_bytes - self->bytes_passed);
        TRY(output_read_at(self->scratch, self->bytes_passed, self->block, (size_t)count));
        TRY(put(self, self->bytes_passed, self->block, count));
    }
    if (layout->rival && output_can_seek(self->draft))
        TRY(avoid_rival(self));
    if (layout->header_path) {
        output_header header = {layout->header_path, layout->write_header, self->request,
                                layout->header_names_data};
        return output_commit_with_header(self->draft, &header);
    }
    if (layout->header_counts_bytes) {
        TRY(output_pack(self->draft, OUTPUT_PLAIN));
        int64_t data_bytes = output_size(self->draft) - self->run_start;
        TRY(output_rewind(self->draft));
        TRY(layout->write_header(self->draft, self->request, NULL, data_bytes));
    }
    return output_commit(self->draft);
}

static void close_file(void *state)
{
    single_file *self = state;
    if (self->encoder)
        self->layout.encoder->close(self->encoder);
    free(self->encoder);
    output_free(self->scratch);
    output_free(self->draft);
    free(self->layout.header_path);
    free(self->layout.data_path);
    free(self->row);
    free(self->block);
}

const write_method single_file_method = {
    .check = check,
    .state_size = sizeof(single_file),
    .start = start,
    .share = share,
    .write = write_slices,
    .commit = commit,
    .close = close_file,
};
