/* The segments and frames of a new segmentation, from an image of labels. */
#include "core/error.h"
#include "core/number.h"
#include "io/dicom/encoding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LABELS = UINT16_MAX + 1 };

/* A value other than 0 that a component has in a slice. */
typedef struct sighting {
    int64_t component, value, slice;
} sighting;

typedef LIST(sighting) sighting_list;

static int compare_sightings(const void *first, const void *second)
{
    const sighting *a = first, *b = second;
    int64_t order = a->component != b->component ? a->component - b->component
                    : a->value != b->value       ? a->value - b->value
                                                 : a->slice - b->slice;
    return (order > 0) - (order < 0);
}

/* `last_seen` has room for each label, and starts zeroed. */
static vxg_status scan_slice(encoding *self, int64_t slice, int64_t *last_seen,
                             sighting_list *found)
{
    int64_t components = self->request->info.components;
    TRY(encoding_load_plane(self, slice));
    for (int64_t component = 0; component < components; component++) {
        int64_t turn = slice * components + component + 1;
        for (int64_t i = component; i < self->samples; i += components) {
            double value = self->values[i];
            if (value < 0 || value >= LABELS)
                return vxg_fail(VXG_ERROR_MISMATCH,
                                "a segmentation has labels from 0 to %d, not %s", LABELS - 1,
                                number_format(value).text);
            if (value != 0 && last_seen[(int)value] != turn)
                TRY(LIST_ADD(*found, (sighting){component, (int64_t)value, slice}));
            last_seen[(int)value] = turn;
        }
    }
    for (int64_t i = 0; components > 1 && i < self->samples; i += components) {
        int present = 0;
        for (int64_t component = 0; component < components; component++)
            present += self->values[i + component] != 0;
        self->shown.segments_overlap |= present > 1;
    }
    return VXG_OK;
}

static vxg_status scan(encoding *self, sighting_list *found)
{
    int64_t *last_seen = calloc(LABELS, sizeof *last_seen);
    vxg_status status = last_seen ? VXG_OK : error_no_memory();
    for (int64_t slice = 0; slice < self->request->info.size[2] && status == VXG_OK; slice++)
        status = scan_slice(self, slice, last_seen, found);
    free(last_seen);
    if (found->count > 1)
        qsort(found->items, (size_t)found->count, sizeof *found->items, compare_sightings);
    return status;
}

/* ---- Segments ---- */

static const char *slicer_entry(const vxg_metadata *metadata, int segment, const char *name)
{
    char key[48];
    snprintf(key, sizeof key, "Segment%d_%s", segment, name);
    return vxg_metadata_get(metadata, key);
}

/* By the keys of 3D Slicer, whose older files have a component for each segment and say neither. */
static const char *find_name(const vxg_metadata *metadata, segment_source source)
{
    for (int i = 0; slicer_entry(metadata, i, "Name"); i++) {
        const char *value = slicer_entry(metadata, i, "LabelValue");
        const char *layer = slicer_entry(metadata, i, "Layer");
        if ((value ? strtol(value, NULL, 10) : 1) == (long)source.value &&
            (layer   ? strtol(layer, NULL, 10)
             : value ? 0
                     : i) == source.component)
            return slicer_entry(metadata, i, "Name");
    }
    return NULL;
}

static vxg_status add_segment(encoding *self, int64_t label, int64_t component, int64_t value)
{
    if (label >= LABELS)
        return vxg_fail(VXG_ERROR_MISMATCH, "a segmentation has up to %d segments", LABELS - 1);
    segment_source source = {component, (double)value};
    TRY(LIST_ADD(self->sources, source));
    return LIST_ADD(
        self->segments,
        (dicom_segment){(int)label, find_name(self->request->options.metadata, source)});
}

static bool is_first_of_segment(const sighting_list *found, int i)
{
    const sighting *each = &found->items[i];
    return i == 0 || each[-1].component != each->component || each[-1].value != each->value;
}

static vxg_status lay_out_label_map(encoding *self, const sighting_list *found)
{
    TRY(add_segment(self, 0, 0, 0));
    for (int i = 0; i < found->count; i++) {
        int64_t value = found->items[i].value;
        if (is_first_of_segment(found, i))
            TRY(add_segment(self, value, 0, value));
        if (value > UINT8_MAX)
            self->shown.stored_type = VXG_U16;
    }
    for (int64_t slice = 0; slice < self->request->info.size[2]; slice++)
        TRY(encoding_add_plane(self, slice, 0));
    return VXG_OK;
}

/* Binary segments are numbered from 1 without gaps. So that labels and components keep their
 * numbers, those that the image lacks become empty segments. */
static vxg_status add_empty_segments(encoding *self, const sighting *before, int64_t component,
                                     int64_t value)
{
    if (self->request->info.components == 1) {
        while (self->segments.count + 1 < value)
            TRY(add_segment(self, self->segments.count + 1, 0, self->segments.count + 1));
    } else {
        for (int64_t empty = before ? before->component + 1 : 0; empty < component; empty++)
            TRY(add_segment(self, self->segments.count + 1, empty, 1));
    }
    return VXG_OK;
}

/* The first segment with voxels gets every frame, so that readers find the whole grid. */
static vxg_status lay_out_binary(encoding *self, const sighting_list *found)
{
    const vxg_info *info = &self->request->info;
    const sighting *last = found->count ? &found->items[found->count - 1] : NULL;
    bool is_mask = last && info->components == 1 && found->items->value == UINT8_MAX &&
                   last->value == UINT8_MAX;
    int whole = 1;
    for (int i = 0; i < found->count; i++) {
        const sighting *each = &found->items[i];
        if (is_first_of_segment(found, i)) {
            if (!is_mask)
                TRY(add_empty_segments(self, i ? each - 1 : NULL, each->component, each->value));
            TRY(add_segment(self, self->segments.count + 1, each->component, each->value));
        }
        whole = i == 0 ? self->segments.count : whole;
        for (int64_t slice = 0; i == 0 && slice < info->size[2]; slice++)
            TRY(encoding_add_plane(self, slice, whole));
        if (self->segments.count != whole)
            TRY(encoding_add_plane(self, each->slice, self->segments.count));
    }
    TRY(add_empty_segments(self, last, info->components, 2));
    for (int64_t slice = 0; !last && slice < info->size[2]; slice++)
        TRY(encoding_add_plane(self, slice, 1));
    return VXG_OK;
}

vxg_status encoding_find_segments(encoding *self)
{
    bool is_binary = self->request->options.segmentation == VXG_SEGMENTATION_BINARY;
    self->shown.content = is_binary ? DICOM_BINARY_SEGMENTS : DICOM_LABEL_MAP;
    self->shown.stored_type = VXG_U8;
    sighting_list found = {0};
    vxg_status status = scan(self, &found);
    if (status == VXG_OK)
        status = (is_binary ? lay_out_binary : lay_out_label_map)(self, &found);
    free(found.items);
    self->shown.segments = self->segments.items;
    self->shown.segment_count = self->segments.count;
    if (status == VXG_OK && self->planes.count > DICOM_MOST_FRAMES)
        return vxg_fail(VXG_ERROR_MISMATCH, "a segmentation has up to %d frames",
                        DICOM_MOST_FRAMES);
    return status;
}

/* A frame starts at the bit where the one before it ends. */
vxg_status encoding_write_bits(encoding *self, output *to)
{
    int64_t components = self->request->info.components;
    unsigned pending = 0, filled = 0;
    for (int frame = 0; frame < self->planes.count; frame++) {
        const dicom_plane *plane = &self->planes.items[frame];
        segment_source source = self->sources.items[plane->label - 1];
        TRY(encoding_load_plane(self, plane->slice));
        uint8_t *bytes = self->raw;
        size_t count = 0;
        for (int64_t i = source.component; i < self->samples; i += components) {
            pending |= (unsigned)(self->values[i] == source.value) << filled;
            if (++filled == 8) {
                bytes[count++] = (uint8_t)pending;
                pending = filled = 0;
            }
        }
        TRY(output_write(to, bytes, count));
    }
    return filled ? output_write(to, &(uint8_t){(uint8_t)pending}, 1) : VXG_OK;
}
