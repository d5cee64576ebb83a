/* Which place, and which volume, each slice of a series belongs to. */
#include "core/error.h"
#include "core/region.h"
#include "io/dicom/stack.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_keys(const dicom_slice *a, const dicom_slice *b, int first, int end)
{
    for (int key = first; key < end; key++)
        if (a->frame->keys[key] != b->frame->keys[key])
            return COMPARE(a->frame->keys[key], b->frame->keys[key]);
    return 0;
}

static int by_file(const dicom_slice *a, const dicom_slice *b)
{
    return a->member != b->member ? COMPARE(a->member, b->member) : COMPARE(a->index, b->index);
}

/* The frames of duplicated files come side by side. */
static int by_depth(const void *first, const void *second)
{
    const dicom_slice *a = first, *b = second;
    int order = COMPARE(a->depth, b->depth);
    order = order ? order : compare_keys(a, b, 0, DICOM_KEYS);
    order = order ? order : COMPARE(a->index, b->index);
    order = order ? order : strcmp(a->member->header.instance_uid, b->member->header.instance_uid);
    return order ? order : by_file(a, b);
}

static int by_instance(const void *first, const void *second)
{
    const dicom_slice *a = first, *b = second;
    int order = compare_keys(a, b, DICOM_KEY_INSTANCE, DICOM_KEY_INSTANCE + 1);
    return order ? order : by_file(a, b);
}

static int by_place(const void *first, const void *second)
{
    const dicom_slice *a = first, *b = second;
    int order = COMPARE(a->place, b->place);
    order = order ? order : COMPARE(a->frame->segment, b->frame->segment);
    order = order ? order : compare_keys(a, b, 0, DICOM_KEYS);
    return order ? order : by_file(a, b);
}

static int by_place_and_weighting(const void *first, const void *second)
{
    const dicom_slice *a = first, *b = second;
    int order = COMPARE(a->place, b->place);
    order = order ? order : compare_keys(a, b, DICOM_KEY_B_VALUE, DICOM_KEYS);
    order = order ? order : compare_keys(a, b, DICOM_KEY_PART, DICOM_KEY_ACQUIRED);
    return order ? order : by_place(a, b);
}

static void sort(dicom_stack *self, int (*compare)(const void *, const void *))
{
    qsort(self->slices.items, (size_t)self->slices.count, sizeof(dicom_slice), compare);
}

/* ---- Duplicates ---- */

static vxg_status hash_pixels(const dicom_member *member, hash *of)
{
    input *from = input_open(member->path);
    if (!from)
        return vxg_last_status();
    vxg_status status = input_skip(from, member->pixels_end - member->pixel_bytes);
    char block[8192];
    for (int64_t left = member->pixel_bytes; left > 0 && status == VXG_OK; left -= sizeof block) {
        size_t count = (size_t)min_i64(left, sizeof block);
        if ((status = input_read(from, block, count)) == VXG_OK)
            hash_add(of, block, count);
    }
    input_close(from);
    return status == VXG_OK ? VXG_OK : blame_file(member->path);
}

static bool have_one_uid(const dicom_member *a, const dicom_member *b)
{
    return *a->header.instance_uid && strcmp(a->header.instance_uid, b->header.instance_uid) == 0;
}

/* Some anonymizers give all files one UID, and a second export may give new ones. So the pixels
 * decide, where they can be compared. */
static vxg_status compare_files(const dicom_member *a, const dicom_member *b, bool *is_same)
{
    if (a->is_compressed != b->is_compressed) {
        *is_same = have_one_uid(a, b);
        return VXG_OK;
    }
    hash pixels[2] = {{0}};
    TRY(hash_pixels(a, &pixels[0]));
    TRY(hash_pixels(b, &pixels[1]));
    *is_same = hash_equal(pixels[0], pixels[1]);
    return VXG_OK;
}

/* Without places, two empty slices would pass for one. */
static bool seem_same(const dicom_slice *a, const dicom_slice *b, bool is_placed)
{
    return a->member != b->member && a->index == b->index && slice_distance(a, b) == 0 &&
           compare_keys(a, b, 0, DICOM_KEYS) == 0 &&
           (is_placed || have_one_uid(a->member, b->member));
}

static vxg_status drop_duplicates(dicom_stack *self, bool is_placed)
{
    dicom_slice *slices = self->slices.items;
    const dicom_member *compared[2] = {0};
    bool is_same = false;
    int kept = 1;
    for (int i = 1; i < self->slices.count; i++) {
        const dicom_slice *last = &slices[kept - 1];
        bool is_suspect = seem_same(last, &slices[i], is_placed);
        if (is_suspect && (compared[0] != last->member || compared[1] != slices[i].member)) {
            compared[0] = last->member;
            compared[1] = slices[i].member;
            TRY(compare_files(compared[0], compared[1], &is_same));
        }
        if (!is_suspect || !is_same)
            slices[kept++] = slices[i];
    }
    self->slices.count = kept;
    return VXG_OK;
}

/* ---- Places ---- */

/* Converters fill in the origin for every slice. That is a place only if time or contrast vary. */
static bool has_places(const dicom_stack *self)
{
    static const int telling[] = {DICOM_KEY_TEMPORAL_POSITION,
                                  DICOM_KEY_TIME,
                                  DICOM_KEY_PART,
                                  DICOM_KEY_ECHO_TIME,
                                  DICOM_KEY_ECHO,
                                  DICOM_KEY_INVERSION_TIME,
                                  DICOM_KEY_B_VALUE};
    const dicom_slice *first = self->slices.items;
    for (const dicom_slice *each = first; each < first + self->slices.count; each++) {
        const double *at = each->frame->position;
        bool counts = at[0] != 0 || at[1] != 0 || at[2] != 0;
        for (size_t i = 0; i < sizeof telling / sizeof *telling; i++)
            counts |= compare_keys(first, each, telling[i], telling[i] + 1) != 0;
        if (counts && each->frame->is_placed)
            return true;
    }
    return false;
}

/* Each segment's frames start again at the first place. */
static vxg_status count_off(dicom_stack *self)
{
    sort(self, by_instance);
    dicom_slice *slices = self->slices.items;
    for (int i = 1; i < self->slices.count; i++)
        if (slice_distance(&slices[0], &slices[i]) > 0)
            return vxg_fail(VXG_ERROR_IO,
                            "%s and %s lie apart, but the files do not say where each of their "
                            "frames lies: read one of them",
                            slice_name(&slices[0]).text, slice_name(&slices[i]).text);
    int64_t *counts = calloc((size_t)slices->member->header.segments + 1, sizeof *counts);
    if (!counts)
        return error_no_memory();
    for (int i = 0; i < self->slices.count; i++) {
        int segment = (int)min_i64(slices[i].frame->segment, slices->member->header.segments);
        slices[i].place = counts[segment]++;
        self->places = max_i64(self->places, counts[segment]);
    }
    free(counts);
    return VXG_OK;
}

/* The positions of one place may differ in their last digits. */
static vxg_status number_places(dicom_stack *self)
{
    dicom_slice *slices = self->slices.items;
    double widest = 0, pixel = fmin(self->info.spacing[0], self->info.spacing[1]);
    for (int i = 1; i < self->slices.count; i++)
        widest = fmax(widest, slices[i].depth - slices[i - 1].depth);
    double slack = fmax(fmin(0.02 * widest, 0.05), 1e-3 * fmin(pixel, 1));
    const dicom_slice *first = slices;
    for (int i = 1; i < self->slices.count; i++) {
        bool is_new = slices[i].depth - first->depth > slack;
        slices[i].place = first->place + is_new;
        if (is_new)
            first = &slices[i];
        else if (slice_distance(first, &slices[i]) > slack + pixel / 2)
            return vxg_fail(VXG_ERROR_IO, "%s and %s lie side by side in one plane, as tiles do",
                            slice_name(first).text, slice_name(&slices[i]).text);
    }
    self->places = first->place + 1;
    return VXG_OK;
}

vxg_status stack_find_places(dicom_stack *self, bool *is_placed)
{
    sort(self, by_depth);
    *is_placed = has_places(self);
    TRY(drop_duplicates(self, *is_placed));
    TRY(*is_placed ? number_places(self) : count_off(self));
    sort(self, by_place);
    return VXG_OK;
}

/* ---- Volumes ---- */

static vxg_status count_volumes(const dicom_stack *self, int64_t *volumes)
{
    const dicom_slice *slices = self->slices.items, *fullest = slices, *emptiest = slices;
    int64_t most = 0, least = INT64_MAX;
    for (int first = 0, end = 0; first < self->slices.count; first = end) {
        while (end < self->slices.count && slices[end].place == slices[first].place)
            end++;
        fullest = end - first > most ? &slices[first] : fullest;
        emptiest = end - first < least ? &slices[first] : emptiest;
        most = max_i64(most, end - first);
        least = min_i64(least, end - first);
    }
    *volumes = most;
    if (least == most)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_IO,
                    "%" PRId64 " different images lie in one place, among them %s and %s, but only "
                    "%" PRId64
                    " where %s lies; is a file missing? Otherwise list the files to read",
                    most, slice_name(fullest).text, slice_name(fullest + 1).text, least,
                    slice_name(emptiest).text);
}

/* Scanners work out the weighting for each slice, so it varies a little. */
static bool is_weighted_alike(const dicom_frame *a, const dicom_frame *b)
{
    const double *x = a->keys, *y = b->keys;
    bool is_alike =
        x[DICOM_KEY_PART] == y[DICOM_KEY_PART] &&
        fabs(x[DICOM_KEY_ECHO_TIME] - y[DICOM_KEY_ECHO_TIME]) <=
            0.05 * fabs(x[DICOM_KEY_ECHO_TIME]) &&
        fabs(x[DICOM_KEY_B_VALUE] - y[DICOM_KEY_B_VALUE]) <= 0.05 * fabs(x[DICOM_KEY_B_VALUE]) + 10;
    for (int key = DICOM_KEY_GRADIENT; key < DICOM_KEYS && x[DICOM_KEY_B_VALUE] > 10; key++)
        is_alike &= fabs(x[key] - y[key]) <= 0.05;
    return is_alike;
}

/* A slice whose echo or diffusion is not that of its volume's first slice, or NULL. */
static const dicom_slice *find_misfit(const dicom_stack *self, int64_t volumes)
{
    const dicom_slice *slices = self->slices.items;
    for (int64_t i = volumes; volumes > 1 && i < self->slices.count; i++)
        if (!is_weighted_alike(slices[i % volumes].frame, slices[i].frame))
            return &slices[i];
    return NULL;
}

/* As in ITK, one file whose frames run against the normal keeps their order. */
static bool runs_backwards(const dicom_stack *self)
{
    const dicom_slice *slices = self->slices.items;
    for (int i = 1; i < self->slices.count; i++)
        if (slices[i].member != slices->member || slices[i].index > slices[i - 1].index ||
            slices[i].place == slices[i - 1].place)
            return false;
    return true;
}

static vxg_status sort_by_volume(dicom_stack *self, int64_t volumes, const int64_t *picked)
{
    int count = picked ? (int)self->places : self->slices.count;
    dicom_slice *sorted = malloc((size_t)count * sizeof *sorted);
    if (!sorted)
        return error_no_memory();
    bool is_reversed = runs_backwards(self);
    for (int i = 0; i < count; i++) {
        int64_t place = is_reversed ? self->places - 1 - i : i % self->places;
        sorted[i] = self->slices.items[place * volumes + (picked ? *picked : i / self->places)];
    }
    free(self->slices.items);
    self->slices.items = sorted;
    self->slices.count = self->slices.capacity = count;
    return VXG_OK;
}

vxg_status stack_find_volumes(dicom_stack *self, const int64_t *picked)
{
    int64_t volumes = 1;
    TRY(count_volumes(self, &volumes));
    if (picked && (*picked < 0 || *picked >= volumes))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "there is no volume %" PRId64 ": the series has %" PRId64
                        ", counted from 0",
                        *picked, volumes);
    if (find_misfit(self, volumes)) /* some scanners number each place's images differently */
        sort(self, by_place_and_weighting);
    const dicom_slice *misfit = find_misfit(self, volumes);
    if (misfit)
        return vxg_fail(
            VXG_ERROR_IO, "%s and %s would be in one volume, but differ in echo or diffusion",
            slice_name(&self->slices.items[(misfit - self->slices.items) % volumes]).text,
            slice_name(misfit).text);
    return sort_by_volume(self, volumes, picked);
}
