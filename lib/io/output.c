#include "io/output.h"

#include "core/error.h"
#include "core/region.h"
#include "io/path.h"
#include "io/samples.h"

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
enum { BUFFER_BYTES = 1 << 18, LARGEST_CALL = 1 << 30, DEFLATE_LEVEL = 2, GZIP_FLAG = 16 };

struct output {
    const char *path;
    char *target; /* the path with its links followed */
    char *draft;  /* the unfinished file's name, once it has one */
    int descriptor;
    bool replaces, is_special; /* a device or a pipe is written directly */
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
    to->target = to->replaces ? realpath(to->path, NULL) : strdup(to->path);
    if (!to->target)
        return write_failure(to);
    to->descriptor = open_nameless(to->target);
    if (to->descriptor < 0) {
        char *draft = draft_name(to->target);
        if (draft)
            to->descriptor = open(draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (to->descriptor < 0) {
            vxg_status status = write_failure(to);
            free(draft);
            return status;
        }
        to->draft = draft;
    }
    if (to->replaces)
        fchmod(to->descriptor, earlier.st_mode & 0777); /* some file systems have no modes */
    return VXG_OK;
}

static void discard(output *to)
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
    free(to);
}

/* Sets *to even if it fails. */
static vxg_status start_draft(const char *path, output **to)
{
    *to = calloc(1, sizeof **to);
    if (!*to)
        return error_no_memory();
    (*to)->path = path;
    (*to)->descriptor = -1;
    return begin(*to);
}

static vxg_status finish_draft(output *to)
{
    TRY(output_pack(to, OUTPUT_PLAIN));
    /* The earlier image gives way only to one that has reached the disk. */
    if (to->replaces && !to->is_special && fdatasync(to->descriptor) != 0 && errno != EINVAL)
        return write_failure(to);
    if (!to->draft && !to->is_special) {
        char self[40], *draft = draft_name(to->target);
        snprintf(self, sizeof self, "/proc/self/fd/%d", to->descriptor);
        if (!draft || linkat(AT_FDCWD, self, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) != 0) {
            vxg_status status = write_failure(to);
            free(draft);
            return status;
        }
        to->draft = draft;
    }
    int result = close(to->descriptor);
    to->descriptor = -1;
    return result == 0 ? VXG_OK : write_failure(to);
}

/* From now on, discarding leaves the draft's file alone. */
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

static vxg_status draft_file(const char *path, output_filler *fill, const void *data, output **to)
{
    TRY(start_draft(path, to));
    TRY(fill(*to, data));
    return finish_draft(*to);
}

vxg_status output_replace(const char *path, output_filler *fill, const void *data)
{
    output *to = NULL;
    vxg_status status = draft_file(path, fill, data, &to);
    if (status == VXG_OK)
        status = publish(to);
    discard(to);
    return status;
}

/* ---- Pairs ---- */

typedef struct pair_drafts {
    output *data, *header, *bridge;
    char *spare; /* a second name for one of the data files */
} pair_drafts;

static vxg_status draft_header(const output_pair *pair, const void *data, const char *data_name,
                               int64_t data_bytes, output **to)
{
    TRY(start_draft(pair->header_path, to));
    TRY(pair->fill_header(*to, data, data_name, data_bytes));
    return finish_draft(*to);
}

static vxg_status draft_final_header(const output_pair *pair, const void *data, pair_drafts *drafts)
{
    /* Readers drop the blanks before a value, and would then open another file. */
    const char *name = path_name(pair->data_path);
    char *spelling = path_printf("%s%s", strspn(name, " \t") ? "./" : "", name);
    if (!spelling)
        return VXG_ERROR_MEMORY;
    vxg_status status = draft_header(pair, data, spelling, drafts->data->size, &drafts->header);
    free(spelling);
    return status;
}

/* Two renames cannot happen at once. So a bridging header, which names the data's draft, comes
 * first: at every moment the header and the file that it names belong together. */
static vxg_status publish_by_bridge(const output_pair *pair, const void *data, pair_drafts *drafts)
{
    output *voxels = drafts->data;
    /* The draft's path is absolute, and so serves even where a link leads to another folder. */
    TRY(draft_header(pair, data, voxels->draft, voxels->size, &drafts->bridge));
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

static vxg_status replace_pair(const output_pair *pair, const void *data, pair_drafts *drafts)
{
    TRY(output_check(pair->header_path));
    TRY(draft_file(pair->data_path, pair->fill_data, data, &drafts->data));
    output *voxels = drafts->data;
    TRY(draft_final_header(pair, data, drafts));
    if (voxels->replaces && !voxels->is_special) {
        drafts->spare = draft_name(voxels->target);
        if (!drafts->spare)
            return VXG_ERROR_MEMORY;
        if (pair->header_names_data && !drafts->header->is_special &&
            link(voxels->draft, drafts->spare) == 0)
            return publish_by_bridge(pair, data, drafts);
    }
    return publish_in_turn(drafts);
}

vxg_status output_replace_pair(const output_pair *pair, const void *data)
{
    pair_drafts drafts = {0};
    vxg_status status = replace_pair(pair, data, &drafts);
    discard(drafts.bridge);
    discard(drafts.header);
    discard(drafts.data);
    if (drafts.spare)
        unlink(drafts.spare);
    free(drafts.spare);
    return status;
}

/* ---- Bytes ---- */

static vxg_status write_plain(output *to, const unsigned char *bytes, size_t count)
{
    while (count > 0) {
        ssize_t written = write(to->descriptor, bytes, count < LARGEST_CALL ? count : LARGEST_CALL);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return write_failure(to);
        bytes += written;
        count -= (size_t)written;
        to->size += written;
    }
    return VXG_OK;
}

static vxg_status write_deflated(output *to, const unsigned char *bytes, size_t count, int flush)
{
    to->stream.next_in = bytes;
    to->stream.avail_in = (uInt)count;
    do {
        to->stream.next_out = to->buffer;
        to->stream.avail_out = BUFFER_BYTES;
        deflate(&to->stream, flush);
        TRY(write_plain(to, to->buffer, BUFFER_BYTES - to->stream.avail_out));
    } while (to->stream.avail_out == 0);
    return VXG_OK;
}

vxg_status output_pack(output *to, output_packing packing)
{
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

vxg_status output_write_big_endian(output *to, const void *samples, size_t size, int64_t count)
{
    if (HOST_IS_BIG_ENDIAN || size == 1)
        return output_write(to, samples, (size_t)count * size);
    unsigned char block[1 << 15];
    for (int64_t done = 0, step = 0; done < count; done += step) {
        step = min_i64(count - done, (int64_t)(sizeof block / size));
        memcpy(block, (const char *)samples + (size_t)done * size, (size_t)step * size);
        swap_bytes(block, size, step);
        TRY(output_write(to, block, (size_t)step * size));
    }
    return VXG_OK;
}

int64_t output_size(const output *to)
{
    return to->size;
}

vxg_status output_rewind(output *to)
{
    return lseek(to->descriptor, 0, SEEK_SET) == 0 ? VXG_OK : write_failure(to);
}

int output_descriptor(const output *to)
{
    return to->descriptor;
}
