#include "io/tiff_write.h"

#include "core/cancellation.h"
#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "core/region.h"
#include "io/tiff_page.h"
#include "io/words.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STRIP_BYTES = 1 << 20, MOST_COMPONENTS = 1024, RUN_ALIGNMENT = 16 };

vxg_status tiff_check_write(const write_request *request)
{
    const vxg_info *info = &request->info;
    if (vxg_type_size(info->type) == 8 || info->components == 2)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "a TIFF that ITK opens has neither 64-bit samples nor 2 components, so it "
                        "cannot hold %s",
                        info_format(info).text);
    if (info->size[3] > 1 || info->size[0] > INT32_MAX || info->size[1] > INT32_MAX ||
        info->size[2] > UINT16_MAX || info->components > MOST_COMPONENTS)
        return vxg_fail(
            VXG_ERROR_MISMATCH,
            "TIFF holds 3 dimensions, with up to 65535 slices and %d components, not %s",
            MOST_COMPONENTS, info_format(info).text);
    return VXG_OK;
}

/* Centimetres are a unit that both ITK and ImageJ understand. */
static bool set_spacing(TIFF *tiff, const vxg_info *info, int64_t page)
{
    char description[160];
    snprintf(description, sizeof description,
             "ImageJ=1.11a\nimages=%" PRId64 "\nslices=%" PRId64 "\nunit=cm\nspacing=%s\n",
             info->size[2], info->size[2], number_format(info->spacing[2] / 10).text);
    return TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER) &&
           TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 10 / info->spacing[0]) &&
           TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 10 / info->spacing[1]) &&
           (page > 0 || info->size[2] == 1 ||
            TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description));
}

static bool set_samples(TIFF *tiff, const vxg_info *info)
{
    static const uint16_t unspecified[MOST_COMPONENTS], alpha[] = {EXTRASAMPLE_UNASSALPHA};
    bool is_colour = info->components > 1;
    int extra = (int)info->components - (is_colour ? 3 : 1);
    int format = !vxg_type_is_integer(info->type)  ? SAMPLEFORMAT_IEEEFP
                 : vxg_type_lowest(info->type) < 0 ? SAMPLEFORMAT_INT
                                                   : SAMPLEFORMAT_UINT;
    return TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, (int)info->components) &&
           TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * (int)vxg_type_size(info->type)) &&
           TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format) &&
           TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) &&
           TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
                        is_colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK) &&
           (!extra ||
            TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, extra, extra == 1 ? alpha : unspecified));
}

static int64_t row_bytes(const vxg_info *info)
{
    return info->size[0] * (int64_t)info_voxel_bytes(info);
}

static int64_t strip_rows(const vxg_info *info)
{
    return min_i64(max_i64(STRIP_BYTES / row_bytes(info), 1), info->size[1]);
}

static bool start_page(TIFF *tiff, const write_request *request, int64_t page)
{
    const vxg_info *info = &request->info;
    return TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, (uint32_t)info->size[0]) &&
           TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, (uint32_t)info->size[1]) &&
           TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, (uint32_t)strip_rows(info)) &&
           TIFFSetField(tiff, TIFFTAG_COMPRESSION,
                        request->compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE) &&
           (!request->compress || TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 2)) &&
           set_samples(tiff, info) && set_spacing(tiff, info, page);
}

static vxg_status start_file(tiff_handle *handle, output *to, const write_request *request)
{
    bool is_big = vxg_info_bytes(&request->info) > INT32_MAX || ends_with(request->path, ".btf");
    int descriptor = fcntl(output_descriptor(to), F_DUPFD_CLOEXEC, 0);
    return tiff_open(handle, descriptor, request->path, is_big ? "w8" : "w");
}

/* ---- Uncompressed: all directories, and then the pixels in one run, as ImageJ expects ---- */

static bool write_directory(TIFF *tiff, const write_request *request, int64_t page,
                            int64_t run_start)
{
    const vxg_info *info = &request->info;
    uint64_t *offsets = NULL, *counts = NULL;
    if (!start_page(tiff, request, page) || !TIFFWriteCheck(tiff, false, "Voxgraft") ||
        !TIFFGetField(tiff, TIFFTAG_STRIPOFFSETS, &offsets) ||
        !TIFFGetField(tiff, TIFFTAG_STRIPBYTECOUNTS, &counts))
        return false;
    int64_t height = info->size[1], rows = strip_rows(info);
    for (int64_t y = 0; y < height; y += rows) {
        offsets[y / rows] = (uint64_t)(run_start + (page * height + y) * row_bytes(info));
        counts[y / rows] = (uint64_t)(min_i64(rows, height - y) * row_bytes(info));
    }
    return TIFFWriteDirectory(tiff);
}

/* Leaves their length in *run_start. */
static vxg_status write_directories(output *to, const write_request *request, int64_t *run_start)
{
    tiff_handle handle = {0};
    TRY(output_rewind(to));
    TRY(output_resize(to, 0));
    TRY(start_file(&handle, to, request));
    vxg_status status = VXG_OK;
    for (int64_t page = 0; status == VXG_OK && page < request->info.size[2]; page++)
        if (!write_directory(handle.tiff, request, page, *run_start))
            status = tiff_failure(&handle, "cannot write");
    tiff_close(&handle);
    *run_start =
        divide_up(lseek(output_descriptor(to), 0, SEEK_END), RUN_ALIGNMENT) * RUN_ALIGNMENT;
    return status;
}

/* The first pass finds where the pixels will start. */
static vxg_status write_header(output *to, const write_request *request, const char *data_name,
                               int64_t data_bytes)
{
    (void)data_name, (void)data_bytes;
    int64_t run_start = RUN_ALIGNMENT;
    TRY(write_directories(to, request, &run_start));
    TRY(write_directories(to, request, &run_start));
    return output_resize(to, run_start);
}

/* ---- Compressed ---- */

typedef struct encoder {
    tiff_handle handle;
    char *strip;
} encoder;

static vxg_status encode_row(void *state, output *to, const write_request *request, int64_t row,
                             const void *voxels)
{
    TRY(cancellation_check());
    encoder *self = state;
    const vxg_info *info = &request->info;
    int64_t height = info->size[1], bytes = row_bytes(info), most_rows = strip_rows(info);
    if (row == 0) {
        if (!(self->strip = malloc((size_t)(most_rows * bytes))))
            return error_no_memory();
        TRY(start_file(&self->handle, to, request));
    }
    TIFF *tiff = self->handle.tiff;
    int64_t y = row % height, rows = y % most_rows + 1;
    memcpy(self->strip + (rows - 1) * bytes, voxels, (size_t)bytes);
    bool ok = y > 0 || start_page(tiff, request, row / height);
    if (ok && (rows == most_rows || y == height - 1))
        ok = TIFFWriteEncodedStrip(tiff, (uint32_t)(y / most_rows), self->strip, rows * bytes) >= 0;
    if (ok && y == height - 1)
        ok = TIFFWriteDirectory(tiff);
    return ok ? VXG_OK : tiff_failure(&self->handle, "cannot write");
}

static void close_encoder(void *state)
{
    encoder *self = state;
    tiff_close(&self->handle);
    free(self->strip);
}

vxg_status tiff_lay_out(const write_request *request, file_layout *layout)
{
    static const row_encoder rows = {sizeof(encoder), encode_row, close_encoder};
    if (request->compress)
        layout->encoder = &rows;
    else
        layout->write_header = write_header;
    return VXG_OK;
}
