#include "interop/gather.h"

#include "core/error.h"
#include "core/region.h"

#include <stdlib.h>
#include <string.h>
#include <voxgraft/filter.h>

enum { SAMPLES_OF_A_TASK = 1 << 16 };

typedef struct gathering {
    vxg_info info;
    strided_layout layout;
    int64_t start; /* where the first sample lies in the input */
    const vxg_view *from, *to;
} gathering;

/* Hooks get no argument, but run in the thread that updates. */
static _Thread_local gathering *current;

static const char source[] = VXG_KERNEL_SOURCE(
    struct layout { long long size[AXES], stride[AXES]; };

    template <typename T>
    __global__ void gather(const T *from, T *to, long long count, long long at, layout axes) {
        long long sample = vxg_thread(), rest = sample;
        if (sample >= count)
            return;
        for (int axis = 0; axis < AXES; axis++) {
            at += rest % axes.size[axis] * axes.stride[axis];
            rest /= axes.size[axis];
        }
        to[sample] = from[at];
    });

bool layout_is_packed(const strided_layout *layout)
{
    int64_t packed = 1;
    for (int axis = 0; axis < STRIDED_AXES; packed *= layout->size[axis++])
        if (layout->size[axis] > 1 && layout->stride[axis] != packed)
            return false;
    return true;
}

static vxg_status generate_output_information(vxg_job *job)
{
    *vxg_job_output_info(job, 0) = current->info;
    return VXG_OK;
}

static void gather_samples(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const gathering *work = data;
    size_t bytes = vxg_type_size(work->info.type);
    int64_t end = min_i64((task + 1) * SAMPLES_OF_A_TASK, work->to->samples);
    for (int64_t sample = task * SAMPLES_OF_A_TASK; sample < end; sample++) {
        int64_t at = work->start, rest = sample;
        for (int axis = 0; rest > 0; rest /= work->layout.size[axis++])
            at += rest % work->layout.size[axis] * work->layout.stride[axis];
        memcpy((char *)work->to->write + (size_t)sample * bytes,
               (const char *)work->from->read + (size_t)at * bytes, bytes);
    }
}

static vxg_status generate_data(vxg_job *job)
{
    current->from = vxg_job_input(job, 0, VXG_ANY_TYPE);
    current->to = vxg_job_output(job, 0, VXG_ANY_TYPE);
    int64_t tasks = divide_up(vxg_info_samples(&current->info), SAMPLES_OF_A_TASK);
    TRY(vxg_job_status(job));
    return vxg_job_parallel(job, tasks, 0, gather_samples, current);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    const vxg_view *from = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *to = vxg_job_output(job, 0, VXG_ANY_TYPE);
    int64_t count = vxg_info_samples(&current->info);
    vxg_kernel *kernel = vxg_job_kernel(job, source, "gather");
    vxg_define(kernel, "AXES", STRIDED_AXES);
    vxg_pass_view(kernel, from);
    vxg_pass_view(kernel, to);
    vxg_pass_integer(kernel, count);
    vxg_pass_integer(kernel, current->start);
    vxg_pass_struct(kernel, &current->layout, sizeof current->layout);
    return vxg_launch_over(kernel, count);
}

static const vxg_filter_type gather_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "gather",
    .help = "Packs samples that lie at strides",
    .inputs = 1,
    .outputs = 1,
    .generate_output_information = generate_output_information,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
};

/* The range of memory from the lowest sample to the highest, as a row. */
static vxg_image *wrap_span(vxg_context *context, gathering *work, void *first)
{
    vxg_info span = VXG_INFO(.type = work->info.type, .dimension = 1, .size = {1});
    for (int axis = 0; axis < STRIDED_AXES; axis++) {
        int64_t reach;
        if (__builtin_mul_overflow(work->layout.size[axis] - 1, work->layout.stride[axis],
                                   &reach) ||
            reach < -(INT64_MAX >> 8) || reach > INT64_MAX >> 8) {
            vxg_fail(VXG_ERROR_ARGUMENT, "the strides reach beyond any memory");
            return NULL;
        }
        span.size[0] += llabs(reach);
        work->start -= min_i64(reach, 0);
    }
    char *lowest = (char *)first - (size_t)work->start * vxg_type_size(span.type);
    return vxg_image_wrap_device(context, &span, lowest, NULL, NULL);
}

vxg_image *gather(vxg_context *context, const vxg_info *info, void *first,
                  const strided_layout *layout)
{
    gathering work = {.info = *info, .layout = *layout};
    vxg_context *host = context ? NULL : vxg_context_new("cpu"), *used = context ? context : host;
    vxg_image *span = used ? wrap_span(used, &work, first) : NULL, *packed = NULL;
    vxg_pipeline *pipeline = span ? vxg_pipeline_new(used) : NULL;
    if (pipeline) {
        current = &work;
        vxg_filter *filter = vxg_add_type(pipeline, &gather_filter, vxg_add_image(pipeline, span));
        if (vxg_update(filter) == VXG_OK)
            packed = vxg_image_ref(vxg_output(filter, 0));
        current = NULL;
    }
    vxg_pipeline_free(pipeline);
    vxg_image_unref(span);
    vxg_context_free(host);
    return packed;
}
