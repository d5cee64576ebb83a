#include "weighting.h"

#include "kernels/cone_beam/view_weights.cu.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROWS_IN_A_THREAD = 16,
    ROWS_IN_A_TASK = 256,
    DOUBLES_IN_A_VIEW = sizeof(weighted_view) / sizeof(double)
};

vxg_status check_rows_along_u(const vxg_info *stack)
{
    if (fabs(stack->direction[0][1]) > 1e-6 || fabs(stack->direction[1][0]) > 1e-6)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "the stack's direction is turned, but its rows must run "
                        "along u: use permute_axes, or the in-plane angle");
    return VXG_OK;
}

vxg_status weights_begin(vxg_job *job, int64_t kind)
{
    const vxg_info *stack = vxg_job_input_info(job, 0);
    const vxg_object *geometry = geometry_of(job);
    weights *self = vxg_job_state(job);
    if (check_stack(job, stack) != VXG_OK || check_rows_along_u(stack) != VXG_OK)
        return vxg_last_status();
    if (vxg_geometry_detector_radius(geometry) != 0)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "FDK's weights are for flat detectors, and the "
                        "geometry's is cylindrical: use sart or conjugate_gradient");
    free(self->views);
    *self =
        (weights){.all.kind = kind, .views = calloc((size_t)stack->size[2], sizeof *self->views)};
    if (!self->views)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int64_t i = 0; i < stack->size[2]; i++) {
        const vxg_projection *view = vxg_geometry_projection(geometry, i);
        self->views[i] =
            (weighted_view){.distance = view->source_to_isocenter,
                            .length = view->source_to_detector,
                            .projection_x = view->projection_offset[0],
                            .source_x = view->source_offset[0],
                            .v_shift = view->projection_offset[1] - view->source_offset[1]};
    }
    return VXG_OK;
}

void weights_free(void *state)
{
    free(((weights *)state)->views);
}

static int by_angle(const void *first, const void *second)
{
    const angle_gap *a = first, *b = second;
    return a->angle != b->angle ? (a->angle > b->angle) - (a->angle < b->angle)
                                : (a->view > b->view) - (a->view < b->view);
}

void find_gaps(angle_gap *angles, int64_t count, double period)
{
    qsort(angles, (size_t)count, sizeof *angles, by_angle);
    for (int64_t i = 0; i < count; i++) {
        angle_gap *next = &angles[(i + 1) % count];
        angles[i].after = next->before =
            next->angle - angles[i].angle + (i + 1 == count ? period : 0);
    }
}

vxg_status weights_request(vxg_job *job)
{
    vxg_region piece = *vxg_job_region(job);
    piece.index[0] -= ((const weights *)vxg_job_state(job))->all.shift;
    return vxg_job_request(job, 0, &piece);
}

typedef struct work {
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
    all->kind = state->is_needless ? NO_WEIGHTS : all->kind;
    all->u_step = grid->direction[0][0] * grid->spacing[0];
    all->v_step = grid->direction[1][1] * grid->spacing[1];
    all->u_first = grid->origin[0] + all->u_step * (double)piece->index[0];
    all->v_first = grid->origin[1] + all->v_step * (double)piece->index[1];
    all->shift += self->in->region.index[0] - piece->index[0];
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
    int64_t first = clamped(all->shift, 0, all->output_width);
    int64_t end = clamped(all->shift + all->input_width, first, all->output_width);
    const weighted_view *view = &self->views[slice];
    column_weight *columns = scratch;
    for (int64_t column = first; column < end; column++)
        columns[column] = weight_of_column(all, view, column);

    for (int64_t y = top; y < smaller(top + ROWS_IN_A_TASK, all->height); y++) {
        int64_t row = slice * all->height + y;
        float *values = (float *)self->out->write + row * all->output_width,
              v = height_of_row(all, view, y);
        if (end - first < all->output_width)
            memset(values, 0, (size_t)all->output_width * sizeof *values);
        if (end > first)
            vxg_load(self->in, row * all->input_width + first - all->shift, end - first, VXG_F32,
                     values + first);
#pragma omp simd
        for (int64_t column = first; column < end; column++)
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
    vxg_pass_input(kernel, self.in);
    vxg_pass_view(kernel, self.out);
    vxg_pass_view(kernel, vxg_job_table(job, VXG_F64, self.all.views * DOUBLES_IN_A_VIEW, VXG_F64,
                                        self.views));
    vxg_pass_struct(kernel, &self.all, sizeof self.all);
    return vxg_launch_over(kernel, self.all.output_width *
                                       parts(self.all.height, ROWS_IN_A_THREAD) * self.all.views);
}
