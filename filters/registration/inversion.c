/* Fields are inverted by Newton's method, since the usual fixed-point iteration fails where a field
 * stretches much. A damping that grows with the error (Levenberg, 1944) keeps the steps short. */
#include "registration/inversion.h"

#include "registration/deformable_jacobian.h"

/* Improves the inverse in0 of the field in1, whose spacings are `fineness` times as large. */
VXG_BODY_F32(improve_inverse, (const real *fineness, vxg_sum count, vxg_sum errors), {
    double point[VXG_AXES] = {0};
    real position[3] = {0}, error[3] = {0}, columns[3][3] = {{0}, {0}, {0, 0, 1}}, squares = 0,
         cell = 0;
    FOR_AXES (axis)
        point[axis] = POINT(axis) + IN(0, 0, axis);
    FOR_AXES (axis) {
        position[axis] = (real)POSITION_IN(1, point, axis);
        cell += SPACING(axis) * SPACING(axis) / DIMENSION;
    }
    FOR_AXES (row) {
        const vxg_sampled there = INTERPOLATE(1, position, row);
        error[row] = IN(0, 0, row) + (real)there.value;
        squares += error[row] * error[row];
        FOR_AXES (axis)
            columns[axis][row] = DIRECTION(row, axis) + (real)there.gradient[axis] *
                                                            (1 / (fineness[axis] * SPACING(axis)));
    }
    real normal[3][3] = {{0}}, slope[3] = {0};
    FOR_FIRST (i, 3) {
        normal[i][i] = 0.1F * squares / cell + 1e-6F;
        FOR_FIRST (row, 3) {
            slope[i] += columns[i][row] * error[row];
            FOR_FIRST (j, 3)
                normal[i][j] += columns[i][row] * columns[j][row];
        }
    }
    const real determinant = volume(normal[0], normal[1], normal[2]);
    real step[3] = {0};
    FOR_AXES (axis)
        step[axis] = volume(normal[(axis + 1) % 3], normal[(axis + 2) % 3], slope) *
                     (determinant > 1e-12F ? 1 / determinant : 0);
    FOR_AXES (row) {
        real better = IN(0, 0, row);
        FOR_AXES (axis)
            better -= DIRECTION(row, axis) * step[axis];
        OUT(0, row, better);
    }
    SUM(count, 1);
    SUM(errors, sqrt(squares / cell));
});

VXG_FINISH(average_errors, (double count, double errors, double *error),
           { *error = errors / count; });

typedef struct inversion {
    vxg_object *part;
    const vxg_info *image;
} inversion;

/* The same box, with `factors` times as many voxels. */
static vxg_info divided(vxg_info grid, const double *factors)
{
    for (int axis = 0; axis < grid.dimension; axis++) {
        grid.size[axis] = (grid.size[axis] - 1) * (int64_t)factors[axis] + 1;
        grid.spacing[axis] /= factors[axis];
    }
    return grid;
}

static vxg_filter *add_improvement(vxg_job *job, vxg_filter *inverse, vxg_filter *field,
                                   const double *fineness)
{
    vxg_filter *better =
        vxg_job_add_body(job,
                         VXG_TRAVERSAL(&improve_inverse, &average_errors,
                                       .components = VXG_ONE_PER_AXIS, .source = volume_source),
                         inverse, field);
    vxg_set_reals(better, "fineness", 3, fineness);
    return better;
}

/* On a grid with the field's spacing, until the mean error is a small part of that. */
static vxg_filter *add_first_inverse(vxg_job *job, vxg_info grid, vxg_filter *field)
{
    vxg_filter *start = vxg_add(vxg_job_pipeline(job), "multiply",
                                add_refinement(job, add_samples(job, grid, NULL), field));
    vxg_set_real(start, "constant", -1);
    vxg_loop *loop = vxg_job_loop(job, 50);
    vxg_filter *inverse = vxg_loop_variable(loop, start);
    vxg_filter *better = add_improvement(job, inverse, field, (double[]){1, 1, 1});
    vxg_loop_next(loop, inverse, better, 0);
    vxg_loop_until(loop, better, "error", 0.002);
    return vxg_loop_end(loop);
}

static vxg_status build_inverse(vxg_job *job, const void *data, vxg_filter **results)
{
    const inversion *self = data;
    const vxg_transform_stage *stage = vxg_transform_stages(self->part);
    vxg_info grid = *vxg_image_info(stage->image);
    grid.type = VXG_F32;
    double fineness[3] = {1, 1, 1}, margins[3];
    for (int axis = 0; axis < grid.dimension; axis++)
        fineness[axis] = fmax(fmin(floor(grid.spacing[axis] / self->image->spacing[axis]), 8), 1);
    vxg_filter *field = NULL;
    if (stage->degree == 1) {
        field = add_image(job, stage->image);
    } else {
        grid = divided(grid, fineness);
        field = vxg_add(vxg_job_pipeline(job), "transform_to_displacement_field",
                        add_samples(job, grid, NULL));
        vxg_set_object(field, "transform", self->part);
        vxg_set_integer(field, "output_pixel_type", VXG_F32);
    }
    grid = with_margins(grid, margins);
    *results = add_first_inverse(job, grid, field);
    /* Two more steps are enough on the fine grid. Outside a loop, they work in place. */
    if (stage->degree == 1 && fineness[0] * fineness[1] * fineness[2] > 1) {
        *results = add_refinement(job, add_samples(job, divided(grid, fineness), NULL), *results);
        for (int step = 0; step < 2; step++)
            *results = add_improvement(job, *results, field, fineness);
    }
    return vxg_job_status(job);
}

static vxg_object *invert_part(vxg_job *job, const inversion *plan)
{
    if (!vxg_transform_stages(plan->part)->image)
        return vxg_transform_inverse(plan->part);
    vxg_image *field = NULL;
    vxg_object *inverse = compute_steps(job, build_inverse, plan, 1, &field) == VXG_OK
                              ? vxg_transform_displacement_field(field)
                              : NULL;
    vxg_image_unref(field);
    return inverse;
}

vxg_object *find_inverse(vxg_job *job, vxg_object *transform, const vxg_info *image)
{
    if (!vxg_transform_stages(transform)->image)
        return vxg_transform_inverse(transform);
    vxg_object *whole = NULL, *part = NULL;
    for (int i = 0; (part = vxg_transform_part(transform, i)); i++) {
        vxg_object *inverse = invert_part(job, &(inversion){part, image});
        vxg_object *longer =
            inverse && whole ? vxg_transform_compose(whole, inverse) : vxg_object_ref(inverse);
        vxg_object_unref(inverse);
        vxg_object_unref(whole);
        if (!(whole = longer))
            break;
    }
    return whole;
}
