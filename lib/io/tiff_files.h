/* The directories of the one or more TIFF files of an image. */
#ifndef IO_TIFF_FILES_H
#define IO_TIFF_FILES_H

#include "core/text.h"
#include "io/path.h"
#include "io/tiff_page.h"

typedef struct tiff_file {
    char *path;
    hash version;
    int64_t size;
    int first_directory, directories;
} tiff_file;

typedef struct tiff_directory {
    uint64_t offset;
    int file;
    bool is_thumbnail;
} tiff_directory;

/* Starts zeroed. */
typedef struct tiff_files {
    LIST(tiff_file) files;
    LIST(tiff_directory) directories;
} tiff_files;

/* Lists a file's directories. `description` gets that of the first. */
vxg_status tiff_files_add(tiff_files *self, const char *path, text *description);
/* Makes a directory the handle's current one, and opens its file if need be. */
vxg_status tiff_files_turn_to(const tiff_files *self, int directory, tiff_handle *handle);
void tiff_files_free(tiff_files *self);

#endif
