/* det(I + du/dx) by central differences, with the edge's vector repeated beyond the border. */
#include "fields/field.h"
#include "match_itk.h"

#include <voxgraft/body.h>

/* `weights` leads from points to indices, and has three values to a row. */
VXG_BODY(determinant, (const real *weights), {
    real m[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (DIMENSION > 3)
        return;
    FOR_AXES (row) {
        FOR_AXES (axis) {
            const real slope = (IN(0, STEP(axis), row) - IN(0, -STEP(axis), row)) / 2;
            FOR_AXES (column)
                m[row][column] += slope * weights[3 * axis + column];
        }
    }
    OUT(0, m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
               m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
               m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]));
});

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    vxg_affine turn =
        vxg_job_integer(job, "match_itk") ? vxg_affine_identity() : affine_direction(grid);
    turn = vxg_affine_inverse(&turn);
    double factors[3] = {1, 1, 1}, weights[9];
    for (int axis = 0; vxg_job_integer(job, "use_image_spacing") && axis < grid->dimension; axis++)
        factors[axis] = 1 / grid->spacing[axis];
    if (vxg_job_count(job, "derivative_weights"))
        vxg_job_reals(job, "derivative_weights", grid->dimension, factors);
    for (int i = 0; i < 9; i++)
        weights[i] = factors[i / 3] * turn.matrix[i / 3][i % 3];
    vxg_job_set_argument(job, "weights", 9, weights);
    return require_field(job, 0);
}

const vxg_filter_type displacement_field_jacobian_determinant_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "displacement_field_jacobian_determinant",
    .help = "The factor by which a field changes volumes. It is negative where the field folds.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    TAKES_A_FIELD,
    .parameters = PARAMETERS(
        USE_IMAGE_SPACING,
        {"derivative_weights", VXG_REAL, VXG_PER_AXIS | VXG_OPTIONAL, .range = "(-inf, inf)",
         .help = "Multiply the differences along each axis, in place of 1 / spacing."},
        MATCH_ITK("it takes the vectors to lie along the grid's axes.")),
    .generate_output_information = generate_output_information,
    .traversal = VXG_TRAVERSAL(&determinant, .radius = {1, 1, 1}),
    .example = EXAMPLE_FIELD,
};
