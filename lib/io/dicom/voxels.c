#include "io/dicom/voxels.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/info.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/dicom/isolation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What one thread decodes with, and the frames of the member that it decoded last. */
struct member_decoder {
    const dicom_member *decoded;
    char *samples;
    uint8_t *unpacked; /* a frame of bits, as 0 and 255 */
    isolated_decoder child;
};

static int64_t frame_samples(const dicom_header *header)
{
    return header->columns * header->rows * header->components;
}

static size_t member_bytes(const dicom_member *member)
{
    size_t samples = (size_t)(frame_samples(&member->header) * member->header.frames);
    return member->header.has_bits ? (samples + 7) / 8
                                   : samples * vxg_type_size(member->header.type);
}

static size_t plane_bytes(const vxg_info *info)
{
    return (size_t)(info->size[0] * info->size[1]) * info_voxel_bytes(info);
}

/* ---- Frames ---- */

static void forget_decoded(member_decoder *self)
{
    free(self->samples);
    free(self->unpacked);
    self->samples = NULL;
    self->unpacked = NULL;
    self->decoded = NULL;
}

static vxg_status decode_member(member_decoder *self, const dicom_module *module,
                                const dicom_member *owner)
{
    if (self->decoded == owner)
        return VXG_OK;
    forget_decoded(self);
    dicom_outline outline;
    TRY(dicom_outline_file(owner->path, &outline)); /* it may have been rewritten */
    size_t bytes = member_bytes(owner);
    if (!(self->samples = malloc(bytes)) ||
        (owner->header.has_bits &&
         !(self->unpacked = malloc((size_t)frame_samples(&owner->header)))))
        return error_no_memory();
    char message[DICOM_MESSAGE];
    if (outline.is_compressed)
        TRY(isolated_decode(&self->child, module, owner->path, (size_t)outline.end, self->samples,
                            bytes));
    else if (!module->decode(owner->path, (size_t)outline.end, self->samples, bytes, message))
        return vxg_fail(VXG_ERROR_IO, "%s", message);
    self->decoded = owner;
    return VXG_OK;
}

/* Lends the stored samples until the worker's next frame. NULL, with a message, if it fails. */
static const void *decode_frame(const dicom_volume *self, int worker, const dicom_slice *slice)
{
    member_decoder *decoder = &self->decoders.items[worker];
    const dicom_header *header = &slice->member->header;
    if (decode_member(decoder, self->module, slice->member) != VXG_OK) {
        blame_file(slice->member->path);
        return NULL;
    }
    int64_t count = frame_samples(header), first = slice->index * count;
    if (!header->has_bits)
        return decoder->samples + (size_t)first * vxg_type_size(header->type);
    const uint8_t *bits = (const uint8_t *)decoder->samples;
    for (int64_t i = 0; i < count; i++)
        decoder->unpacked[i] = bits[(first + i) / 8] >> (first + i) % 8 & 1 ? UINT8_MAX : 0;
    return decoder->unpacked;
}

static vxg_status read_frame(const dicom_volume *self, int worker, const dicom_slice *slice,
                             vxg_type type, void *to)
{
    const void *stored = decode_frame(self, worker, slice);
    if (!stored)
        return vxg_last_status();
    const dicom_header *header = &slice->member->header;
    rescale_samples(to, type, stored, header->type, frame_samples(header),
                    (rescaling){slice->frame->slope, slice->frame->intercept});
    return VXG_OK;
}

static vxg_status need_decoders(dicom_volume *self, int count)
{
    while (self->decoders.count < count)
        TRY(LIST_ADD(self->decoders, (member_decoder){0}));
    return VXG_OK;
}

static void stop_decoders(dicom_volume *self, bool forgets)
{
    for (int i = 0; i < self->decoders.count; i++) {
        isolated_stop(&self->decoders.items[i].child);
        if (forgets)
            forget_decoded(&self->decoders.items[i]);
    }
}

/* ---- A plane for each slice ---- */

/* A file is decoded whole, so one task takes all the slices that are wanted of it. */
typedef struct slice_run {
    const dicom_volume *volume;
    const dicom_slice *first, **by_file;
    int64_t count;
    char *voxels;
} slice_run;

static int compare_files(const void *first, const void *second)
{
    const dicom_slice *a = *(const dicom_slice *const *)first,
                      *b = *(const dicom_slice *const *)second;
    return a->member != b->member ? (a->member > b->member) - (a->member < b->member)
                                  : (a > b) - (a < b);
}

static vxg_status read_file(void *data, int64_t task, int worker)
{
    const slice_run *run = data;
    const vxg_info *info = &run->volume->stack.info;
    const dicom_member *member = run->by_file[task]->member;
    if (task > 0 && run->by_file[task - 1]->member == member)
        return VXG_OK;
    for (; task < run->count && run->by_file[task]->member == member; task++)
        TRY(read_frame(run->volume, worker, run->by_file[task], info->type,
                       run->voxels +
                           (size_t)(run->by_file[task] - run->first) * plane_bytes(info)));
    return VXG_OK;
}

static vxg_status read_plain(dicom_volume *self, int64_t first, int64_t count, void *voxels)
{
    enum { LEAST_FILES = 2, COPIES = 4 }; /* GDCM holds the file, its pixels and their conversion */
    slice_run run = {self, self->stack.slices.items + first, .count = count, .voxels = voxels};
    if (!(run.by_file = malloc((size_t)count * sizeof *run.by_file)))
        return error_no_memory();
    int64_t files = 0, largest = 0;
    for (int64_t i = 0; i < count; i++)
        run.by_file[i] = run.first + i;
    if (run.first->member->header.frames > 1)
        qsort(run.by_file, (size_t)count, sizeof *run.by_file, compare_files);
    for (int64_t i = 0; i < count; i++) {
        files += i == 0 || run.by_file[i]->member != run.by_file[i - 1]->member;
        largest = max_i64(largest, (int64_t)member_bytes(run.by_file[i]->member));
    }
    int workers = tasks_workers(files / LEAST_FILES, COPIES * largest);
    vxg_status status = need_decoders(self, workers);
    if (status == VXG_OK)
        status = tasks_run(workers, count, (task_steps){.first = read_file}, &run);
    free(run.by_file);
    return status;
}

/* ---- Planes between slices ---- */

typedef struct blend {
    const dicom_volume *volume;
    int64_t first, samples;
    char *voxels;
    /* Even places go into the first of these, and odd ones into the second. */
    const dicom_slice *held[2];
    double *values[2], *mixed;
} blend;

static vxg_status blend_plane(void *data, int64_t task, int worker)
{
    blend *self = data;
    const dicom_stack *stack = &self->volume->stack;
    const vxg_info *info = &stack->info;
    int64_t plane = self->first + task, before = 0;
    const dicom_slice *slices = stack->slices.items + plane / info->size[2] * stack->places;
    double depth = slices->depth + (double)(plane % info->size[2]) * stack->depth_step;
    while (before + 2 < stack->places && (depth - slices[before + 1].depth) * stack->depth_step > 0)
        before++;
    for (int64_t place = before; place < before + 2; place++)
        if (self->held[place % 2] != &slices[place]) {
            TRY(read_frame(self->volume, worker, &slices[place], VXG_F64, self->values[place % 2]));
            self->held[place % 2] = &slices[place];
        }
    double weight =
        (depth - slices[before].depth) / (slices[before + 1].depth - slices[before].depth);
    const double *a = self->values[before % 2], *b = self->values[(before + 1) % 2];
    bool rounds = vxg_type_is_integer(info->type);
    for (int64_t i = 0; i < self->samples; i++) {
        /* A plane on a slice is that slice, whatever its neighbour holds. */
        double value = weight < 1e-6       ? a[i]
                       : weight > 1 - 1e-6 ? b[i]
                                           : a[i] + weight * (b[i] - a[i]);
        self->mixed[i] = rounds ? round(value) : value;
    }
    convert_samples(info->type, self->voxels + (size_t)task * plane_bytes(info), VXG_F64,
                    self->mixed, self->samples);
    return VXG_OK;
}

static vxg_status read_resampled(dicom_volume *self, int64_t first, int64_t count, void *voxels)
{
    int64_t samples = frame_samples(&self->stack.slices.items->member->header);
    double *values = malloc(3 * (size_t)samples * sizeof *values);
    if (!values)
        return error_no_memory();
    blend run = {self,
                 first,
                 samples,
                 voxels,
                 .values = {values, values + samples},
                 .mixed = values + 2 * samples};
    vxg_status status = tasks_run(1, count, (task_steps){.first = blend_plane}, &run);
    free(values);
    return status;
}

/* ---- Segments ---- */

static vxg_status paint_segment(const dicom_volume *self, const dicom_slice *slice, void *plane)
{
    const vxg_info *info = &self->stack.info;
    const dicom_header *header = &slice->member->header;
    if (header->content == DICOM_LABEL_MAP)
        return read_frame(self, 0, slice, info->type, plane);
    const uint8_t *mask = decode_frame(self, 0, slice);
    if (!mask)
        return vxg_last_status();
    bool has_components = info->components > 1;
    int64_t at = has_components ? slice->frame->segment : 0;
    for (int64_t i = 0; i < frame_samples(header); i++, at += info->components) {
        int value = header->content == DICOM_FRACTIONAL_SEGMENTS ? mask[i]
                    : has_components                             ? 1
                                                                 : slice->frame->label;
        if (mask[i] && info->type == VXG_U16)
            ((uint16_t *)plane)[at] = (uint16_t)value;
        else if (mask[i])
            ((uint8_t *)plane)[at] = (uint8_t)value;
    }
    return VXG_OK;
}

static vxg_status read_segments(dicom_volume *self, int64_t first, int64_t count, void *voxels)
{
    size_t bytes = plane_bytes(&self->stack.info);
    memset(voxels, 0, (size_t)count * bytes);
    for (int i = 0; i < self->stack.slices.count; i++) {
        const dicom_slice *slice = &self->stack.slices.items[i];
        if (slice->place >= first && slice->place < first + count)
            TRY(paint_segment(self, slice,
                              (char *)voxels + (size_t)(slice->place - first) * bytes));
    }
    return VXG_OK;
}

/* `taken` has room for a frame. */
static vxg_status find_overlap(dicom_volume *self, uint8_t *taken, bool *overlaps)
{
    const dicom_slice *slices = self->stack.slices.items;
    int64_t samples = frame_samples(&slices->member->header);
    for (int i = 0; i < self->stack.slices.count && !*overlaps; i++) {
        const uint8_t *mask = decode_frame(self, 0, &slices[i]);
        if (!mask)
            return vxg_last_status();
        if (i == 0 || slices[i].place != slices[i - 1].place)
            memset(taken, 0, (size_t)samples);
        for (int64_t at = 0; at < samples; at++) {
            *overlaps |= taken[at] && mask[at];
            taken[at] |= mask[at];
        }
    }
    return VXG_OK;
}

/* What a file says of overlaps is optional, and often wrong. */
static vxg_status part_overlapping_segments(dicom_volume *self, const dicom_header *header)
{
    uint8_t *taken = malloc((size_t)frame_samples(header));
    bool overlaps = false;
    vxg_status status = taken ? find_overlap(self, taken, &overlaps) : error_no_memory();
    free(taken);
    stop_decoders(self, true);
    if (overlaps) {
        self->stack.info.components = header->segments;
        self->stack.info.type = VXG_U8;
    }
    return status;
}

/* ---- The whole ---- */

vxg_status volume_open(dicom_volume *self, const dicom_survey *survey, int series,
                       const vxg_file_options *options)
{
    self->module = survey->module;
    TRY(need_decoders(self, 1));
    TRY(stack_series(&self->stack, survey, series, options));
    const dicom_header *header = series_header(survey, series);
    if (self->stack.form != STACK_SEGMENTS)
        return VXG_OK;
    const dicom_slice *slices = self->stack.slices.items;
    for (int i = 0; i < self->stack.slices.count; i++)
        if (slices[i].member->header.segments != header->segments ||
            (header->segments && slices[i].member->header.type != VXG_U8))
            return vxg_fail(VXG_ERROR_IO, "%s has segments of over 8 bits, or unlike the others",
                            slice_name(&slices[i]).text);
    if (header->content == DICOM_BINARY_SEGMENTS && self->stack.slices.count > self->stack.places)
        TRY(part_overlapping_segments(self, header));
    return VXG_OK;
}

vxg_status volume_read(dicom_volume *self, int64_t first, int64_t count, void *voxels)
{
    const dicom_stack *stack = &self->stack;
    TRY((stack->form == STACK_PLAIN       ? read_plain
         : stack->form == STACK_RESAMPLED ? read_resampled
                                          : read_segments)(self, first, count, voxels));
    if (first + count == stack->info.size[2] * stack->info.size[3])
        stop_decoders(self, true);
    return VXG_OK;
}

void volume_suspend(dicom_volume *self)
{
    stop_decoders(self, false);
}

void volume_free(dicom_volume *self)
{
    stop_decoders(self, true);
    free(self->decoders.items);
    free(self->stack.slices.items);
}
