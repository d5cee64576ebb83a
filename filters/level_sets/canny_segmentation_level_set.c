/* The speed is the distance to the nearest of Canny's edges in in1, and the front drifts along that
 * distance times its gradient. */
#include "level_sets/sparse_field.h"

VXG_BODY_F32(shift_level, (real iso_surface_value), { OUT(0, IN(0) - iso_surface_value); });

/* Maurer's distance is negative inside an edge that is several voxels thick. */
VXG_BODY_F32(keep_outside, (), { OUT(0, fmax(IN(0), 0)); });

VXG_BODY_F32(scale_slope, (), {
    FOR_AXES (axis)
        OUT(0, axis, IN(0) * IN(1, 0, axis));
});

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *edges =
        vxg_add(inner, "canny_edge_detection", add_f32(job, vxg_job_source(job, 1)));
    vxg_job_forward(job, "threshold", edges, "upper_threshold");
    vxg_job_forward(job, "variance", edges, "variance");
    vxg_graft(job, 1, edges, 0);

    vxg_filter *map = vxg_add(inner, "signed_maurer_distance_map", edges);
    vxg_set_integer(map, "squared_distance", false);
    vxg_set_integer(map, "use_image_spacing", true);
    vxg_filter *distance = vxg_job_add_body(job, VXG_TRAVERSAL(&keep_outside), map);
    vxg_filter *slope = vxg_add(inner, "gradient", distance);
    vxg_job_forward(job, "match_itk", slope, "use_image_direction");
    vxg_filter *drift = vxg_job_add_body(
        job, VXG_TRAVERSAL(&scale_slope, .components = VXG_ONE_PER_AXIS), distance, slope);

    vxg_filter *start = vxg_job_add_body(job, VXG_TRAVERSAL(&shift_level), vxg_job_source(job, 0));
    return graft_level_set(job, (front_motion){start, distance, DRIVEN_AT_FRONT, drift,
                                               .advection_factor = 1,
                                               .tolerance = rms_tolerance(job, 0.02)});
}

const vxg_filter_type canny_segmentation_level_set_filter = {
    LEVEL_SET_FILTER,
    .name = "canny_segmentation_level_set",
    .help = "Moves the level set in0, which is negative inside, by its distance from Canny's edges "
            "in in1. Output 1 is those edges.",
    .inputs = 2,
    .outputs = 2,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        {"threshold", VXG_REAL, 0, "0", ANY_NUMBER,
         .help = "An edge counts if its gradient, per voxel, is above this somewhere."},
        {"variance", VXG_REAL, 0, "0", "[0, inf)",
         .help = "That of the Gaussian that smooths in1 first, in square millimetres."},
        {"iso_surface_value", VXG_REAL, 0, "0", "(-inf, inf)",
         .help = "The value of in0 on the first front."},
        MOTION_PARAMETERS,
        ADVECTION_PARAMETERS(
            "The weight of the drift away from edges. A negative one pulls the front onto them."),
        MAXIMUM_RMS_ERROR),
    .generate_pipeline = generate_pipeline,
    .example = LEVEL_SET_EXAMPLE("threshold=15"),
    .tolerance = 1e-4,
};
