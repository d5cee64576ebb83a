/* As in ITK, the seeds belong to the region whatever their values. */
#include "labels/growing.h"

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *mask = vxg_add_type(inner, &interval_mask, vxg_job_source(job, 0));
    vxg_job_forward(job, "lower", mask, "lower");
    vxg_job_forward(job, "upper", mask, "upper");
    vxg_filter *core = vxg_add(inner, "grayscale_erode", mask);
    vxg_set_text(core, "kernel_type", "box");
    vxg_job_forward(job, "radius", core, "kernel_radius");
    vxg_filter *seeded = vxg_add_type(inner, &with_seeds, core);
    vxg_job_forward(job, "seed_list", seeded, "seed_list");
    vxg_filter *grown = vxg_add_type(inner, &reached_components, seeded);
    vxg_job_forward(job, "seed_list", grown, "seed_list");
    vxg_job_forward(job, "replace_value", grown, "value");
    return vxg_graft(job, 0, grown, 0);
}

const vxg_filter_type neighborhood_connected_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "neighborhood_connected",
    .help = "Grows from seeds through the voxels whose whole box lies between two thresholds.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(SEED_LIST, LOWER, UPPER,
                             {"radius", VXG_INTEGER, VXG_PER_AXIS, "1", "[0, inf)",
                              .help = "That of the box, in voxels."},
                             REPLACE_VALUE, SEED_DIMENSION),
    .generate_output_information = check_seed_list,
    .generate_pipeline = generate_pipeline,
    .example = "seed_list=0,0,0,2,1,0,5,4,3,7,7,7 lower=1 upper=99",
};
