/* What surrounds a deflate stream: zlib's header and Adler-32, or gzip's header and CRC-32. */
#ifndef IO_DEFLATE_FRAMING_H
#define IO_DEFLATE_FRAMING_H

#include <voxgraft/status.h>

typedef enum framing { FRAMING_ZLIB = 1, FRAMING_GZIP } framing;

enum { LONGEST_FRAME = 10 };

/* Of some inflated bytes. */
typedef struct checksum {
    framing framing;
    uint32_t value;
    int64_t bytes;
} checksum;

checksum checksum_of(framing kind, const void *bytes, size_t count);
/* `next` is of the bytes that follow. */
void checksum_append(checksum *sum, checksum next);
/* Both of these, on several threads. */
vxg_status checksum_add(checksum *sum, const void *bytes, size_t count);

/* These two give the number of bytes. */
size_t framing_header(framing kind, uint8_t header[LONGEST_FRAME]);
size_t framing_trailer(checksum sum, uint8_t trailer[LONGEST_FRAME]);

#endif
