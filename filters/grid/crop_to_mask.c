/* The box is measured first, so an update waits for it. No voxel moves in space. */
#include "mapped.h"

#include <voxgraft/body.h>

VXG_BODY(find_box,
         (vxg_minimum first_x, vxg_minimum first_y, vxg_minimum first_z, vxg_minimum first_t,
          vxg_maximum last_x, vxg_maximum last_y, vxg_maximum last_z, vxg_maximum last_t),
         {
             /* The extremes skip NaN. */
             const double inside = IN(0) != 0 ? 0 : NAN;
             MINIMUM(first_x, inside + INDEX(0)), MAXIMUM(last_x, inside + INDEX(0));
             MINIMUM(first_y, inside + INDEX(1)), MAXIMUM(last_y, inside + INDEX(1));
             MINIMUM(first_z, inside + INDEX(2)), MAXIMUM(last_z, inside + INDEX(2));
             MINIMUM(first_t, inside + INDEX(3)), MAXIMUM(last_t, inside + INDEX(3));
         });

#define MARGIN                                                                                     \
    {                                                                                              \
        "margin", VXG_INTEGER, VXG_PER_AXIS, "0", ANY_COUNT,                                       \
            .help = "Voxels to add on each side, as far as the image reaches."                     \
    }
#define END(name)                                                                                  \
    {                                                                                              \
        name, VXG_REAL, .initial = "0"                                                             \
    }

static const vxg_parameter BOX[] = {
    END("first_x"), END("first_y"), END("first_z"), END("first_t"), END("last_x"),
    END("last_y"),  END("last_z"),  END("last_t"),  MARGIN,         {0}};

static vxg_status describe_box(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    int64_t *start = mapped_begin(job)->start, margin[VXG_AXES];
    vxg_job_integers(job, "margin", out->dimension, margin);
    for (int axis = 0; axis < out->dimension; axis++) {
        double first = vxg_job_real(job, BOX[axis].name),
               last = vxg_job_real(job, BOX[VXG_AXES + axis].name);
        if (!(first <= last))
            return vxg_fail(VXG_ERROR_ARGUMENT, "the mask is empty, so there is no box to crop to");
        start[axis] = larger((int64_t)first - margin[axis], 0);
        out->size[axis] = smaller((int64_t)last + 1 + margin[axis], out->size[axis]) - start[axis];
    }
    return mapped_keep_in_place(job);
}

static const vxg_filter_type cut_box = {
    MAPPED_FILTER,
    .name = "crop_to_mask",
    .help = "Cuts out a measured box.",
    .parameters = BOX,
    .generate_output_information = describe_box,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    int mask = vxg_job_inputs(job) - 1;
    if (vxg_job_input_info(job, mask)->components > 1)
        return vxg_fail(VXG_ERROR_MISMATCH, "the mask in%d must have one component", mask);
    vxg_filter *box = vxg_job_add_body(job, VXG_TRAVERSAL(&find_box), vxg_job_source(job, mask));
    vxg_filter *cut = vxg_add_type(vxg_job_pipeline(job), &cut_box, vxg_job_source(job, 0));
    for (int end = 0; end < 2 * VXG_AXES; end++)
        vxg_set_measured(cut, BOX[end].name, box, BOX[end].name);
    vxg_job_forward(job, "margin", cut, "margin");
    return vxg_graft(job, 0, cut, 0);
}

const vxg_filter_type crop_to_mask_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "crop_to_mask",
    .help = "Crops to the box around the voxels where the mask in1, or else in0 itself, is not 0.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters = PARAMETERS(MARGIN),
    .generate_pipeline = generate_pipeline,
    .example = "margin=1",
};
