/* NIfTI-1 and -2, and Analyze 7.5. The NIfTI library gives the headers and the quaternions. Its
 * readers and writers are not used: they print, and do not report every failure. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "io/grid.h"
#include "io/words.h"

#include <inttypes.h>
#include <math.h>
#include <nifti2_io.h>
#include <stdlib.h>
#include <string.h>

enum { EXTENSION_FLAG_BYTES = 4 };

static const struct {
    int code;
    vxg_type type;
    int components;
} TYPES[] = {
    {DT_UINT8, VXG_U8, 1},      {DT_INT8, VXG_I8, 1},        {DT_UINT16, VXG_U16, 1},
    {DT_INT16, VXG_I16, 1},     {DT_UINT32, VXG_U32, 1},     {DT_INT32, VXG_I32, 1},
    {DT_UINT64, VXG_U64, 1},    {DT_INT64, VXG_I64, 1},      {DT_FLOAT32, VXG_F32, 1},
    {DT_FLOAT64, VXG_F64, 1},   {DT_RGB24, VXG_U8, 3},       {DT_RGBA32, VXG_U8, 4},
    {DT_COMPLEX64, VXG_F32, 2}, {DT_COMPLEX128, VXG_F64, 2}, {0},
};

/* The two versions give their fields the same names. The code below works on version 2. */
#define COPY_FIELDS(to, from)                                                                      \
    do {                                                                                           \
        for (int i = 0; i < 8; i++) {                                                              \
            (to)->dim[i] = (from)->dim[i];                                                         \
            (to)->pixdim[i] = (from)->pixdim[i];                                                   \
        }                                                                                          \
        for (int i = 0; i < 4; i++) {                                                              \
            (to)->srow_x[i] = (from)->srow_x[i];                                                   \
            (to)->srow_y[i] = (from)->srow_y[i];                                                   \
            (to)->srow_z[i] = (from)->srow_z[i];                                                   \
        }                                                                                          \
        (to)->datatype = (from)->datatype;                                                         \
        (to)->bitpix = (from)->bitpix;                                                             \
        (to)->intent_code = (from)->intent_code;                                                   \
        (to)->scl_slope = (from)->scl_slope;                                                       \
        (to)->scl_inter = (from)->scl_inter;                                                       \
        (to)->xyzt_units = (unsigned char)(from)->xyzt_units;                                      \
        (to)->toffset = (from)->toffset;                                                           \
        (to)->qform_code = (from)->qform_code;                                                     \
        (to)->sform_code = (from)->sform_code;                                                     \
        (to)->quatern_b = (from)->quatern_b;                                                       \
        (to)->quatern_c = (from)->quatern_c;                                                       \
        (to)->quatern_d = (from)->quatern_d;                                                       \
        (to)->qoffset_x = (from)->qoffset_x;                                                       \
        (to)->qoffset_y = (from)->qoffset_y;                                                       \
        (to)->qoffset_z = (from)->qoffset_z;                                                       \
    } while (0)

typedef struct nifti_state {
    bool holds_displacements;
} nifti_state;

static bool is_single_file(const char *path)
{
    return ends_with(path, ".nii") || ends_with(path, ".nii.gz");
}

/* The name of a pair's header ("hdr") or data ("img"), in the letter case of `path`. */
static char *member_of_pair(const char *path, const char *extension, bool is_gzip)
{
    int stem = (int)strlen(path) - (ends_with(path, ".gz") ? 6 : 3);
    char *member = path_printf("%.*s%s%s", stem, path, extension, is_gzip ? ".gz" : "");
    for (char *at = member ? member + stem : NULL; at && *at && path[stem] < 'a'; at++)
        *at = (char)(*at >= 'a' ? *at - 'a' + 'A' : *at);
    return member;
}

/* ---- Reading ---- */

/* Either member of a pair may be compressed without the other. */
static char *find_member(const char *path, const char *extension)
{
    bool is_gzip = ends_with(path, ".gz");
    char *other = member_of_pair(path, extension, !is_gzip);
    char *same = other ? member_of_pair(path, extension, is_gzip) : NULL;
    bool takes_other = same && !path_exists(same) && path_exists(other);
    free(takes_other ? same : other);
    return takes_other ? other : same;
}

static vxg_status sniff_gzip(const char *path, bool *is_gzip)
{
    char start[3] = {0};
    size_t length = 0;
    TRY(input_file_start(path, start, sizeof start, &length));
    *is_gzip = memcmp(start, "\x1f\x8b\x08", sizeof start) == 0;
    return VXG_OK;
}

static vxg_status read_version_1(input *from, bool is_swapped, nifti_2_header *header)
{
    nifti_1_header old = {0};
    TRY(input_read(from, (char *)&old + sizeof old.sizeof_hdr, sizeof old - sizeof old.sizeof_hdr));
    if (is_swapped)
        nifti_swap_as_nifti1(&old);
    if (!(old.vox_offset >= 0 && old.vox_offset < 0x1p60F))
        return vxg_fail(VXG_ERROR_IO, "vox_offset is not a place in a file");
    if (!NIFTI_VERSION(old)) { /* Analyze has other things in NIfTI's fields */
        old.qform_code = old.sform_code = old.intent_code = 0;
        old.scl_slope = old.scl_inter = old.toffset = 0;
        old.xyzt_units = 0;
    }
    COPY_FIELDS(header, &old);
    header->vox_offset = (int64_t)old.vox_offset;
    return VXG_OK;
}

static vxg_status read_fields(input *from, bool *is_swapped, nifti_2_header *header)
{
    uint32_t size = 0;
    TRY(input_read(from, &size, sizeof size));
    *is_swapped = size > UINT16_MAX;
    size = *is_swapped ? __builtin_bswap32(size) : size;
    if (size == sizeof(nifti_1_header))
        return read_version_1(from, *is_swapped, header);
    if (size != sizeof *header)
        return vxg_fail(VXG_ERROR_IO, "this is not a NIfTI header");
    TRY(input_read(from, (char *)header + sizeof size, sizeof *header - sizeof size));
    if (*is_swapped)
        nifti_swap_as_nifti2(header);
    if (header->vox_offset < 0 || header->vox_offset > INT64_MAX / 8)
        return vxg_fail(VXG_ERROR_IO, "vox_offset is not a place in a file");
    return VXG_OK;
}

static vxg_status load_header(vxg_file *file, const char *path, nifti_2_header *header)
{
    bool is_gzip = false, is_swapped = false;
    TRY(file_watch(file, path));
    TRY(sniff_gzip(path, &is_gzip));
    input *from = input_open(path);
    if (!from)
        return vxg_last_status();
    vxg_status status = is_gzip ? input_inflate(from) : VXG_OK;
    if (status == VXG_OK)
        status = read_fields(from, &is_swapped, header);
    int64_t least = is_single_file(path) ? input_position(from) + EXTENSION_FLAG_BYTES : 0;
    input_close(from);
    file->stored.skipped_bytes = max_i64(header->vox_offset, least);
    file->stored.big_endian = is_swapped != HOST_IS_BIG_ENDIAN;
    return status;
}

static vxg_status read_sizes(vxg_file *file, const nifti_2_header *header)
{
    vxg_info *info = &file->info;
    int64_t rank = header->dim[0];
    if (rank < 1 || rank > 7)
        return vxg_fail(VXG_ERROR_IO, "dim[0] is %" PRId64 ", but should be 1 to 7", rank);
    for (int axis = 6; axis <= rank; axis++)
        if (header->dim[axis] > 1)
            return vxg_fail(VXG_ERROR_IO, "the image has more than %d dimensions", VXG_AXES);
    grid_reset(info, (int)min_i64(rank, VXG_AXES));
    for (int axis = 0; axis < info->dimension; axis++)
        info->size[axis] = header->dim[axis + 1];
    bool is_vector = rank >= 5 && header->dim[5] > 1;
    /* As in ITK: a vector image's rank says nothing, and a fourth axis of one voxel is none. */
    while (info->dimension > (is_vector ? 2 : 3) && info->size[info->dimension - 1] == 1)
        info->dimension--;
    if (is_vector && info->components > 1)
        return vxg_fail(VXG_ERROR_IO, "vectors of colours or complex numbers are no pixel type");
    if (is_vector) {
        info->components = header->dim[5];
        file->stored.plane_axes = VXG_AXES;
    }
    return VXG_OK;
}

static vxg_status read_type(vxg_file *file, const nifti_2_header *header)
{
    int entry = 0;
    while (TYPES[entry].code && TYPES[entry].code != header->datatype)
        entry++;
    if (!TYPES[entry].code)
        return vxg_fail(VXG_ERROR_IO, "the datatype %d is no pixel type", header->datatype);
    file->stored.type = file->info.type = TYPES[entry].type;
    file->info.components = TYPES[entry].components;

    double slope = header->scl_slope, shift = isfinite(header->scl_inter) ? header->scl_inter : 0;
    bool is_colour = TYPES[entry].components > 2;
    if (isfinite(slope) && slope != 0 && (slope != 1 || shift != 0) && !is_colour) {
        file->stored.rescaling = (rescaling){slope, shift};
        file->info.type = file->info.type == VXG_F64 ? VXG_F64 : VXG_F32;
    }
    return VXG_OK;
}

static nifti_dmat44 sform_of(const nifti_2_header *header)
{
    nifti_dmat44 form = {0};
    for (int column = 0; column < 4; column++) {
        form.m[0][column] = header->srow_x[column];
        form.m[1][column] = header->srow_y[column];
        form.m[2][column] = header->srow_z[column];
    }
    return form;
}

static nifti_dmat44 qform_of(const nifti_2_header *header)
{
    return nifti_quatern_to_dmat44(header->quatern_b, header->quatern_c, header->quatern_d,
                                   header->qoffset_x, header->qoffset_y, header->qoffset_z, 1, 1, 1,
                                   header->pixdim[0] < 0 ? -1 : 1);
}

/* Gives directions and origin in RAS, and the lengths of the columns as the spacing. */
static void apply_form(vxg_info *info, nifti_dmat44 form)
{
    for (int axis = 0; axis < 3; axis++) {
        double step[VXG_AXES] = {form.m[0][axis], form.m[1][axis], form.m[2][axis]};
        grid_set_step(info, axis, step);
        info->origin[axis] = form.m[axis][3];
    }
}

/* ITK's rule: the sform counts if it is the scanner's, is alone, or only refines the qform. */
static bool prefers_sform(const nifti_2_header *header)
{
    vxg_info by_sform = {0}, by_qform = {0};
    apply_form(&by_sform, sform_of(header));
    apply_form(&by_qform, qform_of(header));
    bool is_usable = header->sform_code > 0, agrees = true;
    for (int axis = 0; axis < 3; axis++) {
        is_usable &= by_sform.spacing[axis] > 0 || axis >= header->dim[0];
        agrees &= fabs(by_sform.origin[axis] - by_qform.origin[axis]) < 1e-4;
        for (int row = 0; row < 3; row++)
            agrees &= fabs(by_sform.direction[row][axis] - by_qform.direction[row][axis]) < 1e-4;
    }
    return is_usable &&
           (header->qform_code <= 0 || header->sform_code == NIFTI_XFORM_SCANNER_ANAT || agrees);
}

/* A 2-D image has only part of each direction. One that stands on its edge becomes a volume. */
static void fit_directions_to_plane(vxg_info *info)
{
    double(*d)[VXG_AXES] = info->direction;
    if (info->dimension == 1)
        d[0][0] = d[0][0] < 0 ? -1 : 1;
    if (info->dimension == 2 && fabs(d[0][0] * d[1][1] - d[0][1] * d[1][0]) < 1e-3)
        info->dimension = 3;
    for (int axis = 0; info->dimension == 2 && axis < 2; axis++) {
        double length = hypot(d[0][axis], d[1][axis]);
        d[0][axis] /= length;
        d[1][axis] /= length;
    }
}

static void read_geometry(vxg_info *info, const nifti_2_header *header)
{
    bool uses_sform = prefers_sform(header);
    if (uses_sform || header->qform_code > 0) {
        apply_form(info, uses_sform ? sform_of(header) : qform_of(header));
        grid_mirror(info, true, true);
        fit_directions_to_plane(info);
    }
    int space = XYZT_TO_SPACE(header->xyzt_units), time = XYZT_TO_TIME(header->xyzt_units);
    double millimetres = space == NIFTI_UNITS_METER ? 1e3 : space == NIFTI_UNITS_MICRON ? 1e-3 : 1;
    double seconds = time == NIFTI_UNITS_MSEC ? 1e-3 : time == NIFTI_UNITS_USEC ? 1e-6 : 1;
    info->origin[3] = isfinite(header->toffset) ? header->toffset : 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        double given = header->pixdim[axis + 1], scale = axis < 3 ? millimetres : seconds;
        if (isfinite(given) && given != 0)
            info->spacing[axis] = given;
        info->spacing[axis] *= scale;
        info->origin[axis] *= scale;
    }
    grid_turn_negative_axes(info);
}

static vxg_status open_nifti(vxg_file *file)
{
    bool is_single = is_single_file(file->path), is_gzip = false;
    char *path = is_single ? path_printf("%s", file->path) : find_member(file->path, "hdr");
    nifti_2_header header = {0};
    vxg_status status = path ? load_header(file, path, &header) : VXG_ERROR_MEMORY;
    free(path);
    TRY(status);
    TRY(read_type(file, &header));
    TRY(read_sizes(file, &header));
    read_geometry(&file->info, &header);
    ((nifti_state *)file->state)->holds_displacements =
        header.intent_code == NIFTI_INTENT_DISPVECT && file->info.components == 3 &&
        !vxg_type_is_integer(file->info.type);

    stored_voxels *stored = &file->stored;
    TRY(is_single ? stored_add_file(stored, file->path)
                  : path_list_take(&stored->paths, find_member(file->path, "img")));
    TRY(sniff_gzip(stored->paths.items[0], &is_gzip));
    is_gzip &= is_single || ends_with(stored->paths.items[0], ".gz");
    stored->encoding = is_gzip ? STORED_DEFLATED : STORED_RAW;
    return VXG_OK;
}

static vxg_status read_nifti(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    TRY(stored_read_slices(&file->stored, &file->info, first, count, voxels));
    if (!((const nifti_state *)file->state)->holds_displacements)
        return VXG_OK;
    /* Displacements are in RAS too. */
    size_t samples = (size_t)count * file_slice_bytes(file) / vxg_type_size(file->info.type);
    for (size_t i = 0; i < samples; i += i % 3 + 1) {
        if (file->info.type == VXG_F32)
            ((float *)voxels)[i] *= -1;
        else
            ((double *)voxels)[i] *= -1;
    }
    return VXG_OK;
}

/* ---- Writing ---- */

static vxg_status check_nifti(const write_request *request)
{
    const vxg_info *info = &request->info;
    if (request->compress && !ends_with(request->path, ".gz"))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a compressed NIfTI file's name ends in .gz");
    for (int axis = 0; axis < 3; axis++)
        if (fabs(info->direction[3][axis]) > 1e-6 || fabs(info->direction[axis][3]) > 1e-6 ||
            info->direction[3][3] < 0)
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "NIfTI cannot hold a fourth axis that is turned or reversed");
    return VXG_OK;
}

static void describe_geometry(vxg_info info, nifti_2_header *header)
{
    grid_mirror(&info, true, true);
    nifti_dmat44 form = {0};
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 3; row++)
            form.m[row][column] =
                column < 3 ? info.direction[row][column] * info.spacing[column] : info.origin[row];
        header->srow_x[column] = form.m[0][column];
        header->srow_y[column] = form.m[1][column];
        header->srow_z[column] = form.m[2][column];
    }
    double b = 0, c = 0, d = 0, handedness = 1;
    nifti_dmat44_to_quatern(form, &b, &c, &d, NULL, NULL, NULL, NULL, NULL, NULL, &handedness);
    header->quatern_b = b;
    header->quatern_c = c;
    header->quatern_d = d;
    header->pixdim[0] = handedness;
    header->qoffset_x = info.origin[0];
    header->qoffset_y = info.origin[1];
    header->qoffset_z = info.origin[2];
    header->toffset = info.origin[3];
    header->qform_code = header->sform_code = NIFTI_XFORM_SCANNER_ANAT;
    header->xyzt_units = NIFTI_UNITS_MM | NIFTI_UNITS_SEC;
}

static nifti_2_header describe(const vxg_info *info)
{
    nifti_2_header header = {.sizeof_hdr = sizeof header, .scl_slope = 1};
    for (int axis = 0; axis < 7; axis++) {
        header.dim[axis + 1] = axis < VXG_AXES ? info->size[axis] : 1;
        header.pixdim[axis + 1] = axis < VXG_AXES ? info->spacing[axis] : 1;
    }
    header.dim[0] = info->components > 1 ? 5 : info->dimension;
    header.dim[5] = info->components;
    header.intent_code = info->components > 1 ? NIFTI_INTENT_VECTOR : NIFTI_INTENT_NONE;
    int entry = 0;
    while (TYPES[entry].type != info->type)
        entry++;
    header.datatype = (int16_t)TYPES[entry].code;
    header.bitpix = (int16_t)(8 * vxg_type_size(info->type));
    describe_geometry(*info, &header);
    return header;
}

static output_packing packing_of(const char *path)
{
    return ends_with(path, ".gz") ? OUTPUT_GZIP : OUTPUT_PLAIN;
}

/* Version 1, which every program reads, unless a size needs more than its 15 bits. */
static vxg_status write_header(output *to, const void *data, const char *data_name,
                               int64_t data_bytes)
{
    (void)data_name, (void)data_bytes;
    const write_request *request = data;
    nifti_2_header header = describe(&request->info);
    bool is_single = is_single_file(request->path), fits_version_1 = true;
    for (int axis = 1; axis < 8; axis++)
        fits_version_1 &= header.dim[axis] <= INT16_MAX;
    TRY(output_pack(to, packing_of(request->path)));
    if (fits_version_1) {
        nifti_1_header old = {.sizeof_hdr = sizeof old, .regular = 'r'};
        COPY_FIELDS(&old, &header);
        old.vox_offset = is_single ? sizeof old + EXTENSION_FLAG_BYTES : 0;
        memcpy(old.magic, is_single ? "n+1" : "ni1", sizeof old.magic);
        TRY(output_write(to, &old, sizeof old));
    } else {
        header.vox_offset = is_single ? sizeof header + EXTENSION_FLAG_BYTES : 0;
        memcpy(header.magic, is_single ? "n+2\0\r\n\x1a\n" : "ni2\0\r\n\x1a\n",
               sizeof header.magic);
        TRY(output_write(to, &header, sizeof header));
    }
    return output_write(to, (char[EXTENSION_FLAG_BYTES]){0}, EXTENSION_FLAG_BYTES);
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    layout->write_header = write_header;
    layout->packing = packing_of(request->path);
    layout->is_planar = true;
    if (is_single_file(request->path))
        return VXG_OK;
    layout->header_path = member_of_pair(request->path, "hdr", layout->packing);
    layout->data_path = member_of_pair(request->path, "img", layout->packing);
    return layout->header_path && layout->data_path ? VXG_OK : VXG_ERROR_MEMORY;
}

const file_format nifti_format = {
    .open = open_nifti,
    .read = read_nifti,
    .state_size = sizeof(nifti_state),
    .check_write = check_nifti,
    .lay_out = lay_out,
};
