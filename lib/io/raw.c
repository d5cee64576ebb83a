/* Voxels without a header. The caller gives their layout. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "io/words.h"

static vxg_status open_raw(vxg_file *file)
{
    const vxg_file_options *options = &file->options;
    if (!options->raw)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "a raw file has no header: give its size and pixel_type");
    TRY(info_accept(&file->info, options->raw));
    stored_voxels *stored = &file->stored;
    stored->encoding = ends_with(file->path, ".gz") ? STORED_DEFLATED : STORED_RAW;
    stored->big_endian = options->raw_big_endian;
    stored->skipped_bytes = options->raw_offset;
    if (options->raw_offset > INT64_MAX / 4)
        return vxg_fail(VXG_ERROR_ARGUMENT, "no file is as long as the header to be skipped");
    return stored_add_file(stored, file->path);
}

static vxg_status check_raw(const write_request *request)
{
    if (request->compress && !ends_with(request->path, ".gz"))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a compressed raw file's name ends in .raw.gz");
    return VXG_OK;
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    layout->packing = ends_with(request->path, ".gz") ? OUTPUT_GZIP : OUTPUT_PLAIN;
    return VXG_OK;
}

const file_format raw_format = {.open = open_raw, .check_write = check_raw, .lay_out = lay_out};
