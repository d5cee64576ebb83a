/* The public functions that write image files. */
#include "io/writer.h"

#include "core/compatibility.h"
#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "io/keys.h"
#include "io/pattern.h"
#include "io/zarr/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { TIFF_FLAGS = VXG_WRITE_HYPERSTACK | VXG_WRITE_INTERLEAVED };
enum { ZARR_FLAGS = VXG_WRITE_ZARR_2 | VXG_WRITE_GZIP | VXG_WRITE_ZSTD | VXG_WRITE_BLOSC };

typedef struct slice_range {
    int64_t first, end;
} slice_range;

struct vxg_writer {
    char *path;
    write_request request;
    vxg_metadata *given_metadata; /* keeps that of the request's options */
    const write_method *method;
    void *state;
    LIST(slice_range) written;
    int64_t slices_written;
    bool is_shared, is_guest, is_spent;
};

static vxg_status consider_zarr(vxg_writer *self)
{
    if (!zarr_is_named(self->path))
        return self->request.options.flags & ZARR_FLAGS
                   ? vxg_fail(VXG_ERROR_ARGUMENT,
                              "a compressor or zarr_format is for a Zarr store, "
                              "whose name ends in .zarr")
                   : VXG_OK;
    for (char *end = self->path + strlen(self->path); end[-1] == '/';)
        *--end = '\0';
    if (self->method == &single_file_method)
        self->method = &zarr_method;
    return VXG_OK;
}

static vxg_status consider_dicom(vxg_writer *self)
{
    const vxg_write_options *options = &self->request.options;
    if (has_dicom_extension(self->path)) {
#if HAVE_DICOM
        self->method = &dicom_method;
#endif
    } else if (options->reference || options->reference_series || options->description ||
               options->segmentation || options->quantize) {
        return vxg_fail(VXG_ERROR_ARGUMENT, "a reference, description, segmentation or quantize is "
                                            "for DICOM, whose names end in .dcm");
    }
    return VXG_OK;
}

static vxg_status check_request(vxg_writer *self, const char *path, const vxg_info *info,
                                const vxg_write_options *options)
{
    if (!options)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the options are null");
    TRY(CHECK_STRUCT("the vxg_write_options", options));
    unsigned flags = options->flags, level = flags / VXG_WRITE_LEVEL(1) % 16;
    if (level > 9 || (flags & ~(VXG_WRITE_COMPRESSED | VXG_WRITE_DICOM_TAGS | TIFF_FLAGS |
                                ZARR_FLAGS)) != VXG_WRITE_LEVEL(level))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the flags %#x are unknown", flags);
    if (!(self->path = strdup(path)))
        return error_no_memory();
    self->request = (write_request){.path = self->path,
                                    .compress = level || flags & VXG_WRITE_COMPRESSED,
                                    .levels.level = (int)level,
                                    .metadata = vxg_metadata_ref(options->metadata),
                                    .options = *options};
    self->given_metadata = vxg_metadata_ref(options->metadata);
    TRY(keys_keep_storable(&self->request.metadata, flags & VXG_WRITE_DICOM_TAGS));
    TRY(info_accept(&self->request.info, info));
    bool is_series = self->request.info.dimension > 2 && is_pattern(path);
    if (!is_pattern(path))
        pattern_unescape(self->path);
    self->method = is_series ? &series_method : &single_file_method;
    TRY(consider_zarr(self));
    TRY(consider_dicom(self));
    return self->method->check(&self->request);
}

static void free_request(vxg_writer *self)
{
    vxg_metadata_unref(self->request.metadata);
    vxg_metadata_unref(self->given_metadata);
    free(self->path);
}

vxg_status vxg_file_check_write(const char *path, const vxg_info *info, unsigned flags)
{
    return vxg_file_check_write_with(path, info, &VXG_WRITE_OPTIONS(.flags = flags));
}

vxg_status vxg_file_check_write_with(const char *path, const vxg_info *info,
                                     const vxg_write_options *options)
{
    if (!path)
        return error_null("vxg_file_check_write", "path");
    vxg_writer trial = {0};
    vxg_status status = check_request(&trial, path, info, options);
    free_request(&trial);
    return status == VXG_OK ? VXG_OK : blame_file(path);
}

static vxg_status start(vxg_writer *self, const char *path, const vxg_info *info,
                        const vxg_write_options *options, const char *shared)
{
    if (!self)
        return error_no_memory();
    TRY(check_request(self, path, info, options));
    if (!(self->state = calloc(1, self->method->state_size)))
        return error_no_memory();
    self->is_shared = self->is_guest = shared;
    return self->method->start(self->state, &self->request, shared);
}

vxg_writer *vxg_writer_new(const char *path, const vxg_info *info, unsigned flags,
                           const char *shared)
{
    return vxg_writer_new_with(path, info, &VXG_WRITE_OPTIONS(.flags = flags), shared);
}

vxg_writer *vxg_writer_new_with(const char *path, const vxg_info *info,
                                const vxg_write_options *options, const char *shared)
{
    if (!path) {
        error_null("vxg_writer_new", "path");
        return error_no_handle();
    }
    vxg_writer *writer = calloc(1, sizeof *writer);
    if (start(writer, path, info, options, shared) == VXG_OK)
        return writer;
    blame_file(path);
    vxg_writer_free(writer);
    return error_no_handle();
}

static void close_method(vxg_writer *writer)
{
    if (writer->state)
        writer->method->close(writer->state);
    free(writer->state);
    writer->state = NULL;
}

void vxg_writer_free(vxg_writer *writer)
{
    if (!writer)
        return;
    close_method(writer);
    free(writer->written.items);
    free_request(writer);
    free(writer);
}

static vxg_status require_usable(const vxg_writer *writer, const char *function)
{
    if (!writer)
        return error_null(function, "writer");
    if (writer->is_spent)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the writer of '%s' has failed or been committed",
                        writer->path);
    return VXG_OK;
}

/* After a failure nobody knows what the temporary file holds, so it can only be abandoned. */
static vxg_status note_outcome(vxg_writer *writer, vxg_status status)
{
    writer->is_spent |= status != VXG_OK;
    return status == VXG_OK ? VXG_OK : blame_file(writer->path);
}

const char *vxg_writer_share(vxg_writer *writer)
{
    const char *temporary = NULL;
    if (require_usable(writer, __func__) != VXG_OK ||
        note_outcome(writer, writer->method->share(writer->state, &temporary)) != VXG_OK)
        return NULL;
    writer->is_shared = true;
    return temporary;
}

static vxg_status note_slices(vxg_writer *writer, slice_range fresh)
{
    slice_range *neighbour = NULL;
    for (int i = 0; i < writer->written.count; i++) {
        slice_range *old = &writer->written.items[i];
        if (old->first < fresh.end && fresh.first < old->end)
            return vxg_fail(VXG_ERROR_ARGUMENT, "slice %" PRId64 " is written twice",
                            max_i64(old->first, fresh.first));
        if (old->first == fresh.end || old->end == fresh.first)
            neighbour = old;
    }
    writer->slices_written += fresh.end - fresh.first;
    if (!neighbour)
        return LIST_ADD(writer->written, fresh);
    neighbour->first = min_i64(neighbour->first, fresh.first);
    neighbour->end = max_i64(neighbour->end, fresh.end);
    return VXG_OK;
}

static vxg_status write_slices(vxg_writer *writer, int64_t first, int64_t count, const void *voxels)
{
    int64_t slices = slice_count(&writer->request.info);
    if (first < 0 || count < 1 || count > slices - first)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "it has %" PRId64 " slices, so %" PRId64 " cannot be written from %" PRId64,
                        slices, count, first);
    TRY(note_slices(writer, (slice_range){first, first + count}));
    return writer->method->write(writer->state, first, count, voxels);
}

vxg_status vxg_writer_write(vxg_writer *writer, int64_t first, int64_t count, const void *voxels)
{
    TRY(require_usable(writer, __func__));
    return note_outcome(writer, voxels ? write_slices(writer, first, count, voxels)
                                       : error_null(__func__, "voxels"));
}

vxg_status writer_finish(vxg_writer *writer, const char *function)
{
    TRY(require_usable(writer, function));
    int64_t slices = slice_count(&writer->request.info);
    if (!writer->is_shared && writer->slices_written < slices)
        return vxg_fail(VXG_ERROR_ARGUMENT, "'%s' has only %" PRId64 " of its %" PRId64 " slices",
                        writer->path, writer->slices_written, slices);
    writer->is_spent = true;
    return writer->method->finish ? note_outcome(writer, writer->method->finish(writer->state))
                                  : VXG_OK;
}

vxg_status writer_add_locks(vxg_writer *writer, folder_locks *locks)
{
    return writer->is_guest ? VXG_OK
                            : note_outcome(writer, writer->method->add_locks(writer->state, locks));
}

vxg_status writer_place(vxg_writer *writer, placement *into)
{
    return writer->is_guest ? VXG_OK
                            : note_outcome(writer, writer->method->place(writer->state, into));
}

static vxg_status commit_alone(vxg_writer *writer, folder_locks *locks, placement *files)
{
    TRY(writer_finish(writer, "vxg_writer_commit"));
    TRY(writer_add_locks(writer, locks));
    locks_acquire(locks);
    TRY(writer_place(writer, files));
    return commit_run(&files->files);
}

vxg_status vxg_writer_commit(vxg_writer *writer)
{
    folder_locks locks = {0};
    placement files = {0};
    vxg_status status = commit_alone(writer, &locks, &files);
    placement_free(&files);
    locks_release(&locks);
    if (writer && writer->is_spent)
        close_method(writer);
    return status;
}

vxg_status vxg_file_write(const char *path, const vxg_info *info, const void *voxels,
                          unsigned flags)
{
    return vxg_file_write_with(path, info, voxels, &VXG_WRITE_OPTIONS(.flags = flags));
}

vxg_status vxg_file_write_with(const char *path, const vxg_info *info, const void *voxels,
                               const vxg_write_options *options)
{
    if (!path || !voxels)
        return error_null("vxg_file_write", path ? "voxels" : "path");
    vxg_writer *writer = vxg_writer_new_with(path, info, options, NULL);
    vxg_status status =
        writer ? vxg_writer_write(writer, 0, slice_count(&writer->request.info), voxels)
               : vxg_last_status();
    if (status == VXG_OK)
        status = vxg_writer_commit(writer);
    vxg_writer_free(writer);
    return status;
}
