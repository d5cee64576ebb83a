/* Keeps the voxels whose centres fall between the detector's outer pixel centres in every view. For
 * a full orbit they form RTK's cylinder with two conical caps. */
#include "cone_beam/half_fan.h"
#include "cone_beam/rays.h"

#include "kernels/cone_beam/field_of_view.cu.h"
#include "kernels/cone_beam/field_of_view.h"

#include <stdlib.h>
#include <string.h>

/* The state says whether the detector's wider side counts for both. */
static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *stack = vxg_job_input_info(job, 1);
    bool *is_half_fan = vxg_job_state(job);
    if (check_stack(job, stack) != VXG_OK)
        return vxg_last_status();
    if (vxg_job_count(job, "displaced_detector")) {
        *is_half_fan = vxg_job_integer(job, "displaced_detector");
        return VXG_OK;
    }
    coverage covered;
    vxg_status status = find_coverage(geometry_of(job), DEFAULT_GAP_THRESHOLD, &covered);
    free(covered.views);
    *is_half_fan =
        covered.is_full_turn && stack->size[2] > 1 && is_displaced(geometry_of(job), stack);
    return status;
}

/* Only the stack's grid matters. */
static vxg_status generate_input_requested_region(vxg_job *job)
{
    vxg_job_request(job, 1, &(vxg_region){.size = {1, 1, 1, 1}});
    return vxg_job_request_around(job, 0, NULL);
}

/* The column or row, on the flat detector, of a point in the view's frame. */
static double flat_index(const vxg_projection *view, double to_index[4], const double point[3])
{
    double index = to_index[3], length = view->source_to_detector;
    for (int axis = 0; axis < 2; axis++) {
        double source = view->source_offset[axis], flat = point[axis];
        if (length != 0)
            flat = source + (flat - source) * length / (view->source_to_isocenter - point[2]);
        index += to_index[axis] * (flat - view->projection_offset[axis]);
    }
    return index;
}

/* The range of flat indices that the detector covers along one of its axes. */
static void find_range(vxg_job *job, const vxg_projection *view, int axis, double range[2])
{
    const vxg_info *stack = vxg_job_input_info(job, 1);
    double to_point[3][4], to_index[3][4], radius = vxg_geometry_detector_radius(geometry_of(job));
    index_to_point(stack, 2, to_point);
    point_to_index(stack, 2, to_index);
    range[0] = 0;
    range[1] = (double)stack->size[axis] - 1;
    if (fabs(to_point[0][axis]) < fabs(to_point[1][axis]))
        return;

    /* This axis runs along u. A cylinder's rows are taken where it touches the flat detector. */
    for (int end = 0; radius != 0 && end < 2; end++) {
        double angle =
            (to_point[0][axis] * range[end] + to_point[0][3] + view->projection_offset[0]) / radius;
        double edge[3] = {radius * sin(angle), view->source_offset[1],
                          view->source_to_isocenter - view->source_to_detector +
                              radius * (1 - cos(angle))};
        range[end] = flat_index(view, to_index[axis], edge);
    }
    if (*(const bool *)vxg_job_state(job)) {
        double centre = flat_index(view, to_index[axis], (double[3]){0});
        double half = fmax(centre - range[0], range[1] - centre);
        range[0] = centre - half;
        range[1] = centre + half;
    }
}

static void find_bounds(vxg_job *job, const vxg_projection *view,
                        double bounds[BOUNDS_OF_A_VIEW][4])
{
    double projection[3][4], to_world[3][4], to_index[3][4], to_detector[3][4];
    vxg_projection_matrix(view, projection);
    index_to_point(vxg_job_input_info(job, 0), 3, to_world);
    point_to_index(vxg_job_input_info(job, 1), 2, to_index);
    /* The sign makes the third coordinate positive on the isocentre's side of the source. */
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            double sum = column == 3 ? projection[row][3] : 0;
            for (int i = 0; i < 3; i++)
                sum += projection[row][i] * to_world[i][column];
            to_detector[row][column] = projection[2][3] < 0 ? -sum : sum;
        }
    }
    const double slack = 1e-6; /* in pixels, so that rounding does not decide */
    for (int axis = 0; axis < 2; axis++) {
        double range[2], *lower = bounds[axis], *upper = bounds[2 + axis];
        find_range(job, view, axis, range);
        for (int i = 0; i < 4; i++) {
            double depth = to_detector[2][i];
            double index = to_index[axis][0] * to_detector[0][i] +
                           to_index[axis][1] * to_detector[1][i] + to_index[axis][3] * depth;
            lower[i] = index - (range[0] - slack) * depth;
            upper[i] = (range[1] + slack) * depth - index;
        }
    }
}

typedef struct masking {
    sight piece;
    const vxg_view *volume, *bounds, *values; /* the last for outside and inside */
    bool is_mask;
} masking;

static bool prepare(vxg_job *job, masking *self)
{
    const vxg_object *geometry = geometry_of(job);
    int64_t views = vxg_geometry_count(geometry);
    self->is_mask = vxg_job_integer(job, "mask");
    self->volume = self->is_mask ? vxg_job_output(job, 0, VXG_ANY_TYPE)
                                 : vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    if (!self->volume)
        return false;
    memcpy(self->piece.index, self->volume->region.index, sizeof self->piece.index);
    memcpy(self->piece.size, self->volume->region.size, sizeof self->piece.size);
    self->piece.bounds = views * BOUNDS_OF_A_VIEW;

    vxg_type type = self->volume->type;
    uint64_t values[2];
    vxg_job_samples(job, "outside_value", type, 1, values);
    vxg_job_samples(job, "inside_value", type, 1, (char *)values + vxg_type_size(type));
    self->values = vxg_job_table(job, type, 2, type, values);

    double(*bounds)[BOUNDS_OF_A_VIEW][4] = malloc((size_t)views * sizeof *bounds);
    if (!bounds) {
        vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
        return false;
    }
    for (int64_t view = 0; view < views; view++)
        find_bounds(job, vxg_geometry_projection(geometry, view), bounds[view]);
    self->bounds = vxg_job_table(job, VXG_F64, 4 * self->piece.bounds, VXG_F64, bounds);
    free(bounds);
    return self->bounds;
}

static void fill_row(void *data, int64_t row, void *scratch)
{
    (void)scratch;
    const masking *self = data;
    int64_t seen[2], width = self->piece.size[0], size = (int64_t)vxg_type_size(self->volume->type);
    seen_in_row(&self->piece, self->bounds->read, row, seen);
    for (int64_t x = 0; x < width; x++) {
        bool is_inside = x >= seen[0] && x < seen[1];
        if (!is_inside || self->is_mask)
            memcpy((char *)self->volume->write + (row * width + x) * size,
                   (const char *)self->values->read + is_inside * size, (size_t)size);
    }
}

static vxg_status generate_data(vxg_job *job)
{
    masking work;
    if (!prepare(job, &work))
        return vxg_last_status();
    return vxg_job_parallel(job, work.piece.size[1] * work.piece.size[2], 0, fill_row, &work);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    masking work;
    if (!prepare(job, &work))
        return vxg_last_status();
    int64_t rows = work.piece.size[1] * work.piece.size[2];
    const vxg_view *seen = vxg_job_scratch(job, VXG_I64, 2 * rows);
    vxg_kernel *kernel = vxg_job_kernel(job, field_of_view_cu, "find_seen");
    vxg_pass_view(kernel, seen);
    vxg_pass_view(kernel, work.bounds);
    vxg_pass_struct(kernel, &work.piece, sizeof work.piece);
    vxg_launch_over(kernel, rows);

    kernel = vxg_job_kernel(job, field_of_view_cu, "fill");
    vxg_pass_view(kernel, work.volume);
    vxg_pass_integer(kernel, work.volume->samples);
    vxg_pass_integer(kernel, work.piece.size[0]);
    vxg_pass_view(kernel, seen);
    vxg_pass_view(kernel, work.values);
    vxg_pass_integer(kernel, work.is_mask);
    return vxg_launch_over(kernel, work.volume->samples);
}

const vxg_filter_type field_of_view_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "field_of_view",
    .help = "Blanks the voxels that some view of the stack in1 does not see.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .dimensions = VXG_BIT(3),
    .parameters = PARAMETERS(
        GEOMETRY,
        {"mask", VXG_BOOLEAN, .initial = "0", .help = "Gives the other voxels inside_value."},
        {"displaced_detector", VXG_BOOLEAN, VXG_OPTIONAL,
         .help = "Whether the detector's wider side counts for both sides; by default it does in a "
                 "half-fan scan over a full turn."},
        {"inside_value", VXG_REAL, .initial = "1", .help = "For a mask."},
        {"outside_value", VXG_REAL, .initial = "0", .help = "For the voxels that are not seen."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .state_size = sizeof(bool),
    .example = "geometry=orbit:views=7 in1=@stack , constant size=16,12,7 origin=-7 name=stack",
};
