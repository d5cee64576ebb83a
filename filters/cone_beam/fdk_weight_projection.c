/* Feldkamp, Davis and Kress's weights: the cosine of each ray's angle, times its view's share of
 * the turn, which is the mean of the gaps to the source's angles before and after. */
#include "weighting.h"

#include <stdlib.h>

static double within(double angle, double period)
{
    double reduced = angle - period * floor(angle / period);
    return reduced < period ? reduced : 0;
}

/* Sets each view's tilt, and its factor but for the share. Returns the source's angle. */
static double place_source(const vxg_projection *view, weighted_view *weighted)
{
    double rotation[3][3], source[3], distance = view->source_to_isocenter;
    vxg_projection_rotation(view, rotation);
    for (int axis = 0; axis < 3; axis++)
        source[axis] = rotation[0][axis] * view->source_offset[0] +
                       rotation[1][axis] * view->source_offset[1] + rotation[2][axis] * distance;
    double angle = -atan2(source[0], source[2]),
           reach = hypot(hypot(source[0], source[1]), source[2]);
    weighted->tilt = -view->gantry_angle * M_PI / 180 - angle;
    weighted->factor =
        weighted->length == 0 ? 0.5 : fabs(weighted->length) * reach / (2 * distance * distance);
    return within(angle, 2 * M_PI);
}

static bool leaves_a_gap(const angle_gap *angles, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (angles[i].after > 20 * M_PI / 180)
            return true;
    return false;
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (weights_begin(job, FDK_WEIGHTS) != VXG_OK)
        return vxg_last_status();
    weights *self = vxg_job_state(job);
    int64_t count = vxg_geometry_count(geometry_of(job));
    angle_gap *angles = calloc((size_t)count, sizeof *angles);
    if (!angles)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int64_t i = 0; i < count; i++)
        angles[i] = (angle_gap){
            .angle = place_source(vxg_geometry_projection(geometry_of(job), i), &self->views[i]),
            .view = i};
    find_gaps(angles, count, 2 * M_PI);

    /* Parallel views repeat after half a turn, so a scan that is not full is shared out over that.
     */
    bool folds = self->views->length == 0 && leaves_a_gap(angles, count);
    for (int64_t i = 0; folds && i < count; i++)
        angles[i].angle = within(angles[i].angle, M_PI);
    if (folds)
        find_gaps(angles, count, M_PI);
    for (int64_t i = 0; i < count; i++)
        self->views[angles[i].view].factor *=
            (angles[i].before + angles[i].after) / (folds ? 1 : 2);
    free(angles);
    return VXG_OK;
}

const vxg_filter_type fdk_weight_projection_filter = {
    WEIGHTING_FILTER,
    .name = "fdk_weight_projection",
    .help = "Weights projections by their rays' cosines and their share of the turn, for FDK.",
    .parameters = PARAMETERS(GEOMETRY),
    .generate_output_information = generate_output_information,
    .example = "geometry=orbit:views=9",
};
