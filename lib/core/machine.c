#include "core/machine.h"

#include "core/convert.h"
#include "core/region.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static int64_t read_limit(const char *path)
{
    char text[32] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return INT64_MAX;
    int64_t bytes = fgets(text, sizeof text, file) ? strtoll(text, NULL, 10) : 0;
    fclose(file);
    return bytes > 0 ? bytes : INT64_MAX; /* no limit is spelled "max" */
}

/* Slurm sets the limit on an ancestor, and a container mounts its own group as the root. */
static int64_t lowest_limit_above(const char *root, const char *hierarchy, char *group,
                                  const char *name)
{
    int64_t lowest = INT64_MAX;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        char path[PATH_MAX];
        *end = '\0';
        if (snprintf(path, sizeof path, "%s%s%s/%s", root, hierarchy, group, name) < PATH_MAX)
            lowest = min_i64(lowest, read_limit(path));
    }
    return lowest;
}

/* A line is "0::GROUP" in version 2, and "N:memory:GROUP" in version 1. */
static int64_t limit_of_line(const char *root, char *line)
{
    static const char unified[] = "0::", memory[] = ":memory:";
    line[strcspn(line, "\n")] = '\0';
    if (strncmp(line, unified, strlen(unified)) == 0)
        return lowest_limit_above(root, "", line + strlen(unified), "memory.max");
    char *controller = strstr(line, memory);
    if (!controller)
        return INT64_MAX;
    return lowest_limit_above(root, "/memory", controller + strlen(memory),
                              "memory.limit_in_bytes");
}

int64_t machine_group_limit(const char *membership, const char *root)
{
    int64_t lowest = INT64_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return lowest;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);)
        lowest = min_i64(lowest, limit_of_line(root, line));
    fclose(file);
    return lowest;
}

static int64_t usable_bytes;

static void find_usable_bytes(void)
{
    int64_t allowance = machine_group_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    /* A process past its allowance is killed, so leave some to the program and the drivers. */
    usable_bytes = min_i64(sysconf(_SC_PHYS_PAGES) * getpagesize(), allowance - allowance / 8);
}

int64_t machine_memory(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_usable_bytes);
    return usable_bytes;
}

static int64_t soft_limit(int resource)
{
    struct rlimit limit;
    bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur < INT64_MAX;
    return is_set ? (int64_t)limit.rlim_cur : INT64_MAX;
}

/* The columns of /proc/self/statm that the two limits apply to. */
enum { ALL_PAGES = 0, DATA_PAGES = 5 };

/* Without stdio, which would allocate. */
static void count_mapped_pages(int64_t pages[DATA_PAGES + 1])
{
    char line[160] = "", *rest = line;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        line[max_i64(read(file, line, sizeof line - 1), 0)] = '\0';
        close(file);
    }
    for (int column = 0; column <= DATA_PAGES; column++)
        pages[column] = strtoll(rest, &rest, 10);
}

int64_t machine_mappable_bytes(void)
{
    int64_t all = soft_limit(RLIMIT_AS), data = soft_limit(RLIMIT_DATA), pages[DATA_PAGES + 1];
    if (all == INT64_MAX && data == INT64_MAX)
        return INT64_MAX;
    count_mapped_pages(pages);
    int64_t page = getpagesize();
    return max_i64(min_i64(all - pages[ALL_PAGES] * page, data - pages[DATA_PAGES] * page), 0);
}

void *machine_allocate(size_t bytes)
{
    enum { HUGE_PAGE = 2 << 20 };
    bool is_large = bytes >= (size_t)2 * HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, is_large ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (is_large)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}
