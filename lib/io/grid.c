#include "io/grid.h"

#include "core/number.h"

#include <inttypes.h>
#include <math.h>

/* Headers give positions with few digits. This much is rounding: a part of a step, and in mm. */
static const double RELATIVE_SLACK = 0.02, ABSOLUTE_SLACK = 0.01;
/* A stack that leans less than this, in radians, is upright. */
static const double LEAST_TILT = 1e-3;

static double dot(const double *a, const double *b)
{
    double sum = 0;
    for (int row = 0; row < VXG_AXES; row++)
        sum += a[row] * b[row];
    return sum;
}

static double distance(const double *a, const double *b)
{
    double difference[VXG_AXES];
    for (int row = 0; row < VXG_AXES; row++)
        difference[row] = a[row] - b[row];
    return sqrt(dot(difference, difference));
}

void grid_reset(vxg_info *info, int dimension)
{
    info->dimension = dimension;
    for (int row = 0; row < VXG_AXES; row++) {
        info->size[row] = 1;
        info->spacing[row] = 1;
        info->origin[row] = 0;
        for (int column = 0; column < VXG_AXES; column++)
            info->direction[row][column] = row == column;
    }
}

void grid_set_step(vxg_info *info, int axis, const double step[VXG_AXES])
{
    double length = info->spacing[axis] = sqrt(dot(step, step));
    for (int row = 0; length > 0 && row < VXG_AXES; row++)
        info->direction[row][axis] = step[row] / length;
}

void grid_turn_negative_axes(vxg_info *info)
{
    for (int axis = 0; axis < VXG_AXES; axis++) {
        double sign = info->spacing[axis] < 0 ? -1 : 1;
        info->spacing[axis] *= sign;
        for (int row = 0; row < VXG_AXES; row++)
            info->direction[row][axis] *= sign;
    }
}

void grid_set_normal(vxg_info *info)
{
    double normal[VXG_AXES] = {0}, spacing = info->spacing[2];
    for (int row = 0; row < 3; row++) {
        const double *next = info->direction[(row + 1) % 3], *last = info->direction[(row + 2) % 3];
        normal[row] = next[0] * last[1] - last[0] * next[1];
    }
    grid_set_step(info, 2, normal);
    info->spacing[2] = spacing;
}

void grid_mirror(vxg_info *info, bool x, bool y)
{
    for (int row = 0; row < 2; row++) {
        if (!(row == 0 ? x : y))
            continue;
        info->origin[row] = 0 - info->origin[row];
        for (int column = 0; column < VXG_AXES; column++)
            info->direction[row][column] = 0 - info->direction[row][column];
    }
}

static number_text format_length(double length)
{
    return number_format(round(length * 1e6) / 1e6);
}

static vxg_status refuse_uneven(const position *slices, int64_t count)
{
    double least = INFINITY, most = 0;
    int64_t widest = 0;
    for (int64_t i = 1; i < count; i++) {
        double step = distance(slices[i].at, slices[i - 1].at);
        least = fmin(least, step);
        widest = step > most ? i : widest;
        most = fmax(most, step);
    }
    return vxg_fail(VXG_ERROR_IO,
                    "the slices have no even spacing: the steps run from %s to %s mm, with the "
                    "widest after slice %" PRId64 " of %" PRId64 "; %s",
                    format_length(least).text, format_length(most).text, widest, count,
                    least == 0 ? "several slices lie in one place" : "is a slice missing?");
}

vxg_status grid_fit_slices(vxg_info *info, const position *slices)
{
    int last = info->dimension - 1;
    int64_t count = info->size[last];
    double step[VXG_AXES], upright[VXG_AXES];
    for (int row = 0; row < VXG_AXES; row++) {
        info->origin[row] = slices[0].at[row];
        step[row] = (slices[count - 1].at[row] - slices[0].at[row]) / fmax((double)count - 1, 1);
        upright[row] = info->direction[row][last];
    }
    double length = sqrt(dot(step, step));
    double slack = RELATIVE_SLACK * length + fmin(ABSOLUTE_SLACK, length / 10);
    for (int64_t i = 1; i < count; i++) {
        double expected[VXG_AXES];
        for (int row = 0; row < VXG_AXES; row++)
            expected[row] = slices[0].at[row] + (double)i * step[row];
        if (!(distance(slices[i].at, expected) <= slack))
            return refuse_uneven(slices, count);
    }
    if (length == 0)
        return VXG_OK;

    double along = dot(step, upright), across = sqrt(fmax(length * length - along * along, 0));
    bool leans = across > LEAST_TILT * length &&
                 across * (double)(count - 1) > fmin(ABSOLUTE_SLACK, length / 10);
    for (int row = 0; !leans && row < VXG_AXES; row++)
        step[row] = upright[row] * copysign(length, along);
    grid_set_step(info, last, step);
    return VXG_OK;
}
