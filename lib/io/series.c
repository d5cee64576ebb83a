/* Numbered files, such as slice%03d.png, as one image with a further axis. */
#include "io/writer.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "io/grid.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct number_span {
    int64_t first, last, count;
} number_span;

typedef struct series_state {
    int64_t first;
    vxg_info slice;
    /* The options for each file. */
    vxg_file_options options;
    vxg_info raw;
} series_state;

static vxg_status find_numbers(const char *pattern, number_span *span)
{
    char *folder = path_folder(pattern);
    path_list paths = {0};
    vxg_status status = folder ? path_list_folder(&paths, folder) : VXG_ERROR_MEMORY;
    *span = (number_span){.first = INT64_MAX, .last = -1};
    for (int i = 0; i < paths.count; i++) {
        int64_t value = path_number_in(path_name(pattern), path_name(paths.items[i]));
        if (value >= 0)
            *span = (number_span){min_i64(span->first, value), max_i64(span->last, value),
                                  span->count + 1};
    }
    path_list_free(&paths);
    free(folder);
    return status;
}

/* ---- Reading ---- */

static vxg_file *open_slice(const vxg_file *series, int64_t index)
{
    const series_state *self = series->state;
    char *path = path_numbered(series->path, self->first + index);
    vxg_file *slice = path ? vxg_file_open_with(path, &self->options) : NULL;
    free(path);
    if (slice && self->slice.type &&
        file_require_same_layout(&self->slice, &slice->info) != VXG_OK) {
        blame_file(slice->path);
        vxg_file_close(slice);
        return NULL;
    }
    return slice;
}

static vxg_status survey_slices(vxg_file *file, int64_t count, position *positions)
{
    series_state *self = file->state;
    for (int64_t index = 0; index < count; index++) {
        vxg_file *slice = open_slice(file, index);
        if (!slice)
            return vxg_last_status();
        if (index == 0)
            self->slice = slice->info;
        memcpy(positions[index].at, slice->info.origin, sizeof positions->at);
        vxg_status status = file_take_watches(file, slice);
        vxg_file_close(slice);
        TRY(status);
    }
    vxg_info *info = &file->info;
    *info = self->slice;
    /* A slice that knows its place in space has the further axis already. */
    bool is_placed = info->dimension > 2 && info->size[info->dimension - 1] == 1;
    if (!is_placed && info->dimension++ == VXG_AXES)
        return vxg_fail(VXG_ERROR_IO, "the series would have more than %d dimensions", VXG_AXES);
    info->size[info->dimension - 1] = count;
    return is_placed ? grid_fit_slices(info, positions) : VXG_OK;
}

static vxg_status open_series(vxg_file *file)
{
    series_state *self = file->state;
    const int64_t *given = file->options.numbers;
    number_span span = {0};
    if (given)
        span = (number_span){.first = given[0], .last = given[1]};
    else
        TRY(find_numbers(file->path, &span));
    if (!given && span.count == 0)
        return vxg_fail(VXG_ERROR_IO, "no file has such a name, with any number");
    if (span.first < 0 || span.last < span.first || span.last - span.first >= MOST_FILES)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the numbers %" PRId64 " to %" PRId64 " do not name 1 to %d files",
                        span.first, span.last, MOST_FILES);
    self->first = span.first;
    self->options = file->options;
    self->options.numbers = NULL;
    if (file->options.raw) {
        TRY(info_accept(&self->raw, file->options.raw));
        self->options.raw = &self->raw;
    }
    char *folder = given ? NULL : path_folder(file->path);
    vxg_status status = given ? VXG_OK : folder ? file_watch(file, folder) : VXG_ERROR_MEMORY;
    free(folder);
    TRY(status);

    int64_t count = span.last - span.first + 1;
    position *positions = calloc((size_t)count, sizeof *positions);
    status = positions ? survey_slices(file, count, positions) : error_no_memory();
    free(positions);
    return status;
}

static vxg_status read_series(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    for (int64_t i = 0; i < count; i++) {
        vxg_file *slice = open_slice(file, first + i);
        if (!slice)
            return vxg_last_status();
        vxg_status status = vxg_file_read(slice, 0, slice->info.size[slice->info.dimension - 1],
                                          (char *)voxels + (size_t)i * file_slice_bytes(file));
        vxg_file_close(slice);
        TRY(status);
    }
    return VXG_OK;
}

const file_format series_format = {
    .open = open_series,
    .read = read_series,
    .state_size = sizeof(series_state),
};

/* ---- Writing ---- */

/* No earlier file is touched until all the new ones are complete, in a folder of their own. */
typedef struct series_writer {
    const write_request *request;
    char *folder, *drafts;
    char *pattern; /* of the drafts */
    bool owns_drafts;
} series_writer;

static vxg_info slice_info(const vxg_info *info, int64_t index)
{
    vxg_region region = region_whole(info);
    region.index[info->dimension - 1] = index;
    region.size[info->dimension - 1] = 1;
    return info_of_region(info, &region);
}

static vxg_status check_series(const write_request *request)
{
    int64_t count = slice_count(&request->info);
    if (count > MOST_FILES)
        return vxg_fail(VXG_ERROR_MISMATCH, "the limit is %d files", MOST_FILES);
    char *path = path_numbered(request->path, 0);
    write_request first = {path, slice_info(&request->info, 0), request->compress};
    vxg_status status = path ? single_file_method.check(&first) : vxg_last_status();
    free(path);
    TRY(status);
    number_span span;
    TRY(find_numbers(request->path, &span));
    if (span.last >= count)
        return vxg_fail(VXG_ERROR_IO,
                        "files up to number %" PRId64 " are there, and would be read with the "
                        "%" PRId64 " new ones: remove them first",
                        span.last, count);
    return VXG_OK;
}

static vxg_status start_series(void *state, const write_request *request, const char *shared)
{
    series_writer *self = state;
    self->request = request;
    if (!(self->folder = path_folder(request->path)))
        return VXG_ERROR_MEMORY;
    self->drafts =
        shared ? path_printf("%s", shared) : path_printf("%s/.voxgraft-XXXXXX", self->folder);
    if (!self->drafts || !(shared ? path_is_folder(shared) : mkdtemp(self->drafts) != NULL))
        return system_failure("cannot write", request->path);
    self->owns_drafts = !shared;
    self->pattern = path_printf("%s/%s", self->drafts, path_name(request->path));
    return self->pattern ? VXG_OK : VXG_ERROR_MEMORY;
}

static vxg_status share_series(void *state, const char **draft)
{
    *draft = ((const series_writer *)state)->drafts;
    return VXG_OK;
}

static vxg_status write_series(void *state, int64_t first, int64_t count, const void *voxels)
{
    const series_writer *self = state;
    for (int64_t i = 0; i < count; i++) {
        vxg_info slice = slice_info(&self->request->info, first + i);
        char *path = path_numbered(self->pattern, first + i);
        vxg_status status =
            path ? vxg_file_write(path, &slice,
                                  (const char *)voxels + (size_t)i * vxg_info_bytes(&slice),
                                  self->request->compress ? VXG_WRITE_COMPRESSED : 0)
                 : vxg_last_status();
        free(path);
        TRY(status);
    }
    return VXG_OK;
}

static vxg_status commit_series(void *state)
{
    const series_writer *self = state;
    path_list paths = {0};
    vxg_status status = self->owns_drafts ? path_list_folder(&paths, self->drafts) : VXG_OK;
    for (int i = 0; status == VXG_OK && i < paths.count; i++) {
        char *target = path_printf("%s/%s", self->folder, path_name(paths.items[i]));
        if (!target || rename(paths.items[i], target) != 0)
            status = system_failure("cannot write", target ? target : self->folder);
        free(target);
    }
    path_list_free(&paths);
    if (status == VXG_OK && self->owns_drafts)
        rmdir(self->drafts);
    return status;
}

static void close_series(void *state)
{
    series_writer *self = state;
    if (self->owns_drafts)
        path_remove(self->drafts);
    free(self->pattern);
    free(self->drafts);
    free(self->folder);
}

const write_method series_method = {
    .check = check_series,
    .state_size = sizeof(series_writer),
    .start = start_series,
    .share = share_series,
    .write = write_series,
    .commit = commit_series,
    .close = close_series,
};
