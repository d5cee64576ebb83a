#include "io/rows.h"

#include "core/error.h"

unsigned char *row_place(const row_target *rows, int64_t y)
{
    if (y < rows->first || y >= rows->end || !rows->voxels)
        return NULL;
    return rows->voxels + (rows->file ? 0 : (size_t)(y - rows->first) * rows->row_bytes);
}

vxg_status row_recall(const row_target *rows, int64_t y)
{
    if (!rows->file)
        return VXG_OK;
    return output_read_at(rows->file, y * (int64_t)rows->row_bytes, rows->voxels, rows->row_bytes);
}

vxg_status row_store(const row_target *rows, int64_t y)
{
    if (!rows->file)
        return VXG_OK;
    return output_write_at(rows->file, y * (int64_t)rows->row_bytes, rows->voxels, rows->row_bytes);
}

/* Without room for the file, each piece is decoded from the top. */
static void try_decoding_to_file(vxg_file *file, row_decoder *decode, row_target rows)
{
    rows.first = 0;
    rows.end = file->info.size[1];
    rows.file = output_try_temporary();
    if (rows.file && decode(file, &rows) == VXG_OK)
        file->decoded_rows = rows.file;
    else
        output_free(rows.file);
}

vxg_status rows_read(vxg_file *file, row_decoder *decode, int64_t first, int64_t count,
                     void *voxels)
{
    row_target rows = {first, first + count, file_slice_bytes(file), voxels, NULL};
    if (!file->decoded_rows)
        TRY(path_require_version(file->path, file->version));
    if (count < file->info.size[1] && ++file->pieces_read == 2)
        try_decoding_to_file(file, decode, rows);
    if (!file->decoded_rows)
        return decode(file, &rows);
    return output_read_at(file->decoded_rows, first * (int64_t)rows.row_bytes, voxels,
                          (size_t)count * rows.row_bytes);
}
