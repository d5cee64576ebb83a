/* What the library asks of its HDF5 module. The module holds all that needs libhdf5, and uses
 * nothing of the library. Only hdf5/file.c calls it, and for one thread at a time. */
#ifndef IO_HDF5_MODULE_H
#define IO_HDF5_MODULE_H

#include <voxgraft/info.h>

#define HDF5_MODULE_FILE "voxgraft-hdf5.so"
/* The number changes with the structs below. */
#define HDF5_MODULE_SYMBOL vxg_hdf5_module_1

enum { HDF5_MOST_AXES = 8 };

typedef struct hdf5_file hdf5_file;

/* A dataset, by its path in the file. With `attribute` it is that attribute of a dataset or group.
 */
typedef struct hdf5_name {
    const char *path, *attribute;
} hdf5_name;

typedef struct hdf5_array {
    int rank;                     /* 0 for a single value */
    int64_t size[HDF5_MOST_AXES]; /* the slowest axis first */
    int64_t count;                /* their product, which stops at INT64_MAX */
    vxg_type type;                /* VXG_ANY_TYPE for anything but numbers */
    bool is_text;
    int64_t value_bytes, stored_bytes; /* of one value, and of all as they lie in the file */
} hdf5_array;

/* Returns false if it has no memory for the bytes. */
typedef bool hdf5_receiver(void *data, const char *bytes, size_t count);

/* A function that fails returns false. Calls lie between `enter` and `leave`, which gives the cause
 * of the first failure. hdf5/file.h describes the others. */
typedef struct hdf5_module {
    void (*enter)(void);
    const char *(*leave)(void);

    bool (*open)(const char *path, hdf5_file **file);
    bool (*create)(hdf5_file **file);
    bool (*image)(hdf5_file *file, hdf5_receiver *receive, void *data);
    void (*close)(hdf5_file *file);

    bool (*list)(hdf5_file *file, hdf5_receiver *receive, void *data);
    bool (*has)(hdf5_file *file, hdf5_name name);
    bool (*describe)(hdf5_file *file, hdf5_name name, hdf5_array *array);
    bool (*read_reals)(hdf5_file *file, hdf5_name name, double *values);
    bool (*read_text)(hdf5_file *file, hdf5_name name, hdf5_receiver *receive, void *data);
    bool (*write_numbers)(hdf5_file *file, const char *path, const hdf5_array *array,
                          const void *values);
    bool (*write_text)(hdf5_file *file, const char *path, const char *value);
} hdf5_module;

#endif
