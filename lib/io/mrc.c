/* MRC2014 of electron microscopy, and its older relatives from IMOD and CCP4. Lengths stay in the
 * file's unit, which is the ångström, as in ITK. */
#include "io/format.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "io/grid.h"
#include "io/words.h"

#include <math.h>
#include <string.h>

typedef struct mrc_header {
    int32_t size[3]; /* columns, rows and sections */
    int32_t mode;
    int32_t start[3];     /* the index of the first column, row and section in the cell */
    int32_t intervals[3]; /* the steps along the cell's x, y and z */
    float lengths[3], angles[3];
    int32_t axes[3]; /* along which of those the columns, rows and sections run, from 1 */
    float minimum, maximum, mean;
    int32_t space_group, extended_bytes;
    int32_t unused[3], version, unused_too[10];
    int32_t imod_stamp, imod_flags, unused_by_imod[9];
    float origin[3];
    unsigned char mark[4], machine[4];
    float deviation;
    int32_t label_count;
    char labels[10][80];
} mrc_header;

_Static_assert(sizeof(mrc_header) == 1024, "the header has no padding");

enum { MRC2014 = 20140, IMOD_STAMP = 1146047817, IMOD_SIGNED_BYTES = 1 };
enum { BYTES_MODE = 0, HALF_MODE = 12, FOUR_BITS_MODE = 101 };
enum { IMAGE_GROUP = 0, VOLUME_GROUP = 1, FIRST_STACK_GROUP = 401, LAST_STACK_GROUP = 630 };

typedef struct mrc_mode {
    int32_t number;
    vxg_type type;
    int components;
    vxg_component_kind kind;
} mrc_mode;

/* The first that fits is written. */
static const mrc_mode MODES[] = {
    {BYTES_MODE, VXG_U8, 1, VXG_KIND_VECTOR}, {BYTES_MODE, VXG_I8, 1, VXG_KIND_VECTOR},
    {1, VXG_I16, 1, VXG_KIND_VECTOR},         {2, VXG_F32, 1, VXG_KIND_VECTOR},
    {3, VXG_I16, 2, VXG_KIND_COMPLEX},        {4, VXG_F32, 2, VXG_KIND_COMPLEX},
    {6, VXG_U16, 1, VXG_KIND_VECTOR},         {HALF_MODE, VXG_F32, 1, VXG_KIND_VECTOR},
    {16, VXG_U8, 3, VXG_KIND_COLOUR},         {0},
};

static const double DEGREE = M_PI / 180;

/* ---- Reading ---- */

static bool is_plausible(const mrc_header *header)
{
    bool is = header->mode >= 0 && header->mode <= UINT16_MAX;
    for (int axis = 0; axis < 3; axis++)
        is &= header->size[axis] > 0 && header->axes[axis] >= 0 && header->axes[axis] <= 3;
    return is;
}

/* Many programs leave out the machine stamp, or get it wrong. The numbers tell the byte order. */
static vxg_status settle_byte_order(mrc_header *header, bool *big_endian)
{
    mrc_header swapped = *header;
    swap_bytes(&swapped, sizeof(int32_t), offsetof(mrc_header, mark) / sizeof(int32_t));
    bool stamp_is_foreign = (header->machine[0] == 0x11) != HOST_IS_BIG_ENDIAN;
    bool swaps = is_plausible(&swapped) && (stamp_is_foreign || !is_plausible(header));
    if (swaps)
        *header = swapped;
    *big_endian = swaps != HOST_IS_BIG_ENDIAN;
    return is_plausible(header)
               ? VXG_OK
               : vxg_fail(VXG_ERROR_IO,
                          "this is no MRC file: its size, mode or axes are not valid");
}

/* The standard has signed bytes. ITK and older programs write unsigned ones in the same mode. */
static bool has_signed_bytes(const mrc_header *header)
{
    if (header->imod_stamp == IMOD_STAMP)
        return header->imod_flags & IMOD_SIGNED_BYTES;
    if (header->minimum <= header->maximum && (header->minimum < 0 || header->maximum > INT8_MAX))
        return header->minimum < 0;
    return header->version / 10 >= MRC2014 / 10 && header->version / 10 < 3000;
}

static vxg_status take_mode(vxg_file *file, const mrc_header *header)
{
    const mrc_mode *mode = MODES;
    while (mode->type && mode->number != header->mode)
        mode++;
    if (!mode->type)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "MRC's mode %d%s cannot be read", header->mode,
                        header->mode == FOUR_BITS_MODE ? ", with 4 bits for a voxel," : "");
    file->info.type = mode->number == BYTES_MODE && has_signed_bytes(header) ? VXG_I8 : mode->type;
    file->info.components = mode->components;
    file->info.kind = mode->kind;
    file->stored.type = mode->number == HALF_MODE ? VXG_U16 : file->info.type;
    return VXG_OK;
}

/* As in crystallography, the cell's first edge lies along x, and its second in the plane of x and
 * y. Angles that are not set are right ones. */
static vxg_status find_edges(const mrc_header *header, double edges[3][VXG_AXES])
{
    double cosines[3];
    for (int i = 0; i < 3; i++) {
        double angle = header->angles[i];
        cosines[i] = angle > 0 && angle < 180 ? sin((90 - angle) * DEGREE) : 0;
    }
    edges[0][0] = 1;
    edges[1][0] = cosines[2];
    edges[1][1] = sqrt(1 - cosines[2] * cosines[2]);
    edges[2][0] = cosines[1];
    edges[2][1] = (cosines[0] - cosines[1] * cosines[2]) / edges[1][1];
    edges[2][2] = sqrt(1 - edges[2][0] * edges[2][0] - edges[2][1] * edges[2][1]);
    return edges[2][2] > 0 ? VXG_OK : vxg_fail(VXG_ERROR_IO, "no cell has the header's angles");
}

static vxg_status take_grid(vxg_info *info, const mrc_header *header)
{
    const int32_t *axes = header->axes;
    bool has_axes = axes[0] || axes[1] || axes[2];
    if (has_axes && (1 << axes[0] | 1 << axes[1] | 1 << axes[2]) != (2 | 4 | 8))
        return vxg_fail(VXG_ERROR_IO, "the axes %d, %d and %d are no order of 1, 2 and 3", axes[0],
                        axes[1], axes[2]);
    double edges[3][VXG_AXES] = {0};
    TRY(find_edges(header, edges));
    bool has_origin = header->origin[0] != 0 || header->origin[1] != 0 || header->origin[2] != 0;
    grid_reset(info, 3);
    for (int axis = 0; axis < 3; axis++) {
        int edge = has_axes ? axes[axis] - 1 : axis;
        info->size[axis] = header->size[axis];
        if (header->intervals[edge] > 0 && header->lengths[edge] > 0)
            info->spacing[axis] = (double)header->lengths[edge] / header->intervals[edge];
        for (int row = 0; row < 3; row++) {
            info->direction[row][axis] = edges[edge][row];
            info->origin[row] += edges[edge][row] * info->spacing[axis] * header->start[axis];
        }
    }
    for (int row = 0; has_origin && row < 3; row++)
        info->origin[row] = header->origin[row];
    return VXG_OK;
}

static void take_dimension(vxg_info *info, const mrc_header *header)
{
    int32_t group = header->space_group, depth = header->intervals[2];
    if (group >= FIRST_STACK_GROUP && group <= LAST_STACK_GROUP && depth > 0 &&
        info->size[2] % depth == 0) {
        info->dimension = 4;
        info->size[3] = info->size[2] / depth;
        info->size[2] = depth;
    } else if (group == IMAGE_GROUP && info->size[2] == 1 && info->origin[2] == 0 &&
               info->direction[2][2] == 1) {
        info->dimension = 2;
    }
}

static vxg_status read_header(vxg_file *file, input *from)
{
    stored_voxels *stored = &file->stored;
    mrc_header header;
    if (ends_with(file->path, ".gz")) {
        stored->encoding = STORED_DEFLATED;
        TRY(input_inflate(from, 0));
    }
    TRY(input_read(from, &header, sizeof header));
    TRY(settle_byte_order(&header, &stored->big_endian));
    if (header.extended_bytes < 0)
        return vxg_fail(VXG_ERROR_IO, "the extended header has a negative length");
    TRY(take_mode(file, &header));
    TRY(take_grid(&file->info, &header));
    take_dimension(&file->info, &header);
    stored->skipped_bytes = (int64_t)sizeof header + header.extended_bytes;
    return stored_add_file(stored, file->path);
}

static vxg_status read_mrc(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    if (file->stored.type == file->info.type)
        return stored_read_slices(&file->stored, &file->info, first, count, voxels);
    int64_t samples = (int64_t)(file_slice_bytes(file) / sizeof(float));
    TRY(stored_read(&file->stored, first * samples, count * samples, voxels));
    for (int64_t i = count * samples - 1; i >= 0; i--) {
        uint16_t bits = 0;
        memcpy(&bits, (uint16_t *)voxels + i, sizeof bits);
        ((float *)voxels)[i] = half_to_float(bits);
    }
    return VXG_OK;
}

/* ---- Writing ---- */

static const mrc_mode *mode_for(const vxg_info *info)
{
    for (const mrc_mode *mode = MODES; mode->type; mode++)
        if (mode->type == info->type && mode->components == info->components)
            return mode;
    return NULL;
}

/* Finds the image's axis for each edge of a cell that lies as find_edges has it. */
static bool find_cell(const vxg_info *info, int axes[3])
{
    const double slack = 1e-6;
    for (int edge = 0; edge < 3; edge++)
        axes[edge] = -1;
    for (int axis = 0; axis < 3; axis++) {
        int edge = 2;
        while (edge > 0 && fabs(info->direction[edge][axis]) <= slack)
            edge--;
        if (axes[edge] >= 0 || info->direction[edge][axis] <= 0 || info->direction[3][axis] != 0 ||
            info->direction[axis][3] != 0)
            return false;
        axes[edge] = axis;
    }
    return info->dimension < 4 || axes[2] == 2;
}

static vxg_status check_mrc(const write_request *request)
{
    const vxg_info *info = &request->info;
    if (request->compress && !ends_with(request->path, ".gz"))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a compressed MRC file's name ends in .mrc.gz");
    if (!mode_for(info))
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "MRC holds u8, i8, u16, i16 and f32, pairs of the last two, and colours of "
                        "3 x u8, but not %s",
                        info_format(info).text);
    if (max_i64(max_i64(info->size[0], info->size[1]), info->size[2] * info->size[3]) > INT32_MAX)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "MRC holds under 2^31 columns, rows and sections, not %s",
                        info_format(info).text);
    if (!find_cell(info, (int[3]){0}))
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "MRC cannot hold a turned or reversed axis: resample the image, or reset "
                        "its direction with change_information output_direction=");
    return VXG_OK;
}

static double column_product(const vxg_info *info, int a, int b)
{
    double sum = 0;
    for (int row = 0; row < 3; row++)
        sum += info->direction[row][a] * info->direction[row][b];
    return sum;
}

/* Its statistics are marked as unknown, in the standard's way. */
static mrc_header header_for(const vxg_info *info)
{
    unsigned char order = HOST_IS_BIG_ENDIAN ? 0x11 : 0x44;
    mrc_header header = {
        .size = {(int32_t)info->size[0], (int32_t)info->size[1],
                 (int32_t)(info->size[2] * info->size[3])},
        .mode = mode_for(info)->number,
        .maximum = -1,
        .mean = -2,
        .deviation = -1,
        .space_group = info->dimension == 4   ? FIRST_STACK_GROUP
                       : info->dimension == 3 ? VOLUME_GROUP
                                              : IMAGE_GROUP,
        /* Unsigned bytes are IMOD's, and not the standard's. */
        .version = info->type == VXG_U8 ? 0 : MRC2014,
        .imod_stamp = info->type == VXG_U8 ? IMOD_STAMP : 0,
        .mark = {'M', 'A', 'P', ' '},
        .machine = {order, order},
    };
    int axes[3];
    find_cell(info, axes);
    for (int edge = 0; edge < 3; edge++) {
        int axis = axes[edge], next = axes[(edge + 1) % 3], last = axes[(edge + 2) % 3];
        double cosine = column_product(info, next, last) /
                        sqrt(column_product(info, next, next) * column_product(info, last, last));
        header.axes[axis] = edge + 1;
        header.intervals[edge] = (int32_t)info->size[axis];
        header.lengths[edge] = (float)((double)info->size[axis] * info->spacing[axis] *
                                       sqrt(column_product(info, axis, axis)));
        header.angles[edge] = (float)(acos(cosine) / DEGREE);
        header.origin[edge] = (float)info->origin[edge];
    }
    return header;
}

/* Of the finite values. The sums are of their distances from the first, which keeps the digits. */
typedef struct statistics {
    double count, first, minimum, maximum, sum, squares;
} statistics;

static void count_samples(statistics *total, vxg_type type, const char *samples, int64_t count)
{
    enum { BLOCK = 1024 };
    double values[BLOCK];
    statistics seen = *total;
    for (int64_t done = 0; done < count; done += BLOCK) {
        int64_t run = min_i64(BLOCK, count - done);
        convert_samples(VXG_F64, values, type, samples + (size_t)done * vxg_type_size(type), run);
        for (const double *value = values; value < values + run; value++) {
            if (!isfinite(*value))
                continue;
            if (seen.count++ == 0)
                seen.first = seen.minimum = seen.maximum = *value;
            seen.minimum = *value < seen.minimum ? *value : seen.minimum;
            seen.maximum = *value > seen.maximum ? *value : seen.maximum;
            seen.sum += *value - seen.first;
            seen.squares += (*value - seen.first) * (*value - seen.first);
        }
    }
    *total = seen;
}

/* Viewers take their contrast from these. */
static vxg_status write_statistics(output *to, const vxg_info *info, const statistics *seen)
{
    mrc_header header = header_for(info);
    double shift = seen->sum / seen->count;
    header.minimum = (float)seen->minimum;
    header.maximum = (float)seen->maximum;
    header.mean = (float)(seen->first + shift);
    header.deviation = (float)sqrt(fmax(seen->squares / seen->count - shift * shift, 0));
    return output_write_at(to, 0, &header, sizeof header);
}

static vxg_status encode_rows(void *state, output *to, const write_request *request, int64_t first,
                              int64_t count, const void *voxels)
{
    statistics *seen = state;
    const vxg_info *info = &request->info;
    if (first == 0) {
        mrc_header header = header_for(info);
        TRY(output_write(to, &header, sizeof header));
    }
    int64_t samples = count * info->size[0] * info->components;
    TRY(output_write(to, voxels, (size_t)samples * vxg_type_size(info->type)));
    if (info->components != 2 && output_can_seek(to) && !ends_with(request->path, ".gz"))
        count_samples(seen, info->type, voxels, samples);
    bool is_last = first + count == info->size[1] * info->size[2] * info->size[3];
    return is_last && seen->count > 0 ? write_statistics(to, info, seen) : VXG_OK;
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    static const row_encoder rows = {sizeof(statistics), encode_rows, NULL};
    layout->encoder = &rows;
    layout->packing = ends_with(request->path, ".gz") ? OUTPUT_GZIP : OUTPUT_PLAIN;
    return VXG_OK;
}

const file_format mrc_format = {
    .read_header = read_header,
    .read = read_mrc,
    .check_write = check_mrc,
    .lay_out = lay_out,
};
