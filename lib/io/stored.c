#include "io/stored.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "core/region.h"
#include "io/bzip2.h"
#include "io/pattern.h"
#include "io/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A header that promises more than both of these cannot vouch for its compressed data. */
    TRUSTED_RATIO = 16,
    TRUSTED_BYTES = 256 << 20,
    CONVERTED_SAMPLES = 1 << 16,
    BYTES_BETWEEN_BOOKMARKS = 1 << 18,
    LONG_READ_BYTES = 16 << 20
};

vxg_status stored_add_file(stored_voxels *stored, const char *path)
{
    return path_list_take(&stored->paths, path_printf("%s", path));
}

bool stored_names_pattern(const char *header, const char *name)
{
    char *path = could_be_pattern(name) ? path_beside(header, name) : NULL;
    bool is_pattern = path && !path_exists(path);
    free(path);
    return is_pattern;
}

vxg_status stored_add_pattern(stored_voxels *stored, const char *header, const char *pattern,
                              int64_t first, int64_t last, int64_t step)
{
    int64_t count = step ? (last - first) / step + 1 : 0;
    if (count < 1 || count > MOST_FILES)
        return vxg_fail(VXG_ERROR_IO,
                        "the numbers from %" PRId64 " to %" PRId64 " in steps of %" PRId64
                        " do not name 1 to %d files",
                        first, last, step, MOST_FILES);
    bool found = true; /* the first missing file is reported later, and ends the search now */
    for (int64_t i = 0; i < count; i++) {
        char *name = pattern_numbered(pattern, first + i * step);
        char *path = name && found ? path_beside(header, name) : name;
        if (path != name)
            free(name);
        found = found && path && path_exists(path);
        TRY(path_list_take(&stored->paths, path));
    }
    return VXG_OK;
}

vxg_status stored_add_list(stored_voxels *stored, const char *header, input *lines)
{
    for (;;) {
        char *line = NULL;
        TRY(input_line(lines, &line));
        if (!line)
            return VXG_OK;
        if (*line)
            TRY(path_list_take(&stored->paths, path_beside(header, line)));
    }
}

vxg_status stored_expect_parts(stored_voxels *stored, int dimension, const int64_t *size,
                               int64_t axes)
{
    if (axes < 0 || axes > dimension)
        return vxg_fail(VXG_ERROR_IO, "a data file cannot have %" PRId64 " of the image's %d axes",
                        axes, dimension);
    double parts = 1;
    for (int64_t axis = axes; axis < dimension; axis++)
        parts *= (double)size[axis];
    if (stored->paths.count < parts || stored->paths.count == 0)
        return vxg_fail(VXG_ERROR_IO, "the header names %d data files, but the size calls for %s",
                        stored->paths.count, number_format(parts).text);
    while (stored->paths.count > parts && stored->paths.count > 1)
        free(stored->paths.items[--stored->paths.count]);
    return VXG_OK;
}

static int64_t part_bytes(const stored_voxels *stored)
{
    return stored->part_samples * (int64_t)vxg_type_size(stored->type);
}

static vxg_status skip_to_stream(const stored_voxels *stored, input *from)
{
    TRY(input_skip(from, stored->offset));
    for (int64_t line = 0; line < stored->skipped_lines; line++)
        for (char byte = 0; byte != '\n';)
            TRY(input_read(from, &byte, 1));
    return VXG_OK;
}

static vxg_status enter_stream(const stored_voxels *stored, input *from)
{
    if (stored->encoding == STORED_DEFLATED)
        TRY(input_inflate(from, stored->skipped_bytes + part_bytes(stored)));
    if (stored->encoding == STORED_BZIP2)
        TRY(input_start_bzip2(from));
    if (stored->skipped_bytes != STORED_AT_END)
        return input_skip(from, stored->skipped_bytes);
    int64_t held = input_file_size(from) - input_position(from);
    return held < part_bytes(stored) ? fail_truncated(part_bytes(stored), held)
                                     : input_skip(from, held - part_bytes(stored));
}

static bool read_last_bytes(const char *path, unsigned char *bytes, int64_t count)
{
    input *from = input_open(path);
    bool read = from && input_file_size(from) >= count &&
                input_skip(from, input_file_size(from) - count) == VXG_OK &&
                input_read(from, bytes, (size_t)count) == VXG_OK;
    input_close(from);
    return read;
}

/* A gzip stream ends with its inflated size, modulo 2^32. */
static bool gzip_size_agrees(const char *path, int64_t promised)
{
    unsigned char end[4];
    return read_last_bytes(path, end, sizeof end) && little_endian_u32(end) == (uint32_t)promised;
}

static bool is_small(int64_t promised, int64_t held)
{
    return promised / TRUSTED_RATIO <= held || promised <= TRUSTED_BYTES;
}

/* A stream is inflated once on trial, unless something vouches for its length. */
static vxg_status check_deflated(const stored_voxels *stored, const char *path, input *from)
{
    int64_t held = input_file_size(from) - input_position(from);
    int64_t promised = stored->skipped_bytes + part_bytes(stored);
    if (promised / BEST_DEFLATE_RATIO > held)
        return vxg_fail(VXG_ERROR_IO,
                        "the file is truncated: %" PRId64
                        " compressed bytes cannot hold the %" PRId64 " that the header calls for",
                        held, promised);
    bool is_whole = stored->compressed_bytes > 0 && stored->compressed_bytes <= held;
    if ((is_whole && is_small(promised, held)) || gzip_size_agrees(path, promised))
        return VXG_OK;
    TRY(enter_stream(stored, from));
    TRY(input_skip(from, part_bytes(stored)));
    return input_finish(from);
}

static vxg_status check_bzip2(const stored_voxels *stored, const char *path, input *from)
{
    int64_t held = input_file_size(from) - input_position(from);
    TRY(input_start_bzip2(from));
    unsigned char end[BZIP2_END_BYTES];
    int64_t promised = stored->skipped_bytes + part_bytes(stored);
    if (is_small(promised, held) && read_last_bytes(path, end, sizeof end) && bzip2_is_end(end))
        return VXG_OK;
    TRY(input_skip(from, promised));
    return input_finish(from);
}

static vxg_status check_part(const stored_voxels *stored, const char *path, input *from)
{
    TRY(skip_to_stream(stored, from));
    if (stored->encoding == STORED_DEFLATED)
        return check_deflated(stored, path, from);
    if (stored->encoding == STORED_BZIP2)
        return check_bzip2(stored, path, from);
    TRY(enter_stream(stored, from));
    int64_t held = input_file_size(from) - input_position(from);
    int64_t least =
        stored->encoding == STORED_TEXT ? 2 * stored->part_samples - 1 : part_bytes(stored);
    return held < least ? fail_truncated(least, held) : VXG_OK;
}

vxg_status stored_prepare(stored_voxels *stored, const vxg_info *info)
{
    if (stored->offset < 0 || stored->skipped_lines < 0 || stored->skipped_bytes < STORED_AT_END)
        return vxg_fail(VXG_ERROR_IO,
                        "the header asks to skip a negative number of bytes or lines");
    if (stored->skipped_bytes == STORED_AT_END && stored->encoding != STORED_RAW)
        return vxg_fail(VXG_ERROR_IO, "only raw data can be found from the end of their file");
    if (!stored->type)
        stored->type = info->type;
    stored->part_samples = vxg_info_samples(info) / stored->paths.count;
    for (int part = 0; part < stored->paths.count; part++) {
        const char *path = stored->paths.items[part];
        TRY(LIST_ADD(stored->versions, path_version(path)));
        input *from = input_open(path);
        vxg_status status = from ? check_part(stored, path, from) : vxg_last_status();
        input_close(from);
        if (status != VXG_OK)
            return blame_file(path);
    }
    return VXG_OK;
}

/* Skips the samples if there is nowhere to put them. */
static vxg_status read_text(const stored_voxels *stored, int64_t count, char *samples)
{
    size_t size = vxg_type_size(stored->type);
    for (int64_t i = 0; i < count; i++) {
        char word[LONGEST_WORD];
        TRY(input_word(stored->stream, word));
        if (!*word)
            return vxg_fail(VXG_ERROR_IO,
                            "the file is truncated: it has fewer than %" PRId64 " numbers",
                            stored->part_samples);
        number value = 0;
        const char *rest = number_parse(word, &value);
        if (!rest || (*rest && strcmp(rest, ",") != 0))
            return vxg_fail(VXG_ERROR_IO, "the voxel value \"%.40s\" is not a number", word);
        if (samples)
            number_store(value, stored->type, samples + (size_t)i * size);
    }
    return VXG_OK;
}

static vxg_status read_binary(const stored_voxels *stored, int64_t count, char *samples)
{
    size_t size = vxg_type_size(stored->type);
    if (!samples)
        return input_skip(stored->stream, count * (int64_t)size);
    TRY(input_read(stored->stream, samples, (size_t)count * size));
    if (stored->big_endian != HOST_IS_BIG_ENDIAN && size > 1)
        swap_bytes(samples, size, count);
    return VXG_OK;
}

static void close_stream(stored_voxels *stored)
{
    bookmarks_clear(&stored->bookmarks);
    input_close(stored->stream);
    stored->stream = NULL;
}

static vxg_status check_version(const stored_voxels *stored)
{
    return path_require_version(stored->paths.items[stored->part],
                                stored->versions.items[stored->part]);
}

static vxg_status open_stream(stored_voxels *stored, int64_t part)
{
    close_stream(stored);
    stored->part = part;
    stored->next_sample = 0;
    stored->stream = input_open(stored->paths.items[part]);
    if (!stored->stream)
        return vxg_last_status();
    TRY(check_version(stored));
    TRY(skip_to_stream(stored, stored->stream));
    TRY(enter_stream(stored, stored->stream));
    return bookmarks_add(&stored->bookmarks, stored->stream, 0);
}

/* Reads on to `end`, or skips if `samples` is NULL. */
static vxg_status advance(stored_voxels *stored, int64_t end, char *samples, bool sets_bookmarks)
{
    int64_t size = (int64_t)vxg_type_size(stored->type), start = stored->next_sample;
    int64_t between = sets_bookmarks ? BYTES_BETWEEN_BOOKMARKS / size : INT64_MAX;
    while (stored->next_sample < end) {
        int64_t at = stored->next_sample, count = min_i64(end - at, between - at % between);
        /* Threads can share a long read. The next piece's margin finds bookmarks near its end. */
        if (sets_bookmarks && samples && (end - at) * size >= LONG_READ_BYTES)
            count += (end - at - (end - at) / 8) / between * between;
        TRY((stored->encoding == STORED_TEXT ? read_text : read_binary)(
            stored, count, samples ? samples + (at - start) * size : NULL));
        stored->next_sample += count;
        if (stored->next_sample % between == 0)
            TRY(bookmarks_add(&stored->bookmarks, stored->stream, stored->next_sample));
    }
    return VXG_OK;
}

static vxg_status read_within_part(stored_voxels *stored, int64_t first, int64_t count,
                                   char *samples)
{
    int64_t part = first / stored->part_samples, start = first % stored->part_samples;
    if (!stored->stream || stored->part != part)
        TRY(open_stream(stored, part));
    if (input_is_suspended(stored->stream)) {
        TRY(input_resume(stored->stream, stored->paths.items[part]));
        TRY(check_version(stored));
    }
    bool sets_bookmarks = stored->encoding != STORED_RAW && count < stored->part_samples;
    bookmarks_approach(&stored->bookmarks, stored->stream, &stored->next_sample, start);
    TRY(advance(stored, start, NULL, sets_bookmarks));
    TRY(advance(stored, start + count, samples, sets_bookmarks));
    return start + count == stored->part_samples ? input_finish(stored->stream) : VXG_OK;
}

vxg_status stored_read(stored_voxels *stored, int64_t first, int64_t count, void *samples)
{
    char *to = samples;
    while (count > 0) {
        int64_t run = min_i64(count, stored->part_samples - first % stored->part_samples);
        if (read_within_part(stored, first, run, to) != VXG_OK) {
            close_stream(stored);
            return blame_file(stored->paths.items[first / stored->part_samples]);
        }
        to += (size_t)run * vxg_type_size(stored->type);
        first += run;
        count -= run;
    }
    return VXG_OK;
}

/* Reads `count` samples to every `step`th place, in the image's type. `blocks` has room for two
 * blocks of any type. */
static vxg_status read_converted(stored_voxels *stored, vxg_type type, int64_t first, int64_t count,
                                 char *to, int64_t step, double *blocks)
{
    size_t size = vxg_type_size(type);
    for (int64_t done = 0; done < count; done += CONVERTED_SAMPLES) {
        int64_t run = min_i64(CONVERTED_SAMPLES, count - done);
        double *ready = blocks;
        TRY(stored_read(stored, first + done, run, blocks));
        if (stored->rescaling.slope != 0) {
            ready += CONVERTED_SAMPLES;
            rescale_samples(ready, type, blocks, stored->type, run, stored->rescaling);
        }
        copy_samples(size, to + (size_t)(done * step) * size, step, ready, 1, run);
    }
    return VXG_OK;
}

/* The file has `plane` voxels of the first component, then as many of the second, and so on. */
static vxg_status read_planes(stored_voxels *stored, const vxg_info *info, int64_t plane,
                              int64_t first, int64_t count, char *to, double *blocks)
{
    int64_t components = info->components;
    size_t size = vxg_type_size(info->type);
    if (plane == 1 && !stored->has_lower_triangles)
        return read_converted(stored, info->type, first * components, count * components, to, 1,
                              blocks);
    for (int64_t run = 0; count > 0; first += run, count -= run) {
        int64_t within = first % plane, start = (first - within) * components + within;
        run = min_i64(count, plane - within);
        for (int64_t which = 0; which < components; which++) {
            int64_t component =
                stored->has_lower_triangles ? component_of_plane(info, which) : which;
            TRY(read_converted(stored, info->type, start + which * plane, run,
                               to + (size_t)component * size, components, blocks));
        }
        to += (size_t)(run * components) * size;
    }
    return VXG_OK;
}

vxg_status stored_read_slices(stored_voxels *stored, const vxg_info *info, int64_t first,
                              int64_t count, void *voxels)
{
    int64_t samples = vxg_info_samples(info) / info->size[info->dimension - 1], plane = 1;
    for (int axis = 0; axis < stored->plane_axes && info->components > 1; axis++)
        plane *= info->size[axis];
    if (plane == 1 && stored->rescaling.slope == 0)
        return stored_read(stored, first * samples, count * samples, voxels);
    double *blocks = malloc(sizeof *blocks * 2 * CONVERTED_SAMPLES);
    int64_t slice = samples / info->components;
    vxg_status status =
        blocks ? read_planes(stored, info, plane, first * slice, count * slice, voxels, blocks)
               : error_no_memory();
    free(blocks);
    return status;
}

void stored_suspend(stored_voxels *stored)
{
    if (stored->bookmarks.count > 1) /* they spare the next piece a pass through the stream */
        input_suspend(stored->stream);
    else
        close_stream(stored);
}

void stored_free(stored_voxels *stored)
{
    close_stream(stored);
    path_list_free(&stored->paths);
    free(stored->versions.items);
}
