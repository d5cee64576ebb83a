/* The inverse of a field as a thin-plate spline (Bookstein, 1989), with the kernel r. It goes
 * through landmarks on a coarse lattice, and leads from where the field takes each back to it. */
#include "fields/field.h"
#include "match_itk.h"
#include "matrix.h"

#include <voxgraft/body.h>

#include <string.h>

/* The fit takes the square of this many doubles, and the cube in time. */
enum { MOST_LANDMARKS = 8192 };
enum { FIELD, REFERENCE, SPLINE };

static int64_t count_voxels(const vxg_info *grid)
{
    return grid->size[0] * grid->size[1] * grid->size[2];
}

/* The spline is a table with a point and a vector in each entry: the landmarks with their weights,
 * the first landmark again with the constant term, and the linear terms about it. */
static vxg_status describe_spline(vxg_job *job)
{
    const vxg_info *lattice = vxg_job_input_info(job, 0);
    *vxg_job_output_info(job, 0) =
        VXG_INFO(.type = VXG_F64, .dimension = 1, .components = 2 * (int64_t)lattice->dimension,
                 .size = {count_voxels(lattice) + 1 + lattice->dimension});
    return VXG_OK;
}

static vxg_status fit_spline(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_F64), *out = vxg_job_output(job, 0, VXG_F64);
    if (!in || !out)
        return vxg_job_status(job);
    const int64_t axes = in->info->dimension, count = count_voxels(in->info);
    const int64_t terms = count + 1 + axes, width = terms + axes;
    const vxg_view *scratch = vxg_job_scratch(job, VXG_F64, terms * width);
    if (!scratch)
        return vxg_job_status(job);
    double *system = memset(scratch->write, 0, (size_t)scratch->samples * sizeof *system);
    double *table = memset(out->write, 0, (size_t)out->samples * sizeof *table);
    const double *vectors = in->read;
    const vxg_affine to_point = vxg_affine_index_to_point(in->info);
    for (int64_t i = 0, index[VXG_AXES]; i < count; i++) {
        double point[VXG_AXES], *landmark = table + 2 * axes * i, *row = system + i * width;
        vxg_index(in, i * axes, index);
        vxg_affine_apply(
            &to_point, (double[]){(double)index[0], (double)index[1], (double)index[2], 0}, point);
        row[count] = system[count * width + i] = 1;
        for (int64_t axis = 0; axis < axes; axis++) {
            if (!isfinite(landmark[axis] = point[axis] + vectors[i * axes + axis]))
                return vxg_fail(VXG_ERROR_ARGUMENT, "in0 holds a NaN or an infinity");
            row[count + 1 + axis] = system[(count + 1 + axis) * width + i] =
                landmark[axis] - table[axis];
            row[terms + axis] = -vectors[i * axes + axis];
        }
        for (int64_t other = 0; other < i; other++) {
            double squares = 0;
            for (int64_t axis = 0; axis < axes; axis++)
                squares += pow(landmark[axis] - table[2 * axes * other + axis], 2);
            row[other] = system[other * width + i] = sqrt(squares);
        }
    }
    if (!matrix_solve(job, terms, axes, system) && vxg_job_status(job) == VXG_OK)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "in0 has no inverse: it takes landmarks to one point, or into a plane");
    for (int64_t i = 0; i < terms * axes; i++)
        table[i / axes * 2 * axes + axes + i % axes] = system[i / axes * width + terms + i % axes];
    return vxg_job_status(job);
}

static const vxg_filter_type fit_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fit_spline",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .generate_output_information = describe_spline,
    .generate_data = fit_spline,
};

VXG_BODY(evaluate_spline, (), {
    double sums[VXG_AXES] = {0};
    if (DIMENSION < 2 || DIMENSION > 3 || sizeof(real) < sizeof(double))
        return;
    const int count = (int)INPUT_SIZE(2, 0) - 1 - DIMENSION;
    for (int term = 0; term <= count + DIMENSION; term++) {
        double squares = 0, factor = 1;
        FOR_AXES (axis) {
            const double away = POINT(axis) - ENTRY(2, term < count ? term : 0, axis);
            squares += away * away;
            factor = term == count + 1 + axis ? away : factor;
        }
        factor = term < count ? sqrt(squares) : factor;
        FOR_AXES (axis)
            sums[axis] += factor * ENTRY(2, term, DIMENSION + axis);
    }
    FOR_AXES (axis)
        OUT(0, axis, sums[axis]);
});

/* With a size and no reference, the rest of the grid starts as in SimpleITK. */
static vxg_status describe_output(vxg_job *job)
{
    const vxg_info *field = vxg_job_input_info(job, FIELD);
    const vxg_info *reference = vxg_job_input_info(job, REFERENCE);
    vxg_info *out = vxg_job_output_info(job, 0), grid = reference ? *reference : *field;
    if (require_field(job, FIELD) != VXG_OK || require_same_dimension(job, REFERENCE) != VXG_OK)
        return vxg_last_status();
    if (vxg_job_count(job, "size") && !reference) {
        grid = plain_grid(field->dimension, 1);
        memcpy(grid.direction, field->direction, sizeof grid.direction);
    }
    memcpy(out->size, grid.size, sizeof out->size);
    if (vxg_job_count(job, "size"))
        vxg_job_integers(job, "size", out->dimension, out->size);
    return set_output_geometry(job, &grid);
}

/* clang-format off */
#define GRID_PARAMETERS                                                                            \
    {"size", VXG_INTEGER, VXG_PER_AXIS | VXG_OPTIONAL, .range = ANY_SIZE,                          \
     .help = "The output's size. Without it and in1, the grid is that of in0. With it alone, the " \
             "spacing is 1 and the origin 0."},                                                    \
    OUTPUT_GEOMETRY
/* clang-format on */

static const vxg_filter_type evaluate_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "evaluate_spline",
    .inputs = 1,
    .optional_inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(GRID_PARAMETERS),
    .generate_output_information = describe_output,
    .traversal = VXG_TRAVERSAL(&evaluate_spline, .components = VXG_ONE_PER_AXIS, .real = VXG_F64),
};

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_info *field = vxg_job_input_info(job, FIELD);
    const int axes = field->dimension;
    const int64_t factor = vxg_job_integer(job, "subsampling_factor");
    const bool turns = !vxg_job_integer(job, "match_itk");
    vxg_info lattice = *field;
    double direction[9];
    for (int axis = 0; axis < axes; axis++) {
        lattice.spacing[axis] *= (double)factor;
        if ((lattice.size[axis] /= factor) < 2)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "subsampling_factor=%" PRId64 " leaves under 2 landmarks along axis %d",
                            factor, axis);
        for (int column = 0; column < axes; column++)
            direction[axis * axes + column] =
                turns ? field->direction[axis][column] : axis == column;
    }
    if (count_voxels(&lattice) > MOST_LANDMARKS)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "subsampling_factor=%" PRId64 " gives %" PRId64
                        " landmarks, and the limit is %d",
                        factor, count_voxels(&lattice), MOST_LANDMARKS);
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *landmarks = vxg_add(inner, "resample", vxg_job_source(job, FIELD));
    vxg_set_integers(landmarks, "size", axes, lattice.size);
    vxg_set_reals(landmarks, "output_spacing", axes, lattice.spacing);
    vxg_set_reals(landmarks, "output_direction", axes * axes, direction);
    vxg_set_integer(landmarks, "output_pixel_type", VXG_F64);
    vxg_filter *spline = vxg_add_type(inner, &fit_step, landmarks);
    vxg_filter *inverse = vxg_add_type(inner, &evaluate_step, vxg_job_source(job, FIELD));
    if (vxg_job_input_info(job, REFERENCE))
        vxg_connect(inverse, REFERENCE, vxg_job_source(job, REFERENCE), 0);
    vxg_connect(inverse, SPLINE, spline, 0);
    for (const vxg_parameter *each = evaluate_step.parameters; each->name; each++)
        vxg_job_forward(job, each->name, inverse, each->name);
    return vxg_graft(job, 0, inverse, 0);
}

const vxg_filter_type inverse_displacement_field_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "inverse_displacement_field",
    .help = "The inverse of a field, as a thin-plate spline. A reference grid may be at in1.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    TAKES_A_FIELD,
    .parameters =
        PARAMETERS(GRID_PARAMETERS,
                   {"subsampling_factor", VXG_INTEGER, 0, "16", ANY_SIZE,
                    .help = "The voxels from one landmark to the next. The fit runs on the host."},
                   MATCH_ITK("it lays the landmarks along the axes of space, even beyond in0.")),
    .generate_output_information = describe_output,
    .generate_pipeline = generate_pipeline,
    .example = "subsampling_factor=4 " EXAMPLE_FIELD,
};
