/* Writes numbered files. Until the commit, each slice's voxels wait in a temporary folder, in a
 * file that has the slice's number for a name. */
#include "io/writer.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/deflate/deflater.h"
#include "io/folders.h"
#include "io/pattern.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct series_writer {
    const write_request *request;
    char *folder;
    bool owns_folder;
} series_writer;

/* Free its path and its temporary file's name. */
typedef struct slice_request {
    write_request request;
    char *path, *temporary;
} slice_request;

/* `folder` is the temporary one, or NULL. */
static vxg_status slice_begin(slice_request *slice, const write_request *whole, int64_t index,
                              const char *folder)
{
    vxg_region region = region_whole(&whole->info);
    region.index[whole->info.dimension - 1] = index;
    region.size[whole->info.dimension - 1] = 1;
    slice->path = pattern_numbered(whole->path, index);
    slice->temporary = folder ? path_printf("%s/%" PRId64, folder, index) : NULL;
    slice->request = *whole;
    slice->request.path = slice->path;
    slice->request.info = info_of_region(&whole->info, &region);
    slice->request.temporary = slice->temporary;
    return slice->path && (slice->temporary || !folder) ? VXG_OK : vxg_last_status();
}

static vxg_status slice_end(slice_request *slice, vxg_status status)
{
    free(slice->temporary);
    free(slice->path);
    return status;
}

static vxg_status check_slice(const write_request *whole, int64_t index)
{
    slice_request slice;
    vxg_status status = slice_begin(&slice, whole, index, NULL);
    if (status == VXG_OK)
        status = placing_check(&slice.request);
    return slice_end(&slice, status == VXG_OK ? output_check_regular(slice.path) : status);
}

/* Reading the pattern must give the new image, and nothing else. */
static vxg_status find_earlier_files(const write_request *request, number_span *span)
{
    int64_t count = slice_count(&request->info);
    TRY(pattern_find_numbers(request->path, span));
    if (path_exists(request->path))
        return vxg_fail(VXG_ERROR_IO,
                        "a file has this very name, and would be read in place of the numbered "
                        "ones: remove it first, or write %%%% for its %% to replace it");
    if (span->last >= count)
        return vxg_fail(VXG_ERROR_IO,
                        "files up to number %" PRId64 " are there, and would be read with the "
                        "%" PRId64 " new ones: remove them first",
                        span->last, count);
    return VXG_OK;
}

static vxg_status check(const write_request *request)
{
    if (slice_count(&request->info) > MOST_FILES)
        return vxg_fail(VXG_ERROR_MISMATCH, "the limit is %d files", MOST_FILES);
    TRY(check_slice(request, 0));
    number_span span = {0};
    TRY(find_earlier_files(request, &span));
    for (int64_t index = max_i64(span.first, 1); index <= span.last; index++)
        TRY(check_slice(request, index));
    return VXG_OK;
}

static vxg_status start(void *state, const write_request *request, const char *shared)
{
    series_writer *self = state;
    self->request = request;
    TRY(folder_start_temporary(request->path, shared, &self->folder));
    self->owns_folder = !shared;
    return VXG_OK;
}

static vxg_status share(void *state, const char **temporary)
{
    *temporary = ((const series_writer *)state)->folder;
    return VXG_OK;
}

static vxg_status write_file(const write_request *request, const void *voxels)
{
    const write_method *method = &single_file_method;
    void *state = calloc(1, method->state_size);
    if (!state)
        return error_no_memory();
    vxg_status status = method->start(state, request, NULL);
    if (status == VXG_OK)
        status = method->write(state, 0, 1, voxels);
    if (status == VXG_OK)
        status = method->finish(state);
    method->close(state);
    free(state);
    return status;
}

typedef struct slice_run {
    const series_writer *writer;
    int64_t first;
    const char *voxels;
    int64_t slice_bytes;
} slice_run;

static vxg_status write_slice(void *data, int64_t index, int worker)
{
    (void)worker;
    const slice_run *run = data;
    slice_request slice;
    vxg_status status =
        slice_begin(&slice, run->writer->request, run->first + index, run->writer->folder);
    if (status == VXG_OK)
        status = write_file(&slice.request, run->voxels + index * run->slice_bytes);
    return slice_end(&slice, status);
}

static vxg_status write_slices(void *state, int64_t first, int64_t count, const void *voxels)
{
    const series_writer *self = state;
    const vxg_info *info = &self->request->info;
    slice_run run = {self, first, voxels, (int64_t)vxg_info_bytes(info) / slice_count(info)};
    return tasks_run(tasks_workers(count, DEFLATER_BYTES), count,
                     (task_steps){.first = write_slice}, &run);
}

vxg_status series_fill_slice(void *state, int64_t index, output_filler *fill, const void *data)
{
    const series_writer *self = state;
    slice_request slice;
    output *file = NULL;
    vxg_status status = slice_begin(&slice, self->request, index, self->folder);
    if (status == VXG_OK)
        status = output_open_named(slice.path, slice.temporary, &file);
    if (status == VXG_OK)
        status = fill(file, data);
    output_free(file);
    return slice_end(&slice, status);
}

static vxg_status add_locks(void *state, folder_locks *locks)
{
    return locks_add(locks, ((const series_writer *)state)->request->path);
}

static vxg_status place_slices(const series_writer *self, placement *into, const char *model)
{
    for (int64_t index = 0; index < slice_count(&self->request->info); index++) {
        slice_request slice;
        vxg_status status = slice_begin(&slice, self->request, index, self->folder);
        if (status == VXG_OK) {
            status = placing_add(into, &slice.request, index ? LATER_SLICE : FIRST_SLICE,
                                 slice.temporary, model);
            slice.temporary = NULL;
        }
        TRY(slice_end(&slice, status));
    }
    return VXG_OK;
}

/* Further slices of a private series are private too. */
static vxg_status place(void *state, placement *into)
{
    const series_writer *self = state;
    number_span span = {0};
    TRY(find_earlier_files(self->request, &span));
    char *model = span.count ? pattern_numbered(self->request->path, span.first) : NULL;
    vxg_status status = model || !span.count ? place_slices(self, into, model) : vxg_last_status();
    free(model);
    return status;
}

static void close_series(void *state)
{
    series_writer *self = state;
    if (self->owns_folder)
        folder_remove(self->folder);
    free(self->folder);
}

const write_method series_method = {
    .check = check,
    .state_size = sizeof(series_writer),
    .start = start,
    .share = share,
    .write = write_slices,
    .add_locks = add_locks,
    .place = place,
    .close = close_series,
};
