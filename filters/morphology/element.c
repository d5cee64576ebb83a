#include "element.h"
#include "polygon.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void get_width(const element *self, int64_t *width)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        width[axis] = 2 * self->reach[axis] + 1;
}

/* How far a ball reaches along x in a row of the window, or -1 if it misses the row. As in ITK, its
 * semi-axes are the radii and a half. */
static int64_t half_chord(const element *self, const int64_t *radius, const int64_t *row)
{
    double rest = 1;
    for (int axis = 1; axis < VXG_AXES; axis++) {
        double fraction = (double)(row[axis] - self->reach[axis]) / ((double)radius[axis] + 0.5);
        rest -= fraction * fraction;
    }
    if (rest < 0)
        return -1;
    return smaller((int64_t)(((double)radius[0] + 0.5) * sqrt(rest)), self->reach[0]);
}

static void add_chord(element *self, const int64_t *row, int64_t from, int64_t to)
{
    if (from <= to)
        self->boxes[self->count++] = (element_box){{self->reach[0] + from, row[1], row[2], row[3]},
                                                   {to - from + 1, 1, 1, 1}};
}

static int compare_widths(const void *left, const void *right)
{
    int64_t a = ((const element_box *)left)->size[0], b = ((const element_box *)right)->size[0];
    return (a > b) - (a < b);
}

/* An annulus is a ball without the next smaller one. */
static void add_chords(element *self, const int64_t *radius, const int64_t *rows, bool is_hollow)
{
    int64_t inner_radius[VXG_AXES], row[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        inner_radius[axis] = larger(radius[axis] - 1, 0);
    for (int64_t number = 0; number < volume(rows); number++) {
        position_of(number, rows, row);
        int64_t outer = half_chord(self, radius, row);
        int64_t inner = is_hollow ? half_chord(self, inner_radius, row) : -1;
        if (inner < 0) {
            add_chord(self, row, -outer, outer);
        } else {
            add_chord(self, row, -outer, -inner - 1);
            add_chord(self, row, inner + 1, outer);
        }
    }
    /* Where the whole shell was cut off, the window's corner stands for it: both are outside. */
    if (self->count == 0)
        self->boxes[self->count++] = (element_box){.size = {1, 1, 1, 1}};
    qsort(self->boxes, (size_t)self->count, sizeof *self->boxes, compare_widths);
}

static void add_lines(element *self)
{
    for (int axis = VXG_AXES - 1; axis >= 0; axis--) {
        element_box line = {.size = {1, 1, 1, 1}};
        memcpy(line.first, self->reach, sizeof line.first);
        line.first[axis] = 0;
        line.size[axis] = 2 * self->reach[axis] + 1;
        if (self->reach[axis] > 0 || (axis == 0 && self->count == 0))
            self->boxes[self->count++] = line;
    }
}

/* Lists the runs of flags in a window of `size`, or only counts them while there are no boxes.
 * What lies beyond the element's reach is moved to its edge, which is outside too. */
static void add_runs(element *self, const bool *flags, const int64_t *size)
{
    for (int64_t voxel = 0, end = 1; voxel < volume(size); voxel = end++) {
        if (!flags[voxel])
            continue;
        while (end % size[0] != 0 && flags[end])
            end++;
        int64_t first[VXG_AXES], last[VXG_AXES];
        position_of(voxel, size, first);
        position_of(end - 1, size, last);
        for (int axis = 0; self->boxes && axis < VXG_AXES; axis++) {
            element_box *box = &self->boxes[self->count];
            const int64_t shift = self->reach[axis] - size[axis] / 2, top = 2 * self->reach[axis];
            box->first[axis] = clamped(first[axis] + shift, 0, top);
            box->size[axis] = clamped(last[axis] + shift, 0, top) - box->first[axis] + 1;
        }
        self->count++;
    }
}

static vxg_status add_polygon(element *self, int lines, const int64_t *radius)
{
    const double most_voxels = 0x1p25;
    int64_t size[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        size[axis] = 2 * radius[axis] + 1;
    if (real_volume(size) > most_voxels)
        return vxg_fail(
            VXG_ERROR_ARGUMENT,
            "the radius gives polygon%d a window of %.0f voxels, above the limit of %.0f", lines,
            real_volume(size), most_voxels);
    polygon shape;
    vxg_status status = polygon_make(&shape, lines, radius, size);
    if (status != VXG_OK)
        return status;
    bool *flags = polygon_draw(&shape, size);
    if (flags) {
        add_runs(self, flags, size);
        self->boxes = calloc((size_t)larger(self->count, 1), sizeof *self->boxes);
        self->count = 0;
    }
    if (self->boxes) {
        add_runs(self, flags, size);
        qsort(self->boxes, (size_t)self->count, sizeof *self->boxes, compare_widths);
    }
    free(flags);
    return self->boxes ? VXG_OK : vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
}

vxg_status element_make(element *self, element_shape shape, const int64_t *radius,
                        const int64_t *outside)
{
    element_clear(self);
    for (int axis = 0; axis < VXG_AXES; axis++)
        self->reach[axis] = smaller(radius[axis], outside[axis]);
    if (lines_of(shape))
        return add_polygon(self, lines_of(shape), radius);
    if (shape == BALL && half_chord(self, radius, (int64_t[VXG_AXES]){0}) == self->reach[0])
        shape = BOX;

    int64_t rows[VXG_AXES];
    get_width(self, rows);
    rows[0] = 1;
    int64_t most_boxes = shape == BOX || shape == CROSS ? VXG_AXES : 2 * volume(rows);
    self->boxes = calloc((size_t)most_boxes, sizeof *self->boxes);
    if (!self->boxes)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    if (shape == BOX)
        get_width(self, self->boxes[self->count++].size);
    else if (shape == CROSS)
        add_lines(self);
    else
        add_chords(self, radius, rows, shape == ANNULUS);
    return VXG_OK;
}

void element_reflect(element *self)
{
    for (element_box *box = self->boxes; box < self->boxes + self->count; box++)
        for (int axis = 0; axis < VXG_AXES; axis++)
            box->first[axis] = 2 * self->reach[axis] + 1 - box->first[axis] - box->size[axis];
}

void element_mark(const element *self, bool *is_member)
{
    int64_t width[VXG_AXES], position[VXG_AXES];
    get_width(self, width);
    for (const element_box *box = self->boxes; box < self->boxes + self->count; box++) {
        for (int64_t number = 0; number < volume(box->size); number++) {
            position_of(number, box->size, position);
            is_member[number_of(box->first, width) + number_of(position, width)] = true;
        }
    }
}

void element_clear(element *self)
{
    free(self->boxes);
    *self = (element){0};
}
