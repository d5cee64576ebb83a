/* What the metadata of a Zarr array say, in version 2 or 3. */
#ifndef IO_ZARR_ARRAY_H
#define IO_ZARR_ARRAY_H

#include "io/json.h"
#include "io/zarr/codecs.h"

#include <voxgraft/info.h>

enum { MOST_RANK = 8, LARGEST_CHUNK = 1 << 30, MOST_CHUNKS = 1 << 26, MOST_IN_SHARD = 1 << 20 };

/* What has been done to a run of samples, in this order. */
typedef struct zarr_encoding {
    bool big_endian;
    zarr_codec codec;
    bool has_crc;
} zarr_encoding;

/* Its first axis is the slowest, as in NumPy. */
typedef struct zarr_array {
    int rank;
    int64_t shape[MOST_RANK], chunk[MOST_RANK];
    int64_t step[MOST_RANK]; /* within a chunk, in samples */
    int64_t chunk_samples;   /* a complex number counts as two */
    vxg_type type;
    bool is_half, is_complex; /* half floats are given as f32 */
    uint64_t fill[2];         /* the samples of an element that no chunk holds */
    zarr_encoding encoding;

    bool has_prefix; /* keys start with c */
    char separator;  /* 0 if version 2 does not say */

    bool is_sharded;
    int64_t shard[MOST_RANK]; /* in chunks */
    int64_t shard_chunks;
    zarr_encoding index_encoding;
    bool has_index_first;
} zarr_array;

vxg_status zarr_array_parse(const json_t *metadata, zarr_array *array);
/* The new path of a chunk's file, or a shard's. */
char *zarr_chunk_path(const zarr_array *array, const char *folder, const int64_t *index);

/* A type's name in version 3, such as "uint16", and in 2 without the byte order, such as "u2". */
const char *zarr_type_name(vxg_type type, int version);

#endif
