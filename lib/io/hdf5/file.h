/* HDF5 files, for images and transforms. Any thread may call these functions, in any build: without
 * HDF5, opening and creating fail with a message that names the package. */
#ifndef IO_HDF5_FILE_H
#define IO_HDF5_FILE_H

#include "io/hdf5/module.h"
#include "io/output.h"
#include "io/path.h"

#define HDF5_SIGNATURE "\x89HDF\r\n\x1a\n"
/* What marks one of ITK's files of transforms. */
#define HDF5_TRANSFORMS "TransformGroup"

typedef struct hdf5_file hdf5_file;

/* Messages name the dataset, and leave it to the caller to name the file. Close a file even if
 * opening or creating it has failed. */
vxg_status hdf5_open(const char *path, hdf5_file **file);
void hdf5_close(hdf5_file *file);

/* Adds the paths of all datasets below a group, such as "inner/data", in the order of their names.
 */
vxg_status hdf5_list(hdf5_file *file, const char *group, path_list *paths);
/* Also true of a group. */
bool hdf5_has(hdf5_file *file, hdf5_name name);
vxg_status hdf5_count_members(hdf5_file *file, const char *group, int64_t *count);
vxg_status hdf5_describe(hdf5_file *file, hdf5_name name, hdf5_array *array);
/* Refuses a dataset that the file cannot hold, or whose filters or sources are missing. */
vxg_status hdf5_check_storage(hdf5_file *file, const char *path, const hdf5_array *array,
                              hdf5_storage *storage);
/* Up to `most` numbers of any type and shape, in a new array. */
vxg_status hdf5_read_reals(hdf5_file *file, hdf5_name name, int64_t most, double **values,
                           int64_t *count);
/* Appends a single string, of fixed or variable length. */
vxg_status hdf5_read_text(hdf5_file *file, hdf5_name name, text *to);
/* One dataset of a file can be read by boxes, in the type of its description. */
vxg_status hdf5_open_voxels(hdf5_file *file, const char *path);
vxg_status hdf5_read_voxels(hdf5_file *file, const int64_t *start, const int64_t *size,
                            void *voxels);

/* `to` is empty, and outlasts the file. An output must be able to seek. */
vxg_status hdf5_create(output *to, hdf5_file **file);
vxg_status hdf5_create_in_memory(text *to, hdf5_file **file);
/* These also make the groups on the path. Of an array, the type, rank and size count. */
vxg_status hdf5_write_group(hdf5_file *file, const char *path);
vxg_status hdf5_write_numbers(hdf5_file *file, const char *path, const hdf5_array *array,
                              const void *values);
/* As ITK stores text: a list of one string of variable length. */
vxg_status hdf5_write_text(hdf5_file *file, const char *path, const char *value);
/* One dataset of a file can be written by chunks, each as a zlib stream and at the index of its
 * first value. */
vxg_status hdf5_start_chunks(hdf5_file *file, const char *path, const hdf5_array *array,
                             const int64_t *chunk);
vxg_status hdf5_write_chunk(hdf5_file *file, const int64_t index[HDF5_MOST_AXES],
                            const text *stream);
/* One of these two completes a new file. The second adds a dataset to one in memory, and leaves it
 * to the caller to append its `count` values to the bytes. */
vxg_status hdf5_finish(hdf5_file *file);
vxg_status hdf5_finish_as_header(hdf5_file *file, const char *path, const hdf5_array *array);

#endif
