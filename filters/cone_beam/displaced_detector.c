/* With a detector that is shifted sideways, the rays near the axis are measured twice in a turn and
 * the others once. The weights even that out. Rows are then doubled in width, with zeros on the
 * short side, because the ramp filter spreads into that side and the back-projector reads from it.
 */
#include "weighting.h"

static vxg_status generate_output_information(vxg_job *job)
{
    if (weights_begin(job, DISPLACED_WEIGHTS) != VXG_OK)
        return vxg_last_status();
    weights *self = vxg_job_state(job);
    vxg_info *stack = vxg_job_output_info(job, 0);
    if (self->views->length == 0)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "it needs divergent rays, and the geometry's are parallel");

    double step = stack->direction[0][0] * stack->spacing[0];
    double last = stack->origin[0] + step * (double)(stack->size[0] - 1);
    double low = -INFINITY, high = INFINITY;
    for (int64_t i = 0; i < stack->size[2]; i++) {
        double a = untilted(&self->views[i], stack->origin[0]), b = untilted(&self->views[i], last);
        low = fmax(low, fmin(a, b));
        high = fmin(high, fmax(a, b));
    }
    /* An edge exactly on the axis leaves no overlap, and is the mark of an origin left at 0. */
    if (low > 0 || high < 0 || (low < high && (low == 0 || high == 0)))
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the detector does not see the axis of rotation in every "
                        "view: it covers %g to %g mm from it. Check the stack's origin",
                        low, high);
    self->is_needless = fabs(low + high) < 0.1 * (high - low) || high == low;
    self->all.overlap = fmin(-low, high);
    self->all.side = low + high > 0 ? 1 : -1;
    if (self->is_needless || !vxg_job_integer(job, "pad_on_truncated_side"))
        return VXG_OK;
    if (self->all.side * (untilted(self->views, last) - untilted(self->views, stack->origin[0])) >
        0) {
        self->all.shift = stack->size[0];
        stack->origin[0] -= step * (double)stack->size[0];
    }
    stack->size[0] *= 2;
    return VXG_OK;
}

const vxg_filter_type displaced_detector_filter = {
    WEIGHTING_FILTER,
    .name = "displaced_detector",
    .help =
        "Weights the projections of a half-fan scan. Those of a centred detector pass unchanged.",
    .parameters = PARAMETERS(GEOMETRY, {"pad_on_truncated_side", VXG_BOOLEAN, .initial = "1",
                                        .help = "Doubles the width, as FDK needs."}),
    .generate_output_information = generate_output_information,
    .example = "geometry=orbit:views=9,proj_iso_x=-2",
};
