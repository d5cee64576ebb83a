/* PNG, read through libpng. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "io/grid.h"
#include "io/png_write.h"
#include "io/rows.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNATURE_BYTES = 8, CHECKSUM_BYTES = 4 };

static void on_error(png_structp png, png_const_charp message)
{
    vxg_status *status = png_get_error_ptr(png);
    if (*status == VXG_OK)
        *status = vxg_fail(VXG_ERROR_IO, "libpng: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* Leaves libpng with a failure of our own. */
static void require(png_structp png, vxg_status status)
{
    if (status != VXG_OK) {
        *(vxg_status *)png_get_error_ptr(png) = status;
        png_error(png, "");
    }
}

typedef struct png_state {
    int64_t packed_bytes; /* of the pixels as the file has them, before deflating */
} png_state;

static void get_bytes(png_structp png, png_bytep bytes, size_t count)
{
    require(png, input_read(png_get_io_ptr(png), bytes, count));
}

static void read_spacing(png_structp png, png_infop tags, vxg_info *info)
{
    int unit = 0;
    png_charp sides[2];
    if (!png_get_sCAL_s(png, tags, &unit, &sides[0], &sides[1]))
        return;
    for (int axis = 0; axis < 2; axis++) {
        number side = 0;
        if (number_parse(sides[axis], &side))
            info->spacing[axis] = (double)side;
    }
}

/* As in ITK, palettes, transparency and narrow samples are expanded. Gives the number of passes. */
static int prepare(png_structp png, png_infop tags, vxg_info *info)
{
    png_color_8p significant = NULL;
    png_set_expand(png);
    if (png_get_sBIT(png, tags, &significant))
        png_set_shift(png, significant);
    if (!HOST_IS_BIG_ENDIAN)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, tags);
    grid_reset(info, 2);
    info->type = png_get_bit_depth(png, tags) == 16 ? VXG_U16 : VXG_U8;
    info->components = png_get_channels(png, tags);
    info->kind = info->components > 2 ? VXG_KIND_COLOUR : VXG_KIND_VECTOR;
    info->size[0] = png_get_image_width(png, tags);
    info->size[1] = png_get_image_height(png, tags);
    read_spacing(png, tags, info);
    return passes;
}

static void decode(png_structp png, png_infop tags, vxg_file *file, const row_target *rows)
{
    if (setjmp(png_jmpbuf(png)))
        return;
    /* libpng's own refusal would not say why. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, tags);
    if (png_get_image_width(png, tags) > PNG_USER_WIDTH_MAX ||
        png_get_image_height(png, tags) > PNG_USER_HEIGHT_MAX)
        require(png, vxg_fail(VXG_ERROR_IO, "a side has over %d pixels", PNG_USER_WIDTH_MAX));
    ((png_state *)file->state)->packed_bytes =
        (int64_t)png_get_rowbytes(png, tags) * png_get_image_height(png, tags);
    vxg_info found = file->info;
    int passes = prepare(png, tags, rows ? &found : &file->info);
    if (!rows)
        return;
    require(png, file_require_same_layout(&file->info, &found));
    for (int pass = 1; pass <= passes; pass++)
        for (int64_t y = 0; y < (pass < passes ? found.size[1] : rows->end); y++) {
            require(png, pass > 1 ? row_recall(rows, y) : VXG_OK);
            png_read_row(png, row_place(rows, y), NULL);
            require(png, row_store(rows, y));
        }
    if (rows->end == found.size[1])
        png_read_end(png, NULL);
}

/* With no rows, reads the header. */
static vxg_status decode_file(vxg_file *file, const row_target *rows)
{
    input *from = input_open(file->path);
    if (!from)
        return vxg_last_status();
    vxg_status status = VXG_OK;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &status, on_error, on_warning);
    png_infop tags = png_create_info_struct(png);
    if (tags) {
        png_set_read_fn(png, from, get_bytes);
        decode(png, tags, file, rows);
    } else {
        status = error_no_memory();
    }
    png_destroy_read_struct(&png, &tags, NULL);
    input_close(from);
    return status;
}

static vxg_status read_png(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    return rows_read(file, decode_file, first, count, voxels);
}

/* Walks the chunks, to see that all are there and that the pixels' are enough. */
static vxg_status read_header(vxg_file *file, input *from)
{
    TRY(decode_file(file, NULL));
    TRY(input_skip(from, SIGNATURE_BYTES));
    int64_t held = 0;
    png_byte chunk[8] = {0}; /* length and name */
    while (memcmp(chunk + 4, "IEND", 4) != 0) {
        TRY(input_read(from, chunk, sizeof chunk));
        int64_t length = png_get_uint_32(chunk);
        held += memcmp(chunk + 4, "IDAT", 4) == 0 ? length : 0;
        TRY(input_skip(from, length + CHECKSUM_BYTES));
    }
    int64_t least = ((const png_state *)file->state)->packed_bytes / BEST_DEFLATE_RATIO;
    return held < least ? fail_truncated(least, held) : VXG_OK;
}

const file_format png_format = {
    .read_header = read_header,
    .read = read_png,
    .state_size = sizeof(png_state),
    .check_write = png_check_write,
    .lay_out = png_lay_out,
};
