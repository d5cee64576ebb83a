/* Reads slices of a Zarr array, with a task for each chunk.
 *
 * Pieces may be much thinner than chunks. So that each does not decode them anew, a layer that is
 * needed in part is decoded into a scratch file, which has room for two. */
#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/descriptor.h"
#include "io/folders.h"
#include "io/zarr/boxes.h"
#include "io/zarr/chunks.h"
#include "io/zarr/image.h"
#include "io/zarr/store.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_LAYERS = 2, MOST_WATCHED = 4096 };

typedef struct zarr_reader {
    zarr_image image;
    chunking grid;
    int64_t step[BOX_AXES]; /* within a decoded chunk */
    output *scratch;
    int64_t kept[KEPT_LAYERS]; /* the layers in it, plus 1 */
    bool lacks_scratch;
} zarr_reader;

/* ---- Opening ---- */

typedef struct array_survey {
    vxg_file *file;
    int entries;
    bool has_chunks, has_folders;
} array_survey;

/* Other programs change a store by rewriting some of its chunks. */
static vxg_status survey_entry(const char *path, bool is_folder, void *data)
{
    array_survey *survey = data;
    const zarr_image *image = &((const zarr_reader *)survey->file->state)->image;
    const char *key = path + strlen(image->folder);
    bool is_key = *key && (key[1] == 'c' || (key[1] >= '0' && key[1] <= '9'));
    survey->has_chunks |= is_key && !is_folder;
    survey->has_folders |= is_key && (is_folder || strchr(key + 1, '/'));
    if (++survey->entries > MOST_WATCHED)
        return VXG_ERROR_CANCELLED;
    return is_key || !*key ? file_watch(survey->file, path) : VXG_OK;
}

static vxg_status survey_array(vxg_file *file, zarr_image *image)
{
    const size_t largest_empty = (size_t)4 << 30;
    array_survey survey = {.file = file};
    vxg_status status = folder_walk(image->folder, survey_entry, &survey);
    if (status != VXG_OK && survey.entries <= MOST_WATCHED)
        return status;
    /* The first stores with a folder for each axis did not say so. */
    if (!image->array.separator)
        image->array.separator = survey.has_folders ? '/' : '.';
    if (status == VXG_OK && !survey.has_chunks && vxg_info_bytes(&file->info) > largest_empty)
        return vxg_fail(VXG_ERROR_IO, "the store is truncated: it promises %s, and has no chunk",
                        info_format(&file->info).text);
    return VXG_OK;
}

static vxg_status open_store(vxg_file *file)
{
    zarr_reader *self = file->state;
    const zarr_array *array = &self->image.array;
    TRY(zarr_image_open(file, &self->image));
    if (info_accept(&file->info, &file->info) != VXG_OK)
        return vxg_fail(VXG_ERROR_IO, "%s", vxg_last_error());
    self->grid = chunking_of(&file->info);
    if (array->is_complex) {
        self->grid.chunk[COMPONENTS] = 2;
        self->step[COMPONENTS] = 1;
    }
    for (int i = 0; i < array->rank; i++) {
        int axis = self->image.box_axis[i];
        if (axis != NO_AXIS) {
            self->grid.chunk[axis] = min_i64(array->chunk[i], array->shape[i]);
            self->step[axis] = array->step[i];
        }
    }
    return survey_array(file, &self->image);
}

/* ---- Tasks ---- */

typedef struct chunk_worker {
    chunk_loader loader;
    char *packed; /* a chunk on its way into the scratch file, or out of it */
} chunk_worker;

typedef struct chunk_run {
    const zarr_reader *reader;
    slab part;
    chunk_worker *workers;
    atomic_bool is_scratch_full;
} chunk_run;

static vxg_status load_box(const zarr_reader *self, chunk_worker *own, const chunk_box *box,
                           box_memory to)
{
    const zarr_array *array = &self->image.array;
    int64_t index[MOST_RANK] = {0};
    for (int i = 0; i < array->rank; i++)
        index[i] = self->image.box_axis[i] == NO_AXIS ? 0 : box->index[self->image.box_axis[i]];
    box_memory from = {0};
    TRY(chunk_load(&own->loader, index, &from.start));
    if (from.start) {
        memcpy(from.step, self->step, sizeof from.step);
        from.start +=
            (size_t)(box->skipped_slices * from.step[self->grid.last]) * self->grid.sample_bytes;
    } else {
        from = (box_memory){(char *)array->fill, .step[COMPONENTS] = array->is_complex};
    }
    box_copy(&self->grid, box->size, to, from);
    return VXG_OK;
}

static vxg_status read_chunk(void *data, int64_t task, int worker)
{
    const chunk_run *run = data;
    const chunking *grid = &run->reader->grid;
    chunk_box box = slab_box(grid, run->part, task);
    return load_box(run->reader, &run->workers[worker], &box, slab_memory(grid, run->part, &box));
}

static int64_t chunk_bytes(const chunking *grid)
{
    int64_t slice_bytes = 0;
    packed_memory(grid, grid->chunk, NULL, &slice_bytes);
    return slice_bytes * grid->chunk[grid->last];
}

/* A box as the scratch file has it. */
typedef struct kept_box {
    chunk_box box;
    box_memory memory;
    int64_t offset;
    size_t bytes;
} kept_box;

static vxg_status find_kept(const chunk_run *run, int64_t task, chunk_worker *own, kept_box *kept)
{
    const chunking *grid = &run->reader->grid;
    if (!own->packed && !(own->packed = malloc((size_t)chunk_bytes(grid))))
        return error_no_memory();
    int64_t slice_bytes = 0;
    kept->box = slab_box(grid, run->part, task);
    kept->memory = packed_memory(grid, kept->box.size, own->packed, &slice_bytes);
    int64_t place = kept->box.index[grid->last] % KEPT_LAYERS * layer_chunks(grid) + task;
    kept->offset = place * chunk_bytes(grid) + kept->box.skipped_slices * slice_bytes;
    kept->bytes = (size_t)(kept->box.size[grid->last] * slice_bytes);
    return VXG_OK;
}

static vxg_status keep_chunk(void *data, int64_t task, int worker)
{
    chunk_run *run = data;
    kept_box kept = {0};
    TRY(find_kept(run, task, &run->workers[worker], &kept));
    TRY(load_box(run->reader, &run->workers[worker], &kept.box, kept.memory));
    if (descriptor_write(output_descriptor(run->reader->scratch), kept.offset, kept.memory.start,
                         kept.bytes))
        return VXG_OK;
    run->is_scratch_full = true;
    return system_failure("cannot write", "a scratch file");
}

static vxg_status recall_chunk(void *data, int64_t task, int worker)
{
    const chunk_run *run = data;
    const chunking *grid = &run->reader->grid;
    kept_box kept = {0};
    TRY(find_kept(run, task, &run->workers[worker], &kept));
    TRY(output_read_at(run->reader->scratch, kept.offset, kept.memory.start, kept.bytes));
    box_copy(grid, kept.box.size, slab_memory(grid, run->part, &kept.box), kept.memory);
    return VXG_OK;
}

static vxg_status run_chunks(chunk_run *run, task_step *step)
{
    const zarr_image *image = &run->reader->image;
    int64_t chunks = slab_chunks(&run->reader->grid, run->part);
    int workers = tasks_workers(chunks, 3 * image->array.chunk_samples *
                                            (int64_t)run->reader->grid.sample_bytes);
    if (!(run->workers = calloc((size_t)workers, sizeof *run->workers)))
        return error_no_memory();
    for (int i = 0; i < workers; i++)
        run->workers[i].loader = (chunk_loader){.array = &image->array, .folder = image->folder};
    vxg_status status = tasks_run(workers, chunks, (task_steps){.first = step}, run);
    for (int i = 0; i < workers; i++) {
        chunk_loader_free(&run->workers[i].loader);
        free(run->workers[i].packed);
    }
    free(run->workers);
    return status;
}

/* ---- Slices ---- */

static void drop_scratch(void *state)
{
    zarr_reader *self = state;
    output_free(self->scratch);
    self->scratch = NULL;
    self->lacks_scratch = false;
    memset(self->kept, 0, sizeof self->kept);
}

/* Without room for the file, each piece decodes its chunks. */
static vxg_status try_keeping(zarr_reader *self, int64_t layer)
{
    int64_t depth = self->grid.chunk[self->grid.last];
    chunk_run run = {self, .part = {layer * depth,
                                    min_i64((layer + 1) * depth, self->grid.size[self->grid.last]),
                                    NULL}};
    if (!self->scratch)
        self->scratch = output_try_temporary();
    run.is_scratch_full = !self->scratch;
    vxg_status status = self->scratch ? run_chunks(&run, keep_chunk) : VXG_OK;
    self->kept[layer % KEPT_LAYERS] = status == VXG_OK ? layer + 1 : 0;
    if (!run.is_scratch_full)
        return status;
    drop_scratch(self);
    self->lacks_scratch = true;
    return VXG_OK;
}

static vxg_status read_in_layer(vxg_file *file, slab part)
{
    zarr_reader *self = file->state;
    int64_t depth = self->grid.chunk[self->grid.last], layer = part.first / depth;
    const int64_t *kept = &self->kept[layer % KEPT_LAYERS];
    if (*kept != layer + 1 && file->pieces_read > 0 && !self->lacks_scratch)
        TRY(try_keeping(self, layer));
    return run_chunks(&(chunk_run){self, .part = part},
                      *kept == layer + 1 ? recall_chunk : read_chunk);
}

static vxg_status read_layers(vxg_file *file, slab whole)
{
    const zarr_reader *self = file->state;
    const chunking *grid = &self->grid;
    int64_t depth = grid->chunk[grid->last];
    /* Thick pieces decode no chunk more than about twice. */
    if (whole.end - whole.first >= depth)
        return run_chunks(&(chunk_run){self, .part = whole}, read_chunk);
    for (int64_t layer = whole.first / depth; layer * depth < whole.end; layer++)
        TRY(read_in_layer(file, slab_in_layers(grid, whole, layer, layer + 1)));
    return VXG_OK;
}

/* The chunks of a store that has been removed would pass for empty ones. */
static vxg_status read_slices(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    const zarr_image *image = &((const zarr_reader *)file->state)->image;
    TRY(path_require_version(image->metadata_path, image->version));
    TRY(read_layers(file, (slab){first, first + count, voxels}));
    file->pieces_read++;
    return path_require_version(image->metadata_path, image->version);
}

static void close_store(void *state)
{
    zarr_reader *self = state;
    drop_scratch(self);
    free(self->image.metadata_path);
    free(self->image.folder);
}

static vxg_status refuse_numbered(const write_request *request)
{
    (void)request;
    return vxg_fail(VXG_ERROR_ARGUMENT, "a Zarr store cannot be one of numbered files");
}

/* zarr_method writes stores. */
const file_format zarr_format = {
    .open = open_store,
    .read = read_slices,
    .state_size = sizeof(zarr_reader),
    .close = close_store,
    .suspend = drop_scratch,
    .check_write = refuse_numbered,
};
