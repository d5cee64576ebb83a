#include "device/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read_all(const char *path, text *content)
{
    text_clear(content);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    char piece[16 << 10];
    ssize_t count;
    while ((count = read(file, piece, sizeof piece)) > 0 || (count < 0 && errno == EINTR))
        if (count > 0)
            text_add_bytes(content, piece, (size_t)count);
    close(file);
    return count == 0 && !content->failed;
}

bool file_write_all(int file, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = write(file, (const char *)bytes + done, count - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return false;
    }
    return true;
}

void hash_add_file_version(hash *key, const char *path)
{
    char real[PATH_MAX];
    struct stat about;
    if (!realpath(path, real) || stat(real, &about) != 0)
        return;
    hash_add_string(key, real);
    hash_add_integer(key, (uint64_t)about.st_size);
    hash_add_integer(key, (uint64_t)about.st_mtime);
}

void cache_locate(cache_entry *entry, hash key, const char *extension)
{
    static const struct {
        const char *variable, *below;
    } places[] = {
        {"VOXGRAFT_CACHE", ""}, {"XDG_CACHE_HOME", "/voxgraft"}, {"HOME", "/.cache/voxgraft"}};
    entry->key = key;
    entry->path[0] = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *folder = getenv(places[i].variable);
        if (!folder || !*folder)
            continue;
        if (snprintf(entry->path, sizeof entry->path, "%s%s/%016" PRIx64 "%016" PRIx64 ".%s",
                     folder, places[i].below, key.high, key.low,
                     extension) >= (int)sizeof entry->path)
            entry->path[0] = '\0';
        return;
    }
}

/* The end of an entry's file. It covers the key too, so an entry under the wrong name is refused.
 */
static hash seal(const cache_entry *entry, const text *content)
{
    hash sum = entry->key;
    hash_add(&sum, text_string(content), content->length);
    return sum;
}

bool cache_load(const cache_entry *entry, text *content)
{
    hash found;
    if (!file_read_all(entry->path, content) || content->length < sizeof found)
        return false;
    content->length -= sizeof found;
    memcpy(&found, content->characters + content->length, sizeof found);
    content->characters[content->length] = '\0';
    utimensat(AT_FDCWD, entry->path, NULL, 0); /* pruning goes by the last use */
    return hash_equal(found, seal(entry, content));
}

static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* The entry appears by a rename, so other processes see all of it or none. */
bool cache_store(const cache_entry *entry, const text *content)
{
    if (!entry->path[0])
        return false;
    char temporary[sizeof entry->path + sizeof ".XXXXXX"];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", entry->path);
    make_folders_above(temporary);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return false;
    hash sum = seal(entry, content);
    bool stored = file_write_all(file, text_string(content), content->length) &&
                  file_write_all(file, &sum, sizeof sum);
    stored = close(file) == 0 && stored && rename(temporary, entry->path) == 0;
    if (!stored)
        unlink(temporary);
    else
        cache_prune(entry, content->length + sizeof sum);
    return stored;
}
