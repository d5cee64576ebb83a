/* The formats of transform files. Each has a reader, which adds a file's entries, and a writer,
 * which makes its bytes. */
#ifndef TRANSFORM_FILE_H
#define TRANSFORM_FILE_H

#include "transform/entries.h"

/* Its messages name the file and the line. The others leave the file to their caller. */
vxg_status text_file_read(const char *path, entry_list *entries);
vxg_status text_file_write(const vxg_object *transform, text *bytes);

enum { MATLAB_HEADER_BYTES = 20 };
bool matlab_file_starts_with(const char start[MATLAB_HEADER_BYTES]);
vxg_status matlab_file_read(const char *path, entry_list *entries);
vxg_status matlab_file_write(const vxg_object *transform, text *bytes);

/* Adds none if the file is of another kind, such as an image. */
vxg_status hdf5_file_read(const char *path, entry_list *entries);
vxg_status hdf5_file_write(const vxg_object *transform, text *bytes);

#endif
