/* FreeSurfer's .mgh, and .mgz, which is the same through gzip: a header, the frames, and then the
 * scan's parameters. All is big-endian, and the grid is given by its centre, in RAS. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "io/grid.h"
#include "io/words.h"

#include <math.h>
#include <string.h>

/* The header has these two, with a flag of 16 bits between them that says whether the second
 * holds. */
typedef struct mgh_shape {
    int32_t version, size[VXG_AXES], type, degrees_of_freedom;
} mgh_shape;

typedef struct mgh_grid {
    float spacing[3], axes[3][3], centre[3];
} mgh_grid;

typedef struct mgh_footer {
    float repetition_ms, flip_angle, echo_ms, inversion_ms, field_of_view;
} mgh_footer;

enum { HEADER_BYTES = 284, FLAG_AT = sizeof(mgh_shape), GRID_AT = FLAG_AT + 2 };

static const vxg_type TYPES[] = {
    [0] = VXG_U8, [1] = VXG_I32, [3] = VXG_F32, [4] = VXG_I16, [10] = VXG_U16};
enum { TYPE_COUNT = sizeof TYPES / sizeof *TYPES };

/* Copies words of 32 bits, between the file's byte order and the host's. */
static void copy_words(void *to, const void *from, size_t bytes)
{
    uint32_t words[sizeof(mgh_grid) / 4];
    memcpy(words, from, bytes);
    if (!HOST_IS_BIG_ENDIAN)
        swap_bytes(words, 4, (int64_t)bytes / 4);
    memcpy(to, words, bytes);
}

/* From the first voxel to the centre, which lies at half the size. */
static double half_extent(const vxg_info *info, int row)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += info->direction[row][axis] * info->spacing[axis] * (double)info->size[axis] / 2;
    return sum;
}

/* ---- Reading ---- */

static vxg_status take_header(vxg_info *info, const unsigned char *header)
{
    mgh_shape shape;
    mgh_grid grid = {{1, 1, 1}, {{-1, 0, 0}, {0, 0, -1}, {0, 1, 0}}, {0}}; /* coronal slices */
    copy_words(&shape, header, sizeof shape);
    if ((header[FLAG_AT] || header[FLAG_AT + 1]) && header[FLAG_AT] < 0x80)
        copy_words(&grid, header + GRID_AT, sizeof grid);
    /* Later releases of FreeSurfer say in the higher bytes what the image is for. */
    if ((shape.version & 0xff) != 1)
        return vxg_fail(VXG_ERROR_IO, "this is no MGH file of version 1");
    if (shape.type < 0 || shape.type >= TYPE_COUNT || !TYPES[shape.type])
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "MGH's data type %d cannot be read", shape.type);
    grid_reset(info, shape.size[3] == 1 ? 3 : 4);
    info->type = TYPES[shape.type];
    for (int axis = 0; axis < VXG_AXES; axis++)
        info->size[axis] = shape.size[axis];
    for (int axis = 0; axis < 3; axis++) {
        double step[VXG_AXES] = {0};
        for (int row = 0; row < 3; row++)
            step[row] = (double)grid.axes[axis][row] * grid.spacing[axis];
        grid_set_step(info, axis, step);
        if (!(info->spacing[axis] > 0))
            return vxg_fail(VXG_ERROR_IO, "axis %d has no spacing or no direction", axis);
    }
    for (int row = 0; row < 3; row++)
        info->origin[row] = grid.centre[row] - half_extent(info, row);
    grid_mirror(info, true, true);
    return info_accept(info, info) == VXG_OK ? VXG_OK
                                             : vxg_fail(VXG_ERROR_IO, "%s", vxg_last_error());
}

/* The footer may be missing. A file that is too short for its voxels is refused later. */
static vxg_status read_time_step(vxg_file *file, input *from)
{
    int64_t bytes = (int64_t)vxg_info_bytes(&file->info);
    int64_t ratio = file->stored.encoding == STORED_DEFLATED ? BEST_DEFLATE_RATIO : 1;
    if (bytes / ratio > input_file_size(from))
        return VXG_OK;
    mgh_footer footer = {0};
    size_t got = 0;
    TRY(input_skip(from, bytes));
    TRY(input_read_some(from, &footer, sizeof footer, &got));
    copy_words(&footer, &footer, sizeof footer);
    if (got >= sizeof(float) && footer.repetition_ms > 0 && isfinite(footer.repetition_ms))
        file->info.spacing[3] = footer.repetition_ms / 1000.0;
    return VXG_OK;
}

static vxg_status read_header(vxg_file *file, input *from)
{
    unsigned char header[HEADER_BYTES] = {0};
    TRY(input_file_start(file->path, header, 2, &(size_t){0}));
    if (header[0] == 0x1f && header[1] == 0x8b) {
        file->stored.encoding = STORED_DEFLATED;
        TRY(input_inflate(from, 0));
    }
    TRY(input_read(from, header, sizeof header));
    TRY(take_header(&file->info, header));
    if (file->info.dimension == 4)
        TRY(read_time_step(file, from));
    file->stored.big_endian = true;
    file->stored.skipped_bytes = HEADER_BYTES;
    return stored_add_file(&file->stored, file->path);
}

/* ---- Writing ---- */

static int32_t code_of(vxg_type type)
{
    int32_t code = 0;
    while (code < TYPE_COUNT && TYPES[code] != type)
        code++;
    return code;
}

static bool is_packed(const char *path)
{
    return !ends_with(path, ".mgh");
}

static vxg_status check_mgh(const write_request *request)
{
    const vxg_info *info = &request->info;
    if (request->compress && !is_packed(request->path))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a compressed MGH file's name ends in .mgz");
    bool fits = code_of(info->type) < TYPE_COUNT && info->components <= INT32_MAX &&
                (info->components == 1 || info->size[3] == 1);
    for (int axis = 0; axis < VXG_AXES; axis++)
        fits &= info->size[axis] <= INT32_MAX;
    if (!fits)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "MGH holds u8, u16, i16, i32 and f32, with either components or a fourth "
                        "axis and under 2^31 voxels a side, but not %s",
                        info_format(info).text);
    for (int axis = 0; axis < 3; axis++)
        if (info->direction[3][axis] != 0 || info->direction[axis][3] != 0 ||
            info->direction[3][3] < 0)
            return vxg_fail(VXG_ERROR_MISMATCH, "MGH cannot hold a fourth axis that is turned");
    return VXG_OK;
}

static vxg_status write_header(output *to, const vxg_info *image)
{
    vxg_info info = *image;
    grid_mirror(&info, true, true);
    mgh_shape shape = {.version = 1, .type = code_of(info.type)};
    mgh_grid grid;
    for (int axis = 0; axis < 3; axis++) {
        shape.size[axis] = (int32_t)info.size[axis];
        grid.spacing[axis] = (float)info.spacing[axis];
        grid.centre[axis] = (float)(info.origin[axis] + half_extent(&info, axis));
        for (int row = 0; row < 3; row++)
            grid.axes[axis][row] = (float)info.direction[row][axis];
    }
    shape.size[3] = (int32_t)(info.size[3] * info.components);
    unsigned char header[HEADER_BYTES] = {[FLAG_AT + 1] = 1};
    copy_words(header, &shape, sizeof shape);
    copy_words(header + GRID_AT, &grid, sizeof grid);
    return output_write(to, header, sizeof header);
}

static vxg_status encode_rows(void *state, output *to, const write_request *request, int64_t first,
                              int64_t count, const void *voxels)
{
    (void)state;
    const vxg_info *info = &request->info;
    if (first == 0)
        TRY(write_header(to, info));
    TRY(output_write(to, voxels, (size_t)(count * info->size[0]) * info_voxel_bytes(info)));
    if (first + count < info->size[1] * info->size[2] * info->size[3])
        return VXG_OK;
    mgh_footer footer = {.repetition_ms =
                             info->dimension == 4 ? (float)(info->spacing[3] * 1000) : 0};
    copy_words(&footer, &footer, sizeof footer);
    return output_write(to, &footer, sizeof footer);
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    static const row_encoder rows = {1, encode_rows, NULL};
    layout->encoder = &rows;
    layout->packing = is_packed(request->path) ? OUTPUT_GZIP : OUTPUT_PLAIN;
    layout->big_endian = layout->is_planar = true;
    return VXG_OK;
}

const file_format mgh_format = {
    .read_header = read_header,
    .check_write = check_mgh,
    .lay_out = lay_out,
};
