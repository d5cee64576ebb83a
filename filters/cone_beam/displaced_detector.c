/* With a detector that is shifted sideways, the rays near the axis are measured twice in a turn and
 * the others once. The weights even that out. In less than a turn it also depends on the angle
 * which rays are measured twice, so such a scan is left to parker_short_scan. */
#include "half_fan.h"

static vxg_status generate_output_information(vxg_job *job)
{
    if (weights_begin(job, DISPLACED_WEIGHTS) != VXG_OK || check_detector(job) != VXG_OK)
        return vxg_last_status();
    weights *self = vxg_job_state(job);
    self->is_needless =
        !self->covered.is_full_turn || !is_displaced(geometry_of(job), vxg_job_input_info(job, 0));
    if (!self->is_needless)
        weigh_displaced(job);
    return VXG_OK;
}

const vxg_filter_type displaced_detector_filter = {
    WEIGHTING_FILTER,
    .name = "displaced_detector",
    .help = "Weights the projections of a half-fan scan over a full turn. Others pass unchanged.",
    .parameters = PARAMETERS(GEOMETRY, PAD_ON_TRUNCATED_SIDE, ANGULAR_GAP_THRESHOLD),
    .generate_output_information = generate_output_information,
    .example = "geometry=orbit:views=9,proj_iso_x=-2",
};
