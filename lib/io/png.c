/* PNG, through libpng. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "io/output.h"

#include <png.h>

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

/* ---- Writing ---- */

static vxg_status check_png(const write_request *request)
{
    const vxg_info *info = &request->info;
    if ((info->type != VXG_U8 && info->type != VXG_U16) || info->components > 4)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "PNG holds u8 or u16 with up to 4 components, not %s: cast it first",
                        info_format(info).text);
    if (info->size[2] > 1 || info->size[3] > 1 || info->size[0] > PNG_USER_WIDTH_MAX ||
        info->size[1] > PNG_USER_HEIGHT_MAX)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "PNG holds one slice of up to a million pixels a side, not %s",
                        info_format(info).text);
    return VXG_OK;
}

static void put_bytes(png_structp png, png_bytep bytes, size_t count)
{
    require(png, output_write(png_get_io_ptr(png), bytes, count));
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void encode(png_structp png, png_infop tags, const write_request *request)
{
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                  PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    const vxg_info *info = &request->info;
    if (setjmp(png_jmpbuf(png)))
        return;
    png_set_IHDR(png, tags, (png_uint_32)info->size[0], (png_uint_32)info->size[1],
                 info->type == VXG_U8 ? 8 : 16, colours[info->components - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    /* ITK keeps its millimetres in this chunk, whatever the unit says. */
    png_set_sCAL_s(png, tags, PNG_SCALE_METER, number_format(info->spacing[0]).text,
                   number_format(info->spacing[1]).text);
    png_set_compression_level(png, request->compress ? 6 : 2);
    png_write_info(png, tags);
    if (!HOST_IS_BIG_ENDIAN)
        png_set_swap(png);
    size_t row_bytes = (size_t)info->size[0] * info_voxel_bytes(info);
    for (int64_t y = 0; y < info->size[1]; y++)
        png_write_row(png, (png_const_bytep)request->voxels + (size_t)y * row_bytes);
    png_write_end(png, tags);
}

static vxg_status fill_png(output *to, const void *request)
{
    vxg_status status = VXG_OK;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &status, on_error, on_warning);
    png_infop tags = png_create_info_struct(png);
    if (tags) {
        png_set_write_fn(png, to, put_bytes, flush_nothing);
        encode(png, tags, request);
    } else {
        status = error_no_memory();
    }
    png_destroy_write_struct(&png, &tags);
    return status;
}

static vxg_status write_png(const write_request *request)
{
    return output_replace(request->path, fill_png, request);
}

const file_format png_format = {.check_write = check_png, .write = write_png};
