#include "io/input.h"

#include "core/cancellation.h"
#include "core/error.h"
#include "core/region.h"
#include "io/bzip2.h"
#include "io/deflate/inflater.h"
#include "io/descriptor.h"
#include "io/path.h"
#include "io/words.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16 };

struct input {
    int descriptor;
    int64_t file_size;
    int64_t fetched; /* the position of the buffer's end */
    size_t next, end;
    text line;
    int64_t line_bytes;
    bool bare_returns; /* lines end with a carriage return alone */
    inflater *inflater;
    bzip2_reader *bzip2;
    unsigned char buffer[BUFFER_BYTES];
};

/* Without O_NONBLOCK, opening a pipe would wait for a writer. */
static int open_descriptor(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

input *input_open(const char *path)
{
    int descriptor = open_descriptor(path);
    struct stat facts;
    input *from = NULL;
    if (descriptor < 0 || fstat(descriptor, &facts) != 0)
        system_failure("cannot open", path);
    else if (!S_ISREG(facts.st_mode))
        vxg_fail(VXG_ERROR_IO, "'%s' is not a regular file", path);
    else if (!(from = calloc(1, sizeof *from)))
        error_no_memory();
    if (from) {
        from->descriptor = descriptor;
        from->file_size = facts.st_size;
    } else if (descriptor >= 0) {
        close(descriptor);
    }
    return from;
}

void input_close(input *from)
{
    if (!from)
        return;
    inflater_free(from->inflater);
    bzip2_free(from->bzip2);
    input_suspend(from);
    text_free(&from->line);
    free(from);
}

void input_suspend(input *from)
{
    if (from->descriptor >= 0)
        close(from->descriptor);
    from->descriptor = -1;
}

bool input_is_suspended(const input *from)
{
    return from->descriptor < 0;
}

vxg_status input_resume(input *from, const char *path)
{
    from->descriptor = open_descriptor(path);
    return from->descriptor < 0 ? system_failure("cannot open", path) : VXG_OK;
}

int64_t input_file_size(const input *from)
{
    return from->file_size;
}

int64_t input_position(const input *from)
{
    return from->fetched - (int64_t)(from->end - from->next);
}

vxg_status fail_truncated(int64_t promised, int64_t held)
{
    return vxg_fail(VXG_ERROR_IO,
                    "the file is truncated: the header calls for %" PRId64
                    " bytes, but there are only %" PRId64,
                    promised, max_i64(held, 0));
}

vxg_status fail_long_header(void)
{
    return vxg_fail(VXG_ERROR_IO, "the header is longer than the limit of %d MiB",
                    LONGEST_HEADER >> 20);
}

/* Gets at least one byte, or none at the end. */
static vxg_status fetch(input *from, void *bytes, size_t count, size_t *got)
{
    TRY(cancellation_check());
    TRY(from->inflater ? inflater_read(from->inflater, from->descriptor, bytes, count, got)
        : from->bzip2  ? bzip2_read(from->bzip2, from->descriptor, from->fetched, bytes, count, got)
                       : descriptor_read(from->descriptor, from->fetched, bytes, count, got));
    from->fetched += (int64_t)*got;
    return VXG_OK;
}

/* Afterwards the buffer is empty only at the end. */
static vxg_status refill(input *from)
{
    if (from->next < from->end)
        return VXG_OK;
    from->next = from->end = 0;
    return fetch(from, from->buffer, BUFFER_BYTES, &from->end);
}

vxg_status input_inflate(input *from, int64_t expected)
{
    if (!(from->inflater = inflater_new(input_position(from), from->file_size, expected)))
        return error_no_memory();
    from->fetched = 0;
    from->next = from->end = 0;
    return VXG_OK;
}

vxg_status input_start_bzip2(input *from)
{
    if (!(from->bzip2 = bzip2_new(input_position(from))))
        return vxg_last_status();
    from->fetched = 0;
    from->next = from->end = 0;
    return VXG_OK;
}

vxg_status input_finish(input *from)
{
    from->next = from->end;
    return from->inflater || from->bzip2 ? refill(from) : VXG_OK;
}

struct input_state {
    int64_t fetched;
    inflater_state *inflater;
    size_t unread_count;
    unsigned char unread[];
};

input_state *input_save(input *from)
{
    size_t unread = from->end - from->next;
    input_state *state = calloc(1, sizeof *state + unread);
    if (!state || (from->inflater && !(state->inflater = inflater_save(from->inflater)))) {
        free(state);
        return NULL;
    }
    state->fetched = from->fetched;
    state->unread_count = unread;
    memcpy(state->unread, from->buffer + from->next, unread);
    return state;
}

void input_restore(input *from, const input_state *state)
{
    if (from->inflater)
        inflater_restore(from->inflater, state->inflater);
    from->fetched = state->fetched;
    from->next = 0;
    from->end = state->unread_count;
    memcpy(from->buffer, state->unread, from->end);
}

void input_state_free(input_state *state)
{
    free(state->inflater);
    free(state);
}

vxg_status input_read_some(input *from, void *bytes, size_t count, size_t *got)
{
    size_t step = 1;
    for (*got = 0; *got < count && step > 0; *got += step) {
        char *to = (char *)bytes + *got;
        size_t left = count - *got;
        if (from->next == from->end && left >= BUFFER_BYTES) {
            TRY(fetch(from, to, left, &step));
            continue;
        }
        TRY(refill(from));
        step = from->end - from->next < left ? from->end - from->next : left;
        memcpy(to, from->buffer + from->next, step);
        from->next += step;
    }
    return VXG_OK;
}

vxg_status input_file_start(const char *path, void *bytes, size_t count, size_t *got)
{
    input *from = input_open(path);
    vxg_status status = from ? input_read_some(from, bytes, count, got) : vxg_last_status();
    input_close(from);
    return status;
}

vxg_status input_read(input *from, void *bytes, size_t count)
{
    int64_t target = input_position(from) + (int64_t)count;
    size_t got = 0;
    TRY(input_read_some(from, bytes, count, &got));
    return got == count ? VXG_OK : fail_truncated(target, input_position(from));
}

vxg_status input_skip(input *from, int64_t count)
{
    int64_t target = input_position(from) + count;
    if (!from->inflater && !from->bzip2 && target > from->fetched) {
        if (target > from->file_size)
            return fail_truncated(target, from->file_size);
        from->fetched = target;
        from->next = from->end = 0;
    }
    while (input_position(from) < target) {
        TRY(refill(from));
        if (from->end == 0)
            return fail_truncated(target, from->fetched);
        from->next +=
            (size_t)min_i64((int64_t)(from->end - from->next), target - input_position(from));
    }
    return VXG_OK;
}

/* The next byte, which stays unread, or -1 at the end. */
static vxg_status peek(input *from, int *byte)
{
    TRY(refill(from));
    *byte = from->end ? from->buffer[from->next] : -1;
    return VXG_OK;
}

/* Binary data may start with a line feed, so the first line says whether one is expected. */
static vxg_status finish_carriage_return(input *from, bool is_first_line)
{
    int byte = 0;
    TRY(peek(from, &byte));
    while (byte == '\r' && !is_first_line && !from->bare_returns) {
        from->next++;
        TRY(peek(from, &byte));
    }
    if (is_first_line)
        from->bare_returns = byte != '\n';
    from->next += byte == '\n' && !from->bare_returns;
    return VXG_OK;
}

vxg_status input_line(input *from, char **line)
{
    bool is_first = input_position(from) == 0;
    int byte = 0;
    *line = NULL;
    TRY(peek(from, &byte));
    if (byte < 0)
        return VXG_OK;
    text_clear(&from->line);
    text_add(&from->line, " ");
    while (byte >= 0) {
        if (++from->line_bytes > LONGEST_HEADER)
            return fail_long_header();
        from->next++;
        if (byte == '\n' || byte == '\r')
            break;
        text_add_bytes(&from->line, &(char){(char)byte}, 1);
        TRY(peek(from, &byte));
    }
    if (byte == '\r')
        TRY(finish_carriage_return(from, is_first));
    TRY(text_status(&from->line));
    char *start = from->line.characters + 1;
    if (is_first && (after_prefix(start, "\xff\xfe") || after_prefix(start, "\xfe\xff")))
        return vxg_fail(VXG_ERROR_IO, "the header is UTF-16 text: save it as UTF-8");
    *line = trim(is_first && after_prefix(start, "\xef\xbb\xbf") ? start + 3 : start);
    return VXG_OK;
}

vxg_status input_word(input *from, char word[LONGEST_WORD])
{
    int length = 0, byte = 0;
    for (;; from->next++) {
        TRY(peek(from, &byte));
        bool separates = is_blank(byte);
        if (byte < 0 || (separates && length > 0))
            break;
        if (length == LONGEST_WORD - 1)
            return vxg_fail(VXG_ERROR_IO,
                            "the voxels should be text, but a word has over %d characters",
                            LONGEST_WORD - 1);
        if (!separates)
            word[length++] = (char)byte;
    }
    word[length] = '\0';
    return VXG_OK;
}

vxg_status input_whole_header(const char *path, text *content)
{
    input *from = input_open(path);
    if (!from)
        return vxg_last_status();
    vxg_status status = input_file_size(from) > LONGEST_HEADER ? fail_long_header() : VXG_OK;
    char block[1 << 12];
    for (size_t count = sizeof block; status == VXG_OK && count == sizeof block;) {
        status = input_read_some(from, block, sizeof block, &count);
        text_add_bytes(content, block, status == VXG_OK ? count : 0);
        if (content->length > LONGEST_HEADER)
            status = fail_long_header();
    }
    input_close(from);
    return status == VXG_OK ? text_status(content) : status;
}
