#include "io/deflate/framing.h"

#include "core/region.h"
#include "core/tasks.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <string.h>
#include <zlib.h>

enum { MOST_PARTS = 64, LEAST_PART_BYTES = 2 << 20 };

checksum checksum_of(framing kind, const void *bytes, size_t count)
{
    uint32_t value =
        kind == FRAMING_GZIP ? crc32_gzip_refl(0, bytes, count) : isal_adler32(1, bytes, count);
    return (checksum){kind, value, (int64_t)count};
}

void checksum_append(checksum *sum, checksum next)
{
    sum->value = (uint32_t)(sum->framing == FRAMING_GZIP ? crc32_combine : adler32_combine)(
        sum->value, next.value, next.bytes);
    sum->bytes += next.bytes;
}

typedef struct summing {
    framing framing;
    const char *bytes;
    int64_t count, part_bytes;
    checksum parts[MOST_PARTS];
} summing;

static vxg_status sum_part(void *data, int64_t part, int worker)
{
    (void)worker;
    summing *all = data;
    int64_t start = part * all->part_bytes;
    all->parts[part] = checksum_of(all->framing, all->bytes + start,
                                   (size_t)min_i64(all->part_bytes, all->count - start));
    return VXG_OK;
}

vxg_status checksum_add(checksum *sum, const void *bytes, size_t count)
{
    summing all = {sum->framing, bytes, (int64_t)count,
                   .part_bytes = max_i64(divide_up((int64_t)count, MOST_PARTS), LEAST_PART_BYTES)};
    int64_t parts = divide_up(all.count, all.part_bytes);
    vxg_status status =
        tasks_run(tasks_workers(parts, 0), parts, (task_steps){.first = sum_part}, &all);
    for (int64_t part = 0; part < parts && status == VXG_OK; part++)
        checksum_append(sum, all.parts[part]);
    return status;
}

/* Neither holds a name or a time, so equal voxels give equal files. */
size_t framing_header(framing kind, uint8_t header[LONGEST_FRAME])
{
    static const uint8_t gzip[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
    static const uint8_t zlib[] = {0x78, 0x5e};
    size_t count = kind == FRAMING_GZIP ? sizeof gzip : sizeof zlib;
    memcpy(header, kind == FRAMING_GZIP ? gzip : zlib, count);
    return count;
}

size_t framing_trailer(checksum sum, uint8_t trailer[LONGEST_FRAME])
{
    bool is_gzip = sum.framing == FRAMING_GZIP;
    for (int i = 0; i < 4; i++) {
        trailer[is_gzip ? i : 3 - i] = (uint8_t)(sum.value >> 8 * i);
        trailer[4 + i] = (uint8_t)(sum.bytes >> 8 * i);
    }
    return is_gzip ? 8 : 4;
}
