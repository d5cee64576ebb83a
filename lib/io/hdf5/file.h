/* HDF5 files, for images and transforms. Any thread may call these functions, in any build: without
 * HDF5, opening and creating fail with a message that names the package. */
#ifndef IO_HDF5_FILE_H
#define IO_HDF5_FILE_H

#include "core/text.h"
#include "io/hdf5/module.h"
#include "io/path.h"

#define HDF5_SIGNATURE "\x89HDF\r\n\x1a\n"

/* Messages name the dataset, and leave it to the caller to name the file. */
vxg_status hdf5_open(const char *path, hdf5_file **file);
void hdf5_close(hdf5_file *file);

/* Adds the paths of all datasets, such as "group/data", in the order of their names. */
vxg_status hdf5_list(hdf5_file *file, path_list *paths);
/* Also true of a group. */
bool hdf5_has(hdf5_file *file, hdf5_name name);
vxg_status hdf5_describe(hdf5_file *file, hdf5_name name, hdf5_array *array);
/* Numbers of any type and shape, in a new array. It refuses more than the file can hold. */
vxg_status hdf5_read_reals(hdf5_file *file, hdf5_name name, double **values, int64_t *count);
/* Appends a single string, of fixed or variable length. */
vxg_status hdf5_read_text(hdf5_file *file, hdf5_name name, text *to);

/* A new file in memory. */
vxg_status hdf5_create(hdf5_file **file);
/* These two make a dataset, and the groups on its path. Of `array`, the type, rank and size count.
 */
vxg_status hdf5_write_numbers(hdf5_file *file, const char *path, const hdf5_array *array,
                              const void *values);
/* As ITK stores text: a list of one string of variable length. */
vxg_status hdf5_write_text(hdf5_file *file, const char *path, const char *value);
/* Appends the bytes of a file that was created in memory. */
vxg_status hdf5_bytes(hdf5_file *file, text *to);

#endif
