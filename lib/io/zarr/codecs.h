/* Between a chunk's bytes and what is stored of them. */
#ifndef IO_ZARR_CODECS_H
#define IO_ZARR_CODECS_H

#include "core/text.h"

typedef enum zarr_codec { ZARR_PLAIN, ZARR_GZIP, ZARR_ZSTD, ZARR_BLOSC, ZARR_ZLIB } zarr_codec;

/* Both versions of Zarr have the same names. */
const char *codec_name(zarr_codec codec);
vxg_status codec_named(const char *name, zarr_codec *codec);
/* Fails, naming the package, if this build lacks it. */
vxg_status codec_require(zarr_codec codec);
/* The codec's own level for one of ours, from 1 to 9, or 0 for the default. */
int codec_level(zarr_codec codec, int level);

/* Fails unless it gives exactly `count` bytes. */
vxg_status codec_decode(zarr_codec codec, const void *stored, size_t stored_count, void *bytes,
                        size_t count);
/* Replaces `stored`. */
vxg_status codec_encode(zarr_codec codec, int level, size_t sample_bytes, const void *bytes,
                        size_t count, text *stored);
/* Checks the CRC-32C in the last four bytes, and takes those off the count. */
vxg_status codec_check_crc(const void *bytes, size_t *count);

#endif
