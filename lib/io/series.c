/* Reads numbered files, such as slice%03d.png, as one image with a further axis. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "core/tasks.h"
#include "io/grid.h"
#include "io/pattern.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct series_state {
    int64_t first;
    vxg_info slice;
    LIST(hash) versions; /* of the files, when their headers were read */
    /* The options for each file. */
    vxg_file_options options;
    vxg_info raw;
    char *dataset;
} series_state;

static vxg_file *open_slice(const vxg_file *series, int64_t index)
{
    const series_state *self = series->state;
    char *path = pattern_numbered(series->path, self->first + index);
    vxg_file *slice = path ? file_open_numbered(path, &self->options) : NULL;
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
        if (slice->info.dimension > self->slice.dimension) /* one at z = 0 may seem flat */
            self->slice = slice->info;
        if (index == 0)
            file->metadata = vxg_metadata_ref(slice->metadata);
        memcpy(positions[index].at, slice->info.origin, sizeof positions->at);
        vxg_status status = file_take_watches(file, slice);
        if (status == VXG_OK)
            status = LIST_ADD(self->versions, slice->version);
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
        TRY(pattern_find_numbers(file->path, &span));
    if (!given && span.count == 0)
        return vxg_fail(VXG_ERROR_IO, "no file has such a name, with any number");
    if (span.first < 0 || span.last < span.first || span.last - span.first >= MOST_FILES)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the numbers %" PRId64 " to %" PRId64 " do not name 1 to %d files",
                        span.first, span.last, MOST_FILES);
    self->first = span.first;
    self->options = file->options;
    self->options.numbers = NULL;
    if (file->options.dataset &&
        !(self->options.dataset = self->dataset = strdup(file->options.dataset)))
        return error_no_memory();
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

/* Another run may have replaced the series since the slices before were read. */
static vxg_status read_slice(vxg_file *slice, hash version, void *voxels)
{
    if (path_require_version(slice->path, version) != VXG_OK)
        return blame_file(slice->path);
    return vxg_file_read(slice, 0, slice->info.size[slice->info.dimension - 1], voxels);
}

typedef struct slice_run {
    const vxg_file *series;
    int64_t first;
    char *voxels;
} slice_run;

static vxg_status open_and_read(void *data, int64_t index, int worker)
{
    (void)worker;
    const slice_run *run = data;
    const series_state *self = run->series->state;
    vxg_file *slice = open_slice(run->series, run->first + index);
    if (!slice)
        return vxg_last_status();
    vxg_status status = read_slice(slice, self->versions.items[run->first + index],
                                   run->voxels + (size_t)index * file_slice_bytes(run->series));
    vxg_file_close(slice);
    return status;
}

/* A decoder may hold a whole slice of its own. */
static vxg_status read_series(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    return tasks_run(tasks_workers(count, (int64_t)file_slice_bytes(file)), count,
                     (task_steps){.first = open_and_read}, &(slice_run){file, first, voxels});
}

static void close_series(void *state)
{
    series_state *self = state;
    free(self->versions.items);
    free(self->dataset);
}

const file_format series_format = {
    .open = open_series,
    .read = read_series,
    .state_size = sizeof(series_state),
    .close = close_series,
};
