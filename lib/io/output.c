#include "io/output.h"

#include "core/cancellation.h"
#include "core/error.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_CALL = 1 << 22, WRITEBACK_BYTES = 1 << 23 };
enum { AT_CURSOR = -1 };

struct output {
    char *path;
    char *target;    /* the path with its links followed */
    char *temporary; /* its own file's name, once that has one */
    int descriptor;
    bool is_nameless, is_direct, is_joined;
    int64_t size;
    deflater *deflater;
    bool replaces_file;
    size_t bytes_in_cache; /* written since they were last sent on to the disk */
};

static vxg_status write_failure(const output *to)
{
    return system_failure("cannot write", to->path);
}

static bool is_direct(const char *target)
{
    return strncmp(target, "/proc/", 6) == 0 || (path_exists(target) && !path_is_regular(target));
}

bool output_is_direct(const char *path)
{
    char *target = path_resolve(path);
    bool is = target && is_direct(target);
    free(target);
    return is;
}

/* A file is replaced by a rename, which needs the right to write in its folder. */
static vxg_status check_target(const char *path, const char *target, bool may_be_direct)
{
    if (is_direct(target))
        return may_be_direct ? VXG_OK
                             : vxg_fail(VXG_ERROR_IO,
                                        "'%s' is a device or a pipe, which cannot be one of an "
                                        "image's several files: choose a format with one file",
                                        path);
    char *folder = path_folder(target);
    if (!folder)
        return VXG_ERROR_MEMORY;
    vxg_status status =
        access(folder, W_OK) == 0 ? VXG_OK : system_failure("cannot write in the folder of", path);
    free(folder);
    return status;
}

static vxg_status check(const char *path, bool may_be_direct)
{
    if (path_is_folder(path))
        errno = EISDIR;
    else if (access(path, W_OK) == 0 || errno == ENOENT)
        errno = 0;
    if (errno)
        return system_failure("cannot write", path);
    char *target = path_resolve(path);
    vxg_status status = target ? check_target(path, target, may_be_direct) : vxg_last_status();
    free(target);
    return status;
}

vxg_status output_check(const char *path)
{
    return check(path, true);
}

vxg_status output_check_regular(const char *path)
{
    return check(path, false);
}

/* ---- Temporary files ---- */

/* A name beside `path` that no file has. */
static char *temporary_name(const char *path)
{
    static atomic_uint counter;
    for (;;) {
        char *name = path_printf("%.*s" TEMPORARY_PREFIX "%ld-%u.tmp",
                                 (int)(path_name(path) - path), path, (long)getpid(), counter++);
        if (!name || !path_exists(name))
            return name;
        free(name);
    }
}

/* A file without a name leaves nothing behind when the process is killed. */
static int open_nameless(const char *target, mode_t mode)
{
    int descriptor = -1;
#ifdef O_TMPFILE
    char *folder = path_folder(target);
    if (folder && path_exists("/proc/self/fd"))
        descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    free(folder);
#endif
    return descriptor;
}

static vxg_status allocate(const char *path, output **to)
{
    *to = calloc(1, sizeof **to);
    if (!*to)
        return error_no_memory();
    (*to)->descriptor = -1;
    (*to)->path = strdup(path);
    return (*to)->path ? VXG_OK : error_no_memory();
}

static vxg_status create_temporary(output *to, bool is_private)
{
    mode_t mode = is_private ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    to->descriptor = open_nameless(to->target, mode);
    to->is_nameless = to->descriptor >= 0;
    if (to->is_nameless)
        return VXG_OK;
    char *name = temporary_name(to->target);
    if (name)
        to->descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (to->descriptor < 0) {
        vxg_status status = write_failure(to);
        free(name);
        return status;
    }
    to->temporary = name;
    return VXG_OK;
}

static vxg_status begin(output *to)
{
    TRY(output_check(to->path));
    if (!(to->target = path_resolve(to->path)))
        return vxg_last_status();
    to->is_direct = is_direct(to->target);
    /* One that replaces a file is private until the commit gives it that file's permissions. */
    to->replaces_file = !to->is_direct && path_exists(to->target);
    if (!to->is_direct)
        return create_temporary(to, to->replaces_file);
    /* /dev/stderr may lead to a log, which keeps what it has. */
    to->descriptor =
        open(to->path, O_WRONLY | O_CLOEXEC | (path_is_regular(to->path) ? O_APPEND : 0));
    return to->descriptor < 0 ? write_failure(to) : VXG_OK;
}

vxg_status output_open(const char *path, output **to)
{
    TRY(allocate(path, to));
    return begin(*to);
}

vxg_status output_open_scratch(const char *path, output **to)
{
    TRY(allocate(path, to));
    (*to)->target = output_is_direct(path) ? path_printf("%s", path) : path_resolve(path);
    return (*to)->target ? create_temporary(*to, true) : vxg_last_status();
}

output *output_try_temporary(void)
{
    const char *folder = secure_getenv("TMPDIR");
    char *path = path_printf("%s/decoded", folder && *folder ? folder : "/var/tmp");
    output *file = NULL;
    vxg_status status = path ? output_open_scratch(path, &file) : VXG_ERROR_MEMORY;
    free(path);
    if (status == VXG_OK)
        return file;
    output_free(file);
    return NULL;
}

vxg_status output_open_named(const char *path, const char *temporary, output **to)
{
    TRY(allocate(path, to));
    (*to)->descriptor = open(temporary, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    return (*to)->descriptor < 0 ? write_failure(*to) : VXG_OK;
}

vxg_status output_join(const char *path, const char *temporary, output **to)
{
    TRY(allocate(path, to));
    struct stat facts;
    (*to)->is_joined = true;
    (*to)->descriptor = open(temporary, O_WRONLY | O_CLOEXEC);
    if ((*to)->descriptor < 0 || fstat((*to)->descriptor, &facts) != 0)
        return system_failure("cannot open the shared temporary file", temporary);
    (*to)->size = facts.st_size;
    return VXG_OK;
}

void output_free(output *to)
{
    if (!to)
        return;
    deflater_free(to->deflater);
    if (to->descriptor >= 0)
        close(to->descriptor);
    if (to->temporary)
        unlink(to->temporary);
    free(to->temporary);
    free(to->target);
    free(to->path);
    free(to);
}

static vxg_status give_name(output *to)
{
    if (!to->is_nameless)
        return VXG_OK;
    char self[40], *name = temporary_name(to->target);
    snprintf(self, sizeof self, "/proc/self/fd/%d", to->descriptor);
    if (!name || linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0) {
        vxg_status status = write_failure(to);
        free(name);
        return status;
    }
    to->temporary = name;
    to->is_nameless = false;
    return VXG_OK;
}

static vxg_status flush(output *to)
{
    return fdatasync(to->descriptor) == 0 || errno == EINVAL ? VXG_OK : write_failure(to);
}

vxg_status output_share(output *to, int64_t size, const char **temporary)
{
    if (to->is_joined)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "only the writer that made a temporary file can share it");
    TRY(output_resize(to, size));
    TRY(flush(to)); /* so that other machines see the header and the size */
    TRY(give_name(to));
    *temporary = to->temporary;
    return VXG_OK;
}

vxg_status output_finish(output *to)
{
    TRY(output_end_packing(to));
    if (to->descriptor < 0 || to->is_nameless) /* closing the latter would remove it */
        return VXG_OK;
    if (to->is_joined)
        TRY(flush(to));
    int result = close(to->descriptor);
    to->descriptor = -1;
    return result == 0 ? VXG_OK : write_failure(to);
}

vxg_status output_take_file(output *from, char **temporary)
{
    TRY(give_name(from));
    TRY(output_finish(from));
    *temporary = from->temporary;
    from->temporary = NULL;
    return VXG_OK;
}

/* ---- Bytes ---- */

/* The commit waits for the disk before it replaces a file, so the disk had best start now. */
static void start_writeback(output *to, size_t fresh_bytes)
{
    to->bytes_in_cache += fresh_bytes;
    if ((to->replaces_file || to->is_joined) && to->bytes_in_cache >= WRITEBACK_BYTES) {
        sync_file_range(to->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
        to->bytes_in_cache = 0;
    }
}

vxg_status output_write_at(output *to, int64_t offset, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        TRY(cancellation_check());
        const char *rest = (const char *)bytes + done;
        /* Calls that end on round offsets let the system cache the file in large pages. */
        size_t most =
            LARGEST_CALL - (offset == AT_CURSOR ? 0 : ((size_t)offset + done) % LARGEST_CALL);
        size_t step = count - done < most ? count - done : most;
        ssize_t written = offset == AT_CURSOR
                              ? write(to->descriptor, rest, step)
                              : pwrite(to->descriptor, rest, step, offset + (int64_t)done);
        if (written < 0 && errno != EINTR)
            return write_failure(to);
        done += written < 0 ? 0 : (size_t)written;
        start_writeback(to, step);
    }
    return VXG_OK;
}

vxg_status output_read_at(output *from, int64_t offset, void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t got =
            pread(from->descriptor, (char *)bytes + done, count - done, offset + (int64_t)done);
        if (got == 0)
            errno = ENODATA;
        if (got <= 0 && errno != EINTR)
            return write_failure(from);
        done += got < 0 ? 0 : (size_t)got;
    }
    return VXG_OK;
}

static vxg_status write_plain(void *file, const void *bytes, size_t count)
{
    output *to = file;
    to->size += (int64_t)count;
    return output_write_at(to, AT_CURSOR, bytes, count);
}

vxg_status output_pack(output *to, output_packing packing, deflate_levels levels)
{
    if (!packing || to->deflater)
        return VXG_OK;
    to->deflater =
        deflater_new(packing == OUTPUT_GZIP ? FRAMING_GZIP : FRAMING_ZLIB, levels, write_plain, to);
    return to->deflater ? VXG_OK : vxg_last_status();
}

vxg_status output_end_packing(output *to)
{
    vxg_status status = to->deflater ? deflater_finish(to->deflater) : VXG_OK;
    deflater_free(to->deflater);
    to->deflater = NULL;
    return status;
}

vxg_status output_write(output *to, const void *bytes, size_t count)
{
    return to->deflater ? deflater_write(to->deflater, bytes, count)
                        : write_plain(to, bytes, count);
}

vxg_status output_take_text(output *to, text *header)
{
    vxg_status status = text_status(header);
    if (status == VXG_OK)
        status = output_write(to, text_string(header), header->length);
    text_free(header);
    return status;
}

bool output_can_seek(const output *to)
{
    return !to->is_direct;
}

int64_t output_size(const output *to)
{
    return to->size;
}

vxg_status output_resize(output *to, int64_t size)
{
    to->size = size;
    return ftruncate(to->descriptor, size) == 0 ? VXG_OK : write_failure(to);
}

/* If that fails, writing will tell why, or do without. */
void output_reserve(output *to, int64_t size)
{
    if (size >= LARGEST_CALL)
        fallocate(to->descriptor, FALLOC_FL_KEEP_SIZE, 0, size);
}

vxg_status output_rewind(output *to)
{
    return lseek(to->descriptor, 0, SEEK_SET) == 0 ? VXG_OK : write_failure(to);
}

int output_descriptor(const output *to)
{
    return to->descriptor;
}
