#include "io/dicom/stack.h"

#include "core/error.h"
#include "core/info.h"
#include "io/grid.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Clocks tick coarsely, so times may be off by this part of a step. */
static const double TIME_SLACK = 0.1;

slice_text slice_name(const dicom_slice *slice)
{
    slice_text name;
    if (slice->member->header.frames > 1)
        snprintf(name.text, sizeof name.text, "frame %" PRId64 " of '%.90s'", slice->index + 1,
                 path_name(slice->member->path));
    else
        snprintf(name.text, sizeof name.text, "'%.90s'", path_name(slice->member->path));
    return name;
}

double slice_distance(const dicom_slice *a, const dicom_slice *b)
{
    const double *from = a->frame->position, *to = b->frame->position;
    return hypot(hypot(to[0] - from[0], to[1] - from[1]), to[2] - from[2]);
}

/* The narrowest type that holds both. */
static vxg_type wider_type(vxg_type a, vxg_type b)
{
    if (a == b)
        return a;
    for (vxg_type type = VXG_U8; type <= VXG_I32; type++)
        if (vxg_type_lowest(type) <= fmin(vxg_type_lowest(a), vxg_type_lowest(b)) &&
            vxg_type_highest(type) >= fmax(vxg_type_highest(a), vxg_type_highest(b)))
            return type;
    return VXG_F64;
}

static void describe_plane(vxg_info *info, const dicom_header *header)
{
    *info = VXG_INFO(.components = header->components);
    grid_reset(info, 3);
    for (int axis = 0; axis < 2; axis++) {
        const double *along = header->axes[axis];
        grid_set_step(info, axis, (double[VXG_AXES]){along[0], along[1], along[2]});
        info->spacing[axis] = header->spacing[axis];
    }
    grid_set_normal(info);
    info->spacing[2] = header->step > 0 ? header->step : 1;
    info->size[0] = header->columns;
    info->size[1] = header->rows;
    info->kind = info->components > 1 ? VXG_KIND_COLOUR : VXG_KIND_VECTOR;
}

static vxg_status gather_slices(dicom_stack *self, const dicom_survey *survey, int series)
{
    for (int i = survey->series.items[series]; i < survey->members.count; i++) {
        const dicom_member *member = &survey->members.items[i];
        if (member->series == series && member->header.refusal) {
            vxg_fail(VXG_ERROR_IO, "%s", member->header.refusal);
            return blame_file(member->path);
        }
        for (int64_t index = 0; member->series == series && index < member->header.frames;
             index++) {
            dicom_slice slice = {member, &survey->frames.items[member->first_frame + index],
                                 .index = index};
            for (int row = 0; row < 3; row++)
                slice.depth += slice.frame->position[row] * self->info.direction[row][2];
            TRY(LIST_ADD(self->slices, slice));
        }
    }
    return VXG_OK;
}

/* The seconds between volumes by one clock, or 0 unless they are evenly spaced in time. */
static double time_step(const dicom_stack *self, int key)
{
    const dicom_slice *slices = self->slices.items;
    int64_t last = self->info.size[3] - 1;
    double start = slices[0].frame->keys[key];
    double step = (slices[last * self->places].frame->keys[key] - start) / (double)last;
    for (int64_t i = 1; i < last; i++)
        if (fabs(slices[i * self->places].frame->keys[key] - start - (double)i * step) >
            TIME_SLACK * step)
            return 0;
    return step > 0 && step < 1e9 ? round(step * 1e6) / 1e6 : 0;
}

static void add_fourth_axis(dicom_stack *self, const dicom_header *header)
{
    self->info.dimension = 4;
    self->info.size[3] = self->slices.count / self->places;
    const double steps[] = {time_step(self, DICOM_KEY_TIME), time_step(self, DICOM_KEY_ACQUIRED),
                            header->time_step, 1};
    const double *step = steps;
    while (!(*step > 0))
        step++;
    self->info.spacing[3] = *step;
}

static vxg_status stack_pictures(dicom_stack *self, const dicom_header *header, bool is_placed,
                                 const vxg_file_options *options)
{
    TRY(stack_find_volumes(self, options->volume));
    self->info.size[2] = self->places;
    self->info.type = self->slices.items[0].frame->rescaled_type;
    for (int i = 1; i < self->slices.count; i++)
        self->info.type = wider_type(self->info.type, self->slices.items[i].frame->rescaled_type);
    if (self->slices.count > self->places)
        add_fourth_axis(self, header);
    return is_placed && self->places > 1 ? stack_fit_slices(self, options) : VXG_OK;
}

static vxg_status stack_segments(dicom_stack *self, const dicom_header *header, bool is_placed,
                                 const vxg_file_options *options)
{
    if ((options->volume && *options->volume != 0) || options->slice_step != 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a segmentation has one volume, and is not resampled");
    self->form = STACK_SEGMENTS;
    self->info.size[2] = self->places;
    self->info.type = header->type;
    if (header->content == DICOM_FRACTIONAL_SEGMENTS)
        self->info.components = header->segments;
    for (int i = 0; i < self->slices.count; i++) {
        const dicom_slice *each = &self->slices.items[i];
        if (header->content == DICOM_BINARY_SEGMENTS && each->frame->label > UINT8_MAX)
            self->info.type = VXG_U16;
        if (i > 0 && each[-1].place == each->place &&
            each[-1].frame->segment == each->frame->segment)
            return vxg_fail(VXG_ERROR_IO,
                            "%s and %s show one segment in one place: a segmentation with a "
                            "fourth axis is not read",
                            slice_name(each - 1).text, slice_name(each).text);
    }
    return is_placed && self->places > 1 ? stack_fit_segments(self) : VXG_OK;
}

vxg_status stack_series(dicom_stack *self, const dicom_survey *survey, int series,
                        const vxg_file_options *options)
{
    const dicom_header *header = series_header(survey, series);
    describe_plane(&self->info, header);
    TRY(gather_slices(self, survey, series));
    bool is_placed = false;
    TRY(stack_find_places(self, &is_placed));
    if (self->places > 1 && header->step == 0 && header->thickness > 0)
        self->info.spacing[2] = header->thickness;
    TRY((header->content == DICOM_PICTURE ? stack_pictures : stack_segments)(self, header,
                                                                             is_placed, options));
    memcpy(self->info.origin, self->slices.items[0].frame->position, sizeof(double[3]));
    return info_accept(&self->info, &self->info) == VXG_OK
               ? VXG_OK
               : vxg_fail(VXG_ERROR_IO, "%s", vxg_last_error());
}
