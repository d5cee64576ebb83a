#include "weighting.h"

#include "kernels/cone_beam/view_weights.cu.h"

#include <stdlib.h>

enum {
    MOST_IN_PLANE_DEGREES = 20,
    ROWS_IN_A_THREAD = 16,
    ROWS_IN_A_TASK = 256,
    DOUBLES_IN_A_VIEW = sizeof(weighted_view) / sizeof(double)
};

/* The ramp filter runs along the rows, and must run along the orbit. */
static vxg_status check_rows(const vxg_object *geometry, const vxg_info *stack)
{
    if (fabs(stack->direction[0][1]) > 1e-6 || fabs(stack->direction[1][0]) > 1e-6)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the stack's direction is turned, but its rows must run "
                        "along u: use permute_axes or resample");
    for (int64_t i = 0; i < stack->size[2]; i++) {
        double turn = remainder(vxg_geometry_projection(geometry, i)->in_plane_angle, 180);
        if (fabs(turn) > MOST_IN_PLANE_DEGREES)
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "the in-plane angle turns the rows %g degrees from the orbit, and FDK "
                            "allows %d: resample the stack upright, or use sart",
                            fabs(turn), MOST_IN_PLANE_DEGREES);
    }
    return VXG_OK;
}

/* FDK is right only where all views see the volume. */
static vxg_status check_heights(const vxg_object *geometry, const vxg_info *stack)
{
    double low = -INFINITY, high = INFINITY, step = stack->direction[1][1] * stack->spacing[1];
    for (int64_t i = 0; i < stack->size[2]; i++) {
        const vxg_projection *view = vxg_geometry_projection(geometry, i);
        double rotation[3][3], ends[2], source = view->source_offset[1];
        vxg_projection_rotation(view, rotation);
        for (int end = 0; end < 2; end++) {
            double row = end ? (double)stack->size[1] : -1;
            double y = stack->origin[1] + step * row + view->projection_offset[1];
            if (view->source_to_detector != 0)
                y = source + (y - source) * view->source_to_isocenter / view->source_to_detector;
            ends[end] = y * rotation[1][1];
        }
        low = fmax(low, fmin(ends[0], ends[1]));
        high = fmin(high, fmax(ends[0], ends[1]));
    }
    if (low <= high)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_UNSUPPORTED, "no part of the axis is in every view, as in a helical "
                                           "scan: use sart or conjugate_gradient");
}

weighted_view weighted_view_of(const vxg_projection *view)
{
    /* A half turn about either axis, or a negative distance, mirrors u as the source sees it. */
    double sense = view->source_to_isocenter * cos(view->in_plane_angle * M_PI / 180) *
                   cos(view->out_of_plane_angle * M_PI / 180);
    return (weighted_view){.distance = view->source_to_isocenter,
                           .length = view->source_to_detector,
                           .projection_x = view->projection_offset[0],
                           .source_x = view->source_offset[0],
                           .handedness = sense < 0 ? -1 : 1,
                           .factor = 1,
                           .v_shift = view->projection_offset[1] - view->source_offset[1]};
}

vxg_status weights_begin(vxg_job *job, int kind)
{
    const vxg_info *stack = vxg_job_input_info(job, 0);
    const vxg_object *geometry = geometry_of(job);
    weights *self = vxg_job_state(job);
    if (check_stack(job, stack) != VXG_OK || check_rows(geometry, stack) != VXG_OK ||
        check_heights(geometry, stack) != VXG_OK)
        return vxg_last_status();
    if (vxg_geometry_detector_radius(geometry) != 0)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "FDK's weights are for flat detectors, and the "
                        "geometry's is cylindrical: use sart or conjugate_gradient");
    weights_free(self);
    *self = (weights){.kind = kind, .views = calloc((size_t)stack->size[2], sizeof *self->views)};
    if (!self->views)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    if (find_coverage(geometry, vxg_job_real(job, "angular_gap_threshold"), &self->covered) !=
        VXG_OK)
        return vxg_last_status();
    self->all.step = self->covered.step;
    self->all.holes = self->covered.holes;
    for (int64_t i = 0; i < stack->size[2]; i++) {
        self->views[i] = weighted_view_of(vxg_geometry_projection(geometry, i));
        self->views[i].beta = self->covered.views[i].angle;
    }
    return VXG_OK;
}

void weights_free(void *state)
{
    weights *self = state;
    free(self->views);
    free(self->covered.views);
}

vxg_status weights_request(vxg_job *job)
{
    /* Padding is made from the row's end. */
    int64_t width = vxg_job_input_info(job, 0)->size[0];
    if (vxg_job_output_info(job, 0)->size[0] != width)
        vxg_job_take_whole_axis(job, 0);
    return vxg_job_request_around(job, 0, NULL);
}

typedef struct work {
    int kind;
    weighting all;
    const weighted_view *views;
    const vxg_view *in, *out;
} work;

/* False when nothing is left to do. */
static bool prepare(vxg_job *job, work *self)
{
    const weights *state = vxg_job_state(job);
    if (state->is_needless && vxg_job_input_info(job, 0)->type == VXG_F32) {
        vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
        return false;
    }
    self->in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    self->out = vxg_job_output(job, 0, VXG_F32);
    if (!self->in || !self->out)
        return false;
    const vxg_info *grid = self->out->info;
    const vxg_region *piece = &self->out->region;
    weighting *all = &self->all;
    *all = state->all;
    self->kind = state->is_needless ? NO_WEIGHTS : state->kind;
    all->u_step = grid->direction[0][0] * grid->spacing[0];
    all->v_step = grid->direction[1][1] * grid->spacing[1];
    all->u_first = grid->origin[0] + all->u_step * (double)piece->index[0];
    all->v_first = grid->origin[1] + all->v_step * (double)piece->index[1];
    all->input_width = self->in->region.size[0];
    all->output_width = piece->size[0];
    all->height = piece->size[1];
    all->views = piece->size[2];
    self->views = state->views + piece->index[2];
    return true;
}

VXG_VECTORIZED static void weight_rows(void *data, int64_t task, void *scratch)
{
    const work *self = data;
    const weighting *all = &self->all;
    int64_t runs = parts(all->height, ROWS_IN_A_TASK), slice = task / runs,
            top = task % runs * ROWS_IN_A_TASK;
    int64_t first = all->shift, end = first + all->input_width;
    const weighted_view *view = &self->views[slice];
    column_weight *columns = scratch;
    for (int64_t column = 0; column < all->output_width; column++)
        columns[column] = weight_of_column(self->kind, all, view, column);

    for (int64_t y = top; y < smaller(top + ROWS_IN_A_TASK, all->height); y++) {
        int64_t row = slice * all->height + y;
        float *values = (float *)self->out->write + row * all->output_width,
              v = height_of_row(all, view, y);
        vxg_load(self->in, row * all->input_width, all->input_width, VXG_F32, values + first);
        float *padding = first > 0 ? values : values + end;
        float last = all->extension > 0 ? values[first > 0 ? first : end - 1] : 0;
        for (int64_t column = 0; column < all->output_width - all->input_width; column++)
            padding[column] = last;
#pragma omp simd
        for (int64_t column = 0; column < all->output_width; column++)
            values[column] = weighted(values[column], columns[column], v);
    }
}

vxg_status weights_on_host(vxg_job *job)
{
    work self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    return vxg_job_parallel(job, self.all.views * parts(self.all.height, ROWS_IN_A_TASK),
                            (size_t)self.all.output_width * sizeof(column_weight), weight_rows,
                            &self);
}

vxg_status weights_on_device(vxg_job *job)
{
    work self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    vxg_kernel *kernel = vxg_job_kernel(job, view_weights_cu, "weight_views");
    vxg_define(kernel, "ROWS", ROWS_IN_A_THREAD);
    vxg_define(kernel, "KIND", self.kind);
    vxg_pass_input(kernel, self.in);
    vxg_pass_view(kernel, self.out);
    vxg_pass_view(kernel, vxg_job_table(job, VXG_F64, self.all.views * DOUBLES_IN_A_VIEW, VXG_F64,
                                        self.views));
    vxg_pass_struct(kernel, &self.all, sizeof self.all);
    return vxg_launch_over(kernel, self.all.output_width *
                                       parts(self.all.height, ROWS_IN_A_THREAD) * self.all.views);
}
