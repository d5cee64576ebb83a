/* JPEG, through libjpeg. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "io/grid.h"
#include "io/rows.h"

#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jerror.h>
#include <jpeglib.h>

enum {
    QUALITY = 95,
    PER_INCH = 1,
    PER_CENTIMETRE = 2,
    /* A block of 64 pixels takes at least a bit. */
    MOST_PIXELS_IN_A_BYTE = 512
};

/* libjpeg reports a failure by a call that must not return. */
typedef struct escape {
    struct jpeg_error_mgr handlers;
    jmp_buf place;
} escape;

static void on_error(j_common_ptr codec)
{
    char message[JMSG_LENGTH_MAX];
    int code = codec->err->msg_code;
    codec->err->format_message(codec, message);
    if (code == JERR_OUT_OF_MEMORY)
        error_no_memory();
    else if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER)
        vxg_fail(VXG_ERROR_IO, "the file is truncated: %s", message);
    else
        vxg_fail(VXG_ERROR_IO, "libjpeg: %s", message);
    longjmp(((escape *)codec->err)->place, 1);
}

/* After these warnings libjpeg would make up the missing pixels. */
static void on_message(j_common_ptr codec, int level)
{
    int code = codec->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(codec);
}

static struct jpeg_error_mgr *prepare_escape(escape *way_out)
{
    jpeg_std_error(&way_out->handlers);
    way_out->handlers.error_exit = on_error;
    way_out->handlers.emit_message = on_message;
    return &way_out->handlers;
}

/* ---- Reading ---- */

typedef struct decoder {
    struct jpeg_decompress_struct codec;
    escape way_out;
    FILE *stream;
} decoder;

static void describe(const struct jpeg_decompress_struct *codec, vxg_info *info)
{
    grid_reset(info, 2);
    info->type = VXG_U8;
    info->components = codec->num_components == 4 ? 3 : codec->num_components;
    info->kind = info->components > 2 ? VXG_KIND_COLOUR : VXG_KIND_VECTOR;
    info->size[0] = codec->image_width;
    info->size[1] = codec->image_height;
    bool has_unit = codec->density_unit == PER_INCH || codec->density_unit == PER_CENTIMETRE;
    if (has_unit && codec->X_density && codec->Y_density) {
        double millimetres = codec->density_unit == PER_INCH ? 25.4 : 10;
        info->spacing[0] = millimetres / codec->X_density;
        info->spacing[1] = millimetres / codec->Y_density;
    }
}

static vxg_status decode_rows(struct jpeg_decompress_struct *codec, const row_target *rows)
{
    jpeg_start_decompress(codec);
    size_t width = codec->output_width;
    JSAMPARRAY spare = codec->mem->alloc_sarray((j_common_ptr)codec, JPOOL_IMAGE,
                                                (JDIMENSION)(width * codec->output_components), 1);
    bool is_cmyk = codec->output_components == 4;
    for (int64_t y = 0; y < rows->end; y++) {
        JSAMPROW row = row_place(rows, y);
        jpeg_read_scanlines(codec, row && !is_cmyk ? &row : spare, 1);
        for (size_t i = 0; row && is_cmyk && i < rows->row_bytes; i++) {
            const JSAMPLE *inks = spare[0] + i / 3 * 4; /* stored inverted */
            row[i] = (JSAMPLE)(inks[i % 3] * inks[3] / 255);
        }
        TRY(row_store(rows, y));
    }
    return VXG_OK;
}

static vxg_status decode(decoder *self, vxg_file *file, const row_target *rows)
{
    if (setjmp(self->way_out.place))
        return vxg_last_status();
    jpeg_create_decompress(&self->codec);
    jpeg_stdio_src(&self->codec, self->stream);
    jpeg_read_header(&self->codec, TRUE);
    vxg_info found = file->info;
    describe(&self->codec, &found);
    if (!rows) {
        file->info = found;
        return VXG_OK;
    }
    TRY(file_require_same_layout(&file->info, &found));
    return decode_rows(&self->codec, rows);
}

/* With no rows, reads the header. */
static vxg_status decode_file(vxg_file *file, const row_target *rows)
{
    decoder self = {.stream = fopen(file->path, "rbe")};
    if (!self.stream)
        return system_failure("cannot open", file->path);
    self.codec.err = prepare_escape(&self.way_out);
    vxg_status status = decode(&self, file, rows);
    jpeg_destroy_decompress(&self.codec);
    fclose(self.stream);
    return status;
}

static vxg_status read_jpeg(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    return rows_read(file, decode_file, first, count, voxels);
}

static vxg_status read_header(vxg_file *file, input *from)
{
    TRY(decode_file(file, NULL));
    int64_t held = input_file_size(from), pixels = file->info.size[0] * file->info.size[1];
    if (pixels / MOST_PIXELS_IN_A_BYTE > held)
        return fail_truncated(pixels / MOST_PIXELS_IN_A_BYTE, held);
    unsigned char end[2];
    TRY(input_skip(from, held - 2));
    TRY(input_read(from, end, 2));
    /* Without the end marker, only decoding tells a cut-off file from one with an appendix. */
    return end[0] == 0xff && end[1] == JPEG_EOI
               ? VXG_OK
               : decode_file(file, &(row_target){.end = file->info.size[1]});
}

/* ---- Writing ---- */

typedef struct encoder {
    struct jpeg_compress_struct codec;
    escape way_out;
    struct jpeg_destination_mgr destination;
    output *to;
    JOCTET buffer[1 << 14];
} encoder;

static vxg_status check_jpeg(const write_request *request)
{
    const vxg_info *info = &request->info;
    if (info->type != VXG_U8 || (info->components != 1 && info->components != 3))
        return vxg_fail(VXG_ERROR_MISMATCH, "JPEG holds u8 with 1 or 3 components, not %s%s",
                        info_format(info).text, info->type == VXG_U8 ? "" : ": cast it first");
    if (request->levels.level)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "JPEG has no compression_level: its quality is always %d", QUALITY);
    return require_one_slice("JPEG", info, JPEG_MAX_DIMENSION);
}

static void start_buffer(j_compress_ptr codec)
{
    encoder *self = (encoder *)codec;
    self->destination.next_output_byte = self->buffer;
    self->destination.free_in_buffer = sizeof self->buffer;
}

static void flush_buffer(j_compress_ptr codec)
{
    encoder *self = (encoder *)codec;
    size_t count = sizeof self->buffer - self->destination.free_in_buffer;
    if (output_write(self->to, self->buffer, count) != VXG_OK)
        longjmp(self->way_out.place, 1);
    start_buffer(codec);
}

static boolean flush_full_buffer(j_compress_ptr codec)
{
    codec->dest->free_in_buffer = 0;
    flush_buffer(codec);
    return TRUE;
}

/* The format holds whole dots per inch or centimetre: takes the unit that comes nearer. */
static void set_density(struct jpeg_compress_struct *codec, const double *spacing)
{
    double least_error = INFINITY;
    for (int unit = PER_INCH; unit <= PER_CENTIMETRE; unit++) {
        double millimetres = unit == PER_INCH ? 25.4 : 10, dots[2], error = 0;
        for (int axis = 0; axis < 2; axis++) {
            dots[axis] = fmin(fmax(round(millimetres / spacing[axis]), 1), UINT16_MAX);
            error += fabs(millimetres / dots[axis] - spacing[axis]);
        }
        if (error < least_error) {
            least_error = error;
            codec->density_unit = (UINT8)unit;
            codec->X_density = (UINT16)dots[0];
            codec->Y_density = (UINT16)dots[1];
        }
    }
}

static void start_file(encoder *self, output *to, const vxg_info *info)
{
    struct jpeg_compress_struct *codec = &self->codec;
    codec->err = prepare_escape(&self->way_out);
    jpeg_create_compress(codec);
    self->to = to;
    self->destination = (struct jpeg_destination_mgr){.init_destination = start_buffer,
                                                      .empty_output_buffer = flush_full_buffer,
                                                      .term_destination = flush_buffer};
    codec->dest = &self->destination;
    codec->image_width = (JDIMENSION)info->size[0];
    codec->image_height = (JDIMENSION)info->size[1];
    codec->input_components = (int)info->components;
    codec->in_color_space = info->components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1; /* full colour */
    set_density(codec, info->spacing);
    jpeg_start_compress(codec, TRUE);
}

static void write_rows(struct jpeg_compress_struct *codec, int64_t count, const JSAMPLE *rows)
{
    for (; count > 0; count--, rows += codec->image_width * (size_t)codec->input_components)
        jpeg_write_scanlines(codec, &(JSAMPROW){(JSAMPROW)rows}, 1);
    if (codec->next_scanline == codec->image_height)
        jpeg_finish_compress(codec);
}

static vxg_status encode_rows(void *state, output *to, const write_request *request, int64_t first,
                              int64_t count, const void *voxels)
{
    encoder *self = state;
    if (setjmp(self->way_out.place))
        return vxg_last_status();
    if (first == 0)
        start_file(self, to, &request->info);
    write_rows(&self->codec, count, voxels);
    return VXG_OK;
}

static void close_encoder(void *state)
{
    jpeg_destroy_compress(&((encoder *)state)->codec);
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    (void)request;
    static const row_encoder rows = {sizeof(encoder), encode_rows, close_encoder};
    layout->encoder = &rows;
    return VXG_OK;
}

const file_format jpeg_format = {
    .read_header = read_header,
    .read = read_jpeg,
    .check_write = check_jpeg,
    .lay_out = lay_out,
};
