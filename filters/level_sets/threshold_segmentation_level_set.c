/* A level set that grows where the feature image lies between two thresholds and shrinks elsewhere,
 * while its curvature keeps it from leaking through narrow gaps. */
#include "level_sets/sparse_field.h"

/* The speed is highest midway between the thresholds, and 0 at each. */
VXG_BODY(speed_between_thresholds, (real lower_threshold, real upper_threshold),
         { OUT(0, fmin(IN(0) - lower_threshold, upper_threshold - IN(0))); });

static vxg_status generate_output_information(vxg_job *job)
{
    double lower = vxg_job_real(job, "lower_threshold"),
           upper = vxg_job_real(job, "upper_threshold");
    if (lower > upper)
        return vxg_fail(VXG_ERROR_ARGUMENT, "lower_threshold=%g is above upper_threshold=%g", lower,
                        upper);
    return VXG_OK;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *speed =
        vxg_job_add_body(job, VXG_TRAVERSAL(&speed_between_thresholds, .output_type = VXG_F32),
                         vxg_job_source(job, 1));
    return graft_level_set(job, (front_motion){.speed = speed,
                                               .law = DRIVEN_AT_FRONT,
                                               .tolerance = rms_tolerance(job, 0.02)});
}

const vxg_filter_type threshold_segmentation_level_set_filter = {
    LEVEL_SET_FILTER,
    .name = "threshold_segmentation_level_set",
    .help = "Moves the level set in0, which is negative inside, to enclose the voxels of in1 that "
            "lie between two thresholds.",
    .inputs = 2,
    .outputs = 1,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        {"lower_threshold", VXG_REAL, 0, "0", "[-inf, inf)",
         .help = "Below it, the front retreats."},
        {"upper_threshold", VXG_REAL, 0, "255", "(-inf, inf]", .help = "Above it, likewise."},
        MOTION_PARAMETERS, MAXIMUM_RMS_ERROR),
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = LEVEL_SET_EXAMPLE("lower_threshold=20 upper_threshold=80"),
};
