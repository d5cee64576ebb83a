/* What the library asks of its HDF5 module. The module holds all that needs libhdf5, and uses
 * nothing of the library. Only hdf5/file.c calls it, and for one thread at a time. */
#ifndef IO_HDF5_MODULE_H
#define IO_HDF5_MODULE_H

#include <voxgraft/info.h>

#define HDF5_MODULE_FILE "voxgraft-hdf5.so"
/* The number changes with the structs below. */
#define HDF5_MODULE_SYMBOL vxg_hdf5_module_2

enum { HDF5_MOST_AXES = 32 };

typedef struct hdf5_handle hdf5_handle;

/* A dataset, by its path in the file, or with `attribute` that attribute of a dataset or group. */
typedef struct hdf5_name {
    const char *path, *attribute;
} hdf5_name;

typedef struct hdf5_array {
    int rank;                     /* 0 for a single value */
    int64_t size[HDF5_MOST_AXES]; /* the slowest axis first */
    int64_t count;                /* their product, which stops at INT64_MAX */
    vxg_type type;                /* VXG_ANY_TYPE for anything but numbers */
    bool is_complex, is_text;
    int64_t value_bytes; /* in the file */
} hdf5_array;

/* How a dataset's values lie in the file. */
typedef struct hdf5_storage {
    int64_t bytes;
    int64_t chunk[HDF5_MOST_AXES]; /* zeros unless it has chunks */
    bool is_filtered;              /* so a chunk can be decoded only whole */
} hdf5_storage;

/* Where the bytes of a new file go. HDF5 cannot close a file after a failed write, and crashes at
 * the program's exit, so these keep their failures to themselves. */
typedef struct hdf5_sink {
    void (*write)(void *data, int64_t offset, const void *bytes, size_t count);
    void (*read)(void *data, int64_t offset, void *bytes, size_t count);
    void *data;
    int64_t size; /* which the file must have; the module keeps it up to date */
} hdf5_sink;

/* Returns false if it has no memory for the bytes. */
typedef bool hdf5_receiver(void *data, const char *bytes, size_t count);

/* A function that fails returns false. Calls lie between `enter` and `leave`, which gives the cause
 * of the first failure. hdf5/file.h describes the others. */
typedef struct hdf5_module {
    void (*enter)(void);
    const char *(*leave)(void);

    bool (*open)(const char *path, hdf5_handle **file);
    bool (*create)(hdf5_sink *sink, hdf5_handle **file);
    bool (*close)(hdf5_handle *file);

    bool (*list)(hdf5_handle *file, const char *group, hdf5_receiver *receive, void *data);
    bool (*has)(hdf5_handle *file, hdf5_name name);
    bool (*count_members)(hdf5_handle *file, const char *group, int64_t *count);
    bool (*describe)(hdf5_handle *file, hdf5_name name, hdf5_array *array);
    bool (*find_storage)(hdf5_handle *file, const char *path, hdf5_storage *storage);
    bool (*read_reals)(hdf5_handle *file, hdf5_name name, double *values);
    bool (*read_text)(hdf5_handle *file, hdf5_name name, hdf5_receiver *receive, void *data);
    bool (*open_voxels)(hdf5_handle *file, const char *path);
    bool (*read_voxels)(hdf5_handle *file, const int64_t *start, const int64_t *size, void *voxels);

    bool (*write_group)(hdf5_handle *file, const char *path);
    bool (*write_numbers)(hdf5_handle *file, const char *path, const hdf5_array *array,
                          const void *values);
    bool (*write_text)(hdf5_handle *file, const char *path, const char *value);
    bool (*reserve_voxels)(hdf5_handle *file, const char *path, const hdf5_array *array,
                           int64_t *offset);
    bool (*start_chunks)(hdf5_handle *file, const char *path, const hdf5_array *array,
                         const int64_t *chunk);
    bool (*write_chunk)(hdf5_handle *file, const int64_t *index, const void *bytes, size_t count);
} hdf5_module;

#endif
