/* A scan of less than a turn measures some rays twice and the others once. The weights even that
 * out. The scan starts after the largest gap between gantry angles. */
#include "weighting.h"

#include <stdlib.h>

static vxg_status refuse_arc(double arc)
{
    return vxg_fail(VXG_ERROR_ARGUMENT,
                    "the geometry's arc of %g degrees is too short to reconstruct: "
                    "it takes 180 degrees, and the fan's angle besides",
                    arc);
}

static vxg_status weigh_arc(vxg_job *job, const angle_gap *angles, int64_t count)
{
    weights *self = vxg_job_state(job);
    int64_t last = 0;
    for (int64_t i = 1; i < count; i++)
        if (angles[i].after > angles[last].after ||
            (angles[i].after == angles[last].after && angles[i].view < angles[last].view))
            last = i;
    double threshold = vxg_job_real(job, "angular_gap_threshold"), arc = 360 - angles[last].after;
    /* One view, or two opposite ones, are spread over the whole turn as well as they can be. */
    bool is_full = angles[last].after < threshold ||
                   (count <= 2 && angles[last].after <= 360.001 / (double)count);
    self->is_needless = is_full || self->views->length == 0;
    if (is_full)
        return VXG_OK;
    if (self->is_needless)
        return arc + arc / (double)(count - 1) < 180 - threshold ? refuse_arc(arc) : VXG_OK;
    if (arc < 180 - 1e-9)
        return refuse_arc(arc);

    self->all.delta = fmax(arc - 180, 0) / 2 * M_PI / 180;
    double start = angles[(last + 1) % count].angle;
    for (int64_t i = 0; i < count; i++)
        self->views[angles[i].view].beta =
            (angles[i].angle - start + (angles[i].angle < start ? 360 : 0)) * M_PI / 180;
    return VXG_OK;
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (weights_begin(job, PARKER_WEIGHTS) != VXG_OK)
        return vxg_last_status();
    int64_t count = vxg_geometry_count(geometry_of(job));
    angle_gap *angles = calloc((size_t)count, sizeof *angles);
    if (!angles)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int64_t i = 0; i < count; i++)
        angles[i] = (angle_gap){.angle = vxg_geometry_projection(geometry_of(job), i)->gantry_angle,
                                .view = i};
    find_gaps(angles, count, 360);
    vxg_status status = weigh_arc(job, angles, count);
    free(angles);
    return status;
}

const vxg_filter_type parker_short_scan_filter = {
    WEIGHTING_FILTER,
    .name = "parker_short_scan",
    .help = "Weights the projections of a short scan. Those of a full turn pass unchanged.",
    .parameters = PARAMETERS(GEOMETRY, ANGULAR_GAP_THRESHOLD),
    .generate_output_information = generate_output_information,
    .example = "geometry=orbit:views=9,arc=240",
};
