/* Voxels added at both ends of each axis. The origin moves back, so no voxel moves in space. */
#include "mapped.h"
#include "pixel_values.h"

#include "kernels/grid/mirror_decay.cu.h"
#include "kernels/grid/mirror_decay.h"

enum { SAMPLES_IN_A_TASK = 1 << 14 };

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

typedef struct fading {
    mirror_decay decay;
    const vxg_view *in, *out;
} fading;

/* Makes the plain reflections and prepares their fading. False after a failure. */
static bool reflect(vxg_job *job, fading *work)
{
    const index_map *map = vxg_job_state(job);
    work->in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    work->out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (strided_copy(job, map, work->in, work->out, vxg_job_region(job)) != VXG_OK)
        return false;
    work->decay = (mirror_decay){plan_copy(map, work->in, work->out, vxg_job_region(job)),
                                 work->in->info->components, vxg_job_real(job, "decay_base")};
    return true;
}

static void fade_samples(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const fading *work = data;
    int64_t first = task * SAMPLES_IN_A_TASK, source = 0;
    for (int64_t i = first; i < smaller(first + SAMPLES_IN_A_TASK, work->out->samples); i++) {
        double factor = decay_factor(&work->decay, i, &source), value = 0;
        if (factor == 1)
            continue;
        vxg_load(work->in, source, 1, VXG_F64, &value);
        value *= factor;
        vxg_store(work->out, i, 1, VXG_F64, &value);
    }
}

static vxg_status mirror_on_host(vxg_job *job)
{
    fading work;
    if (vxg_job_real(job, "decay_base") == 1)
        return mapped_copy(job);
    if (!reflect(job, &work))
        return vxg_job_status(job);
    return vxg_job_parallel(job, parts(work.out->samples, SAMPLES_IN_A_TASK), 0, fade_samples,
                            &work);
}

static vxg_status mirror_on_device(vxg_job *job)
{
    fading work;
    if (vxg_job_real(job, "decay_base") == 1)
        return mapped_copy(job);
    if (!reflect(job, &work))
        return vxg_job_status(job);
    vxg_kernel *kernel = vxg_job_kernel(job, mirror_decay_cu, "fade");
    vxg_pass_view(kernel, work.in);
    vxg_pass_view(kernel, work.out);
    vxg_pass_integer(kernel, work.out->samples);
    vxg_pass_struct(kernel, &work.decay, sizeof work.decay);
    return vxg_launch_over(kernel, work.out->samples);
}

const vxg_filter_type mirror_pad_filter = {
    MAPPED_STATE,
    .name = "mirror_pad",
    .help = "Pads with reflections of the image, which repeat its edge voxels.",
    .parameters =
        PARAMETERS(PAD_BOUNDS, {"decay_base", VXG_REAL, 0, "1", "(0, 1]",
                                .help = "The factor by which reflections fade at each voxel."}),
    .generate_output_information = describe_mirror_pad,
    .generate_data = mirror_on_host,
    .gpu_generate_data = mirror_on_device,
    .example = "pad_lower_bound=1,2,3 pad_upper_bound=3,0,1",
};
