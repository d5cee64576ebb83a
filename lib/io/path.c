#include "io/path.h"

#include "core/error.h"
#include "io/words.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

vxg_status path_list_take(path_list *list, char *path)
{
    if (!path)
        return vxg_last_status();
    vxg_status status = list->count < MOST_FILES
                            ? LIST_ADD(*list, path)
                            : vxg_fail(VXG_ERROR_IO, "the limit is %d files", MOST_FILES);
    if (status != VXG_OK)
        free(path);
    return status;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

vxg_status path_list_folder(path_list *list, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return system_failure("cannot open", folder);
    vxg_status status = VXG_OK;
    int start = list->count;
    const char *slash = ends_with(folder, "/") ? "" : "/";
    for (const struct dirent *entry = NULL; status == VXG_OK && (entry = readdir(listing));)
        if (!is_one_of(entry->d_name, ".|.."))
            status = path_list_take(list, path_printf("%s%s%s", folder, slash, entry->d_name));
    closedir(listing);
    if (list->count > start)
        qsort(list->items + start, (size_t)(list->count - start), sizeof(char *), compare_paths);
    return status;
}

void path_list_free(path_list *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (path_list){0};
}

char *path_printf(const char *format, ...)
{
    char *path = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&path, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return path;
    error_no_memory();
    return NULL;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int folder_length(const char *path)
{
    return (int)(path_name(path) - path);
}

char *path_folder(const char *path)
{
    int length = folder_length(path);
    return length ? path_printf("%.*s", length, path) : path_printf(".");
}

char *path_with_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path_name(path), '.');
    return path_printf("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

hash path_version(const char *path)
{
    hash version = {0};
    struct stat seen;
    if (stat(path, &seen) != 0)
        return version;
    hash_add_integer(&version, seen.st_ino);
    hash_add_integer(&version, (uint64_t)seen.st_size);
    hash_add_integer(&version, (uint64_t)seen.st_mtim.tv_sec);
    hash_add_integer(&version, (uint64_t)seen.st_mtim.tv_nsec);
    return version;
}

vxg_status path_require_version(const char *path, hash version)
{
    return hash_equal(path_version(path), version)
               ? VXG_OK
               : vxg_fail(VXG_ERROR_IO, "the file has changed since its header was read");
}

bool path_is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool path_is_regular(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool path_is_link(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
}

static char *in_real_folder(const char *path)
{
    char real[PATH_MAX], *folder = path_folder(path), *joined = NULL;
    if (folder && realpath(folder, real))
        joined = path_printf("%s/%s", real[1] ? real : "", path_name(path));
    else if (folder)
        system_failure("cannot find the folder of", path);
    free(folder);
    return joined;
}

char *path_resolve(const char *path)
{
    char *at = in_real_folder(path);
    for (int links = 0; at && links < MOST_LINKS && strncmp(at, "/proc/", 6) != 0; links++) {
        char content[PATH_MAX];
        ssize_t length = readlink(at, content, sizeof content);
        if (length <= 0)
            break;
        char *next = path_printf("%.*s%.*s", *content == '/' ? 0 : folder_length(at), at,
                                 (int)length, content);
        free(at);
        at = next ? in_real_folder(next) : NULL;
        free(next);
    }
    return at;
}

vxg_status path_compare_places(const char *a, const char *b, bool *is_same)
{
    char *first = path_resolve(a), *second = first ? path_resolve(b) : NULL;
    vxg_status status = second ? VXG_OK : vxg_last_status();
    *is_same = second && strcmp(first, second) == 0;
    free(second);
    free(first);
    return status;
}

/* Gives the name the letter case of a file in its folder, if there is one. */
static void find_in_any_case(char *path)
{
    if (path_exists(path))
        return;
    char *folder = path_folder(path), *name = path + folder_length(path);
    DIR *listing = folder ? opendir(folder) : NULL;
    free(folder);
    if (!listing)
        return;
    const struct dirent *entry = readdir(listing);
    while (entry && !same_word(entry->d_name, name))
        entry = readdir(listing);
    if (entry)
        memcpy(name, entry->d_name, strlen(name) + 1);
    closedir(listing);
}

static char *find_beside(const char *header, const char *name)
{
    int folder = name[0] == '/' ? 0 : folder_length(header), length = (int)strlen(name);
    bool quoted = length > 2 && name[0] == '"' && name[length - 1] == '"';
    char *path = path_printf("%.*s%.*s", folder, header, length - 2 * quoted, name + quoted);
    if (!path || path_exists(path))
        return path;

    char *own = path + folder;
    for (char *backslash = strchr(own, '\\'); backslash; backslash = strchr(backslash, '\\'))
        *backslash = '/';
    bool has_drive = own[0] && own[1] == ':' && own[2] == '/';
    if (has_drive)
        memmove(own, path_name(own), strlen(path_name(own)) + 1);
    find_in_any_case(path);
    return path;
}

char *path_beside(const char *header, const char *name)
{
    char *path = find_beside(header, name);
    if (!path || path_exists(path) || !path_is_link(header))
        return path;
    free(path);
    char *real = path_resolve(header);
    path = real ? find_beside(real, name) : NULL;
    free(real);
    return path;
}

vxg_status system_failure(const char *action, const char *path)
{
    int cause = errno;
    return vxg_fail(cause == ENOMEM ? VXG_ERROR_MEMORY : VXG_ERROR_IO, "%s '%s': %s", action, path,
                    strerror(cause));
}

vxg_status blame_file(const char *path)
{
    const char *quote = strchr(vxg_last_error(), '\'');
    size_t length = strlen(path);
    if (quote && strncmp(quote + 1, path, length) == 0 && quote[length + 1] == '\'')
        return vxg_last_status();
    return error_prefix("'%s'", path);
}
