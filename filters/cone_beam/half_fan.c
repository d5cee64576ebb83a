#include "half_fan.h"

/* In millimetres from the axis: what all views have, and what any view has. */
typedef struct reach {
    double low, high;
    double lowest, highest;
} reach;

static double u_of(const vxg_info *stack, int64_t column)
{
    return stack->origin[0] + stack->direction[0][0] * stack->spacing[0] * (double)column;
}

static reach find_reach(const vxg_object *geometry, const vxg_info *stack)
{
    reach found = {-INFINITY, INFINITY, INFINITY, -INFINITY};
    for (int64_t i = 0; i < stack->size[2]; i++) {
        weighted_view view = weighted_view_of(vxg_geometry_projection(geometry, i));
        double a = untilted(&view, u_of(stack, 0));
        double b = untilted(&view, u_of(stack, stack->size[0] - 1));
        found = (reach){fmax(found.low, fmin(a, b)), fmin(found.high, fmax(a, b)),
                        fmin(found.lowest, fmin(a, b)), fmax(found.highest, fmax(a, b))};
    }
    return found;
}

bool is_displaced(const vxg_object *geometry, const vxg_info *stack)
{
    reach seen = find_reach(geometry, stack);
    return seen.low < 0 && seen.high > 0 &&
           fabs(seen.low + seen.high) >= 0.1 * (seen.high - seen.low);
}

vxg_status check_detector(vxg_job *job)
{
    reach seen = find_reach(geometry_of(job), vxg_job_input_info(job, 0));
    /* An edge exactly on the axis leaves no overlap, and is the mark of an origin left at 0. */
    if (seen.low > 0 || seen.high < 0 || (seen.low < seen.high && seen.low * seen.high == 0))
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the detector does not see the axis of rotation in every "
                        "view: it covers %g to %g mm from it. Check the stack's origin",
                        seen.low, seen.high);
    if (seen.lowest < 2 * seen.low && seen.highest > 2 * seen.high)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "the detector is shifted far to one side in some views, and to the other "
                        "in others: use sart, or displaced_detector=0 if the object lies within "
                        "%g mm of the axis",
                        fmin(-seen.low, seen.high));
    return VXG_OK;
}

void weigh_displaced(vxg_job *job)
{
    weights *self = vxg_job_state(job);
    vxg_info *stack = vxg_job_output_info(job, 0);
    reach seen = find_reach(geometry_of(job), stack);
    self->all.overlap = fmin(-seen.low, seen.high);
    self->all.side = seen.low + seen.high > 0 ? 1 : -1;
    if (!vxg_job_integer(job, "pad_on_truncated_side"))
        return;
    if (self->kind == OPPOSITE_WEIGHTS)
        self->all.extension = fabs(seen.low + seen.high) / 2;
    double rise = untilted(self->views, u_of(stack, 1)) - untilted(self->views, u_of(stack, 0));
    if (self->all.side * rise > 0) {
        self->all.shift = stack->size[0];
        stack->origin[0] = u_of(stack, -stack->size[0]);
    }
    stack->size[0] *= 2;
}
