/* Images for tests. */
#include "samples.h"

#include <math.h>

static double listed_value(const void *values, const vxg_info *info, int64_t number)
{
    (void)info;
    return ((const double *)values)[number];
}

vxg_image *vxg_check_image(const vxg_info *info, const double *values)
{
    if (values)
        return kit_image(info, listed_value, values);
    vxg_fail(VXG_ERROR_ARGUMENT, "%s: the values are null", __func__);
    return NULL;
}

typedef struct ramp {
    double start;
    const double *slopes;
} ramp;

static double ramp_value(const void *data, const vxg_info *info, int64_t number)
{
    const ramp *self = data;
    int64_t index[VXG_AXES];
    kit_index(info, number, index);
    double value = self->start;
    for (int axis = 0; self->slopes && axis < info->dimension; axis++)
        value += self->slopes[axis] * (double)index[axis];
    return value;
}

vxg_image *vxg_check_ramp(const vxg_info *info, double start, const double *slopes)
{
    return kit_image(info, ramp_value, &(ramp){start, slopes});
}

typedef struct noise {
    double low, high;
    uint64_t seed;
} noise;

static double noise_value(const void *data, const vxg_info *info, int64_t number)
{
    const noise *self = data;
    double chance = kit_chance(self->seed, number);
    double value = self->low * (1 - chance) + self->high * chance;
    return vxg_type_is_integer(info->type) ? floor(value) : value;
}

vxg_image *vxg_check_noise(const vxg_info *info, double low, double high, uint64_t seed)
{
    return kit_image(info, noise_value, &(noise){low, high, seed});
}

static vxg_image *run_chain(vxg_pipeline *pipeline, vxg_image *input, const char *chain)
{
    if (vxg_parse(pipeline, chain) != VXG_OK)
        return NULL;
    vxg_filter *last = NULL;
    for (int i = 0; vxg_filter_at(pipeline, i); i++)
        if (vxg_is_sink(vxg_filter_at(pipeline, i)))
            last = vxg_filter_at(pipeline, i);
    if (input)
        vxg_connect(vxg_filter_at(pipeline, 0), 0, vxg_add_image(pipeline, input), 0);
    vxg_image *output = vxg_update(last) == VXG_OK ? vxg_output(last, 0) : NULL;
    return output ? vxg_image_ref(output) : NULL;
}

vxg_image *vxg_check_run(const char *device, vxg_image *input, const char *chain)
{
    vxg_context *context = vxg_context_new(device);
    vxg_pipeline *pipeline = context ? vxg_pipeline_new(context) : NULL;
    vxg_image *output = pipeline ? run_chain(pipeline, input, chain) : NULL;
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
    return output;
}
