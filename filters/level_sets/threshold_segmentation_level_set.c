/* A level set that grows where the feature image lies between two thresholds and shrinks elsewhere,
 * while its curvature keeps it from leaking through narrow gaps. */
#include "level_sets/motion.h"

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
    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *band = vxg_loop_variable(loop, add_first_band(job));
    vxg_loop_next(loop, band, add_next_band(job, loop, band, add_motion(job, band, speed)), 0);
    return vxg_graft(job, 0, add_level_set(job, vxg_loop_end(loop)), 0);
}

const vxg_filter_type threshold_segmentation_level_set_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "threshold_segmentation_level_set",
    .help = "Moves the level set in0, which is negative inside, to enclose the voxels of in1 that "
            "lie between two thresholds.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS(
        {"lower_threshold", VXG_REAL, 0, "0", "[-inf, inf)",
         .help = "Below it, the front retreats."},
        {"upper_threshold", VXG_REAL, 0, "255", "(-inf, inf]", .help = "Above it, likewise."},
        MOTION_PARAMETERS,
        {"number_of_iterations", VXG_INTEGER, 0, "1000", "[0, 4294967295]",
         .help = "At most so many."},
        MAXIMUM_RMS_ERROR),
    .measurements = (const char *const[]){"rms_change", "elapsed_iterations", NULL},
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = "in0=@start number_of_iterations=3 lower_threshold=20 upper_threshold=80 , @in0 ! "
               "expression a-50 name=start",
};
