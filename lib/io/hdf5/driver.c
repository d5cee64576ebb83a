#include "io/hdf5/driver.h"

#include <stdlib.h>

typedef struct driven_file {
    H5FD_t base;
    hdf5_sink *sink;
} driven_file;

static hdf5_sink *next_sink;

static hdf5_sink *sink_of(const H5FD_t *file)
{
    return ((const driven_file *)file)->sink;
}

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t highest)
{
    (void)name, (void)flags, (void)access, (void)highest;
    driven_file *file = calloc(1, sizeof *file);
    if (file)
        file->sink = next_sink;
    return (H5FD_t *)file;
}

static herr_t close_file(H5FD_t *file)
{
    free(file);
    return 0;
}

static haddr_t get_end(const H5FD_t *file, H5FD_mem_t type)
{
    (void)type;
    return (haddr_t)sink_of(file)->size;
}

static herr_t set_end(H5FD_t *file, H5FD_mem_t type, haddr_t end)
{
    (void)type;
    sink_of(file)->size = (int64_t)end;
    return 0;
}

static herr_t read_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t offset,
                         size_t count, void *bytes)
{
    (void)type, (void)transfer;
    sink_of(file)->read(sink_of(file)->data, (int64_t)offset, bytes, count);
    return 0;
}

static herr_t write_bytes(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t offset,
                          size_t count, const void *bytes)
{
    (void)type, (void)transfer;
    sink_of(file)->write(sink_of(file)->data, (int64_t)offset, bytes, count);
    return 0;
}

/* It sets no space aside, and keeps values out of the gaps in the metadata. So the values that are
 * allocated last end the file. */
static const H5FD_class_t driver = {
#ifdef H5FD_CLASS_VERSION
    .version = H5FD_CLASS_VERSION,
    .value = 511, /* the last one for private use */
#endif
    .name = "voxgraft",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_WEAK,
    .open = open_file,
    .close = close_file,
    .get_eoa = get_end,
    .set_eoa = set_end,
    .get_eof = get_end,
    .read = read_bytes,
    .write = write_bytes,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

hid_t driver_create_file(hid_t access, hdf5_sink *sink)
{
    static hid_t id = H5I_INVALID_HID;
    if (H5Iget_type(id) != H5I_VFL) /* also after the program has called H5close */
        id = H5FDregister(&driver);
    next_sink = sink;
    return H5Pset_driver(access, id, NULL) < 0
               ? H5I_INVALID_HID
               : H5Fcreate("voxgraft", H5F_ACC_TRUNC, H5P_DEFAULT, access);
}
