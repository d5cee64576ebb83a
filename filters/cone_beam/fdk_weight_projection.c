/* Feldkamp, Davis and Kress's weights: the cosine of each ray's angle, times its view's share of
 * the turn. */
#include "weighting.h"

/* Sets a divergent view's tilt, and its factor but for the share. The tilt is the angle between the
 * detector's normal and the line from the source to the axis, and counts towards higher u. */
static void place_source(const vxg_projection *view, weighted_view *weighted)
{
    double source[3], distance = view->source_to_isocenter;
    find_source(view, source);
    double tilt = remainder(weighted->beta - view->gantry_angle * M_PI / 180, M_PI);
    weighted->tilt = weighted->handedness * distance > 0 ? tilt : -tilt;
    weighted->factor =
        weighted->length * hypot(hypot(source[0], source[1]), source[2]) / (distance * distance);
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (weights_begin(job, FDK_WEIGHTS) != VXG_OK)
        return vxg_last_status();
    weights *self = vxg_job_state(job);
    bool is_parallel = self->views->length == 0;
    /* Parallel views repeat after half a turn, so a scan that is not full is shared out over that.
     */
    bool folds = is_parallel && !self->covered.is_full_turn;
    for (int64_t i = 0; i < vxg_geometry_count(geometry_of(job)); i++) {
        const covered_view *view = &self->covered.views[i];
        if (!is_parallel)
            place_source(vxg_geometry_projection(geometry_of(job), i), &self->views[i]);
        self->views[i].factor *= folds ? view->folded_share : view->share / 2;
    }
    return VXG_OK;
}

const vxg_filter_type fdk_weight_projection_filter = {
    WEIGHTING_FILTER,
    .name = "fdk_weight_projection",
    .help = "Weights projections by their rays' cosines and their share of the turn, for FDK.",
    .parameters = PARAMETERS(GEOMETRY, ANGULAR_GAP_THRESHOLD),
    .generate_output_information = generate_output_information,
    .example = "geometry=orbit:views=9",
};
