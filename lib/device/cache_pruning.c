/* Bounds the kernel cache on disk, by removing the entries that have been unused for longest. */
#include "core/list.h"
#include "device/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_MEBIBYTES = 1024, KEY_DIGITS = 32 };

typedef struct stored_file {
    char name[KEY_DIGITS + sizeof ".cubin.XXXXXX"];
    struct timespec used;
    uint64_t bytes;
} stored_file;

static uint64_t limit_in_bytes(void)
{
    const char *given = getenv("VOXGRAFT_CACHE_MIB");
    char *end = NULL;
    long mebibytes = given ? strtol(given, &end, 10) : 0;
    return (uint64_t)(mebibytes > 0 && mebibytes < INT_MAX && !*end ? mebibytes : USUAL_MEBIBYTES)
           << 20;
}

/* An entry, or the temporary file of one. The folder may hold the user's own files too. */
static bool is_ours(const char *name)
{
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS)
        return false;
    const char *rest = name + KEY_DIGITS;
    size_t length = strncmp(rest, ".cubin", 6) == 0 ? 6 : strncmp(rest, ".so", 3) == 0 ? 3 : 0;
    return length && (!rest[length] || (rest[length] == '.' && strlen(rest + length) == 7));
}

static int newest_first(const void *one, const void *other)
{
    struct timespec a = ((const stored_file *)one)->used, b = ((const stored_file *)other)->used;
    return a.tv_sec != b.tv_sec ? (a.tv_sec < b.tv_sec) - (a.tv_sec > b.tv_sec)
                                : (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

static void keep_newest(DIR *folder, uint64_t most)
{
    LIST(stored_file) files = {0};
    struct stat about;
    for (const struct dirent *each; (each = readdir(folder));) {
        if (!is_ours(each->d_name) ||
            fstatat(dirfd(folder), each->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        stored_file found = {.used = about.st_mtim, .bytes = (uint64_t)about.st_size};
        memcpy(found.name, each->d_name, strlen(each->d_name));
        if (LIST_ADD(files, found) != VXG_OK)
            break;
    }
    if (files.items)
        qsort(files.items, (size_t)files.count, sizeof *files.items, newest_first);
    uint64_t total = 0;
    for (int i = 0; i < files.count; i++)
        if ((total += files.items[i].bytes) > most && i > 0)
            unlinkat(dirfd(folder), files.items[i].name, 0);
    free(files.items);
}

/* Listing the folder takes time, and processes share no count. So the key draws lots, such that it
 * is listed each time that about 1/64 of the limit has been added. An eighth is left free. */
void cache_prune(const cache_entry *added, size_t bytes)
{
    uint64_t limit = limit_in_bytes();
    if (added->key.low % (limit / 64) >= bytes)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)(strrchr(added->path, '/') - added->path + 1),
             added->path);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    keep_newest(folder, limit - limit / 8);
    closedir(folder);
}
