/* The third axis of a series, from the positions of its slices. */
#include "core/error.h"
#include "core/number.h"
#include "io/dicom/stack.h"
#include "io/grid.h"

#include <math.h>

enum {
    FINEST_RESAMPLING = 16,     /* planes for each step between slices, unless the step is given */
    MOST_EMPTY_PLANES = 1 << 14 /* that a segmentation leaves out */
};

/* Positions may be off by this part of a step, and by so many millimetres. */
static const double RELATIVE_SLACK = 0.02, ABSOLUTE_SLACK = 0.01;
/* Rounding explains no more than this part of a step. A missing slice shows as a third or more. */
static const double MOST_ROUNDING = 0.25;
/* A stack that leans less than this, in radians, is upright. */
static const double LEAST_TILT = 1e-3;

/* The line from the first slice to the last. */
typedef struct line {
    const dicom_slice *first, *last;
    double length;
    double rounding; /* how far a position may be from it, by the digits that positions have */
} line;

static line line_through(const dicom_slice *first, int64_t count)
{
    line made = {first, first + count - 1, .length = slice_distance(first, first + count - 1)};
    double squares = 0;
    for (int row = 0; row < 3; row++) {
        double unit = 0.1;
        bool varies = false;
        for (const dicom_slice *each = first; each <= made.last; each++) {
            double at = each->frame->position[row];
            while (unit > 1e-4 && fabs(at / unit - round(at / unit)) > 1e-3)
                unit /= 10;
            varies |= at != first->frame->position[row];
        }
        squares += varies ? unit * unit : 0;
    }
    made.rounding = sqrt(squares);
    return made;
}

static double slack_of(const line *along, double step)
{
    return fmax(RELATIVE_SLACK * step + fmin(ABSOLUTE_SLACK, step / 10),
                fmin(along->rounding, MOST_ROUNDING * step));
}

/* How far a slice is from the point at this part of the line. */
static double distance_from(const line *along, double part, const dicom_slice *slice)
{
    const double *from = along->first->frame->position, *to = along->last->frame->position;
    double squares = 0;
    for (int row = 0; row < 3; row++)
        squares += pow(from[row] + part * (to[row] - from[row]) - slice->frame->position[row], 2);
    return sqrt(squares);
}

static double part_of(const line *along, const dicom_slice *slice)
{
    return (slice->depth - along->first->depth) / (along->last->depth - along->first->depth);
}

/* Divides the line into `steps`. A gantry tilt is kept, but not one that rounding explains. */
static void set_axis(vxg_info *info, const line *along, double steps)
{
    double depth = along->last->depth - along->first->depth, step[VXG_AXES] = {0};
    double across = sqrt(fmax(along->length * along->length - depth * depth, 0));
    bool leans = across > LEAST_TILT * along->length &&
                 across > fmin(fmax(ABSOLUTE_SLACK, along->rounding), along->length / steps / 10);
    for (int row = 0; row < 3; row++)
        step[row] = (leans ? along->last->frame->position[row] - along->first->frame->position[row]
                           : info->direction[row][2] * copysign(along->length, depth)) /
                    steps;
    grid_set_step(info, 2, step);
}

/* ---- Pictures ---- */

static bool is_even(const line *along)
{
    double steps = (double)(along->last - along->first);
    for (const dicom_slice *each = along->first; each < along->last; each++)
        if (distance_from(along, (double)(each - along->first) / steps, each) >
            slack_of(along, along->length / steps))
            return false;
    return true;
}

/* The slice after which the step is the widest, or with a sign of -1 the narrowest. */
static const dicom_slice *extreme_step(const line *along, double sign)
{
    const dicom_slice *found = along->first;
    for (const dicom_slice *each = along->first; each < along->last; each++)
        if (sign * slice_distance(each, each + 1) > sign * slice_distance(found, found + 1))
            found = each;
    return found;
}

static number_text format_step(const dicom_slice *before)
{
    return number_format(round(slice_distance(before, before + 1) * 1e6) / 1e6);
}

static vxg_status refuse_uneven(const line *along)
{
    const dicom_slice *narrowest = extreme_step(along, -1), *widest = extreme_step(along, 1);
    return vxg_fail(VXG_ERROR_IO,
                    "the slices have no even spacing: the steps run from %s to %s mm, the "
                    "narrowest between %s and %s, and the widest between %s and %s; is a slice "
                    "missing? resample=true interpolates, and spacing= stacks them as they are",
                    format_step(narrowest).text, format_step(widest).text,
                    slice_name(narrowest).text, slice_name(narrowest + 1).text,
                    slice_name(widest).text, slice_name(widest + 1).text);
}

static vxg_status require_straight(const line *along, double step)
{
    for (const dicom_slice *each = along->first; each < along->last; each++)
        if (distance_from(along, part_of(along, each), each) > slack_of(along, step))
            return vxg_fail(VXG_ERROR_IO,
                            "the slices have no even spacing, and %s lies to the side of the line "
                            "from the first to the last",
                            slice_name(each).text);
    return VXG_OK;
}

/* Without a step, about the narrowest: the one that reaches the last slice. */
static vxg_status resample(dicom_stack *self, const line *along, double step)
{
    const dicom_slice *narrowest = extreme_step(along, -1);
    double steps = step > 0 ? along->length / step
                            : fmin(round(along->length / slice_distance(narrowest, narrowest + 1)),
                                   FINEST_RESAMPLING * (double)(self->places - 1));
    if (!(steps < DICOM_MOST_FRAMES))
        return vxg_fail(VXG_ERROR_ARGUMENT, "resampling would make over %d slices",
                        DICOM_MOST_FRAMES);
    self->form = STACK_RESAMPLED;
    self->depth_step = (along->last->depth - along->first->depth) / steps;
    self->info.size[2] = (int64_t)(steps + 1e-3) + 1;
    set_axis(&self->info, along, steps);
    return VXG_OK;
}

vxg_status stack_fit_slices(dicom_stack *self, const vxg_file_options *options)
{
    line along = line_through(self->slices.items, self->places);
    double steps = (double)(self->places - 1);
    if (options->slice_step == 0 && (options->uneven == VXG_UNEVEN_STACKED || is_even(&along))) {
        set_axis(&self->info, &along, steps);
        return VXG_OK;
    }
    TRY(require_straight(&along, along.length / steps));
    return options->uneven == VXG_UNEVEN_RESAMPLED ? resample(self, &along, options->slice_step)
                                                   : refuse_uneven(&along);
}

/* ---- Segmentations, which leave out their empty frames ---- */

/* Counts the steps from slice to slice, so that the error of a rounded step does not add up. */
static bool number_planes(dicom_stack *self, const line *along, double step)
{
    dicom_slice *slices = self->slices.items;
    double planes = 0;
    for (int i = 1; i < self->slices.count; i++) {
        planes += round((slices[i].depth - slices[i - 1].depth) / step);
        if (!(planes < (double)self->places + MOST_EMPTY_PLANES))
            return false;
        slices[i].place = (int64_t)planes;
    }
    int64_t places = 1;
    bool fits = fabs(planes * step - (along->last->depth - along->first->depth)) <=
                RELATIVE_SLACK * planes * step + along->rounding;
    for (int i = 1; fits && i < self->slices.count; i++) {
        places += slices[i].place != slices[i - 1].place;
        fits = distance_from(along, (double)slices[i].place / planes, &slices[i]) <=
               slack_of(along, step);
    }
    return fits && places == self->places;
}

vxg_status stack_fit_segments(dicom_stack *self)
{
    const dicom_slice *slices = self->slices.items;
    const dicom_header *header = &slices->member->header;
    line along = line_through(slices, self->slices.count);
    double narrowest = INFINITY;
    int occurs = 0;
    for (int i = 1; i < self->slices.count; i++)
        if (slices[i].place != slices[i - 1].place)
            narrowest = fmin(narrowest, slices[i].depth - slices[i - 1].depth);
    for (int i = 1; i < self->slices.count; i++)
        occurs += fabs(slices[i].depth - slices[i - 1].depth - narrowest) < narrowest / 4;
    /* Slices may have gaps between them, so a step that recurs counts before their thickness. */
    const double steps[] = {header->step, occurs > 1 ? narrowest : 0, header->thickness, narrowest};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (steps[i] > 0 && number_planes(self, &along, steps[i])) {
            self->info.size[2] = along.last->place + 1;
            set_axis(&self->info, &along, (double)along.last->place);
            return VXG_OK;
        }
    return vxg_fail(VXG_ERROR_IO,
                    "the segmentation's frames fit no even spacing, or leave out over %d slices",
                    MOST_EMPTY_PLANES);
}
