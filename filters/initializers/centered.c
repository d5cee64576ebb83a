/* A linear transform about the centre of the fixed image, which it takes to that of the moving one.
 */
#include "initializers/initializer.h"
#include "matrix.h"

#include <voxgraft/body.h>

enum { GEOMETRY, MOMENTS_OF_MASS };

/* Sums are taken in voxels from the grid's middle, and so lose no digits to a far origin. They are
 * the mass, the three first moments, and the six second ones. */
enum { MOMENT_COUNT = 10 };
static const char *const moment_names[2][MOMENT_COUNT] = {
    {"m", "x", "y", "z", "xx", "xy", "xz", "yy", "yz", "zz"},
    {"m1", "x1", "y1", "z1", "xx1", "xy1", "xz1", "yy1", "yz1", "zz1"}};

VXG_BODY(weigh_voxels,
         (double lowest, vxg_sum m, vxg_sum x, vxg_sum y, vxg_sum z, vxg_sum xx, vxg_sum xy,
          vxg_sum xz, vxg_sum yy, vxg_sum yz, vxg_sum zz),
         {
             double at[VXG_AXES] = {0};
             FOR_AXES (axis)
                 at[axis] = (double)INDEX(axis) - (double)(SIZE(axis) - 1) / 2;
             const double mass = IN(0) - (lowest < 0 ? lowest : 0);
             SUM(m, mass);
             SUM(x, mass * at[0]);
             SUM(y, mass * at[1]);
             SUM(z, mass * at[2]);
             SUM(xx, mass * at[0] * at[0]);
             SUM(xy, mass * at[0] * at[1]);
             SUM(xz, mass * at[0] * at[2]);
             SUM(yy, mass * at[1] * at[1]);
             SUM(yz, mass * at[1] * at[2]);
             SUM(zz, mass * at[2] * at[2]);
         });

typedef struct pose {
    double centre[VXG_AXES], axes[VXG_AXES][VXG_AXES];
} pose;

static vxg_status find_pose(vxg_job *job, int input, bool has_moments, pose *found)
{
    const vxg_info *grid = vxg_job_input_info(job, input);
    const vxg_affine to_point = vxg_affine_index_to_point(grid);
    double sums[MOMENT_COUNT] = {1}, index[VXG_AXES] = {0}, spread[VXG_AXES][VXG_AXES] = {{0}};
    for (int i = 0; has_moments && i < MOMENT_COUNT; i++)
        sums[i] = vxg_job_real(job, moment_names[input][i]);
    if (!(sums[0] > 0 && sums[0] < INFINITY))
        return vxg_fail(VXG_ERROR_ARGUMENT, "in%d has no centre of mass, since it %s", input,
                        sums[0] == 0 ? "is empty or flat" : "holds a NaN or an infinity");
    for (int a = 0, next = 4; a < 3; a++) {
        index[a] = (double)(grid->size[a] - 1) / 2 + sums[1 + a] / sums[0];
        for (int b = a; b < 3; b++, next++) {
            const double moment = (sums[next] - sums[1 + a] / sums[0] * sums[1 + b]) / sums[0];
            for (int i = 0; i < 9; i++)
                spread[i / 3][i % 3] += moment * (a == b ? 0.5 : 1) *
                                        (to_point.matrix[i / 3][a] * to_point.matrix[i % 3][b] +
                                         to_point.matrix[i / 3][b] * to_point.matrix[i % 3][a]);
        }
    }
    vxg_affine_apply(&to_point, index, found->centre);
    matrix_eigen(3, (const double(*)[VXG_AXES])spread, index, found->axes);
    return VXG_OK;
}

/* Principal axes have no sign, so four rotations fit them. This finds the smallest. */
static void match_axes(const pose *fixed, const pose *moving, double best[9])
{
    double most = -INFINITY;
    for (int signs = 0; signs < 8; signs++) {
        vxg_affine turn = vxg_affine_identity();
        for (int i = 0; i < 9; i++) {
            turn.matrix[i / 3][i % 3] = 0;
            for (int axis = 0; axis < 3; axis++)
                turn.matrix[i / 3][i % 3] += (signs >> axis & 1 ? -1 : 1) *
                                             moving->axes[axis][i / 3] * fixed->axes[axis][i % 3];
        }
        const double trace = turn.matrix[0][0] + turn.matrix[1][1] + turn.matrix[2][2];
        if (vxg_affine_determinant(&turn) < 0 || trace <= most)
            continue;
        most = trace;
        for (int i = 0; i < 9; i++)
            best[i] = turn.matrix[i / 3][i % 3];
    }
}

static vxg_status align(vxg_job *job)
{
    const bool has_moments = vxg_job_count(job, "m"), turns = vxg_job_integer(job, "turns");
    pose fixed, moving;
    double matrix[9];
    if (find_pose(job, 0, has_moments, &fixed) != VXG_OK ||
        find_pose(job, 1, has_moments, &moving) != VXG_OK)
        return vxg_last_status();
    if (turns)
        match_axes(&fixed, &moving, matrix);
    return give_linear(job, vxg_job_text(job, "kind"), vxg_job_input_info(job, 0)->dimension,
                       turns ? matrix : NULL, fixed.centre, moving.centre);
}

#define MOMENT(name)                                                                               \
    {#name, VXG_REAL, VXG_OPTIONAL, .help = NULL},                                                 \
    {                                                                                              \
#name "1", VXG_REAL, VXG_OPTIONAL, .help = NULL                                            \
    }
static const vxg_filter_type align_step = {
    INITIALIZER,
    .name = "align_centres",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(MODEL_TRANSFORM(NULL), {"kind", VXG_TEXT, .help = NULL},
                             {"turns", VXG_BOOLEAN, .initial = "0"}, MOMENT(m), MOMENT(x),
                             MOMENT(y), MOMENT(z), MOMENT(xx), MOMENT(xy), MOMENT(xz), MOMENT(yy),
                             MOMENT(yz), MOMENT(zz)),
    .generate_data = align,
};

static vxg_filter *add_alignment(vxg_job *job, const char *kind, bool has_moments)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *step = vxg_add_type(inner, &align_step, vxg_job_source(job, 0));
    vxg_connect(step, 1, vxg_job_source(job, 1), 0);
    vxg_job_forward(job, "transform", step, "transform");
    vxg_set_text(step, "kind", kind);
    for (int input = 0; has_moments && input < 2; input++) {
        vxg_filter *image = vxg_job_source(job, input);
        vxg_filter *range = vxg_add(inner, "minimum_maximum", image);
        vxg_filter *sums = vxg_job_add_body(job, VXG_TRAVERSAL(&weigh_voxels), image);
        vxg_set_measured(sums, "lowest", range, "minimum");
        for (int i = 0; i < MOMENT_COUNT; i++)
            vxg_set_measured(step, moment_names[input][i], sums, moment_names[0][i]);
    }
    return step;
}

static vxg_status check_inputs(vxg_job *job)
{
    return require_same_dimension(job, 1);
}

static vxg_status build_centered(vxg_job *job)
{
    add_alignment(job, "euler", vxg_job_integer(job, "operation_mode") == MOMENTS_OF_MASS);
    return vxg_job_status(job);
}

const vxg_filter_type centered_transform_initializer_filter = {
    INITIALIZER,
    .name = "centered_transform_initializer",
    .help = "A transform about the centre of the fixed image in0, which it takes to that of in1.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(
        MODEL_TRANSFORM("A linear one, whose kind and matrix stay; by default euler."),
        {"operation_mode", VXG_CHOICE, 0, "moments", "geometry|moments",
         .help = "The grid's middle, or the centre of mass. An image with negative values is "
                 "weighed from its minimum."}),
    .generate_output_information = check_inputs,
    .generate_pipeline = build_centered,
    .tolerance = 1e-12,
};

static vxg_status build_versor(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->dimension != 3)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "a versor needs images of 3 dimensions");
    return vxg_job_forward(job, "compute_rotation", add_alignment(job, "versor_rigid", true),
                           "turns");
}

const vxg_filter_type centered_versor_transform_initializer_filter = {
    INITIALIZER,
    .name = "centered_versor_transform_initializer",
    .help =
        "A rigid transform that takes the centre of mass of in0, and perhaps its axes, to in1's.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters =
        PARAMETERS(MODEL_TRANSFORM("A linear one, whose kind stays; by default versor_rigid."),
                   {"compute_rotation", VXG_BOOLEAN, .initial = "0",
                    .help = "Also matches the principal axes, by the smallest turn that does."}),
    .generate_output_information = check_inputs,
    .generate_pipeline = build_versor,
    .example = "compute_rotation=1",
    .tolerance = 1e-9,
};
