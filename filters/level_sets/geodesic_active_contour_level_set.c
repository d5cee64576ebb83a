/* The geodesic active contour of Caselles, Kimmel and Sapiro (1997). in1 is an edge potential: near
 * 0 on edges and near 1 elsewhere. It slows the front, and its slope pulls the front onto edges. */
#include "level_sets/sparse_field.h"

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *potential = vxg_job_source(job, 1);
    vxg_filter *slope = vxg_add(vxg_job_pipeline(job), "gradient_recursive_gaussian", potential);
    vxg_job_forward(job, "match_itk", slope, "use_image_direction");
    return graft_level_set(job, (front_motion){.speed = potential,
                                               .law = SLOWED_AT_VOXEL,
                                               .advection = slope,
                                               .advection_factor = -1,
                                               .tolerance = rms_tolerance(job, 0.01)});
}

const vxg_filter_type geodesic_active_contour_level_set_filter = {
    LEVEL_SET_FILTER,
    .name = "geodesic_active_contour_level_set",
    .help = "Moves the level set in0, which is negative inside, onto the valleys of the edge "
            "potential in1.",
    .inputs = 2,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        MOTION_PARAMETERS,
        ADVECTION_PARAMETERS(
            "The weight of the pull towards edges. reverse_expansion_direction reverses it too."),
        {"maximum_rms_error", VXG_REAL, VXG_OPTIONAL, .range = "[0, inf)",
         .help = "Stops once rms_change is below this. By default 0.01 mm as in ITK, "
                 "but at most 2% of the finest spacing."}),
    .generate_pipeline = generate_pipeline,
    .example = LEVEL_SET_EXAMPLE(""),
    .tolerance = 1e-4,
};
