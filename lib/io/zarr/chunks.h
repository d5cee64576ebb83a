/* Fetches and decodes the chunks of an array, from their own files or from shards. */
#ifndef IO_ZARR_CHUNKS_H
#define IO_ZARR_CHUNKS_H

#include "io/zarr/array.h"

/* Each thread needs its own. Set the first two, and zero the rest. */
typedef struct chunk_loader {
    const zarr_array *array;
    const char *folder;
    char *samples;
    /* The file that was needed last. */
    char *path;
    bool is_open;
    int descriptor;
    int64_t file_size;
    uint64_t *shard_index;
} chunk_loader;

/* Gives the samples in the array's type, until the next call, or NULL if the chunk is left out. */
vxg_status chunk_load(chunk_loader *self, const int64_t *index, char **samples);
void chunk_loader_free(chunk_loader *self);

#endif
