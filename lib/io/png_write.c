#include "io/png_write.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/deflate/deflater.h"

#include <endian.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { BAND_BYTES = 1 << 20, WIDEST_PIXEL = 8, THOROUGH_LEVEL = 6 };

typedef struct encoder {
    deflater *pixels;
    uint8_t *last_row; /* as the image has it; zeros above the first */
} encoder;

vxg_status png_check_write(const write_request *request)
{
    const vxg_info *info = &request->info;
    bool has_type = info->type == VXG_U8 || info->type == VXG_U16;
    if (!has_type || info->components == 2 || info->components > 4)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "PNG holds u8 or u16 with 1, 3 or 4 components, not %s%s",
                        info_format(info).text, has_type ? "" : ": cast it first");
    return require_one_slice("PNG", info, PNG_USER_WIDTH_MAX);
}

static vxg_status write_chunk(output *to, const char *name, const void *bytes, size_t count)
{
    checksum sum = checksum_of(FRAMING_GZIP, name, 4);
    checksum_append(&sum, checksum_of(FRAMING_GZIP, bytes, count));
    uint32_t start[2] = {htobe32((uint32_t)count)}, end = htobe32(sum.value);
    memcpy(&start[1], name, 4);
    TRY(output_write(to, start, sizeof start));
    TRY(output_write(to, bytes, count));
    return output_write(to, &end, sizeof end);
}

static vxg_status write_pixel_chunk(void *to, const void *bytes, size_t count)
{
    return write_chunk(to, "IDAT", bytes, count);
}

static vxg_status write_header(output *to, const vxg_info *info)
{
    static const uint8_t colours[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGB_ALPHA};
    uint8_t header[13] = {[8] = info->type == VXG_U8 ? 8 : 16, colours[info->components]};
    png_save_uint_32(header, (png_uint_32)info->size[0]);
    png_save_uint_32(header + 4, (png_uint_32)info->size[1]);
    /* ITK keeps its millimetres in this chunk, whatever the unit says. */
    char scale[128];
    int length =
        snprintf(scale, sizeof scale, "%c%s%c%s", PNG_SCALE_METER,
                 number_format(info->spacing[0]).text, '\0', number_format(info->spacing[1]).text);
    TRY(output_write(to, "\x89PNG\r\n\x1a\n", 8));
    TRY(write_chunk(to, "IHDR", header, sizeof header));
    return write_chunk(to, "sCAL", scale, (size_t)length);
}

/* ---- Filtering: each byte is stored as its difference from what its neighbours predict ---- */

typedef struct row_filter {
    int64_t row_bytes, pixel_bytes;
    bool swaps;
    const uint8_t *rows, *row_before;
    int64_t count, band_rows;
    uint8_t *filtered; /* each row starts with the number of its filter */
    uint8_t *scratch;  /* three padded rows for each worker */
} row_filter;

static inline uint8_t predict(int filter, uint8_t left, uint8_t above, uint8_t corner)
{
    int16_t down = (int16_t)(above - corner), across = (int16_t)(left - corner);
    int16_t from_left = (int16_t)abs(down), from_above = (int16_t)abs(across);
    int16_t from_corner = (int16_t)abs(down + across);
    uint8_t nearer = from_above <= from_corner ? above : corner;
    uint8_t paeth = from_left <= from_above && from_left <= from_corner ? left : nearer;
    return filter == PNG_FILTER_VALUE_SUB     ? left
           : filter == PNG_FILTER_VALUE_UP    ? above
           : filter == PNG_FILTER_VALUE_AVG   ? (uint8_t)((left + above) / 2)
           : filter == PNG_FILTER_VALUE_PAETH ? paeth
                                              : 0;
}

/* Gives the sum of the differences' sizes. Both rows have zeros before them. */
static inline __attribute__((always_inline)) uint32_t
apply_filter(const row_filter *all, int filter, const uint8_t *restrict row,
             const uint8_t *restrict above, uint8_t *restrict to)
{
    uint32_t sum = 0;
    int64_t back = all->pixel_bytes, count = all->row_bytes;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++) {
        to[i] = (uint8_t)(row[i] - predict(filter, row[i - back], above[i], above[i - back]));
        sum += (uint32_t)abs((int8_t)to[i]);
    }
    return sum;
}

/* The standard recommends the filter with the least sum. */
VXG_VECTORIZED static void filter_row(const row_filter *all, const uint8_t *row,
                                      const uint8_t *above, uint8_t *trial, uint8_t *to)
{
    uint32_t least = UINT32_MAX;
#pragma GCC unroll 5
    for (int filter = 0; filter < PNG_FILTER_VALUE_LAST; filter++) {
        uint32_t sum = apply_filter(all, filter, row, above, trial);
        if (sum < least) {
            least = sum;
            to[0] = (uint8_t)filter;
            memcpy(to + 1, trial, (size_t)all->row_bytes);
        }
    }
}

static void load_row(const row_filter *all, int64_t y, uint8_t *to)
{
    memcpy(to, y < 0 ? all->row_before : all->rows + y * all->row_bytes, (size_t)all->row_bytes);
    if (all->swaps)
        swap_bytes(to, 2, all->row_bytes / 2);
}

static vxg_status filter_band(void *data, int64_t band, int worker)
{
    const row_filter *all = data;
    int64_t padded = WIDEST_PIXEL + all->row_bytes, first = band * all->band_rows;
    uint8_t *above = all->scratch + 3 * padded * worker + WIDEST_PIXEL, *row = above + padded;
    uint8_t *trial = row + padded;
    load_row(all, first - 1, above);
    for (int64_t y = first; y < min_i64(first + all->band_rows, all->count); y++) {
        load_row(all, y, row);
        filter_row(all, row, above, trial, all->filtered + y * (all->row_bytes + 1));
        uint8_t *spare = above;
        above = row;
        row = spare;
    }
    return VXG_OK;
}

static vxg_status write_rows(encoder *self, row_filter *all, int workers, int64_t count,
                             int64_t most_rows)
{
    for (; count > 0; count -= all->count) {
        all->count = min_i64(count, most_rows);
        TRY(tasks_run(workers, divide_up(all->count, all->band_rows),
                      (task_steps){.first = filter_band}, all));
        TRY(deflater_write(self->pixels, all->filtered,
                           (size_t)(all->count * (all->row_bytes + 1))));
        all->rows += all->count * all->row_bytes;
        memcpy(self->last_row, all->rows - all->row_bytes, (size_t)all->row_bytes);
    }
    return VXG_OK;
}

static vxg_status filter_and_write(encoder *self, const vxg_info *info, int64_t count,
                                   const void *voxels)
{
    row_filter all = {.pixel_bytes = (int64_t)info_voxel_bytes(info),
                      .swaps = info->type == VXG_U16 && !HOST_IS_BIG_ENDIAN,
                      .rows = voxels,
                      .row_before = self->last_row};
    all.row_bytes = info->size[0] * all.pixel_bytes;
    all.band_rows = divide_up(BAND_BYTES, all.row_bytes);
    int workers = tasks_workers(divide_up(count, all.band_rows), 5 * all.band_rows * all.row_bytes);
    int64_t most_rows = min_i64(count, 2 * workers * all.band_rows);
    all.filtered = malloc((size_t)(most_rows * (all.row_bytes + 1)));
    all.scratch = calloc(3 * (size_t)workers, (size_t)(WIDEST_PIXEL + all.row_bytes));
    vxg_status status = all.filtered && all.scratch
                            ? write_rows(self, &all, workers, count, most_rows)
                            : error_no_memory();
    free(all.filtered);
    free(all.scratch);
    return status;
}

static vxg_status encode_rows(void *state, output *to, const write_request *request, int64_t first,
                              int64_t count, const void *voxels)
{
    encoder *self = state;
    const vxg_info *info = &request->info;
    if (first == 0) {
        deflate_levels levels = request->levels;
        if (request->compress && !levels.level)
            levels.level = THOROUGH_LEVEL;
        if (!(self->last_row = calloc((size_t)info->size[0], info_voxel_bytes(info))))
            return error_no_memory();
        TRY(write_header(to, info));
        if (!(self->pixels = deflater_new(FRAMING_ZLIB, levels, write_pixel_chunk, to)))
            return vxg_last_status();
    }
    TRY(filter_and_write(self, info, count, voxels));
    if (first + count < info->size[1])
        return VXG_OK;
    TRY(deflater_finish(self->pixels));
    return write_chunk(to, "IEND", "", 0);
}

static void close_encoder(void *state)
{
    encoder *self = state;
    deflater_free(self->pixels);
    free(self->last_row);
}

vxg_status png_lay_out(const write_request *request, file_layout *layout)
{
    (void)request;
    static const row_encoder rows = {sizeof(encoder), encode_rows, close_encoder};
    layout->encoder = &rows;
    return VXG_OK;
}
