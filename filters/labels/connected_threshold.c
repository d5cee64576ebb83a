/* A NaN lies outside the thresholds, and a seed whose value lies outside them grows nothing. */
#include "labels/connectivity.h"
#include "pixel_values.h"
#include "points.h"

#define LOWER                                                                                      \
    {                                                                                              \
        "lower", VXG_REAL, 0, "0", ANY_NUMBER,                                                     \
            .help = "The lowest value inside. ITK's C++ default is the type's lowest."             \
    }
#define UPPER                                                                                      \
    {                                                                                              \
        "upper", VXG_REAL, 0, "1", ANY_NUMBER,                                                     \
            .help = "The highest value inside. ITK's C++ default is the type's highest."           \
    }

static const vxg_filter_type interval_mask = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "interval_mask",
    .help = "Marks the voxels in an interval, which may be empty.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(LOWER, UPPER),
    .expression = PIXEL_INTERVAL("lower", "upper") "is_reachable && a >= low && a <= high",
};

static vxg_status check_seeds(vxg_job *job)
{
    return check_points(job, "seed_list");
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *mask = vxg_add_type(inner, &interval_mask, vxg_job_source(job, 0));
    vxg_job_forward(job, "lower", mask, "lower");
    vxg_job_forward(job, "upper", mask, "upper");
    vxg_filter *grown = vxg_add_type(inner, &reached_components, mask);
    vxg_job_forward(job, "seed_list", grown, "seed_list");
    vxg_job_forward(job, "replace_value", grown, "value");
    vxg_set_integer(grown, "fully_connected", vxg_job_integer(job, "connectivity"));
    return vxg_graft(job, 0, grown, 0);
}

const vxg_filter_type connected_threshold_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "connected_threshold",
    .help = "Marks the voxels between two thresholds that are connected to a seed.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(
        SEED_LIST, LOWER, UPPER,
        {"replace_value", VXG_INTEGER, 0, "1", "[0, 255]", .help = "What those voxels become."},
        {"connectivity", VXG_CHOICE, 0, "face_connectivity", "face_connectivity|full_connectivity",
         .help = "Whether voxels that share only an edge or a corner are joined too."},
        SEED_DIMENSION),
    .generate_output_information = check_seeds,
    .generate_pipeline = generate_pipeline,
    .example = "seed_list=0,0,0,2,1,0,5,4,3,7,7,7 lower=10 upper=65",
};
