/* Input 0 with a box replaced by voxels of input 1, or by a constant. Only indices count, not the
 * images' places in space, and what falls outside input 0 is left out. */
#include "parts.h"
#include "pixel_values.h"

#include <inttypes.h>

typedef struct pasting {
    index_map map;
    vxg_region box; /* in the destination */
} pasting;

/* The destination's axes along which the source does not extend; by default its last ones. */
static vxg_status find_skipped(vxg_job *job, int source_dimension, int64_t skips[VXG_AXES])
{
    int dimension = vxg_job_input_info(job, 0)->dimension, kept = 0;
    for (int axis = 0; axis < VXG_AXES; axis++)
        skips[axis] = axis >= smaller(source_dimension, dimension);
    if (vxg_job_count(job, "destination_skip_axes"))
        vxg_job_integers(job, "destination_skip_axes", dimension, skips);
    for (int axis = 0; axis < dimension; axis++)
        kept += !skips[axis];
    if (kept == source_dimension)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH,
                    "the source has %d axes, but in0 and destination_skip_axes leave %d",
                    source_dimension, kept);
}

static vxg_status read_source_box(vxg_job *job, int dimension, vxg_region *box)
{
    const vxg_info *source = vxg_job_input_info(job, 1);
    *box = (vxg_region){.size = {1, 1, 1, 1}};
    vxg_job_integers(job, "source_index", dimension, box->index);
    vxg_job_integers(job, "source_size", dimension, box->size);
    for (int axis = 0; source && axis < dimension; axis++)
        if (box->index[axis] + box->size[axis] > source->size[axis])
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "source_index=%" PRId64 " and source_size=%" PRId64
                            " reach beyond the %" PRId64 " voxels of axis %d of in1",
                            box->index[axis], box->size[axis], source->size[axis], axis);
    return vxg_job_status(job);
}

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *in = vxg_job_input_info(job, 0), *source = vxg_job_input_info(job, 1);
    pasting *self = vxg_job_state(job);
    if (!source == !vxg_job_count(job, "constant"))
        return vxg_fail(VXG_ERROR_ARGUMENT, "connect in1 or set constant, but not both");
    int source_dimension = source ? source->dimension : in->dimension;
    int64_t skips[VXG_AXES];
    vxg_region from;
    if (require_same_components(job, 1) != VXG_OK ||
        find_skipped(job, source_dimension, skips) != VXG_OK ||
        read_source_box(job, source_dimension, &from) != VXG_OK)
        return vxg_last_status();

    *self = (pasting){.map = index_map_identity()};
    vxg_job_integers(job, "destination_index", in->dimension, self->box.index);
    for (int axis = 0, next = 0, unused = source_dimension; axis < VXG_AXES; axis++) {
        int along = skips[axis] ? unused++ : next++;
        self->map.source[axis] = along;
        self->map.start[axis] = from.index[along] - self->box.index[axis];
        self->box.size[axis] = from.size[along];
    }
    if (source)
        return VXG_OK;
    if (check_fill_value(job, "constant", in->type) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    self->map.border = BORDER_CONSTANT;
    return vxg_job_samples(job, "constant", in->type, 1, &self->map.constant);
}

/* Whether the piece of output has a part of the box. */
static bool find_part(vxg_job *job, vxg_region *part)
{
    return find_overlap(vxg_job_region(job), &((pasting *)vxg_job_state(job))->box, part);
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    const pasting *self = vxg_job_state(job);
    const vxg_info *source = vxg_job_input_info(job, 1);
    vxg_region part;
    request_nothing(job, 1);
    if (source && find_part(job, &part)) {
        vxg_region box = index_map_source(&self->map, &part, source);
        vxg_job_request(job, 1, &box);
    }
    return vxg_job_request_around(job, 0, NULL);
}

static vxg_status paste(vxg_job *job)
{
    const pasting *self = vxg_job_state(job);
    vxg_region part;
    if (!find_part(job, &part))
        return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
    const vxg_view *out = vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    const vxg_view *source =
        vxg_job_input_info(job, 1) ? vxg_job_input(job, 1, VXG_ANY_TYPE) : NULL;
    return strided_copy(job, &self->map, source, out, &part);
}

const vxg_filter_type paste_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "paste",
    .help = "Replaces a box of in0 with voxels of in1, or with a constant.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS(
        {"source_size", VXG_INTEGER, VXG_LIST, "1", ANY_COUNT,
         .help = "The box's size along each axis of the source."},
        {"source_index", VXG_INTEGER, VXG_LIST, "0", ANY_COUNT,
         .help = "The box's first voxel in the source."},
        {"destination_index", VXG_INTEGER, VXG_PER_AXIS, "0", ANY_INDEX,
         .help = "Where that voxel goes."},
        {"destination_skip_axes", VXG_BOOLEAN, VXG_PER_AXIS | VXG_OPTIONAL,
         .help = "The axes of in0 that a source with fewer axes lacks; by default the last."},
        {"constant", VXG_REAL, VXG_OPTIONAL, .help = "A value to paste in place of in1."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = paste,
    .gpu_generate_data = paste,
    .state_size = sizeof(pasting),
    .example = "source_size=4,3,2 destination_index=2,1,3 constant=7",
};
