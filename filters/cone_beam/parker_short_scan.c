/* A scan of less than a turn measures some rays twice and the others once. The weights even that
 * out. They are Parker's for one arc and a centred detector, and else follow from whether a ray's
 * opposite lies in an arc and on the detector. */
#include "half_fan.h"

static double degrees(double radians)
{
    return radians * 180 / M_PI;
}

static vxg_status check_coverage(vxg_job *job, const coverage *covered, bool is_parallel)
{
    double threshold = vxg_job_real(job, "angular_gap_threshold"), arc = degrees(covered->arc);
    if (arc < (is_parallel ? 180 - threshold - degrees(covered->step) : 180) - 1e-6)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the geometry's arc of %g degrees is too short to reconstruct: "
                        "it takes 180 degrees, and the fan's angle besides",
                        arc);
    if (degrees(covered->unseen - covered->step) > threshold + 1e-6)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the geometry's gaps face each other, so %g degrees are seen from neither "
                        "side: use sart, or bridge a gap with a higher angular_gap_threshold",
                        degrees(covered->unseen));
    return VXG_OK;
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (weights_begin(job, OPPOSITE_WEIGHTS) != VXG_OK)
        return vxg_last_status();
    weights *self = vxg_job_state(job);
    const coverage *covered = &self->covered;
    const vxg_info *stack = vxg_job_input_info(job, 0);
    bool is_parallel = self->views->length == 0;
    self->is_needless = covered->holes.count == 0;
    if (self->is_needless)
        return VXG_OK;
    if (check_coverage(job, covered, is_parallel) != VXG_OK)
        return vxg_last_status();

    /* Within half a turn, parallel rays have no opposites for a shifted detector to miss. */
    bool has_opposites = !is_parallel || covered->arc > M_PI + covered->step;
    bool is_shifted = has_opposites && vxg_job_integer(job, "displaced_detector") &&
                      is_displaced(geometry_of(job), stack);
    if (is_shifted) {
        if (check_detector(job) != VXG_OK)
            return vxg_last_status();
        weigh_displaced(job);
    }
    /* fdk_weight_projection evens out parallel views by itself, as if the detector were centred. */
    self->is_needless = is_parallel && !is_shifted;
    for (int64_t i = 0; is_parallel && i < stack->size[2]; i++)
        self->views[i].factor = covered->views[i].share / (2 * covered->views[i].folded_share);
    if (!is_shifted && covered->holes.count == 1)
        self->kind = PARKER_WEIGHTS;
    return VXG_OK;
}

const vxg_filter_type parker_short_scan_filter = {
    WEIGHTING_FILTER,
    .name = "parker_short_scan",
    .help = "Weights the projections of a short scan. Those of a full turn pass unchanged.",
    .parameters =
        PARAMETERS(GEOMETRY, ANGULAR_GAP_THRESHOLD, DISPLACED_DETECTOR, PAD_ON_TRUNCATED_SIDE),
    .generate_output_information = generate_output_information,
    .example = "geometry=orbit:views=9,arc=240",
};
