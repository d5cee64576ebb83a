#include "polygon.h"

#include <math.h>
#include <stdlib.h>

/* Normals of the faces of a dodecahedron, and of a cube with its corners cut off. */
#define GOLDEN 1.618033988749895
static const double six_normals[][3] = {{0, -1, -GOLDEN}, {0, 1, -GOLDEN},  {1, GOLDEN, 0},
                                        {-1, GOLDEN, 0},  {-GOLDEN, 0, -1}, {-GOLDEN, 0, 1}};
static const double seven_normals[][3] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},  {1, 1, 1},
                                          {-1, 1, 1}, {1, -1, 1}, {-1, -1, 1}};

/* The vector from end to end of a line, along the `count` axes that the polygon spans. */
static void get_span(int which, int lines, int count, const double *radius, double *span)
{
    if (count == 3) {
        const double *normal = lines == 6 ? six_normals[which] : seven_normals[which];
        double scale = fmax(fmax(radius[0], radius[1]), radius[2]) /
                       hypot(hypot(normal[0], normal[1]), normal[2]);
        for (int i = 0; i < 3; i++)
            span[i] = scale * normal[i];
    } else if (count == 2) {
        const int turns = which % 2 ? (which + 1) / 2 : -(which / 2);
        const double angle = M_PI / lines;
        span[0] = angle * radius[0] * cos(turns * angle);
        span[1] = angle * radius[1] * sin(turns * angle);
    } else {
        span[0] = 2 * radius[0] + 1;
    }
}

/* ITK keeps directions in f32, which decides between equally good lines. */
static void add_line(polygon *self, const float *span, const int64_t *size, int64_t period)
{
    polygon_line *line = &self->lines[self->count];
    double squares = 0;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        squares += (double)span[axis] * span[axis];
        line->axis = fabsf(span[axis]) > fabsf(span[line->axis]) ? axis : line->axis;
    }
    const double longest = fabsf(span[line->axis]), norm = sqrt(squares);
    line->length = size[line->axis];
    line->half = smaller(llround(longest) / 2, line->length - 1);
    line->is_straight = true;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        const double scale = (double)period / (float)(longest / norm);
        line->slope[axis] = (int64_t)floor(scale * (float)(span[axis] / norm) + 0.5);
        line->is_straight &= line->slope[axis] % period == 0;
        const int64_t reach = parts(line->half * llabs(line->slope[axis]), period);
        self->reach[axis] += reach;
        self->line_reach[axis] = larger(self->line_reach[axis], reach);
    }
    self->count++;
}

vxg_status polygon_make(polygon *self, int lines, const int64_t *radius, const int64_t *size)
{
    *self = (polygon){0};
    int axes[VXG_AXES] = {0}, count = 0;
    double radii[VXG_AXES] = {0};
    int64_t period = 1;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        if (radius[axis] > 0) {
            radii[count] = (double)radius[axis];
            axes[count++] = axis;
            period += size[axis];
        }
    }
    if (count > 3 || (count == 3 && lines != 6 && lines != 7))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "kernel_type=polygon%d cannot span %d axes: polygon6 and polygon7 span up "
                        "to 3, and the others 2. A kernel_radius of 0 leaves an axis out",
                        lines, count);
    if (period > INT32_MAX / 2)
        return vxg_fail(VXG_ERROR_ARGUMENT, "kernel_radius or the image is too long for a polygon");
    for (int which = 0; which < (count > 1 ? lines : 1); which++) {
        double along[3] = {0};
        float span[VXG_AXES] = {0};
        get_span(which, lines, count, radii, along);
        for (int i = 0; i < larger(count, 1); i++)
            span[axes[i]] = (float)along[i];
        add_line(self, span, size, period);
    }
    return VXG_OK;
}

/* How far a line has come along an axis after so many steps. A period is added to keep them above
 * 0.
 */
static int64_t track(const polygon_line *line, int axis, int64_t steps)
{
    const int64_t period = llabs(line->slope[line->axis]), rise = llabs(line->slope[axis]);
    const int64_t distance = (2 * (steps + period) * rise + period) / (2 * period);
    return line->slope[axis] < 0 ? -distance : distance;
}

static void get_step(const polygon_line *line, int64_t position, int64_t steps, int64_t *step)
{
    const int64_t start = line->slope[line->axis] < 0 ? line->length - 1 - position : position;
    for (int axis = 0; axis < VXG_AXES; axis++)
        step[axis] = track(line, axis, start + steps) - track(line, axis, start);
}

int64_t polygon_offset(const polygon_line *line, int64_t position, int64_t steps,
                       const int64_t *size)
{
    int64_t step[VXG_AXES];
    get_step(line, position, steps, step);
    return number_of(step, size);
}

/* Follows the line from each voxel that earlier lines have drawn, until it meets another of them.
 */
static void draw_line(const polygon_line *line, const int64_t *size, const bool *from, bool *to)
{
    for (int64_t voxel = 0; voxel < volume(size); voxel++) {
        if (!from[voxel])
            continue;
        int64_t start[VXG_AXES], step[VXG_AXES];
        position_of(voxel, size, start);
        to[voxel] = true;
        for (int side = -1; side <= 1; side += 2) {
            for (int64_t steps = 1; steps <= line->half; steps++) {
                get_step(line, start[line->axis], side * steps, step);
                bool is_inside = true;
                for (int axis = 0; axis < VXG_AXES; axis++)
                    is_inside &= (uint64_t)(start[axis] + step[axis]) < (uint64_t)size[axis];
                if (!is_inside || from[voxel + number_of(step, size)])
                    break;
                to[voxel + number_of(step, size)] = true;
            }
        }
    }
}

bool *polygon_draw(const polygon *self, const int64_t *size)
{
    bool *drawn = calloc((size_t)volume(size), sizeof *drawn);
    if (drawn)
        drawn[volume(size) / 2] = true;
    for (int which = 0; drawn && which < self->count; which++) {
        bool *next = calloc((size_t)volume(size), sizeof *next);
        if (next)
            draw_line(&self->lines[which], size, drawn, next);
        free(drawn);
        drawn = next;
    }
    return drawn;
}
