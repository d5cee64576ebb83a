/* The data are cut at multiples of CHUNK_BYTES. Each worker deflates a chunk, and passes it to the
 * sink when its turn has come, while the others go on deflating. */
#include "io/deflate/deflater.h"

#include "core/error.h"
#include "core/region.h"
#include "core/tasks.h"

#include <stdlib.h>
#include <string.h>

/* Short writes are gathered until each worker has this many chunks. */
enum { GATHERED_CHUNKS = 2 };

typedef struct chunk_worker {
    compressor *compressor;
    deflated result; /* empty for a chunk of zeros */
    checksum sum;
} chunk_worker;

struct deflater {
    deflate_levels levels;
    deflate_sink *sink;
    void *user;
    checksum sum;
    text gathered;
    /* Chunks of zeros are joined, or their headers would be a good part of a sparse mask. */
    size_t zeros;
    compressor *zero_compressor;
};

/* The gathered bytes, and then `chunks_after` whole chunks. */
typedef struct chunk_batch {
    deflater *stream;
    const uint8_t *after;
    int64_t gathered_chunks, chunks_after;
    chunk_worker *workers;
} chunk_batch;

deflater *deflater_new(framing kind, deflate_levels levels, deflate_sink *sink, void *user)
{
    uint8_t header[LONGEST_FRAME];
    if (sink(user, header, framing_header(kind, header)) != VXG_OK)
        return NULL;
    deflater *self = malloc(sizeof *self);
    if (self)
        *self = (deflater){levels, sink, user, .sum = checksum_of(kind, "", 0)};
    else
        error_no_memory();
    return self;
}

void deflater_free(deflater *self)
{
    if (!self)
        return;
    compressor_free(self->zero_compressor);
    text_free(&self->gathered);
    free(self);
}

static vxg_status need_compressor(const deflater *self, compressor **wanted)
{
    return *wanted || (*wanted = compressor_new(self->levels)) ? VXG_OK : error_no_memory();
}

static vxg_status deflate_chunk(void *data, int64_t chunk, int worker)
{
    const chunk_batch *all = data;
    const deflater *self = all->stream;
    chunk_worker *own = &all->workers[worker];
    bool is_gathered = chunk < all->gathered_chunks;
    const uint8_t *bytes = is_gathered
                               ? (const uint8_t *)text_string(&self->gathered) + chunk * CHUNK_BYTES
                               : all->after + (chunk - all->gathered_chunks) * CHUNK_BYTES;
    size_t count =
        is_gathered
            ? (size_t)min_i64(CHUNK_BYTES, (int64_t)self->gathered.length - chunk * CHUNK_BYTES)
            : CHUNK_BYTES;
    own->sum = checksum_of(self->sum.framing, bytes, count);
    own->result.count = 0;
    if (count == CHUNK_BYTES && bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0)
        return VXG_OK;
    TRY(need_compressor(self, &own->compressor));
    return compressor_deflate(own->compressor, bytes, count, count < CHUNK_BYTES, &own->result);
}

static vxg_status pass_zeros_on(deflater *self)
{
    deflated result;
    TRY(need_compressor(self, &self->zero_compressor));
    TRY(compressor_deflate_zeros(self->zero_compressor, self->zeros, &result));
    self->zeros = 0;
    return self->sink(self->user, result.bytes, result.count);
}

static vxg_status pass_chunk_on(void *data, int64_t chunk, int worker)
{
    (void)chunk;
    const chunk_batch *all = data;
    deflater *self = all->stream;
    const chunk_worker *own = &all->workers[worker];
    bool is_zeros = own->result.count == 0;
    checksum_append(&self->sum, own->sum);
    self->zeros += is_zeros ? CHUNK_BYTES : 0;
    if (self->zeros > 0 && (!is_zeros || self->zeros == LONGEST_ZEROS))
        TRY(pass_zeros_on(self));
    return is_zeros ? VXG_OK : self->sink(self->user, own->result.bytes, own->result.count);
}

static vxg_status run_batch(chunk_batch *all)
{
    int64_t chunks = all->gathered_chunks + all->chunks_after;
    int workers = tasks_workers(chunks, DEFLATER_BYTES);
    if (!(all->workers = calloc((size_t)workers, sizeof *all->workers)))
        return error_no_memory();
    vxg_status status = tasks_run(
        workers, chunks, (task_steps){.first = deflate_chunk, .in_order = pass_chunk_on}, all);
    for (int i = 0; i < workers; i++)
        compressor_free(all->workers[i].compressor);
    free(all->workers);
    text_clear(&all->stream->gathered);
    return status;
}

static vxg_status gather(deflater *self, const uint8_t *bytes, size_t count)
{
    text_add_bytes(&self->gathered, (const char *)bytes, count);
    return text_status(&self->gathered);
}

vxg_status deflater_write(deflater *self, const void *bytes, size_t count)
{
    size_t chunks = (self->gathered.length + count) / CHUNK_BYTES;
    if (chunks == 0 || chunks < (size_t)tasks_workers(INT32_MAX, DEFLATER_BYTES) * GATHERED_CHUNKS)
        return gather(self, bytes, count);
    size_t missing = -self->gathered.length % CHUNK_BYTES;
    if (count < missing)
        return gather(self, bytes, count);
    TRY(gather(self, bytes, missing));
    chunk_batch all = {self, (const uint8_t *)bytes + missing,
                       .gathered_chunks = (int64_t)(self->gathered.length / CHUNK_BYTES),
                       .chunks_after = (int64_t)((count - missing) / CHUNK_BYTES)};
    TRY(run_batch(&all));
    return gather(self, all.after + all.chunks_after * CHUNK_BYTES,
                  (count - missing) % CHUNK_BYTES);
}

/* The stream ends with its one short chunk, which may be empty. */
vxg_status deflater_finish(deflater *self)
{
    TRY(run_batch(&(chunk_batch){self, .gathered_chunks =
                                           (int64_t)(self->gathered.length / CHUNK_BYTES) + 1}));
    uint8_t trailer[LONGEST_FRAME];
    return self->sink(self->user, trailer, framing_trailer(self->sum, trailer));
}

static vxg_status add_to_text(void *stream, const void *bytes, size_t count)
{
    text_add_bytes(stream, bytes, count);
    return text_status(stream);
}

vxg_status deflate_whole(framing kind, deflate_levels levels, const void *bytes, size_t count,
                         text *stream)
{
    text_clear(stream);
    deflater *self = deflater_new(kind, levels, add_to_text, stream);
    vxg_status status = self ? deflater_write(self, bytes, count) : vxg_last_status();
    if (status == VXG_OK)
        status = deflater_finish(self);
    deflater_free(self);
    return status;
}
