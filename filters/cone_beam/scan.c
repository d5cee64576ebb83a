#include "scan.h"

#include <inttypes.h>
#include <math.h>

vxg_status check_stack(vxg_job *job, const vxg_info *stack)
{
    int64_t views = vxg_geometry_count(geometry_of(job));
    const double(*direction)[VXG_AXES] = stack->direction;
    if (stack->dimension != 2 && stack->dimension != 3)
        return vxg_fail(VXG_ERROR_MISMATCH, "a stack of projections has 3 axes, not %d",
                        stack->dimension);
    if (stack->size[2] != views)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the stack has %" PRId64 " views, but the geometry has %" PRId64,
                        stack->size[2], views);
    if (fabs(direction[0][0] * direction[1][1] - direction[0][1] * direction[1][0]) < 1e-6)
        return vxg_fail(VXG_ERROR_MISMATCH, "the stack's direction takes its first two axes out of "
                                            "the detector's plane");
    return VXG_OK;
}

void take_views_in_slabs(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->dimension == 3)
        vxg_job_take_slabs(job);
}

vxg_slab views_of_call(const vxg_job *job)
{
    return vxg_job_input_info(job, 0)->dimension == 3 ? vxg_job_slab(job)
                                                      : (vxg_slab){0, 1, true, true};
}

static vxg_status take_grid(vxg_job *job, int addend)
{
    const vxg_info *given = vxg_job_input_info(job, addend);
    if (vxg_job_count(job, "size") || vxg_job_count(job, "spacing") || vxg_job_count(job, "origin"))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "in%d gives the grid, so size, spacing and origin must "
                        "be left unset",
                        addend);
    if (given->type != VXG_F32)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "in%d has the pixel type %s, and must have f32: cast it first", addend,
                        vxg_type_name(given->type));
    *vxg_job_output_info(job, 0) = *given;
    return VXG_OK;
}

/* A stack's parameters may have a third value, as in RTK. */
static int count_for(vxg_job *job, const char *parameter, int axes)
{
    return vxg_job_count(job, parameter) == 3 ? 3 : axes;
}

static vxg_status make_grid(vxg_job *job, int addend, int axes, int64_t views)
{
    vxg_info *grid = vxg_job_output_info(job, 0);
    *grid = VXG_INFO(.type = VXG_F32, .dimension = 3, .size = {1, 1, views}, .spacing = {1, 1, 1});
    if (!vxg_job_count(job, "size"))
        return vxg_fail(VXG_ERROR_ARGUMENT, "set size, or connect in%d, to give the output's grid",
                        addend);
    vxg_job_integers(job, "size", count_for(job, "size", axes), grid->size);
    if (vxg_job_count(job, "spacing"))
        vxg_job_reals(job, "spacing", count_for(job, "spacing", axes), grid->spacing);
    for (int axis = 0; axis < 3; axis++)
        grid->origin[axis] = -0.5 * (double)(grid->size[axis] - 1) * grid->spacing[axis];
    if (vxg_job_count(job, "origin"))
        vxg_job_reals(job, "origin", count_for(job, "origin", axes), grid->origin);
    grid->direction[0][0] = grid->direction[1][1] = grid->direction[2][2] = 1;
    return vxg_job_status(job);
}

vxg_status choose_volume_grid(vxg_job *job, int addend)
{
    const vxg_info *given = vxg_job_input_info(job, addend);
    if (given && given->dimension != 3)
        return vxg_fail(VXG_ERROR_MISMATCH, "in%d has %d axes, and must be a volume", addend,
                        given->dimension);
    return given ? take_grid(job, addend) : make_grid(job, addend, 3, 1);
}

vxg_status choose_stack_grid(vxg_job *job, int addend)
{
    vxg_status status = vxg_job_input_info(job, addend)
                            ? take_grid(job, addend)
                            : make_grid(job, addend, 2, vxg_geometry_count(geometry_of(job)));
    return status == VXG_OK ? check_stack(job, vxg_job_output_info(job, 0)) : status;
}

void index_to_point(const vxg_info *grid, int axes, double matrix[3][4])
{
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            matrix[row][column] = row < axes && column < axes
                                      ? grid->direction[row][column] * grid->spacing[column]
                                      : row == column;
        matrix[row][3] = row < axes ? grid->origin[row] : 0;
    }
}

void point_to_index(const vxg_info *grid, int axes, double matrix[3][4])
{
    double m[3][4], determinant = 0;
    index_to_point(grid, axes, m);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            int r1 = (column + 1) % 3, r2 = (column + 2) % 3, c1 = (row + 1) % 3,
                c2 = (row + 2) % 3;
            matrix[row][column] = m[r1][c1] * m[r2][c2] - m[r1][c2] * m[r2][c1];
        }
        determinant += m[0][row] * matrix[row][0];
    }
    for (int row = 0; row < 3; row++) {
        matrix[row][3] = 0;
        for (int column = 0; column < 3; column++) {
            matrix[row][column] /= determinant;
            matrix[row][3] -= matrix[row][column] * m[column][3];
        }
    }
}
