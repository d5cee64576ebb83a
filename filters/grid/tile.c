/* Images side by side, x first. Each row of cells is as wide as its widest image, or else 1. As in
 * ITK, the output has the origin and spacing of in0, and the identity as its direction. */
#include "parts.h"
#include "pixel_values.h"

#include <inttypes.h>
#include <string.h>

typedef struct tiling {
    vxg_region boxes[VXG_MAX_INPUTS];
    index_map fill;
    bool has_gaps;
} tiling;

/* `cells` has each input's number among the cells of the axes from this one on. */
static void lay_out_axis(vxg_job *job, int axis, int64_t rows, int64_t *cells)
{
    vxg_region *boxes = ((tiling *)vxg_job_state(job))->boxes;
    int64_t starts[VXG_MAX_INPUTS + 1] = {0}, used = smaller(rows, vxg_job_inputs(job));
    for (int input = 0; input < vxg_job_inputs(job); input++) {
        boxes[input].size[axis] = vxg_job_input_info(job, input)->size[axis];
        int64_t *width = &starts[cells[input] % rows + 1];
        *width = larger(*width, boxes[input].size[axis]);
    }
    for (int64_t row = 0; row < used; row++)
        starts[row + 1] = starts[row] + larger(starts[row + 1], 1);
    for (int input = 0; input < vxg_job_inputs(job); cells[input++] /= rows)
        boxes[input].index[axis] = starts[cells[input] % rows];
    vxg_job_output_info(job, 0)->size[axis] = starts[used] + rows - used;
}

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    tiling *self = vxg_job_state(job);
    int64_t layout[VXG_AXES] = {1, 1, 1, 1}, cells[VXG_MAX_INPUTS] = {0},
            last = vxg_job_inputs(job) - 1;
    double covered = 0;
    for (int input = 0; input <= last; input++) {
        if (!vxg_job_input_info(job, input))
            return vxg_fail(VXG_ERROR_ARGUMENT, "in%d is not connected", input);
        if (require_same_dimension(job, input) != VXG_OK ||
            require_same_components(job, input) != VXG_OK)
            return vxg_last_status();
        cells[input] = input;
        covered += (double)vxg_info_samples(vxg_job_input_info(job, input));
    }
    vxg_job_integers(job, "layout", out->dimension, layout);
    double samples = (double)out->components;
    for (int axis = 0; axis < VXG_AXES; samples *= (double)out->size[axis++]) {
        if (layout[axis] == 0 && axis < out->dimension - 1)
            return vxg_fail(VXG_ERROR_ARGUMENT, "layout=0 is for the last axis, not for axis %d",
                            axis);
        lay_out_axis(job, axis, layout[axis] ? layout[axis] : cells[last] + 1, cells);
    }
    if (cells[last] > 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "layout has too few cells for %" PRId64 " inputs",
                        last + 1);
    memset(out->direction, 0, sizeof out->direction);
    self->has_gaps = covered < samples;
    self->fill = index_map_identity();
    self->fill.border = BORDER_CONSTANT;
    vxg_job_samples(job, "default_pixel_value", out->type, 1, &self->fill.constant);
    return check_fill_value(job, "default_pixel_value", out->type);
}

static bool find_part(vxg_job *job, int input, index_map *map, vxg_region *part)
{
    const vxg_region *box = &((tiling *)vxg_job_state(job))->boxes[input];
    *map = index_map_identity();
    for (int axis = 0; axis < VXG_AXES; axis++)
        map->start[axis] = -box->index[axis];
    return find_overlap(vxg_job_region(job), box, part);
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return request_parts(job, find_part);
}

static vxg_status tile(vxg_job *job)
{
    const tiling *self = vxg_job_state(job);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (self->has_gaps)
        strided_copy(job, &self->fill, NULL, out, vxg_job_region(job));
    return copy_parts(job, find_part, out);
}

const vxg_filter_type tile_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "tile",
    .help = "Lays its inputs out side by side. They may differ in size.",
    .inputs = 1,
    .optional_inputs = VXG_MAX_INPUTS - 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_GRIDS | VXG_REPEATABLE,
    .parameters = PARAMETERS(
        {"layout", VXG_INTEGER, VXG_PER_AXIS, "100", "[0, 2147483647]",
         .help = "Cells along each axis. For the last, 0 means as many as are needed."},
        {"default_pixel_value", VXG_REAL, .initial = "0", .help = "Fills what no input covers."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = tile,
    .gpu_generate_data = tile,
    .state_size = sizeof(tiling),
    .example = "layout=2 default_pixel_value=9",
};
