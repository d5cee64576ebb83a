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
#define ZLIB_CONST
#include <zlib.h>

/* The level is ITK's: higher ones take several times as long, and gain little on images. */
enum { BUFFER_BYTES = 1 << 18, LARGEST_CALL = 1 << 22, DEFLATE_LEVEL = 2, GZIP_FLAG = 16 };
enum { AT_CURSOR = -1 };

struct output {
    char *path;
    char *target; /* the path with its links followed */
    char *draft;  /* the unfinished file's name, once it has one */
    int descriptor;
    bool replaces, is_special; /* a device or a pipe is written directly */
    bool is_joined;            /* the draft is another process's */
    int64_t size;
    output_packing packing;
    z_stream stream;
    unsigned char buffer[BUFFER_BYTES];
};

static vxg_status write_failure(const output *to)
{
    return system_failure("cannot write", to->path);
}

vxg_status output_check(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) == 0) {
        errno = EISDIR;
        bool is_writable = !S_ISDIR(facts.st_mode) && access(path, W_OK) == 0;
        return is_writable ? VXG_OK : system_failure("cannot write", path);
    }
    if (errno != ENOENT)
        return system_failure("cannot write", path);
    char *folder = path_folder(path);
    if (!folder)
        return VXG_ERROR_MEMORY;
    vxg_status status = access(folder, W_OK) == 0 ? VXG_OK : system_failure("cannot write", path);
    free(folder);
    return status;
}

/* ---- Drafts ---- */

/* A name beside `path` that no file has. */
static char *draft_name(const char *path)
{
    static atomic_uint counter;
    for (;;) {
        char *name = path_printf("%.*s.voxgraft-%ld-%u.tmp", (int)(path_name(path) - path), path,
                                 (long)getpid(), counter++);
        if (!name || !path_exists(name))
            return name;
        free(name);
    }
}

/* A file without a name leaves nothing behind when the process is killed. */
static int open_nameless(const char *target)
{
    int descriptor = -1;
#ifdef O_TMPFILE
    char *folder = path_folder(target);
    if (folder && path_exists("/proc/self/fd"))
        descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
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

/* Takes `target` over. NULL passes on the failure that gave it. */
static vxg_status create_draft(output *to, char *target)
{
    to->target = target;
    if (!target)
        return write_failure(to);
    to->descriptor = open_nameless(target);
    if (to->descriptor >= 0)
        return VXG_OK;
    char *draft = draft_name(target);
    if (draft)
        to->descriptor = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (to->descriptor < 0) {
        vxg_status status = write_failure(to);
        free(draft);
        return status;
    }
    to->draft = draft;
    return VXG_OK;
}

static char *target_of(const output *to)
{
    return to->replaces ? realpath(to->path, NULL) : strdup(to->path);
}

static vxg_status begin(output *to)
{
    TRY(output_check(to->path));
    struct stat earlier;
    to->replaces = stat(to->path, &earlier) == 0;
    to->is_special = to->replaces && !S_ISREG(earlier.st_mode);
    if (to->is_special) {
        to->descriptor = open(to->path, O_WRONLY | O_CLOEXEC);
        return to->descriptor < 0 ? write_failure(to) : VXG_OK;
    }
    TRY(create_draft(to, target_of(to)));
    if (to->replaces)
        fchmod(to->descriptor, earlier.st_mode & 0777); /* some file systems have no modes */
    return VXG_OK;
}

vxg_status output_open(const char *path, output **to)
{
    TRY(allocate(path, to));
    return begin(*to);
}

vxg_status output_open_scratch(const char *path, output **to)
{
    TRY(allocate(path, to));
    return create_draft(*to, strdup(path));
}

vxg_status output_join(const char *path, const char *draft, output **to)
{
    TRY(allocate(path, to));
    struct stat facts;
    (*to)->is_joined = true;
    (*to)->descriptor = open(draft, O_WRONLY | O_CLOEXEC);
    if ((*to)->descriptor < 0 || fstat((*to)->descriptor, &facts) != 0)
        return system_failure("cannot open the shared draft", draft);
    (*to)->size = facts.st_size;
    return VXG_OK;
}

void output_free(output *to)
{
    if (!to)
        return;
    if (to->packing)
        deflateEnd(&to->stream);
    if (to->descriptor >= 0)
        close(to->descriptor);
    if (to->draft)
        unlink(to->draft);
    free(to->draft);
    free(to->target);
    free(to->path);
    free(to);
}

static vxg_status name_draft(output *to)
{
    if (to->draft || to->is_special || to->is_joined)
        return VXG_OK;
    char self[40], *draft = draft_name(to->target);
    snprintf(self, sizeof self, "/proc/self/fd/%d", to->descriptor);
    if (!draft || linkat(AT_FDCWD, self, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) != 0) {
        vxg_status status = write_failure(to);
        free(draft);
        return status;
    }
    to->draft = draft;
    return VXG_OK;
}

static vxg_status flush(output *to)
{
    return fdatasync(to->descriptor) == 0 || errno == EINVAL ? VXG_OK : write_failure(to);
}

vxg_status output_share(output *to, int64_t size, const char **draft)
{
    if (to->is_joined)
        return vxg_fail(VXG_ERROR_ARGUMENT, "only the writer that made a draft can share it");
    TRY(output_resize(to, size));
    TRY(flush(to)); /* so that other machines see the header and the size */
    TRY(name_draft(to));
    *draft = to->draft;
    return VXG_OK;
}

static vxg_status finish_draft(output *to)
{
    TRY(output_pack(to, OUTPUT_PLAIN));
    /* The earlier image gives way only to one that has reached the disk. */
    if (to->is_joined || (to->replaces && !to->is_special))
        TRY(flush(to));
    TRY(name_draft(to));
    int result = close(to->descriptor);
    to->descriptor = -1;
    return result == 0 ? VXG_OK : write_failure(to);
}

/* From now on, freeing leaves the draft's file alone. */
static void disown_draft(output *to)
{
    free(to->draft);
    to->draft = NULL;
}

static vxg_status publish(output *to)
{
    if (to->draft && rename(to->draft, to->target) != 0)
        return write_failure(to);
    disown_draft(to);
    return VXG_OK;
}

vxg_status output_redirect(output *to, const char *path)
{
    TRY(output_check(path));
    free(to->path);
    free(to->target);
    to->replaces = path_exists(path);
    to->path = strdup(path);
    to->target = to->path ? target_of(to) : NULL;
    return to->target ? VXG_OK : system_failure("cannot write", path);
}

vxg_status output_commit(output *to)
{
    TRY(finish_draft(to));
    return publish(to);
}

vxg_status output_replace(const char *path, output_filler *fill, const void *data)
{
    output *to = NULL;
    vxg_status status = output_open(path, &to);
    if (status == VXG_OK)
        status = fill(to, data);
    if (status == VXG_OK)
        status = output_commit(to);
    output_free(to);
    return status;
}

/* ---- Pairs ---- */

typedef struct pair_drafts {
    output *data, *header, *bridge;
    char *spare; /* a second name for one of the data files */
} pair_drafts;

static vxg_status draft_header(const output_header *header, const char *data_name,
                               int64_t data_bytes, output **to)
{
    TRY(output_open(header->path, to));
    TRY(header->fill(*to, header->data, data_name, data_bytes));
    return finish_draft(*to);
}

static vxg_status draft_final_header(const output_header *header, pair_drafts *drafts)
{
    /* Readers drop the blanks before a value, and would then open another file. */
    const char *name = path_name(drafts->data->path);
    char *spelling = path_printf("%s%s", strspn(name, " \t") ? "./" : "", name);
    if (!spelling)
        return VXG_ERROR_MEMORY;
    vxg_status status = draft_header(header, spelling, drafts->data->size, &drafts->header);
    free(spelling);
    return status;
}

/* Two renames cannot happen at once. So a bridging header, which names the data's draft, comes
 * first: at every moment the header and the file that it names belong together. */
static vxg_status publish_by_bridge(const output_header *header, pair_drafts *drafts)
{
    output *voxels = drafts->data;
    /* The draft's path is absolute, and so serves even where a link leads to another folder. */
    TRY(draft_header(header, voxels->draft, voxels->size, &drafts->bridge));
    TRY(publish(drafts->bridge));
    /* The new image is in place. Should tidying fail, it keeps the draft as its data file. */
    if (rename(drafts->spare, voxels->target) != 0 || publish(drafts->header) != VXG_OK)
        disown_draft(voxels);
    return VXG_OK;
}

/* Where no bridge can be built, the earlier data are put back if the header fails. */
static vxg_status publish_in_turn(pair_drafts *drafts)
{
    output *voxels = drafts->data;
    if (drafts->spare && rename(voxels->target, drafts->spare) != 0)
        return write_failure(voxels);
    vxg_status status = publish(voxels);
    if (status == VXG_OK)
        status = publish(drafts->header);
    if (status != VXG_OK && drafts->spare && rename(drafts->spare, voxels->target) != 0) {
        status = error_prefix("the earlier data are now in '%s'", drafts->spare);
        free(drafts->spare);
        drafts->spare = NULL;
    }
    return status;
}

static vxg_status replace_pair(const output_header *header, pair_drafts *drafts)
{
    output *voxels = drafts->data;
    TRY(finish_draft(voxels));
    TRY(draft_final_header(header, drafts));
    if (voxels->replaces && !voxels->is_special) {
        drafts->spare = draft_name(voxels->target);
        if (!drafts->spare)
            return VXG_ERROR_MEMORY;
        if (header->names_data && !drafts->header->is_special &&
            link(voxels->draft, drafts->spare) == 0)
            return publish_by_bridge(header, drafts);
    }
    return publish_in_turn(drafts);
}

vxg_status output_commit_with_header(output *voxels, const output_header *header)
{
    pair_drafts drafts = {.data = voxels};
    vxg_status status = replace_pair(header, &drafts);
    output_free(drafts.bridge);
    output_free(drafts.header);
    if (drafts.spare)
        unlink(drafts.spare);
    free(drafts.spare);
    return status;
}

/* ---- Bytes ---- */

vxg_status output_write_at(output *to, int64_t offset, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        TRY(cancellation_check());
        const char *rest = (const char *)bytes + done;
        size_t step = count - done < LARGEST_CALL ? count - done : LARGEST_CALL;
        ssize_t written = offset == AT_CURSOR
                              ? write(to->descriptor, rest, step)
                              : pwrite(to->descriptor, rest, step, offset + (int64_t)done);
        if (written < 0 && errno != EINTR)
            return write_failure(to);
        done += written < 0 ? 0 : (size_t)written;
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

static vxg_status write_plain(output *to, const unsigned char *bytes, size_t count)
{
    to->size += (int64_t)count;
    return output_write_at(to, AT_CURSOR, bytes, count);
}

static vxg_status write_deflated(output *to, const unsigned char *bytes, size_t count, int ending)
{
    to->stream.next_in = bytes;
    to->stream.avail_in = (uInt)count;
    do {
        to->stream.next_out = to->buffer;
        to->stream.avail_out = BUFFER_BYTES;
        deflate(&to->stream, ending);
        TRY(write_plain(to, to->buffer, BUFFER_BYTES - to->stream.avail_out));
    } while (to->stream.avail_out == 0);
    return VXG_OK;
}

vxg_status output_pack(output *to, output_packing packing)
{
    if (to->packing == packing)
        return VXG_OK;
    if (to->packing) {
        TRY(write_deflated(to, NULL, 0, Z_FINISH));
        deflateEnd(&to->stream);
        to->packing = OUTPUT_PLAIN;
    }
    int window = MAX_WBITS + (packing == OUTPUT_GZIP ? GZIP_FLAG : 0);
    if (packing && deflateInit2(&to->stream, DEFLATE_LEVEL, Z_DEFLATED, window, MAX_MEM_LEVEL,
                                Z_DEFAULT_STRATEGY) != Z_OK)
        return error_no_memory();
    to->packing = packing;
    return VXG_OK;
}

vxg_status output_write(output *to, const void *bytes, size_t count)
{
    if (!to->packing)
        return write_plain(to, bytes, count);
    for (size_t done = 0, step = 0; done < count; done += step) {
        step = count - done < LARGEST_CALL ? count - done : LARGEST_CALL;
        TRY(cancellation_check());
        TRY(write_deflated(to, (const unsigned char *)bytes + done, step, Z_NO_FLUSH));
    }
    return VXG_OK;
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
    return !to->is_special;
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

vxg_status output_rewind(output *to)
{
    return lseek(to->descriptor, 0, SEEK_SET) == 0 ? VXG_OK : write_failure(to);
}

int output_descriptor(const output *to)
{
    return to->descriptor;
}
