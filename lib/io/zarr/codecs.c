#include "io/zarr/codecs.h"

#include "core/error.h"
#include "io/deflate/deflater.h"
#include "io/samples.h"

#include <isa-l/crc.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#if HAVE_BLOSC
#include <blosc.h>
#endif
#if HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

static const char *const NAMES[] = {"", "gzip", "zstd", "blosc", "zlib"};

const char *codec_name(zarr_codec codec)
{
    return NAMES[codec];
}

vxg_status codec_named(const char *name, zarr_codec *codec)
{
    for (zarr_codec each = ZARR_GZIP; each <= ZARR_ZLIB; each++)
        if (strcmp(name, NAMES[each]) == 0)
            return codec_require(*codec = each);
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "the codec \"%.40s\" is not read; gzip, zlib, zstd and blosc are", name);
}

vxg_status codec_require(zarr_codec codec)
{
    bool is_built = codec == ZARR_ZSTD ? HAVE_ZSTD : codec != ZARR_BLOSC || HAVE_BLOSC;
    return is_built ? VXG_OK
                    : vxg_fail(VXG_ERROR_UNSUPPORTED,
                               "this build lacks %s: install the package lib%s-dev and build again",
                               NAMES[codec], NAMES[codec]);
}

int codec_level(zarr_codec codec, int level)
{
    level = level ? level : 2;
    return codec == ZARR_ZSTD ? 2 * level - 1 : level;
}

/* ---- Decoding ---- */

static vxg_status fail_damaged(const char *cause)
{
    return vxg_fail(VXG_ERROR_IO, "it is truncated or damaged: %s", cause);
}

static vxg_status inflate_chunk(zarr_codec codec, const void *stored, size_t stored_count,
                                void *bytes, size_t count)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return error_no_memory();
    enum libdeflate_result result =
        (codec == ZARR_GZIP ? libdeflate_gzip_decompress : libdeflate_zlib_decompress)(
            inflater, stored, stored_count, bytes, count, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS ? VXG_OK : fail_damaged("it does not inflate to a chunk");
}

vxg_status codec_decode(zarr_codec codec, const void *stored, size_t stored_count, void *bytes,
                        size_t count)
{
#if HAVE_ZSTD
    if (codec == ZARR_ZSTD) {
        size_t made = ZSTD_decompress(bytes, count, stored, stored_count);
        if (ZSTD_getErrorCode(made) == ZSTD_error_memory_allocation)
            return error_no_memory();
        return made == count
                   ? VXG_OK
                   : fail_damaged(ZSTD_isError(made) ? ZSTD_getErrorName(made) : "it is too short");
    }
#endif
#if HAVE_BLOSC
    if (codec == ZARR_BLOSC) {
        size_t promised = 0;
        bool is_whole = blosc_cbuffer_validate(stored, stored_count, &promised) == 0 &&
                        promised == count &&
                        blosc_decompress_ctx(stored, bytes, count, 1) == (int)count;
        return is_whole ? VXG_OK : fail_damaged("Blosc does not make a chunk of it");
    }
#endif
    return inflate_chunk(codec, stored, stored_count, bytes, count);
}

vxg_status codec_check_crc(const void *bytes, size_t *count)
{
    if (*count < sizeof(uint32_t))
        return fail_damaged("its checksum is missing");
    *count -= sizeof(uint32_t);
    uint32_t sum = ~crc32_iscsi((unsigned char *)bytes, (int)*count, UINT32_MAX);
    return sum == little_endian_u32((const unsigned char *)bytes + *count)
               ? VXG_OK
               : fail_damaged("its checksum is wrong");
}

/* ---- Encoding ---- */

/* Gives the length, or 0 if memory is short. */
static size_t pack(zarr_codec codec, int level, size_t sample_bytes, const void *bytes,
                   size_t count, void *packed, size_t room)
{
    (void)codec, (void)level, (void)sample_bytes, (void)bytes, (void)count, (void)packed,
        (void)room;
#if HAVE_ZSTD
    ZSTD_CCtx *context = codec == ZARR_ZSTD ? ZSTD_createCCtx() : NULL;
    if (context) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, true);
        size_t length = ZSTD_compress2(context, packed, room, bytes, count);
        ZSTD_freeCCtx(context);
        return ZSTD_isError(length) ? 0 : length;
    }
#endif
#if HAVE_BLOSC
    if (codec == ZARR_BLOSC) {
        int length = blosc_compress_ctx(level, BLOSC_SHUFFLE, sample_bytes, count, bytes, packed,
                                        room, BLOSC_ZSTD_COMPNAME, 0, 1);
        return length < 0 ? 0 : (size_t)length;
    }
#endif
    return 0;
}

vxg_status codec_encode(zarr_codec codec, int level, size_t sample_bytes, const void *bytes,
                        size_t count, text *stored)
{
    if (codec == ZARR_GZIP)
        return deflate_whole(FRAMING_GZIP, (deflate_levels){.level = level}, bytes, count, stored);
    size_t room = count + count / 128 + 1024; /* more than either adds to noise */
    char *packed = malloc(room);
    size_t length =
        packed ? pack(codec, codec_level(codec, level), sample_bytes, bytes, count, packed, room)
               : 0;
    text_clear(stored);
    if (length)
        text_add_bytes(stored, packed, length);
    free(packed);
    return length ? text_status(stored) : error_no_memory();
}
