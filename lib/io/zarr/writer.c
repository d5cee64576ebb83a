/* Writes an OME-Zarr store in a temporary folder, with a task for each chunk.
 *
 * A layer of chunks that comes in parts waits in a file beside the new store, uncompressed, and is
 * encoded once it is complete. Where several processes share a layer, the owner does that last. */
#include "io/writer.h"

#include "core/error.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/descriptor.h"
#include "io/folders.h"
#include "io/words.h"
#include "io/zarr/description.h"
#include "io/zarr/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct waiting_layer {
    int64_t layer, slices;
} waiting_layer;

typedef struct zarr_writer {
    const write_request *request;
    store_plan plan;
    char *folder, *store, *array; /* each lies in the one before */
    bool owns_folder;
    LIST(waiting_layer) waiting;
} zarr_writer;

static vxg_status check(const write_request *request)
{
    store_plan plan;
    TRY(store_plan_make(request, &plan));
    return zarr_check_place(request->path);
}

static vxg_status start(void *state, const write_request *request, const char *shared)
{
    zarr_writer *self = state;
    self->request = request;
    TRY(store_plan_make(request, &self->plan));
    TRY(folder_start_temporary(request->path, shared, &self->folder));
    self->owns_folder = !shared;
    if (!(self->store = path_printf("%s/store", self->folder)) ||
        !(self->array = path_printf("%s/0", self->store)))
        return VXG_ERROR_MEMORY;
    return shared ? VXG_OK : store_describe(request, &self->plan, self->store);
}

static vxg_status share(void *state, const char **temporary)
{
    *temporary = ((const zarr_writer *)state)->folder;
    return VXG_OK;
}

/* ---- Tasks ---- */

typedef struct chunk_worker {
    char *samples;
    text stored;
} chunk_worker;

typedef struct chunk_run {
    const zarr_writer *writer;
    slab part;
    int waiting_file;
    int64_t slice_bytes, chunk_bytes;
    chunk_worker *workers;
} chunk_run;

static bool is_zeros(const char *bytes, size_t count)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0;
}

static vxg_status put_file(const zarr_writer *self, const char *path, const void *bytes,
                           size_t count)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int descriptor = open(path, flags, DEFFILEMODE);
    if (descriptor < 0 && errno == ENOENT) {
        TRY(folder_make_for(path, strlen(self->array)));
        descriptor = open(path, flags, DEFFILEMODE);
    }
    vxg_status status = descriptor >= 0 && descriptor_write(descriptor, 0, bytes, count)
                            ? VXG_OK
                            : system_failure("cannot write", self->request->path);
    if (descriptor >= 0 && close(descriptor) != 0 && status == VXG_OK)
        status = system_failure("cannot write", self->request->path);
    return status;
}

/* A chunk of zeros, which are the fill value, needs no file. */
static vxg_status store_chunk(const chunk_run *run, const chunk_box *box, chunk_worker *own)
{
    const store_plan *plan = &run->writer->plan;
    zarr_codec codec = plan->array.encoding.codec;
    size_t count = (size_t)run->chunk_bytes;
    if (is_zeros(own->samples, count))
        return VXG_OK;
    if (codec)
        TRY(codec_encode(codec, run->writer->request->levels.level, plan->grid.sample_bytes,
                         own->samples, count, &own->stored));
    int64_t index[MOST_RANK] = {0};
    for (int i = 0; i < plan->array.rank; i++)
        index[i] = box->index[plan->box_axis[i]];
    char *path = zarr_chunk_path(&plan->array, run->writer->array, index);
    vxg_status status =
        path ? put_file(run->writer, path, codec ? own->stored.characters : own->samples,
                        codec ? own->stored.length : count)
             : VXG_ERROR_MEMORY;
    free(path);
    return status;
}

/* Puts the box at the start of the worker's samples, in whole slices of a chunk. */
static chunk_box gather(const chunk_run *run, int64_t task, chunk_worker *own, size_t count)
{
    const chunking *grid = &run->writer->plan.grid;
    chunk_box box = slab_box(grid, run->part, task);
    if (memcmp(box.size, grid->chunk, sizeof box.size) != 0)
        memset(own->samples, 0, count);
    box_copy(grid, box.size, packed_memory(grid, grid->chunk, own->samples, &(int64_t){0}),
             slab_memory(grid, run->part, &box));
    return box;
}

static vxg_status write_chunk(void *data, int64_t task, int worker)
{
    const chunk_run *run = data;
    chunk_box box = gather(run, task, &run->workers[worker], (size_t)run->chunk_bytes);
    return store_chunk(run, &box, &run->workers[worker]);
}

static vxg_status put_aside(void *data, int64_t task, int worker)
{
    const chunk_run *run = data;
    chunk_worker *own = &run->workers[worker];
    size_t count = (size_t)((run->part.end - run->part.first) * run->slice_bytes);
    chunk_box box = gather(run, task, own, count);
    int64_t offset = task * run->chunk_bytes + box.skipped_slices * run->slice_bytes;
    return is_zeros(own->samples, count) ||
                   descriptor_write(run->waiting_file, offset, own->samples, count)
               ? VXG_OK
               : system_failure("cannot write", run->writer->request->path);
}

static vxg_status write_waiting_chunk(void *data, int64_t task, int worker)
{
    const chunk_run *run = data;
    chunk_worker *own = &run->workers[worker];
    size_t count = (size_t)run->chunk_bytes, got = 0;
    TRY(descriptor_read(run->waiting_file, task * run->chunk_bytes, own->samples, count, &got));
    memset(own->samples + got, 0, count - got);
    chunk_box box = slab_box(&run->writer->plan.grid, run->part, task);
    return store_chunk(run, &box, own);
}

static vxg_status run_chunks(const zarr_writer *self, slab part, int waiting_file, task_step *step)
{
    const chunking *grid = &self->plan.grid;
    chunk_run run = {self, part, .waiting_file = waiting_file};
    packed_memory(grid, grid->chunk, NULL, &run.slice_bytes);
    run.chunk_bytes = run.slice_bytes * grid->chunk[grid->last];
    int64_t chunks = slab_chunks(grid, part);
    int workers = tasks_workers(chunks, 2 * run.chunk_bytes + DEFLATER_BYTES);
    if (!(run.workers = calloc((size_t)workers, sizeof *run.workers)))
        return error_no_memory();
    vxg_status status = VXG_OK;
    for (int i = 0; i < workers && status == VXG_OK; i++)
        if (!(run.workers[i].samples = malloc((size_t)run.chunk_bytes)))
            status = error_no_memory();
    if (status == VXG_OK)
        status = tasks_run(workers, chunks, (task_steps){.first = step}, &run);
    for (int i = 0; i < workers; i++) {
        free(run.workers[i].samples);
        text_free(&run.workers[i].stored);
    }
    free(run.workers);
    return status;
}

/* ---- Layers ---- */

/* Without voxels. */
static slab whole_layer(const chunking *grid, int64_t layer)
{
    int64_t depth = grid->chunk[grid->last];
    return (slab){layer * depth, min_i64((layer + 1) * depth, grid->size[grid->last]), NULL};
}

/* Adds a part to a layer's file, or without voxels, encodes the layer and removes the file. */
static vxg_status use_waiting_file(const zarr_writer *self, int64_t layer, slab part)
{
    char *path = path_printf("%s/%" PRId64, self->folder, layer);
    if (!path)
        return VXG_ERROR_MEMORY;
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    vxg_status status = descriptor < 0 ? system_failure("cannot write", self->request->path)
                                       : run_chunks(self, part, descriptor,
                                                    part.voxels ? put_aside : write_waiting_chunk);
    if (descriptor >= 0 && close(descriptor) != 0 && status == VXG_OK)
        status = system_failure("cannot write", self->request->path);
    if (!part.voxels)
        unlink(path);
    free(path);
    return status;
}

static vxg_status write_part_of_layer(zarr_writer *self, int64_t layer, slab part)
{
    TRY(use_waiting_file(self, layer, part));
    int at = 0;
    while (at < self->waiting.count && self->waiting.items[at].layer != layer)
        at++;
    if (at == self->waiting.count)
        TRY(LIST_ADD(self->waiting, (waiting_layer){layer, 0}));
    slab whole = whole_layer(&self->plan.grid, layer);
    if ((self->waiting.items[at].slices += part.end - part.first) < whole.end - whole.first)
        return VXG_OK;
    self->waiting.items[at] = self->waiting.items[--self->waiting.count];
    return use_waiting_file(self, layer, whole);
}

static vxg_status write_slices(void *state, int64_t first, int64_t count, const void *voxels)
{
    zarr_writer *self = state;
    const chunking *grid = &self->plan.grid;
    slab all = {first, first + count, (char *)voxels};
    int64_t depth = grid->chunk[grid->last], end = divide_up(all.end, depth);
    int64_t end_of_whole = all.end == grid->size[grid->last] ? end : all.end / depth;
    for (int64_t layer = first / depth, next = 0; layer < end; layer = next) {
        bool is_whole = layer * depth >= first && layer < end_of_whole;
        next = is_whole ? end_of_whole : layer + 1;
        slab part = slab_in_layers(grid, all, layer, next);
        TRY(is_whole ? run_chunks(self, part, -1, write_chunk)
                     : write_part_of_layer(self, layer, part));
    }
    return VXG_OK;
}

static vxg_status finish(void *state)
{
    const zarr_writer *self = state;
    path_list left = {0};
    vxg_status status = self->owns_folder ? path_list_folder(&left, self->folder) : VXG_OK;
    for (int i = 0; status == VXG_OK && i < left.count; i++) {
        char *rest = NULL;
        int64_t layer = strtoll(path_name(left.items[i]), &rest, 10);
        if (!*rest)
            status = use_waiting_file(self, layer, whole_layer(&self->plan.grid, layer));
    }
    path_list_free(&left);
    return status;
}

/* ---- The commit ---- */

static vxg_status add_locks(void *state, folder_locks *locks)
{
    return locks_add(locks, ((const zarr_writer *)state)->request->path);
}

/* The place is checked again, since the job may have taken hours. */
static vxg_status place(void *state, placement *into)
{
    const zarr_writer *self = state;
    const char *path = self->request->path;
    TRY(zarr_check_place(path));
    return commit_add_folder(&into->files, path, self->store, zarr_marker(path));
}

static void close_writer(void *state)
{
    zarr_writer *self = state;
    if (self->owns_folder)
        folder_remove(self->folder);
    free(self->waiting.items);
    free(self->array);
    free(self->store);
    free(self->folder);
}

const write_method zarr_method = {
    .check = check,
    .state_size = sizeof(zarr_writer),
    .start = start,
    .share = share,
    .write = write_slices,
    .finish = finish,
    .add_locks = add_locks,
    .place = place,
    .close = close_writer,
};
