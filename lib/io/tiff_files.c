#include "io/tiff_files.h"

#include "core/error.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

static vxg_status open_file(const tiff_files *self, int index, tiff_handle *handle)
{
    const tiff_file *file = &self->files.items[index];
    tiff_close(handle);
    /* Not mapped: a file that shrinks would kill the process. */
    TRY(tiff_open(handle, open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), file->path, "rm"));
    handle->file = index;
    vxg_status status = path_require_version(file->path, file->version);
    if (status != VXG_OK)
        tiff_close(handle);
    return status;
}

static vxg_status list_directories(tiff_files *self, tiff_handle *handle, text *description)
{
    TIFF *tiff = handle->tiff;
    tiff_file *file = &self->files.items[handle->file];
    struct stat facts;
    if (fstat(TIFFFileno(tiff), &facts) != 0)
        return system_failure("cannot open", file->path);
    file->size = facts.st_size;
    const char *first_description = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &first_description);
    text_add(description, first_description);
    for (;;) {
        uint32_t kind = 0;
        TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
        TRY(tiff_directory_check(handle, file->size));
        bool is_thumbnail = file->directories > 0 && kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
        TRY(LIST_ADD(self->directories,
                     (tiff_directory){TIFFCurrentDirOffset(tiff), handle->file, is_thumbnail}));
        file->directories++;
        if (TIFFLastDirectory(tiff))
            return text_status(description);
        if (!TIFFReadDirectory(tiff))
            return tiff_failure(handle, "the file is truncated or damaged");
    }
}

vxg_status tiff_files_add(tiff_files *self, const char *path, text *description)
{
    TRY(LIST_ADD(self->files, (tiff_file){.version = path_version(path),
                                          .first_directory = self->directories.count}));
    int index = self->files.count - 1;
    if (!(self->files.items[index].path = path_printf("%s", path)))
        return VXG_ERROR_MEMORY;
    tiff_handle handle = {0};
    vxg_status status = open_file(self, index, &handle);
    if (status == VXG_OK)
        status = list_directories(self, &handle, description);
    tiff_close(&handle);
    return status == VXG_OK ? VXG_OK : blame_file(path);
}

vxg_status tiff_files_turn_to(const tiff_files *self, int directory, tiff_handle *handle)
{
    const tiff_directory *wanted = &self->directories.items[directory];
    if ((!handle->tiff || handle->file != wanted->file) &&
        open_file(self, wanted->file, handle) != VXG_OK)
        return blame_file(self->files.items[wanted->file].path);
    return TIFFSetSubDirectory(handle->tiff, wanted->offset)
               ? VXG_OK
               : tiff_failure(handle, "the file is damaged");
}

void tiff_files_free(tiff_files *self)
{
    for (int i = 0; i < self->files.count; i++)
        free(self->files.items[i].path);
    free(self->files.items);
    free(self->directories.items);
}
