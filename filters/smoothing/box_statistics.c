/* The mean and the standard deviation over a box. For box_mean and box_sigma the box ends at the
 * border, and for noise the edge voxel repeats. The smallest box takes one pass, and others are
 * made of `mean` or of running sums. */
#include "composing.h"
#include "running_mean.h"

#include <stdio.h>
#include <voxgraft/body.h>

/* Zeros lie beyond the border. */
VXG_BODY_F32(average, (), {
    real sum = 0, count = 1;
    FOR_AXES (axis)
        count *= 1 + fmin((real)(int)INDEX(axis), (real)1) +
                 fmin((real)(int)(SIZE(axis) - 1 - INDEX(axis)), (real)1);
    FOR_FIRST (row, 6 * DIMENSION - 9) {
        const vxg_step step = (row % 3 - 1) * STEP(1) + (row / 3 - 1) * STEP(2);
        sum += IN(0, step - STEP(0)) + IN(0, step) + IN(0, step + STEP(0));
    }
    OUT(0, sum / count);
});

/* Distances from the centre lose no digits to a large mean. */
VXG_BODY_F32(deviate, (real repeats_edge), {
    real weights[3][3] = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}, sum = 0, squares = 0, count = 1;
    FOR_AXES (axis) {
        weights[axis][0] = fmin((real)(int)INDEX(axis) + repeats_edge, (real)1);
        weights[axis][2] = fmin((real)(int)(SIZE(axis) - 1 - INDEX(axis)) + repeats_edge, (real)1);
        count *= weights[axis][0] + 1 + weights[axis][2];
    }
    FOR_FIRST (row, 6 * DIMENSION - 9) {
        const int y = row % 3, z = DIMENSION == 3 ? row / 3 : 1;
        const vxg_step step = (y - 1) * STEP(1) + (z - 1) * STEP(2);
        const real back = weights[0][0] * (IN(0, step - STEP(0)) - IN(0));
        const real ahead = weights[0][2] * (IN(0, step + STEP(0)) - IN(0));
        const real middle = IN(0, step) - IN(0), weight = weights[1][y] * weights[2][z];
        sum = fma(weight, back + middle + ahead, sum);
        squares = fma(weight, fma(back, back, fma(ahead, ahead, middle * middle)), squares);
    }
    OUT(0, sqrt(fabs(count * squares - sum * sum) / (count * fmax(count - 1, (real)1))));
});

typedef enum statistic { MEAN, SIGMA, NOISE } statistic;

static vxg_filter *add_smallest_box(vxg_job *job, statistic which)
{
    vxg_filter *source = vxg_job_source(job, 0);
    if (which == MEAN)
        return vxg_job_add_body(
            job, VXG_TRAVERSAL(&average, .radius = {1, 1, 1}, .border = VXG_BORDER_ZERO), source);
    vxg_filter *step = vxg_job_add_body(job, VXG_TRAVERSAL(&deviate, .radius = {1, 1, 1}), source);
    vxg_set_real(step, "repeats_edge", which == NOISE);
    return step;
}

/* in0 and in1 are the means of the voxels and of their squares, over `counted` voxels. Of those,
 * `inside` are no padding. */
static vxg_status choose_formula(vxg_job *job)
{
    static const char *const counts[VXG_AXES] = {"along[0]", "along[0] * along[1]",
                                                 "along[1] * along[2] * along[0]",
                                                 "along[1] * along[2] * along[3] * along[0]"};
    char text[512];
    (void)snprintf(
        text, sizeof text,
        "place = index - pad;"
        "along = min(place, radius) + min(size - 2 * pad - 1 - place, radius) + 1;"
        "inside = repeats_edge ? voxels : %s; counted = voxels > 0 ? voxels : inside; %s",
        counts[vxg_job_input_info(job, 0)->dimension - 1],
        vxg_job_inputs(job) == 1 ? "a * (counted / inside)"
                                 : "squares = counted * (b - a * a * (counted / inside));"
                                   "sqrt(clamp(squares, 0, inf) / max(inside - 1, 1))");
    return vxg_job_set_expression(job, text);
}

static const vxg_filter_type from_means = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "statistic_from_means",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(
        {"radius", VXG_REAL, VXG_PER_AXIS, .help = "The box's."},
        {"pad", VXG_REAL, VXG_PER_AXIS, "0", .help = "The layers of zeros."},
        {"voxels", VXG_REAL, 0, "0", .help = "How many each mean is of; 0 for those inside."},
        {"repeats_edge", VXG_BOOLEAN, 0, "0", .help = "All of them count."}),
    .generate_output_information = choose_formula,
};

typedef vxg_filter *averaging(vxg_job *job, vxg_filter *input, const int64_t radius[VXG_AXES]);

static vxg_filter *add_statistic(vxg_job *job, statistic which, averaging *add_mean,
                                 vxg_filter *input, const int64_t *radius, vxg_type real)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    vxg_filter *mean = add_mean(job, add_conversion(job, input, info->type, real), radius);
    vxg_filter *result = vxg_add_type(vxg_job_pipeline(job), &from_means, mean);
    if (which != MEAN)
        vxg_connect(result, 1,
                    add_mean(job, add_formula_of(job, "a * a", real, input, NULL), radius), 0);
    vxg_set_integers(result, "radius", info->dimension, radius);
    return result;
}

/* One layer of zeros is enough, since `mean` repeats it. */
static vxg_filter *add_padded_box(vxg_job *job, statistic which, const int64_t *radius,
                                  vxg_type real)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    vxg_filter *padded = vxg_add(vxg_job_pipeline(job), "constant_pad", vxg_job_source(job, 0));
    vxg_filter *result = add_statistic(job, which, add_mean_over, padded, radius, real);
    vxg_filter *cropped =
        vxg_add(vxg_job_pipeline(job), "crop", add_conversion(job, result, real, info->type));
    int64_t pad[VXG_AXES] = {0};
    double voxels = 1;
    for (int axis = 0; axis < info->dimension; axis++) {
        pad[axis] = radius[axis] > 0;
        voxels *= 2 * (double)radius[axis] + 1;
    }
    vxg_set_real(result, "voxels", voxels);
    vxg_set_integers(result, "pad", info->dimension, pad);
    vxg_set_integers(padded, "pad_lower_bound", info->dimension, pad);
    vxg_set_integers(padded, "pad_upper_bound", info->dimension, pad);
    vxg_set_integers(cropped, "lower_boundary_crop_size", info->dimension, pad);
    vxg_set_integers(cropped, "upper_boundary_crop_size", info->dimension, pad);
    return cropped;
}

static vxg_status build(vxg_job *job, const vxg_filter_type *type, statistic which)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    if (info->components > 1)
        return graft_by_component(job, type);
    int64_t radius[VXG_AXES];
    double voxels = get_box(job, "radius", radius);
    vxg_type real = vxg_stencil_type(info->type, info->type);
    bool is_smallest = real == VXG_F32 && (info->dimension == 2 || info->dimension == 3);
    for (int axis = 0; axis < info->dimension; axis++)
        is_smallest &= radius[axis] == 1;
    if (is_smallest)
        return graft_converted(job, add_smallest_box(job, which), VXG_F32);
    vxg_filter *source = vxg_job_source(job, 0);
    if (which == NOISE) {
        vxg_filter *noise = add_statistic(job, which, add_mean_over, source, radius, VXG_F64);
        vxg_set_real(noise, "voxels", voxels);
        vxg_set_integer(noise, "repeats_edge", true);
        return graft_converted(job, noise, VXG_F64);
    }
    int64_t radii = 0;
    for (int axis = 0; axis < info->dimension; axis++)
        radii += radius[axis] = smaller(radius[axis], info->size[axis] - 1);
    real = which == MEAN ? real : VXG_F64;
    /* From here on, running sums are the faster. */
    if (radii > (real == VXG_F32 ? 32 : 14) * info->dimension)
        return graft_converted(
            job, add_statistic(job, which, add_running_mean, source, radius, VXG_F64), VXG_F64);
    return vxg_graft(job, 0, add_padded_box(job, which, radius, real), 0);
}

#define BOX_FILTER(filter, which, text)                                                            \
    extern const vxg_filter_type filter##_filter;                                                  \
    static vxg_status build_##filter(vxg_job *job)                                                 \
    {                                                                                              \
        return build(job, &filter##_filter, which);                                                \
    }                                                                                              \
    const vxg_filter_type filter##_filter = {                                                      \
        .struct_size = sizeof(vxg_filter_type),                                                    \
        .name = #filter,                                                                           \
        .help = text " Integers are rounded to nearest.",                                          \
        .inputs = 1,                                                                               \
        .outputs = 1,                                                                              \
        .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,                                                \
        .parameters = PARAMETERS(BOX_RADIUS("radius", "1")),                                       \
        .generate_pipeline = build_##filter,                                                       \
        .example = "radius=1\nradius=2,1,3",                                                       \
    }

BOX_FILTER(box_mean, MEAN, "The mean over the part of a box that lies in the image.");
BOX_FILTER(box_sigma, SIGMA,
           "The standard deviation over the part of a box that lies in the image.");
BOX_FILTER(noise, NOISE, "The standard deviation over a box, with the edge voxel repeated.");
