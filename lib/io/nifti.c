/* NIfTI-1 and -2, and Analyze 7.5. The NIfTI library gives the headers and the quaternions. Its
 * readers and writers are not used: they print, and do not report every failure. */
#include "io/format.h"

#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "io/grid.h"
#include "io/keys.h"
#include "io/nifti_metadata.h"
#include "io/words.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <nifti2_io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static vxg_component_kind kind_of_type(int entry)
{
    int components = TYPES[entry].components;
    return components > 2 ? VXG_KIND_COLOUR : components == 2 ? VXG_KIND_COMPLEX : VXG_KIND_VECTOR;
}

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
        (to)->intent_p1 = (from)->intent_p1;                                                       \
        (to)->intent_p2 = (from)->intent_p2;                                                       \
        (to)->intent_p3 = (from)->intent_p3;                                                       \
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
        memcpy((to)->intent_name, (from)->intent_name, sizeof(to)->intent_name);                   \
        memcpy((to)->descrip, (from)->descrip, sizeof(to)->descrip);                               \
        memcpy((to)->aux_file, (from)->aux_file, sizeof(to)->aux_file);                            \
    } while (0)

typedef struct nifti_state {
    bool holds_displacements;
} nifti_state;

/* Where a file's two forms disagree, the grid comes from one. The other's key then holds the three
 * rows of the matrix that leads from the grid's points, in RAS, to that form's. Unlike the form
 * itself, that stays true on any other grid in the same space. */
typedef enum form_kind { QFORM, SFORM, FORM_KINDS } form_kind;
static const char *const FORM_KEYS[] = {"nifti_grid_to_qform", "nifti_grid_to_sform"};

static nifti_2_header describe(const vxg_info *info);

static bool holds_displacements(const nifti_2_header *header, const vxg_info *info)
{
    return header->intent_code == NIFTI_INTENT_DISPVECT && info->components == 3 &&
           !vxg_type_is_integer(info->type);
}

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

static bool names_header(const char *path)
{
    return ends_with(path, ".hdr") || ends_with(path, ".hdr.gz");
}

/* Where a link leads, if that is the same member of a pair. Otherwise the path itself. */
static char *follow_member(const char *path)
{
    if (!path_is_link(path))
        return path_printf("%s", path);
    char *real = path_resolve(path);
    if (!real || ends_with(real, path + strlen(path) - (ends_with(path, ".gz") ? 7 : 4)))
        return real;
    free(real);
    return path_printf("%s", path);
}

/* ---- Reading ---- */

/* Either member of a pair may be compressed without the other. */
static char *find_member_beside(const char *path, const char *extension)
{
    bool is_gzip = ends_with(path, ".gz");
    char *other = member_of_pair(path, extension, !is_gzip);
    char *same = other ? member_of_pair(path, extension, is_gzip) : NULL;
    bool takes_other = same && !path_exists(same) && path_exists(other);
    free(takes_other ? same : other);
    return takes_other ? other : same;
}

/* If only one member has a link, the other is beside the file that it leads to. */
static char *find_member(const char *path, const char *extension)
{
    char *member = find_member_beside(path, extension);
    if (!member || path_exists(member))
        return member;
    free(member);
    char *real = follow_member(path);
    member = real ? find_member_beside(real, extension) : NULL;
    free(real);
    return member;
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
    /* Analyze has other things in NIfTI's fields, except that SPM keeps its scaling in the same. */
    if (!NIFTI_VERSION(old)) {
        old.qform_code = old.sform_code = old.intent_code = 0;
        old.intent_p1 = old.intent_p2 = old.intent_p3 = old.toffset = 0;
        *old.intent_name = *old.magic = '\0';
        old.xyzt_units = 0;
    }
    COPY_FIELDS(header, &old);
    *header->magic = *old.magic;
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

static bool is_analyze(const nifti_2_header *header)
{
    return !*header->magic;
}

/* `extensions` may be NULL. */
static vxg_status load_header(stored_voxels *stored, const char *path, nifti_2_header *header,
                              vxg_metadata **extensions)
{
    bool is_gzip = false, is_swapped = false;
    TRY(sniff_gzip(path, &is_gzip));
    input *from = input_open(path);
    if (!from)
        return vxg_last_status();
    vxg_status status = is_gzip ? input_inflate(from, 0) : VXG_OK;
    if (status == VXG_OK)
        status = read_fields(from, &is_swapped, header);
    int64_t least = is_single_file(path) ? input_position(from) + EXTENSION_FLAG_BYTES : 0;
    if (status == VXG_OK && extensions && !is_analyze(header))
        status = nifti_read_extensions(from, least ? header->vox_offset : INT64_MAX, is_swapped,
                                       extensions);
    input_close(from);
    stored->skipped_bytes = max_i64(header->vox_offset, least);
    stored->big_endian = is_swapped != HOST_IS_BIG_ENDIAN;
    return status;
}

/* A slice elsewhere needs its third axis to keep its place. */
static bool lies_at_z_0(const nifti_2_header *header)
{
    if (header->sform_code > 0)
        return header->srow_z[0] == 0 && header->srow_z[1] == 0 && header->srow_z[3] == 0;
    return header->qform_code <= 0 || header->qoffset_z == 0;
}

/* NIfTI has no type for complex integers, and ITK reads no intent for colours. So the intent's name
 * tells such kinds. */
static vxg_component_kind kind_of_vectors(const nifti_2_header *header)
{
    char name[sizeof header->intent_name + 1] = "";
    memcpy(name, header->intent_name, sizeof header->intent_name);
    switch (header->intent_code) {
    case NIFTI_INTENT_SYMMATRIX:
        return VXG_KIND_SYMMETRIC_TENSOR;
    case NIFTI_INTENT_RGB_VECTOR:
    case NIFTI_INTENT_RGBA_VECTOR:
        return VXG_KIND_COLOUR;
    default:
        return kind_named(name) == VXG_KIND_SYMMETRIC_TENSOR ? VXG_KIND_VECTOR : kind_named(name);
    }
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
    int least = is_vector && lies_at_z_0(header) ? 2 : 3;
    while (info->dimension > least && info->size[info->dimension - 1] == 1)
        info->dimension--;
    if (is_vector && info->components > 1)
        return vxg_fail(VXG_ERROR_IO, "vectors of colours or complex numbers are no pixel type");
    if (is_vector) {
        info->components = header->dim[5];
        file->stored.plane_axes = VXG_AXES;
        file->stored.has_lower_triangles = header->intent_code == NIFTI_INTENT_SYMMATRIX;
        info->kind = kind_of_vectors(header);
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
    file->info.kind = kind_of_type(entry);

    double slope = header->scl_slope, shift = isfinite(header->scl_inter) ? header->scl_inter : 0;
    bool is_colour = file->info.kind == VXG_KIND_COLOUR;
    if (isfinite(slope) && slope != 0 && (slope != 1 || shift != 0) && !is_colour) {
        file->stored.rescaling = (rescaling){slope, shift};
        file->info.type = file->info.type == VXG_F64 ? VXG_F64 : VXG_F32;
    }
    return VXG_OK;
}

static nifti_dmat44 sform_of(const nifti_2_header *header)
{
    nifti_dmat44 form = {.m[3][3] = 1};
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

static double column_product(const vxg_info *info, int a, int b)
{
    double sum = 0;
    for (int row = 0; row < VXG_AXES; row++)
        sum += info->direction[row][a] * info->direction[row][b];
    return sum;
}

static bool has_right_angles(const vxg_info *info)
{
    for (int axis = 0; axis < 3 && axis < info->dimension; axis++)
        for (int other = 0; other < axis; other++)
            if (fabs(column_product(info, axis, other)) > 1e-4)
                return false;
    return true;
}

static double millimetres_of(const nifti_2_header *header)
{
    int space = XYZT_TO_SPACE(header->xyzt_units);
    return space == NIFTI_UNITS_METER ? 1e3 : space == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

/* As in ITK, pixdim gives the spacing. But it belongs with the qform, so it cannot tell of a
 * sheared sform, which keeps its own scale unless that is the same but for rounding. */
static void read_geometry(vxg_info *info, const nifti_2_header *header)
{
    bool uses_sform = prefers_sform(header), has_own_scale = false;
    if (uses_sform || header->qform_code > 0) {
        apply_form(info, uses_sform ? sform_of(header) : qform_of(header));
        has_own_scale = uses_sform && !has_right_angles(info);
        grid_mirror(info, true, true);
        fit_directions_to_plane(info);
    }
    int time = XYZT_TO_TIME(header->xyzt_units);
    double millimetres = millimetres_of(header);
    double seconds = time == NIFTI_UNITS_MSEC ? 1e-3 : time == NIFTI_UNITS_USEC ? 1e-6 : 1;
    info->origin[3] = isfinite(header->toffset) ? header->toffset : 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        double given = header->pixdim[axis + 1], scale = axis < 3 ? millimetres : seconds;
        bool is_overruled =
            has_own_scale && axis < 3 && fabs(given / info->spacing[axis] - 1) > 1e-6;
        if (isfinite(given) && given != 0 && !is_overruled)
            info->spacing[axis] = given;
        info->spacing[axis] *= scale;
        info->origin[axis] *= scale;
    }
    grid_turn_negative_axes(info);
}

/* From the indices of the first three axes to RAS. */
static nifti_dmat44 form_of_grid(const vxg_info *info)
{
    nifti_dmat44 form = {.m[3][3] = 1};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            double value = row == column;
            if (row < info->dimension && column == 3)
                value = info->origin[row];
            else if (row < info->dimension && column < info->dimension)
                value = info->direction[row][column] * info->spacing[column];
            form.m[row][column] = row < 2 ? 0 - value : value;
        }
    return form;
}

/* In millimetres. */
static nifti_dmat44 form_of_header(const nifti_2_header *header, form_kind kind)
{
    nifti_dmat44 form = kind == SFORM ? sform_of(header) : qform_of(header);
    for (int column = 0; column < 4; column++) {
        double step = header->pixdim[column + 1];
        bool has_step = kind == QFORM && column < 3 && isfinite(step) && step != 0;
        for (int row = 0; row < 3; row++)
            form.m[row][column] *= millimetres_of(header) * (has_step ? step : 1);
    }
    return form;
}

/* A quaternion of float32 holds some directions no better than this. */
static bool is_same_form(nifti_dmat44 grid, nifti_dmat44 other)
{
    double finest = INFINITY;
    for (int column = 0; column < 4; column++) {
        double step = hypot(hypot(grid.m[0][column], grid.m[1][column]), grid.m[2][column]);
        for (int row = 0; row < 3; row++)
            if (!(fabs(grid.m[row][column] - other.m[row][column]) <=
                  1e-3 * (column < 3 ? step : finest)))
                return false;
        finest = fmin(finest, step);
    }
    return true;
}

static vxg_status note_form(const nifti_2_header *header, form_kind kind, const vxg_info *info,
                            vxg_metadata **metadata)
{
    nifti_dmat44 grid = form_of_grid(info), form = form_of_header(header, kind);
    if ((kind == SFORM ? header->sform_code : header->qform_code) <= 0 || is_same_form(grid, form))
        return VXG_OK;
    nifti_dmat44 map = nifti_dmat44_mul(form, nifti_dmat44_inverse(grid));
    text rows = {0};
    for (int row = 0; row < 3; row++)
        add_reals(&rows, 4, map.m[row]);
    vxg_status status = text_status(&rows);
    if (status == VXG_OK)
        status = vxg_metadata_set(metadata, FORM_KEYS[kind], skip_blanks(text_string(&rows)));
    text_free(&rows);
    return status;
}

static vxg_status note_metadata(vxg_file *file, nifti_2_header header,
                                const vxg_metadata *extensions)
{
    vxg_info info;
    if (info_accept(&info, &file->info) != VXG_OK)
        return VXG_OK; /* the caller refuses it */
    nifti_2_header usual = describe(&info);
    if (is_analyze(&header))
        usual.qform_code = usual.sform_code = 0;
    TRY(nifti_note_fields(&header, &usual, &file->metadata));
    for (form_kind kind = QFORM; kind < FORM_KINDS; kind++)
        TRY(note_form(&header, kind, &info, &file->metadata));
    return extensions ? vxg_metadata_copy(&file->metadata, extensions, "*") : VXG_OK;
}

static vxg_status interpret(vxg_file *file, vxg_metadata **extensions)
{
    bool is_single = is_single_file(file->path), is_gzip = false;
    char *path = is_single ? path_printf("%s", file->path) : find_member(file->path, "hdr");
    nifti_2_header header = {0};
    vxg_status status = path ? file_watch(file, path) : vxg_last_status();
    if (status == VXG_OK)
        status = load_header(&file->stored, path, &header, extensions);
    free(path);
    TRY(status);
    TRY(read_type(file, &header));
    TRY(read_sizes(file, &header));
    read_geometry(&file->info, &header);
    TRY(note_metadata(file, header, *extensions));
    ((nifti_state *)file->state)->holds_displacements = holds_displacements(&header, &file->info);

    stored_voxels *stored = &file->stored;
    TRY(is_single ? stored_add_file(stored, file->path)
                  : path_list_take(&stored->paths, find_member(file->path, "img")));
    TRY(sniff_gzip(stored->paths.items[0], &is_gzip));
    is_gzip &= is_single || ends_with(stored->paths.items[0], ".gz");
    stored->encoding = is_gzip ? STORED_DEFLATED : STORED_RAW;
    return VXG_OK;
}

static vxg_status open_nifti(vxg_file *file)
{
    vxg_metadata *extensions = NULL;
    vxg_status status = interpret(file, &extensions);
    vxg_metadata_unref(extensions);
    return status;
}

static vxg_status read_nifti(vxg_file *file, int64_t first, int64_t count, void *voxels)
{
    TRY(stored_read_slices(&file->stored, &file->info, first, count, voxels));
    if (!((const nifti_state *)file->state)->holds_displacements)
        return VXG_OK;
    /* Displacements are in RAS too. */
    size_t size = vxg_type_size(file->info.type);
    int64_t vectors = count * (int64_t)(file_slice_bytes(file) / size / 3);
    negate_samples(voxels, file->info.type, vectors, 3);
    negate_samples((char *)voxels + size, file->info.type, vectors, 3);
    return VXG_OK;
}

/* ---- Writing ---- */

/* An error below this part of a voxel is rounding. */
static const double NEGLIGIBLE = 0.1;

static double finest_spacing(const vxg_info *info)
{
    double finest = info->spacing[0];
    for (int axis = 1; axis < info->dimension && axis < 3; axis++)
        finest = fmin(finest, info->spacing[axis]);
    return finest;
}

static bool is_sheared(const vxg_info *info)
{
    for (int axis = 0; axis < 3; axis++) {
        double length = (double)(info->size[axis] - 1) * info->spacing[axis];
        for (int other = 0; other < 3; other++)
            if (other != axis && fabs(column_product(info, axis, other)) * length >
                                     NEGLIGIBLE * finest_spacing(info))
                return true;
    }
    return false;
}

/* Version 1 has 15 bits for a size, and float32 for the grid. */
static bool fits_version_1(const vxg_info *info)
{
    bool fits = info->components <= INT16_MAX;
    for (int axis = 0; axis < info->dimension; axis++) {
        double origin = info->origin[axis], spacing = info->spacing[axis];
        double voxel = axis < 3 ? finest_spacing(info) : spacing;
        fits &= info->size[axis] <= INT16_MAX && spacing >= FLT_MIN && spacing <= FLT_MAX &&
                fabs(origin) <= FLT_MAX && fabs((float)origin - origin) <= NEGLIGIBLE * voxel;
    }
    return fits;
}

static void set_sform(nifti_2_header *header, nifti_dmat44 form)
{
    for (int column = 0; column < 4; column++) {
        header->srow_x[column] = form.m[0][column];
        header->srow_y[column] = form.m[1][column];
        header->srow_z[column] = form.m[2][column];
    }
}

/* `steps` gets the lengths of the form's columns. */
static void set_qform(nifti_2_header *header, nifti_dmat44 form, double steps[3])
{
    nifti_dmat44_to_quatern(form, &header->quatern_b, &header->quatern_c, &header->quatern_d,
                            &header->qoffset_x, &header->qoffset_y, &header->qoffset_z, &steps[0],
                            &steps[1], &steps[2], &header->pixdim[0]);
}

static void describe_geometry(const vxg_info *info, nifti_2_header *header)
{
    set_sform(header, form_of_grid(info));
    set_qform(header, form_of_grid(info), (double[3]){0});
    header->toffset = info->origin[3];
    header->sform_code = NIFTI_XFORM_SCANNER_ANAT;
    /* A qform cannot be sheared, and ITK would take it without a word. */
    header->qform_code = is_sheared(info) ? NIFTI_XFORM_UNKNOWN : NIFTI_XFORM_SCANNER_ANAT;
    header->xyzt_units = NIFTI_UNITS_MM | NIFTI_UNITS_SEC;
}

/* The entry for complex numbers or colours if there is one, and else that for one component. */
static int type_of_whole_voxel(const vxg_info *info)
{
    int found = 0;
    for (int entry = 0; TYPES[entry].code; entry++)
        if (TYPES[entry].type == info->type &&
            (TYPES[entry].components == 1 ||
             (TYPES[entry].components == info->components && kind_of_type(entry) == info->kind)))
            found = entry;
    return found;
}

static nifti_2_header describe(const vxg_info *info)
{
    nifti_2_header header = {.sizeof_hdr = sizeof header, .scl_slope = 1};
    for (int axis = 0; axis < 7; axis++) {
        header.dim[axis + 1] = axis < VXG_AXES ? info->size[axis] : 1;
        header.pixdim[axis + 1] =
            axis < VXG_AXES ? info->spacing[axis] * sqrt(column_product(info, axis, axis)) : 1;
    }
    int entry = type_of_whole_voxel(info);
    bool is_vector = info->components > TYPES[entry].components;
    header.dim[0] = is_vector ? 5 : info->dimension;
    header.dim[5] = is_vector ? info->components : 1;
    header.intent_code = is_vector ? NIFTI_INTENT_VECTOR : NIFTI_INTENT_NONE;
    if (info->kind == VXG_KIND_SYMMETRIC_TENSOR) {
        header.intent_code = NIFTI_INTENT_SYMMATRIX;
        header.intent_p1 = tensor_rows(info);
    } else if (is_vector && info->kind) {
        snprintf(header.intent_name, sizeof header.intent_name, "%s", vxg_kind_name(info->kind));
    }
    header.datatype = (int16_t)TYPES[entry].code;
    header.bitpix = (int16_t)(8 * TYPES[entry].components * (int)vxg_type_size(info->type));
    describe_geometry(info, &header);
    return header;
}

static vxg_status apply_form_key(const write_request *request, form_kind kind,
                                 nifti_2_header *header)
{
    const char *rows = vxg_metadata_get(request->metadata, FORM_KEYS[kind]);
    if (!rows) {
        if (kind == QFORM && is_sheared(&request->info))
            header->qform_code = NIFTI_XFORM_UNKNOWN;
        return VXG_OK;
    }
    double values[12];
    if (parse_reals(FORM_KEYS[kind], rows, 12, values) != VXG_OK)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the key %s should be 12 numbers, but is \"%.200s\"",
                        FORM_KEYS[kind], rows);
    nifti_dmat44 map = {.m[3][3] = 1};
    memcpy(map.m, values, sizeof values);
    nifti_dmat44 form = nifti_dmat44_mul(map, form_of_grid(&request->info));
    double steps[3] = {0};
    if (kind == SFORM) {
        set_sform(header, form);
    } else {
        set_qform(header, form, steps);
        for (int axis = 0; axis < 3; axis++)
            header->pixdim[axis + 1] = steps[axis];
    }
    return VXG_OK;
}

/* The grid and the kind that a reader would find. */
static vxg_info read_back(const nifti_2_header *header)
{
    vxg_file file = {0};
    if (read_sizes(&file, header) == VXG_OK)
        read_geometry(&file.info, header);
    if (!vxg_kind_fits(file.info.kind, file.info.components))
        file.info.kind = VXG_KIND_VECTOR;
    return file.info;
}

/* The metadata may be another image's. It never moves a voxel, nor makes components another kind.
 */
static vxg_status describe_request(const write_request *request, nifti_2_header *header)
{
    const nifti_2_header usual = *header = describe(&request->info);
    if (!request->metadata)
        return VXG_OK;
    TRY(nifti_apply_fields(request->metadata, header));
    for (form_kind kind = QFORM; kind < FORM_KINDS; kind++)
        TRY(apply_form_key(request, kind, header));
    vxg_info wanted = read_back(&usual), found = read_back(header);
    if (found.dimension != wanted.dimension ||
        !is_same_form(form_of_grid(&wanted), form_of_grid(&found))) {
        memcpy(header->pixdim, usual.pixdim, sizeof usual.pixdim);
        describe_geometry(&request->info, header);
    }
    if (found.kind != wanted.kind) {
        header->intent_code = usual.intent_code;
        header->intent_p1 = usual.intent_p1;
        memcpy(header->intent_name, usual.intent_name, sizeof usual.intent_name);
    }
    return VXG_OK;
}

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
    text extensions = {0};
    vxg_status status = nifti_add_extensions(&extensions, request->metadata);
    text_free(&extensions);
    return status;
}

static output_packing packing_of(const char *path)
{
    return ends_with(path, ".gz") ? OUTPUT_GZIP : OUTPUT_PLAIN;
}

/* ITK compresses NIfTI harder than its other formats, and these levels keep masks as small. Where
 * rows are much longer than the longest repeat that deflate has, a deep search finds little. */
static deflate_levels levels_of(const write_request *request)
{
    return (deflate_levels){request->levels.level, .other_masks = 8,
                            .plain_masks = request->info.size[0] >= 512 ? 6 : 8};
}

/* Version 1, which every program reads, unless the image needs version 2. */
static vxg_status write_fields(output *to, const write_request *request, size_t extension_bytes)
{
    nifti_2_header header;
    TRY(describe_request(request, &header));
    bool is_single = is_single_file(request->path);
    TRY(output_pack(to, packing_of(request->path), levels_of(request)));
    if (fits_version_1(&request->info)) {
        nifti_1_header old = {.sizeof_hdr = sizeof old, .regular = 'r'};
        COPY_FIELDS(&old, &header);
        old.vox_offset = is_single ? (float)(sizeof old + extension_bytes) : 0;
        memcpy(old.magic, is_single ? "n+1" : "ni1", sizeof old.magic);
        return output_write(to, &old, sizeof old);
    }
    header.vox_offset = is_single ? (int64_t)(sizeof header + extension_bytes) : 0;
    memcpy(header.magic, is_single ? "n+2\0\r\n\x1a\n" : "ni2\0\r\n\x1a\n", sizeof header.magic);
    return output_write(to, &header, sizeof header);
}

static vxg_status write_header(output *to, const write_request *request, const char *data_name,
                               int64_t data_bytes)
{
    (void)data_name, (void)data_bytes;
    text extensions = {0};
    vxg_status status = nifti_add_extensions(&extensions, request->metadata);
    if (status == VXG_OK)
        status = write_fields(to, request, extensions.length);
    if (status == VXG_OK)
        status = output_write(to, extensions.characters, extensions.length);
    text_free(&extensions);
    return status;
}

/* ---- Pairs. The format fixes their names, so a file that is in the way is an error. ---- */

static const char *other_extension(const char *path)
{
    return names_header(path) ? "img" : "hdr";
}

/* Gives the other member as readers will find it, whether they come by a link or not. */
static vxg_status choose_other_member(const char *path, const char *real, char **other)
{
    bool is_gzip = ends_with(path, ".gz"), is_same = true;
    char *near = member_of_pair(path, other_extension(path), is_gzip);
    char *far = member_of_pair(real, other_extension(path), is_gzip);
    vxg_status status = near && far ? VXG_OK : VXG_ERROR_MEMORY;
    bool is_near = status == VXG_OK && path_exists(near);
    if (is_near && path_exists(far))
        status = path_compare_places(near, far, &is_same);
    if (status == VXG_OK && !is_same)
        status = vxg_fail(VXG_ERROR_IO,
                          "it is a link, and belongs with both '%s' and '%s': one pair would break",
                          near, far);
    *other = is_near ? near : far;
    free(is_near ? far : near);
    return status;
}

/* An empty header is the guard that a commit puts there. */
static vxg_status check_is_header(const char *path, bool *is_header)
{
    struct stat facts;
    *is_header = stat(path, &facts) == 0 && facts.st_size == 0;
    if (*is_header || !path_is_regular(path))
        return VXG_OK;
    vxg_status status = load_header(&(stored_voxels){0}, path, &(nifti_2_header){0}, NULL);
    *is_header = status == VXG_OK;
    return status == VXG_ERROR_MEMORY ? status : VXG_OK;
}

static vxg_status refuse_stranger(const char *path)
{
    return vxg_fail(VXG_ERROR_IO,
                    "'%s' is in the way, and is no part of an earlier pair of this name: remove "
                    "it, choose another name, or write .nii",
                    path);
}

/* Readers pair a lone a.img.gz with a.hdr, and a lone a.img with a.hdr.gz. */
static vxg_status check_other_packing(const char *real)
{
    char *header = member_of_pair(real, "hdr", !ends_with(real, ".gz"));
    char *data = member_of_pair(real, "img", !ends_with(real, ".gz"));
    vxg_status status = header && data ? VXG_OK : VXG_ERROR_MEMORY;
    if (status == VXG_OK && path_exists(header) != path_exists(data))
        status = refuse_stranger(path_exists(header) ? header : data);
    free(data);
    free(header);
    return status;
}

static vxg_status lay_out_pair(const char *path, const char *real, file_layout *layout)
{
    char **named = names_header(path) ? &layout->header_path : &layout->data_path;
    char **other = names_header(path) ? &layout->data_path : &layout->header_path;
    if (!(*named = path_printf("%s", path)))
        return VXG_ERROR_MEMORY;
    TRY(choose_other_member(path, real, other));
    TRY(check_other_packing(real));
    if (!path_exists(*other))
        return VXG_OK;
    bool is_header = false;
    TRY(check_is_header(layout->header_path, &is_header));
    return is_header ? VXG_OK : refuse_stranger(*other);
}

static vxg_status lay_out(const write_request *request, file_layout *layout)
{
    nifti_2_header header;
    TRY(describe_request(request, &header));
    layout->mirrors_vectors = holds_displacements(&header, &request->info);
    layout->write_header = write_header;
    layout->packing = packing_of(request->path);
    layout->is_planar = TYPES[type_of_whole_voxel(&request->info)].components == 1;
    layout->levels = levels_of(request);
    if (is_single_file(request->path))
        return VXG_OK;
    char *real = follow_member(request->path);
    vxg_status status = real ? lay_out_pair(request->path, real, layout) : vxg_last_status();
    free(real);
    return status;
}

const file_format nifti_format = {
    .open = open_nifti,
    .read = read_nifti,
    .state_size = sizeof(nifti_state),
    .check_write = check_nifti,
    .lay_out = lay_out,
};
