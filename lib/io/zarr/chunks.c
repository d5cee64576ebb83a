#include "io/zarr/chunks.h"

#include "core/error.h"
#include "io/descriptor.h"
#include "io/input.h"
#include "io/path.h"
#include "io/samples.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How much any of the codecs can shrink a chunk, and add to one. */
enum { BEST_RATIO = 1 << 16, LONGEST_FRAME_BYTES = 1 << 16, CRC_BYTES = 4 };

static void close_file(chunk_loader *self)
{
    if (self->is_open)
        close(self->descriptor);
    self->is_open = false;
    free(self->path);
    self->path = NULL;
}

void chunk_loader_free(chunk_loader *self)
{
    close_file(self);
    free(self->shard_index);
    free(self->samples);
}

static vxg_status read_bytes(const chunk_loader *self, int64_t offset, void *bytes, size_t count)
{
    size_t got = 0;
    TRY(descriptor_read(self->descriptor, offset, bytes, count, &got));
    return got == count ? VXG_OK : fail_truncated(offset + (int64_t)count, offset + (int64_t)got);
}

/* It has an offset and a length for each chunk. */
static vxg_status read_shard_index(chunk_loader *self)
{
    const zarr_array *array = self->array;
    const zarr_encoding *encoding = &array->index_encoding;
    size_t count = (size_t)array->shard_chunks * 2 * sizeof(uint64_t);
    count += encoding->has_crc ? CRC_BYTES : 0;
    if (self->file_size < (int64_t)count)
        return fail_truncated((int64_t)count, self->file_size);
    if (!self->shard_index && !(self->shard_index = malloc(count)))
        return error_no_memory();
    TRY(read_bytes(self, array->has_index_first ? 0 : self->file_size - (int64_t)count,
                   self->shard_index, count));
    if (encoding->has_crc)
        TRY(codec_check_crc(self->shard_index, &count));
    if (encoding->big_endian != HOST_IS_BIG_ENDIAN)
        swap_bytes(self->shard_index, sizeof(uint64_t), 2 * array->shard_chunks);
    return VXG_OK;
}

/* A link that leads nowhere, as in a dataset that has not been fetched, is no empty chunk. */
static vxg_status open_file(chunk_loader *self)
{
    self->descriptor = open(self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    self->is_open = self->descriptor >= 0;
    if (!self->is_open && errno == ENOENT)
        return path_is_link(self->path) ? vxg_fail(VXG_ERROR_IO, "the link leads to no file")
                                        : VXG_OK;
    struct stat facts;
    if (!self->is_open || fstat(self->descriptor, &facts) != 0)
        return system_failure("cannot open", self->path);
    if (!S_ISREG(facts.st_mode))
        return vxg_fail(VXG_ERROR_IO, "it is no file");
    self->file_size = facts.st_size;
    return self->array->is_sharded ? read_shard_index(self) : VXG_OK;
}

static vxg_status unpack(chunk_loader *self, int64_t offset, size_t stored_count, size_t count)
{
    const zarr_encoding *encoding = &self->array->encoding;
    char *stored = encoding->codec ? malloc(stored_count) : self->samples;
    if (!stored)
        return error_no_memory();
    vxg_status status = read_bytes(self, offset, stored, stored_count);
    if (status == VXG_OK && encoding->has_crc)
        status = codec_check_crc(stored, &stored_count);
    if (status == VXG_OK && encoding->codec)
        status = codec_decode(encoding->codec, stored, stored_count, self->samples, count);
    if (encoding->codec)
        free(stored);
    return status;
}

/* From the end, so that no float overwrites a half that is still needed. */
static void widen_halves(char *samples, int64_t count)
{
    for (size_t i = (size_t)count; i-- > 0;) {
        uint16_t bits;
        memcpy(&bits, samples + i * sizeof bits, sizeof bits);
        float value = half_to_float(bits);
        memcpy(samples + i * sizeof value, &value, sizeof value);
    }
}

static vxg_status decode(chunk_loader *self, int64_t offset, int64_t held)
{
    const zarr_array *array = self->array;
    const zarr_encoding *encoding = &array->encoding;
    size_t size = array->is_half ? sizeof(uint16_t) : vxg_type_size(array->type);
    int64_t count = array->chunk_samples * (int64_t)size;
    int64_t plain = count + (encoding->has_crc ? CRC_BYTES : 0);
    int64_t least = encoding->codec ? count / BEST_RATIO + 1 : plain;
    if (held < least)
        return fail_truncated(least, held);
    if (held > (encoding->codec ? count + count / 2 + LONGEST_FRAME_BYTES : plain))
        return vxg_fail(VXG_ERROR_IO, "it is longer than a chunk can be");
    size_t room = (size_t)array->chunk_samples * vxg_type_size(array->type) + CRC_BYTES;
    if (!self->samples && !(self->samples = malloc(room)))
        return error_no_memory();
    TRY(unpack(self, offset, (size_t)held, (size_t)count));
    if (encoding->big_endian != HOST_IS_BIG_ENDIAN)
        swap_bytes(self->samples, size, array->chunk_samples);
    if (array->is_half)
        widen_halves(self->samples, array->chunk_samples);
    return VXG_OK;
}

static vxg_status load_from_file(chunk_loader *self, int64_t place, char **samples)
{
    uint64_t file_size = (uint64_t)self->file_size;
    uint64_t offset = self->array->is_sharded ? self->shard_index[2 * place] : 0;
    uint64_t held = self->array->is_sharded ? self->shard_index[2 * place + 1] : file_size;
    if (offset == UINT64_MAX && held == UINT64_MAX)
        return VXG_OK;
    if (offset > file_size || held > file_size - offset)
        return vxg_fail(VXG_ERROR_IO, "the shard is truncated or damaged: a chunk lies outside it");
    TRY(decode(self, (int64_t)offset, (int64_t)held));
    *samples = self->samples;
    return VXG_OK;
}

vxg_status chunk_load(chunk_loader *self, const int64_t *index, char **samples)
{
    const zarr_array *array = self->array;
    int64_t key[MOST_RANK] = {0}, place = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        int64_t in_file = array->is_sharded ? array->shard[axis] : 1;
        key[axis] = index[axis] / in_file;
        place = place * in_file + index[axis] % in_file;
    }
    *samples = NULL;
    char *path = zarr_chunk_path(array, self->folder, key);
    if (!path)
        return VXG_ERROR_MEMORY;
    vxg_status status = VXG_OK;
    if (self->path && strcmp(path, self->path) == 0) {
        free(path);
    } else {
        close_file(self);
        self->path = path;
        status = open_file(self);
    }
    if (status == VXG_OK && self->is_open)
        status = load_from_file(self, place, samples);
    if (status == VXG_OK)
        return VXG_OK;
    blame_file(self->path);
    close_file(self);
    return status;
}
