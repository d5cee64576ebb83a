/* As in ITK, the seeds belong to the region whatever their values. */
#include "labels/flood.h"
#include "labels/growing.h"

static const vxg_parameter SETTINGS[] = {
    SEED_LIST,
    LOWER,
    UPPER,
    {"radius", VXG_INTEGER, VXG_PER_AXIS, "1", "[0, inf)", .help = "That of the box, in voxels."},
    REPLACE_VALUE,
    SEED_DIMENSION,
    {0}};

static bool floods(vxg_job *job, flood *region)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    *region = (flood){vxg_job_input(job, 0, VXG_ANY_TYPE), .takes_any_seed = true};
    for (int side = 0; side < 2; side++) {
        const double end = vxg_job_real(job, side ? "upper" : "lower");
        region->ends[side] = grid->type == VXG_F32 ? (float)end : end; /* as in interval_mask */
    }
    vxg_job_integers(job, "radius", grid->dimension, region->radius);
    flood_prepare(job, region);
    const voxel_list seeds = list_voxels(job, "seed_list");
    return seeds.offsets && flood_run(region, seeds.count, seeds.offsets, -1);
}

static vxg_status erode_and_label(vxg_job *job)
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

static vxg_status generate_data(vxg_job *job)
{
    static const vxg_filter_type whole_image = {.struct_size = sizeof(vxg_filter_type),
                                                .name = "erode_and_label",
                                                .inputs = 1,
                                                .outputs = 1,
                                                .output_type = VXG_U8,
                                                .parameters = SETTINGS,
                                                .generate_pipeline = erode_and_label};
    flood region;
    if (!vxg_job_on_device(job) && floods(job, &region))
        return flood_paint(job, &region, vxg_job_output(job, 0, VXG_U8),
                           (uint8_t)vxg_job_integer(job, "replace_value"));
    return vxg_graft(job, 0, stand_in(job, &whole_image), 0);
}

const vxg_filter_type neighborhood_connected_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "neighborhood_connected",
    .help = "Grows from seeds through the voxels whose whole box lies between two thresholds.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_U8,
    .parameters = SETTINGS,
    .generate_output_information = check_seed_list,
    .generate_data = generate_data,
    .gpu_generate_data = generate_data,
    .example = "seed_list=0,0,0,2,1,0,5,4,3,7,7,7 lower=1 upper=99",
};
