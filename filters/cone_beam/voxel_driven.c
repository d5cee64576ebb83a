#include "voxel_driven.h"

#include "kernels/cone_beam/voxel_driven.cu.h"

enum { LONGEST_SIDE = 1 << 15, PIXELS_IN_A_BATCH = 1 << 26, SIDE = 16 };

vxg_status check_voxel_driven(vxg_job *job, const vxg_info *stack)
{
    const vxg_object *geometry = geometry_of(job);
    const int64_t *size = vxg_job_output_info(job, 0)->size;
    if (larger(stack->size[0], stack->size[1]) > LONGEST_SIDE ||
        larger(size[0], larger(size[1], size[2])) > 1 << 20)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "the limits are %d pixels along a side of the detector, and "
                        "2^20 voxels along one of the volume",
                        LONGEST_SIDE);
    double radius = vxg_geometry_detector_radius(geometry);
    for (int64_t i = 0; radius != 0 && i < vxg_geometry_count(geometry); i++)
        if (fabs(vxg_geometry_projection(geometry, i)->source_to_detector - radius) >
            1e-6 * fabs(radius))
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "a cylindrical detector's radius must be its distance "
                            "from the source here: use method=joseph");
    return VXG_OK;
}

int64_t views_in_a_batch(const vxg_info *stack)
{
    return clamped(PIXELS_IN_A_BATCH / (stack->size[0] * stack->size[1]), 1, VIEWS_IN_A_BATCH);
}

/* `to_detector` takes the flat detector's (u, v, 1) to what the batch's first two rows give. */
static view_matrix matrix_of(const vxg_projection *view, const vxg_view *volume,
                             double to_detector[2][3])
{
    double projection[3][4], to_point[3][4], rows[3][4];
    vxg_projection_matrix(view, projection);
    index_to_point(volume->info, 3, to_point);
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++)
            to_point[row][3] += to_point[row][axis] * (double)volume->region.index[axis];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            double sum = column == 3 ? projection[row][3] : 0;
            for (int axis = 0; axis < 3; axis++)
                sum += projection[row][axis] * to_point[axis][column];
            rows[row][column] = sum / projection[2][3];
        }
    }
    view_matrix matrix = {0};
    for (int column = 0; column < 4; column++) {
        for (int row = 0; row < 2; row++)
            matrix.rows[row][column] = (float)(to_detector[row][0] * rows[0][column] +
                                               to_detector[row][1] * rows[1][column] +
                                               to_detector[row][2] * rows[2][column]);
        matrix.rows[2][column] = (float)rows[2][column];
    }
    return matrix;
}

static void set_up_batch(back_projector *self, const vxg_info *stack, int64_t first_view)
{
    const vxg_object *geometry = geometry_of(self->job);
    view_batch *batch = &self->batch;
    double inverse[3][4];
    point_to_index(stack, 2, inverse);
    double to_index[2][3] = {{inverse[0][0], inverse[0][1], inverse[0][3]},
                             {inverse[1][0], inverse[1][1], inverse[1][3]}};
    for (int i = 0; i < 6; i++)
        batch->to_index[i / 3][i % 3] = (float)to_index[i / 3][i % 3];
    batch->radius = (float)vxg_geometry_detector_radius(geometry);
    self->is_upright = batch->radius == 0;

    for (int i = 0; i < batch->count; i++) {
        const vxg_projection *view = vxg_geometry_projection(geometry, first_view + i);
        double foot[2] = {view->source_offset[0] - view->projection_offset[0],
                          view->source_offset[1] - view->projection_offset[1]};
        double from_foot[2][3] = {{1, 0, -foot[0]}, {0, 1, -foot[1]}};
        view_matrix *matrix = &batch->views[i];
        *matrix = matrix_of(view, self->volume, batch->radius == 0 ? to_index : from_foot);
        matrix->foot[0] = (float)foot[0];
        matrix->foot[1] = (float)foot[1];
        self->is_upright &=
            fabsf(matrix->rows[0][1]) < 1e-10F && fabsf(matrix->rows[2][1]) < 1e-13F;
    }
}

/* Shorter columns cast shorter shadows, and waste less of a thin volume. */
static vxg_status launch_batch(const back_projector *self, const vxg_view *stack)
{
    const int64_t *size = self->batch.volume_size;
    int64_t column = size[1] > 16 && self->is_upright ? 32 : 16;
    vxg_kernel *kernel = vxg_job_kernel(self->job, voxel_driven_cu, "back_project");
    vxg_define(kernel, "COLUMN", column);
    vxg_define(kernel, "PACKET", self->batch.width % 4 == 0 ? 4 : 1);
    vxg_define(kernel, "IS_WEIGHTED", self->is_weighted);
    vxg_define(kernel, "IS_UPRIGHT", self->is_upright);
    vxg_define(kernel, "IS_CYLINDRICAL", self->batch.radius != 0);
    vxg_define(kernel, "VXG_MIN_BLOCKS", 3);
    vxg_pass_input(kernel, stack);
    vxg_pass_view(kernel, self->volume);
    vxg_pass_struct(kernel, &self->batch, sizeof self->batch);
    int64_t blocks = parts(size[0], SIDE) * parts(size[1], column) * parts(size[2], SIDE);
    return vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){SIDE * SIDE}, 0);
}

vxg_status voxel_back_project(back_projector *self, const vxg_view *stack, int64_t first_slice,
                              int64_t first_view, int64_t count)
{
    if (!stack || !self->volume)
        return vxg_job_status(self->job);
    const int64_t *size = self->volume->region.size;
    self->batch = (view_batch){.volume_size = {size[0], size[1], size[2]},
                               .first_slice = first_slice,
                               .count = (int32_t)count,
                               .width = (int32_t)stack->info->size[0],
                               .height = (int32_t)stack->info->size[1],
                               .adds = self->adds};
    set_up_batch(self, stack->info, first_view);
    self->adds = true;
    return self->on_device ? launch_batch(self, stack) : back_project_batch_on_host(self, stack);
}
