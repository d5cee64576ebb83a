/* A NaN lies outside the thresholds, and a seed whose value lies outside them grows nothing. */
#include "labels/growing.h"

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
        SEED_LIST, LOWER, UPPER, REPLACE_VALUE,
        {"connectivity", VXG_CHOICE, 0, "face_connectivity", "face_connectivity|full_connectivity",
         .help = "Whether voxels that share only an edge or a corner are joined too."},
        SEED_DIMENSION),
    .generate_output_information = check_seed_list,
    .generate_pipeline = generate_pipeline,
    .example = "seed_list=0,0,0,2,1,0,5,4,3,7,7,7 lower=10 upper=65",
};
