/* Whitaker's smoothing of a mask's surface (2000): it flows by its curvature, but never passes the
 * centre of a voxel. As in ITK, lengths are in voxels. */
#include "level_sets/sparse_field.h"

VXG_BODY(subtract_middle, (real minimum, real maximum),
         { OUT(0, IN(0) - (maximum / 2 + minimum / 2)); });

VXG_BODY(tell_side, (real maximum), { OUT(0, IN(0) == maximum ? 1 : -1); });

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *mask = vxg_job_source(job, 0);
    vxg_filter *extremes = vxg_add(vxg_job_pipeline(job), "minimum_maximum", mask);
    vxg_filter *start = vxg_job_add_body(job, VXG_TRAVERSAL(&subtract_middle), mask);
    vxg_filter *sides = vxg_job_add_body(job, VXG_TRAVERSAL(&tell_side), mask);
    vxg_set_measured(start, "minimum", extremes, "minimum");
    vxg_set_measured(start, "maximum", extremes, "maximum");
    vxg_set_measured(sides, "maximum", extremes, "maximum");
    return graft_level_set(job,
                           (front_motion){start, sides, CONFINED,
                                          .tolerance = vxg_job_real(job, "maximum_rms_error")});
}

const vxg_filter_type anti_alias_binary_filter = {
    LEVEL_SET_FILTER,
    .name = "anti_alias_binary",
    .help = "Gives a level set whose zero is the smoothed surface of a mask. It is positive in the "
            "voxels of the mask's highest value.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F64,
    .parameters =
        PARAMETERS(MOST_ITERATIONS, {"maximum_rms_error", VXG_REAL, 0, "0.07", "[0, inf)",
                                     .help = "Stops once rms_change, in voxels, is below this."}),
    .generate_pipeline = generate_pipeline,
    .example = "in0=@mask number_of_iterations=3 maximum_rms_error=0 , @in0 ! binary_threshold 50 "
               "name=mask",
};
