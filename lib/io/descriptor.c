#include "io/descriptor.h"

#include "core/region.h"
#include "core/tasks.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { PART_BYTES = 4 << 20 };

typedef struct reading {
    int descriptor;
    int64_t offset;
    char *bytes;
    int64_t count;
    _Atomic int64_t got; /* up to the first gap */
} reading;

static vxg_status read_part(void *data, int64_t part, int worker)
{
    (void)worker;
    reading *all = data;
    int64_t at = part * PART_BYTES, end = min_i64(at + PART_BYTES, all->count);
    for (ssize_t step = 1; at < end && step != 0; at += max_i64(step, 0)) {
        step = pread(all->descriptor, all->bytes + at, (size_t)(end - at), all->offset + at);
        if (step < 0 && errno != EINTR)
            return vxg_fail(VXG_ERROR_IO, "cannot read: %s", strerror(errno));
    }
    int64_t got = all->got;
    while (at < end && at < got && !atomic_compare_exchange_weak(&all->got, &got, at))
        continue;
    return VXG_OK;
}

vxg_status descriptor_read(int descriptor, int64_t offset, void *bytes, size_t count, size_t *got)
{
    reading all = {descriptor, offset, bytes, (int64_t)count, (int64_t)count};
    int64_t parts = divide_up(all.count, PART_BYTES);
    vxg_status status = parts > 1 ? tasks_run(tasks_workers(parts, 0), parts,
                                              (task_steps){.first = read_part}, &all)
                                  : read_part(&all, 0, 0);
    *got = (size_t)all.got;
    return status;
}

bool descriptor_write(int descriptor, int64_t offset, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t step =
            pwrite(descriptor, (const char *)bytes + done, count - done, offset + (int64_t)done);
        if (step < 0 && errno != EINTR)
            return false;
        done += step < 0 ? 0 : (size_t)step;
    }
    return true;
}
