#include "cone_beam/solver.h"

#include <string.h>

/* Some programs describe a scan by an imaginary detector at the isocentre. Our rays end there. */
static vxg_status check_volume_before_detector(vxg_job *job)
{
    const vxg_info *volume = vxg_job_output_info(job, 0);
    double to_point[3][4], matrix[3][4];
    index_to_point(volume, 3, to_point);
    for (int64_t i = 0; i < vxg_geometry_count(geometry_of(job)); i++) {
        const vxg_projection *view = vxg_geometry_projection(geometry_of(job), i);
        vxg_projection_matrix(view, matrix);
        double depth = -matrix[2][3];
        for (int row = 0; row < 3; row++) {
            double centre = to_point[row][3];
            for (int axis = 0; axis < 3; axis++)
                centre += to_point[row][axis] * (double)(volume->size[axis] - 1) / 2;
            depth -= matrix[2][row] * centre;
        }
        if (view->source_to_detector != 0 && depth / view->source_to_detector > 1 - 1e-9)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "the volume's centre is not before the detector, where rays end: "
                            "enlarge sdd, and the stack's spacing and offsets in proportion");
    }
    return VXG_OK;
}

vxg_status describe_reconstruction(vxg_job *job)
{
    if (check_stack(job, vxg_job_input_info(job, 0)) != VXG_OK ||
        choose_volume_grid(job, 1) != VXG_OK)
        return vxg_last_status();
    return check_volume_before_detector(job);
}

vxg_info stack_grid(vxg_job *job)
{
    vxg_info grid = *vxg_job_input_info(job, 0);
    grid.dimension = 3;
    for (int axis = 0; axis < 3; axis++)
        grid.direction[2][axis] = grid.direction[axis][2] = axis == 2;
    return grid;
}

vxg_filter *add_step(vxg_job *job, const vxg_filter_type *type, vxg_filter *in0, vxg_filter *in1,
                     vxg_filter *in2)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), type, in0);
    if (in1)
        vxg_connect(step, 1, in1, 0);
    if (in2)
        vxg_connect(step, 2, in2, 0);
    return step;
}

vxg_filter *add_constant(vxg_job *job, const vxg_info *grid, double value)
{
    double direction[9];
    for (int i = 0; i < 9; i++)
        direction[i] = grid->direction[i / 3][i % 3];
    vxg_filter *constant = vxg_add(vxg_job_pipeline(job), "constant", NULL);
    vxg_set_real(constant, "constant", value);
    vxg_set_integers(constant, "size", 3, grid->size);
    vxg_set_reals(constant, "spacing", 3, grid->spacing);
    vxg_set_reals(constant, "origin", 3, grid->origin);
    vxg_set_reals(constant, "direction", 9, direction);
    return constant;
}

vxg_filter *add_first_estimate(vxg_job *job)
{
    return vxg_job_input_info(job, 1) ? vxg_job_source(job, 1)
                                      : add_constant(job, vxg_job_output_info(job, 0), 0);
}

static bool is_projector(const vxg_filter_type *type)
{
    bool takes_geometry = false;
    for (const vxg_parameter *each = type->parameters; each && each->name; each++)
        takes_geometry |= strcmp(each->name, "geometry") == 0;
    return takes_geometry && type->inputs + type->optional_inputs > 1 && type->outputs > 0;
}

vxg_filter *add_projector(vxg_job *job, const char *parameter, vxg_filter *input,
                          vxg_filter *addend)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const char *words = vxg_job_text(job, parameter);
    int count = 0;
    while (vxg_filter_at(inner, count))
        count++;
    if (!inner || !input || !addend)
        return NULL;
    if (vxg_parse(inner, words) != VXG_OK) {
        vxg_fail(vxg_last_status(), "%s: %s", parameter, vxg_last_error());
        return NULL;
    }
    vxg_filter *projector = vxg_filter_at(inner, count);
    if (!projector || vxg_filter_at(inner, count + 1) ||
        !is_projector(vxg_filter_type_of(projector))) {
        vxg_fail(VXG_ERROR_ARGUMENT,
                 "%s=\"%s\" must be one filter that takes a geometry and adds to in1", parameter,
                 words);
        return NULL;
    }
    vxg_connect(projector, 0, input, 0);
    vxg_connect(projector, 1, addend, 0);
    return vxg_job_forward(job, "geometry", projector, "geometry") == VXG_OK ? projector : NULL;
}
