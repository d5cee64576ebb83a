/* Two fronts march towards each other. Between their seeds, as along a vessel, they run in opposite
 * directions, so the product of their gradients is negative there. */
#include "fast_marching/marching.h"

VXG_BODY(multiply_gradients, (), {
    real product = 0;
    FOR_AXES (axis)
        product += IN(0, 0, axis) * IN(1, 0, axis);
    OUT(0, product);
});

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_status status = check_points(job, "seed_points1");
    return status == VXG_OK ? check_points(job, "seed_points2") : status;
}

static vxg_filter *add_gradient(vxg_job *job, const char *from, const char *to)
{
    const marching start = add_start(job, from, NULL, NULL);
    vxg_filter *targets = NULL;
    vxg_filter *times = vxg_job_integer(job, "stop_on_targets")
                            ? add_march_to(job, start, to, INT32_MAX, 1, &targets)
                            : add_march(job, start.seeds, start.speeds);
    return add_upwind_gradient(job, times, targets);
}

static vxg_status generate_pipeline(vxg_job *job)
{
    static const char *const seeds[] = {"seed_points1", "seed_points2"};
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const float epsilon = (float)vxg_job_real(job, "negative_epsilon");
    vxg_filter *product = vxg_job_add_body(
        job, VXG_TRAVERSAL(&multiply_gradients, .output_type = VXG_F32),
        add_gradient(job, seeds[0], seeds[1]), add_gradient(job, seeds[1], seeds[0]));
    for (int i = 0; i < 2; i++) {
        product = vxg_add_type(inner, &set_points, product);
        vxg_job_forward(job, seeds[i], product, "points");
        vxg_set_real(product, "rest", epsilon);
    }
    if (!vxg_job_integer(job, "apply_connectivity"))
        return vxg_graft(job, 0, product, 0);
    vxg_filter *region = vxg_add(inner, "connected_threshold", product);
    vxg_job_forward(job, seeds[0], region, "seed_list");
    vxg_set_real(region, "lower", -INFINITY);
    vxg_set_real(region, "upper", epsilon);
    vxg_filter *masked = vxg_add(inner, "mask", product);
    vxg_connect(masked, 1, region, 0);
    return vxg_graft(job, 0, masked, 0);
}

const vxg_filter_type colliding_fronts_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "colliding_fronts",
    .help = "Is negative between two sets of seeds, where fronts that march from them at the "
            "speeds in in0 run against each other.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        POINT_LIST("seed_points1", "The indices of the voxels where one front starts."),
        POINT_LIST("seed_points2", "Those of the other."),
        {"apply_connectivity", VXG_BOOLEAN, .initial = "1",
         .help = "Keeps only the region up to negative_epsilon that holds seed_points1."},
        {"negative_epsilon", VXG_REAL, 0, "-1e-6", "[-1e38, 1e38]", .help = "The seeds' value."},
        {"stop_on_targets", VXG_BOOLEAN, .initial = "0",
         .help = "Stops each front at a time of 1 after it has reached all the other's seeds."},
        SEED_DIMENSION),
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = "seed_points1=0,0,0 seed_points2=9,8,7",
};
