/* Malladi and Sethian's min/max flow: a step of curvature flow may only raise or only lower a
 * voxel, by how the mean over a ball compares with a threshold. Details smaller than the ball go,
 * and then the flow stops. */
#include "diffusion.h"
#include "hooks.h"

#include <voxgraft/body.h>

/* in1 has flowed, and in2 is the mean. The threshold is the mean of the voxels at the ball's radius
 * along each tangent of the level surface. In 3-D these are ITK 5's tangents, which are tilted. */
VXG_BODY(choose_direction, (const real *rates, real reach), {
    real g[VXG_AXES] = {0}, largest = 0, sum = 0;
    FOR_AXES (i) {
        g[i] = (IN(0, STEP(i)) - IN(0, -STEP(i))) * rates[i];
        largest = fmax(fabs(g[i]), largest);
    }
    FOR_AXES (i)
        g[i] /= largest;
    const real level = g[0] * g[0] + g[1] * g[1], across = 1 / sqrt(level);
    const real cosine = g[0] == 0 ? 0 : fabs(g[0]) * across;
    const real sine = g[0] == 0 ? 1 : g[1] * copysign(across, g[0]);
    const real tilt = fmin(fmax(reach * g[2] / sqrt(level + g[2] * g[2]), (real)-1), (real)1);
    const real tangents[VXG_AXES - 1][VXG_AXES] = {
        {-sine, cosine}, {tilt * cosine, tilt * sine, -sqrt(1 - tilt * tilt)}};
    FOR_FIRST (k, DIMENSION - 1)
        FOR_SIDES (side) {
            vxg_step step = STEP(0) * 0;
            FOR_AXES (i) {
                const real offset = floor(side * reach * tangents[k][i] + (real)0.5);
                step = step + STEP(i) * (int)(fabs(offset) <= reach ? offset : 0);
            }
            sum += IN(0, step);
        }
    const real threshold = sum / (DIMENSION < 3 ? 2 : 4);
    OUT(0, (IN(2) < threshold) == (IN(1) > IN(0)) ? IN(1) : IN(0));
});

static const vxg_filter_type binary_choice = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "choose_direction",
    .help = "Lets in0 fall to in1 where the mean in2 is below the threshold, and else rise to it.",
    .inputs = 3,
    .outputs = 1,
    .parameters = PARAMETERS({"threshold", VXG_REAL, .initial = "0"}),
    .expression = "(c < threshold) == (b < a) ? b : a",
};

static vxg_filter *add_ball(vxg_job *job, int64_t radius)
{
    const int dimension = vxg_job_input_info(job, 0)->dimension;
    const int64_t depth = dimension == 3 ? radius : 0;
    double count = 0;
    for (int64_t z = -depth; z <= depth; z++)
        for (int64_t y = -radius; y <= radius; y++)
            for (int64_t x = -radius; x <= radius; x++)
                count += x * x + y * y + z * z <= radius * radius;
    vxg_filter *box = vxg_add(vxg_job_pipeline(job), "constant", NULL);
    vxg_set_integer(box, "dimension", dimension);
    vxg_set_integer(box, "size", 2 * radius + 1);
    vxg_set_real(box, "constant", 1 / count);
    vxg_set_integer(box, "output_pixel_type", vxg_job_output_info(job, 0)->type);
    vxg_filter *ball = vxg_add(vxg_job_pipeline(job), "expression", box);
    vxg_set_text(ball, "formula",
                 "r = (size - 1) / 2; sum(square(index - r)) <= r[0] * r[0] ? a : 0");
    return ball;
}

static vxg_status build(vxg_job *job, bool is_binary)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const vxg_info *info = vxg_job_output_info(job, 0);
    const int64_t radius = larger(vxg_job_integer(job, "stencil_radius"), 1);
    vxg_filter *ball = add_ball(job, radius), *flowed, *next;
    vxg_filter *first = vxg_add(inner, "cast", vxg_job_source(job, 0));
    vxg_set_integer(first, "output_pixel_type", info->type);

    vxg_loop *loop = vxg_job_loop(job, vxg_job_integer(job, "number_of_iterations"));
    vxg_filter *image = vxg_loop_variable(loop, first),
               *mean = vxg_add(inner, "convolution", image);
    vxg_connect(mean, 1, ball, 0);
    /* ITK divides each derivative by the radius. */
    const vxg_status status =
        add_curvature_step(job, image, info->type, (double)(radius * radius), &flowed);
    if (status != VXG_OK)
        return status;
    if (is_binary) {
        next = vxg_add_type(inner, &binary_choice, image);
        vxg_connect(next, 1, flowed, 0);
        vxg_connect(next, 2, mean, 0);
        vxg_job_forward(job, "threshold", next, "threshold");
    } else {
        next = vxg_job_add_body(
            job, VXG_TRAVERSAL(&choose_direction, .radius = {radius, radius, radius}), image,
            flowed, mean);
        const double *spacing = info->spacing;
        vxg_set_reals(next, "rates", VXG_AXES,
                      (double[VXG_AXES]){1 / spacing[0], 1 / spacing[1], 1 / spacing[2]});
        vxg_set_integer(next, "reach", radius);
    }
    vxg_loop_next(loop, image, next, 0);
    return vxg_graft(job, 0, vxg_loop_end(loop), 0);
}

static vxg_status build_grey(vxg_job *job)
{
    return build(job, false);
}

static vxg_status build_binary(vxg_job *job)
{
    return build(job, true);
}

#define MIN_MAX_FILTER                                                                             \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .outputs = 1,                             \
    .dimensions = VXG_BIT(2) | VXG_BIT(3), .output_type = VXG_F32,                                 \
    .generate_output_information = give_real_output, .tolerance = 1e-5

#define MIN_MAX_PARAMETERS                                                                         \
    TIME_STEP("0.05"), {"number_of_iterations",           VXG_INTEGER, 0, "5", "[0, inf)",         \
                        .help = "How many steps to take."},                                        \
    {                                                                                              \
        "stencil_radius", VXG_INTEGER, 0, "2", "[0, 64]",                                          \
            .help = "Of the ball, in voxels; 0 counts as 1. The flow slows with its square."       \
    }

const vxg_filter_type min_max_curvature_flow_filter = {
    MIN_MAX_FILTER,
    .name = "min_max_curvature_flow",
    .help = "Curvature flow that removes details smaller than a ball, and keeps larger shapes.",
    .parameters = PARAMETERS(MIN_MAX_PARAMETERS),
    .generate_pipeline = build_grey,
    .example = "number_of_iterations=2",
};

const vxg_filter_type binary_min_max_curvature_flow_filter = {
    MIN_MAX_FILTER,
    .name = "binary_min_max_curvature_flow",
    .help = "The min/max curvature flow for an image of two classes.",
    .parameters = PARAMETERS(MIN_MAX_PARAMETERS, {"threshold", VXG_REAL, 0, "0", ANY_NUMBER,
                                                  .help = "The value between the classes."}),
    .generate_pipeline = build_binary,
    .example = "number_of_iterations=2 threshold=50.3",
};
