#include "io/dicom/encoding.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/info.h"
#include "core/number.h"
#include "core/region.h"

#include <math.h>
#include <stdlib.h>

/* A plane is in the place of a reference's slice up to this part of its step, and millimetres. */
static const double RELATIVE_SLACK = 0.25, ABSOLUTE_SLACK = 0.2;

vxg_status encoding_load_plane(encoding *self, int64_t plane)
{
    vxg_type type = self->request->info.type;
    size_t bytes = (size_t)self->samples * vxg_type_size(type);
    TRY(output_read_at(self->voxels, plane * (int64_t)bytes, self->raw, bytes));
    convert_samples(VXG_F64, self->values, type, self->raw, self->samples);
    return VXG_OK;
}

/* ---- Planes ---- */

static const dicom_slice *find_source(const encoding *self, const dicom_plane *plane)
{
    const dicom_stack *stack = self->reference;
    if (!stack || stack->form != STACK_PLAIN)
        return NULL;
    const vxg_info *own = &self->request->info, *theirs = &stack->info;
    double normal[3], leaning[2] = {0};
    for (int row = 0; row < 3; row++) {
        const double *next = theirs->direction[(row + 1) % 3],
                     *last = theirs->direction[(row + 2) % 3];
        normal[row] = next[0] * last[1] - last[0] * next[1];
        for (int axis = 0; axis < 2; axis++)
            leaning[axis] += normal[row] * own->direction[row][axis];
    }
    if (hypot(leaning[0], leaning[1]) > 1e-3)
        return NULL;
    const dicom_slice *slices =
        stack->slices.items + (theirs->size[3] == own->size[3] ? plane->volume : 0) * stack->places;
    /* Slices without places share one position, and lie where the reader has put them. */
    bool is_counted = slice_distance(slices, slices + stack->places - 1) == 0;
    for (int64_t i = 0; i < stack->places; i++) {
        double apart = is_counted ? -(double)i * theirs->spacing[2] : 0;
        for (int row = 0; row < 3; row++)
            apart += normal[row] * (plane->position[row] - slices[i].frame->position[row]);
        if (fabs(apart) <= fmin(RELATIVE_SLACK * theirs->spacing[2], ABSOLUTE_SLACK))
            return &slices[i];
    }
    return NULL;
}

vxg_status encoding_add_plane(encoding *self, int64_t plane, int label)
{
    const vxg_info *info = &self->request->info;
    dicom_plane added = {
        .slice = plane % info->size[2], .volume = plane / info->size[2], .label = label};
    for (int row = 0; row < 3; row++)
        added.position[row] =
            info->origin[row] + (double)added.slice * info->spacing[2] * info->direction[row][2];
    const dicom_slice *source = find_source(self, &added);
    if (source) {
        added.source_path = source->member->path;
        added.source = &source->member->header;
        added.source_frame =
            added.source->frames > 1 && !added.source->is_mosaic ? source->index + 1 : 0;
    }
    return LIST_ADD(self->planes, added);
}

/* ---- Values ---- */

/* Whole numbers stay exact if they span 16 bits. All slices get one slope and intercept. */
static vxg_status choose_storage(encoding *self, int64_t planes)
{
    vxg_type type = self->request->info.type;
    dicom_encoding *shown = &self->shown;
    shown->stored_type = type == VXG_I8 ? VXG_I16 : type;
    if (vxg_type_size(type) <= 2)
        return VXG_OK;
    double least = INFINITY, most = -INFINITY;
    bool is_whole = true;
    for (int64_t plane = 0; plane < planes; plane++) {
        TRY(encoding_load_plane(self, plane));
        for (int64_t i = 0; i < self->samples; i++) {
            double value = self->values[i];
            if (!(fabs(value) < 1e300))
                return vxg_fail(VXG_ERROR_MISMATCH, "DICOM cannot hold the value %s",
                                number_format(value).text);
            least = value < least ? value : least;
            most = value > most ? value : most;
            is_whole &= fabs(value) <= INT32_MAX && value == (double)(int64_t)value;
        }
    }
    bool is_exact = is_whole && most - least <= UINT16_MAX;
    if (!is_exact && !self->request->options.quantize)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the values run from %s to %s, and DICOM holds 16 bits: quantize=true "
                        "rounds them",
                        number_format(least).text, number_format(most).text);
    shown->stored_type = is_exact && least >= INT16_MIN && most <= INT16_MAX ? VXG_I16 : VXG_U16;
    /* PET wants no intercept, and that costs at most one bit. */
    bool starts_at_zero = is_exact
                              ? shown->stored_type == VXG_I16 || (least >= 0 && most <= UINT16_MAX)
                              : least >= 0 && least <= most - least;
    shown->intercept = starts_at_zero ? 0 : least;
    if (!is_exact && (most - shown->intercept) / UINT16_MAX > 0)
        shown->slope = (most - shown->intercept) / UINT16_MAX;
    return VXG_OK;
}

static vxg_status write_plane(encoding *self, int64_t plane, vxg_type stored, output *to)
{
    TRY(encoding_load_plane(self, plane));
    const dicom_encoding *shown = &self->shown;
    for (int64_t i = 0;
         (shown->slope != 1 || shown->intercept != 0 || self->request->options.quantize) &&
         i < self->samples;
         i++)
        self->values[i] = round((self->values[i] - shown->intercept) / shown->slope);
    convert_samples(stored, self->raw, VXG_F64, self->values, self->samples);
    if (HOST_IS_BIG_ENDIAN)
        swap_bytes(self->raw, vxg_type_size(stored), self->samples);
    return output_write(to, self->raw, (size_t)self->samples * vxg_type_size(stored));
}

vxg_status encoding_write_pixels(encoding *self, int64_t file, vxg_type stored, output *to)
{
    const vxg_info *info = &self->request->info;
    dicom_content content = self->shown.content;
    int64_t frames = content == DICOM_PICTURE ? 1 : self->planes.count;
    int64_t bytes = content == DICOM_BINARY_SEGMENTS
                        ? divide_up(frames * info->size[0] * info->size[1], 8)
                        : frames * self->samples * (int64_t)vxg_type_size(stored);
    int64_t padded = bytes + bytes % 2;
    if (padded >= UINT32_MAX)
        return vxg_fail(VXG_ERROR_MISMATCH, "a DICOM file holds less than 4 GiB of pixels");
    unsigned char start[12] = {0xe0, 0x7f, 0x10, 0, 'O', stored == VXG_U8 ? 'B' : 'W'};
    for (int i = 0; i < 4; i++)
        start[8 + i] = (unsigned char)(padded >> 8 * i);
    TRY(output_write(to, start, sizeof start));
    if (content == DICOM_BINARY_SEGMENTS)
        TRY(encoding_write_bits(self, to));
    else
        for (int64_t frame = 0; frame < frames; frame++)
            TRY(write_plane(self, file + frame, stored, to));
    return padded > bytes ? output_write(to, "", 1) : VXG_OK;
}

/* ---- The whole ---- */

static vxg_status list_tags(encoding *self)
{
    const vxg_metadata *metadata = self->request->options.metadata;
    for (int i = 0; i < vxg_metadata_count(metadata); i++) {
        TRY(LIST_ADD(self->tags, vxg_metadata_key(metadata, i)));
        TRY(LIST_ADD(self->tags, vxg_metadata_value(metadata, i)));
    }
    return LIST_ADD(self->tags, NULL);
}

vxg_status encoding_make(encoding *self)
{
    const vxg_info *info = &self->request->info;
    const vxg_write_options *options = &self->request->options;
    self->samples = info->size[0] * info->size[1] * info->components;
    self->raw =
        malloc((size_t)self->samples * (size_t)max_i64((int64_t)vxg_type_size(info->type), 2));
    self->values = malloc((size_t)self->samples * sizeof *self->values);
    if (!self->raw || !self->values)
        return error_no_memory();
    TRY(list_tags(self));
    self->shown = (dicom_encoding){
        .info = info,
        .slope = 1,
        .reference = self->reference ? self->reference->slices.items->member->path : NULL,
        .tags = self->tags.items,
        .description = options->description};
    if (options->segmentation) {
        TRY(encoding_find_segments(self));
    } else {
        TRY(choose_storage(self, info->size[2] * info->size[3]));
        for (int64_t plane = 0; plane < info->size[2] * info->size[3]; plane++)
            TRY(encoding_add_plane(self, plane, 0));
    }
    self->shown.planes = self->planes.items;
    self->shown.plane_count = self->planes.count;
    return VXG_OK;
}

void encoding_free(encoding *self)
{
    free(self->planes.items);
    free(self->segments.items);
    free(self->sources.items);
    free(self->tags.items);
    free(self->raw);
    free(self->values);
}
