/* Voxels added at both ends of each axis. The origin moves back, so no voxel moves in space. */
#include "mapped.h"
#include "pixel_values.h"

#include <voxgraft/body.h>

#define PAD_BOUNDS                                                                                 \
    {"pad_lower_bound", VXG_INTEGER,                                                               \
     VXG_PER_AXIS,      "0",                                                                       \
     ANY_COUNT,         .help = "Voxels to add before the start of each axis."},                   \
    {                                                                                              \
        "pad_upper_bound", VXG_INTEGER, VXG_PER_AXIS, "0", ANY_COUNT,                              \
            .help = "Voxels to add after the end of each axis."                                    \
    }

static vxg_status describe_pad(vxg_job *job, int border)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    index_map *map = mapped_begin(job);
    int64_t lower[VXG_AXES], upper[VXG_AXES];
    vxg_job_integers(job, "pad_lower_bound", out->dimension, lower);
    vxg_job_integers(job, "pad_upper_bound", out->dimension, upper);
    for (int axis = 0; axis < out->dimension; axis++) {
        map->start[axis] = -lower[axis];
        out->size[axis] += lower[axis] + upper[axis];
    }
    map->border = border;
    if (border == BORDER_CONSTANT)
        vxg_job_samples(job, "constant", out->type, 1, &map->constant);
    return mapped_keep_in_place(job);
}

static vxg_status describe_constant_pad(vxg_job *job)
{
    vxg_status status = check_fill_value(job, "constant", vxg_job_input_info(job, 0)->type);
    return status == VXG_OK ? describe_pad(job, BORDER_CONSTANT) : status;
}

const vxg_filter_type constant_pad_filter = {
    MAPPED_FILTER,
    .name = "constant_pad",
    .help = "Pads with a constant.",
    .parameters = PARAMETERS(
        PAD_BOUNDS, {"constant", VXG_REAL, 0, "0", .help = "The value of the new voxels."}),
    .generate_output_information = describe_constant_pad,
    .example = "pad_lower_bound=1,2,3 pad_upper_bound=3,0,1 constant=7",
};

static vxg_status describe_zero_flux_neumann_pad(vxg_job *job)
{
    return describe_pad(job, VXG_BORDER_CLAMP);
}

const vxg_filter_type zero_flux_neumann_pad_filter = {
    MAPPED_FILTER,
    .name = "zero_flux_neumann_pad",
    .help = "Pads with the nearest voxel of the image.",
    .parameters = PARAMETERS(PAD_BOUNDS),
    .generate_output_information = describe_zero_flux_neumann_pad,
    .example = "pad_lower_bound=1,2,3 pad_upper_bound=3,0,1",
};

static vxg_status describe_wrap_pad(vxg_job *job)
{
    return describe_pad(job, VXG_BORDER_PERIODIC);
}

const vxg_filter_type wrap_pad_filter = {
    MAPPED_FILTER,
    .name = "wrap_pad",
    .help = "Pads by repeating the image periodically.",
    .parameters = PARAMETERS(PAD_BOUNDS),
    .generate_output_information = describe_wrap_pad,
    .example = "pad_lower_bound=1,2,3 pad_upper_bound=3,0,1",
};

static vxg_status describe_mirror_pad(vxg_job *job)
{
    return describe_pad(job, VXG_BORDER_MIRROR);
}

static const vxg_filter_type reflections = {
    MAPPED_FILTER,
    .name = "mirror_pad",
    .help = "Pads with plain reflections.",
    .parameters = PARAMETERS(PAD_BOUNDS),
    .generate_output_information = describe_mirror_pad,
};

/* The base to the power of half the city-block distance from a voxel to the one that it shows. */
VXG_BODY(decay, (const int64_t *pad_lower_bound, const int64_t *pad_upper_bound, double decay_base),
         {
             int64_t distance = 0;
             FOR_AXES (axis) {
                 const int64_t index = INDEX(axis) - pad_lower_bound[axis];
                 const int64_t shown =
                     vxg_border_index(VXG_BORDER_MIRROR, index,
                                      SIZE(axis) - pad_lower_bound[axis] - pad_upper_bound[axis]);
                 distance += ((index < shown ? shown - index : index - shown) + 1) / 2;
             }
             /* Squaring gives the same bits on every processor, which pow does not. */
             double factor = 1;
             for (double power = decay_base; distance > 0; distance /= 2, power *= power)
                 factor *= distance % 2 ? power : 1;
             OUT(0, factor);
         });

static const vxg_filter_type fade = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fade",
    .help = "Multiplies by in1, and keeps every bit where that is 1.",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .expression = "b == 1 ? a : output(f64(a) * b)",
};

static vxg_status build_mirror_pad(vxg_job *job)
{
    vxg_filter *padded = vxg_add_type(vxg_job_pipeline(job), &reflections, vxg_job_source(job, 0));
    vxg_job_forward(job, "pad_lower_bound", padded, "pad_lower_bound");
    vxg_job_forward(job, "pad_upper_bound", padded, "pad_upper_bound");
    if (vxg_job_real(job, "decay_base") == 1)
        return vxg_graft(job, 0, padded, 0);
    vxg_filter *factors =
        vxg_job_add_body(job, VXG_TRAVERSAL(&decay, .output_type = VXG_F64), padded);
    vxg_filter *faded = vxg_add_type(vxg_job_pipeline(job), &fade, padded);
    vxg_connect(faded, 1, factors, 0);
    return vxg_graft(job, 0, faded, 0);
}

const vxg_filter_type mirror_pad_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .name = "mirror_pad",
    .help = "Pads with reflections of the image, which repeat its edge voxels.",
    .parameters =
        PARAMETERS(PAD_BOUNDS, {"decay_base", VXG_REAL, 0, "1", "(0, 1]",
                                .help = "The factor by which reflections fade at each voxel."}),
    .generate_pipeline = build_mirror_pad,
    .example = "pad_lower_bound=1,2,3 pad_upper_bound=3,0,1",
};
