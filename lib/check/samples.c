#include "samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define EACH_INTEGER_TYPE(CASE)                                                                    \
    CASE(VXG_U8, uint8_t)                                                                          \
    CASE(VXG_I8, int8_t)                                                                           \
    CASE(VXG_U16, uint16_t)                                                                        \
    CASE(VXG_I16, int16_t)                                                                         \
    CASE(VXG_U32, uint32_t)                                                                        \
    CASE(VXG_I32, int32_t)                                                                         \
    CASE(VXG_U64, uint64_t)                                                                        \
    CASE(VXG_I64, int64_t)

vxg_status kit_blame(vxg_status status, const char *subject)
{
    if (status == VXG_OK)
        return VXG_OK;
    char cause[2048];
    snprintf(cause, sizeof cause, "%s", vxg_last_error());
    vxg_fail(status, "%s: %s", subject, cause);
    return status;
}

long double kit_sample(const void *voxels, vxg_type type, int64_t number)
{
#define LOAD(name, stored)                                                                         \
    case name:                                                                                     \
        return ((const stored *)voxels)[number];
    switch (type) {
        EACH_INTEGER_TYPE(LOAD)
        LOAD(VXG_F32, float)
    default:
        return ((const double *)voxels)[number];
    }
}

static void sample_set(void *voxels, vxg_type type, int64_t number, double value)
{
    long double held = value;
    if (vxg_type_is_integer(type)) {
        long double highest = type == VXG_U64   ? UINT64_MAX
                              : type == VXG_I64 ? INT64_MAX
                                                : (long double)vxg_type_highest(type);
        held = isnan(value) ? 0 : fminl(fmaxl(held, vxg_type_lowest(type)), highest);
    }
#define STORE(name, stored)                                                                        \
    case name:                                                                                     \
        ((stored *)voxels)[number] = (stored)held;                                                 \
        break;
    switch (type) {
        EACH_INTEGER_TYPE(STORE)
        STORE(VXG_F32, float)
    default:
        ((double *)voxels)[number] = value;
    }
}

void kit_index(const vxg_info *info, int64_t number, int64_t index[VXG_AXES])
{
    int64_t voxel = number / info->components;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        index[axis] = voxel % info->size[axis];
        voxel /= info->size[axis];
    }
}

/* The SplitMix64 generator. */
double kit_chance(uint64_t seed, int64_t number)
{
    uint64_t bits = seed * 0xD1342543DE82EF95U + ((uint64_t)number + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

vxg_image *kit_image(const vxg_info *info, sample_rule *rule, const void *data)
{
    vxg_image *image = vxg_image_new(info);
    void *voxels = image ? vxg_image_edit(image, VXG_ANY_TYPE) : NULL;
    if (!voxels) {
        vxg_image_unref(image);
        return NULL;
    }
    info = vxg_image_info(image);
    for (int64_t number = 0, count = vxg_info_samples(info); number < count; number++)
        sample_set(voxels, info->type, number, rule(data, info, number));
    return image;
}

vxg_image *kit_copy(vxg_image *image, const int64_t *index, const int64_t *size)
{
    const vxg_info *whole = vxg_image_info(image);
    vxg_info info = *whole;
    for (int axis = 0; index && axis < info.dimension; axis++) {
        info.size[axis] = size[axis];
        for (int row = 0; row < info.dimension; row++)
            info.origin[row] +=
                info.direction[row][axis] * info.spacing[axis] * (double)index[axis];
    }
    const char *from = vxg_image_read(image, VXG_ANY_TYPE);
    vxg_image *copy = from ? vxg_image_new(&info) : NULL;
    char *to = copy ? vxg_image_edit(copy, VXG_ANY_TYPE) : NULL;
    int64_t samples = vxg_info_samples(&info),
            row_samples = index ? info.size[0] * info.components : samples;
    size_t sample_bytes = vxg_type_size(info.type);
    for (int64_t number = 0; to && number < samples; number += row_samples) {
        int64_t at[VXG_AXES], voxel = 0;
        kit_index(&info, number, at);
        for (int axis = info.dimension - 1; index && axis >= 0; axis--)
            voxel = voxel * whole->size[axis] + index[axis] + at[axis];
        memcpy(to + (size_t)number * sample_bytes,
               from + (size_t)(voxel * info.components) * sample_bytes,
               (size_t)row_samples * sample_bytes);
    }
    return copy;
}

phrase phrase_of_info(const vxg_info *info)
{
    phrase made;
    int length = snprintf(made.text, sizeof made.text, "%s", vxg_type_name(info->type));
    for (int axis = 0; axis < info->dimension; axis++)
        length += snprintf(made.text + length, sizeof made.text - (size_t)length, "%c%" PRId64,
                           axis ? 'x' : ' ', info->size[axis]);
    if (info->components > 1)
        snprintf(made.text + length, sizeof made.text - (size_t)length,
                 " with %" PRId64 " components", info->components);
    return made;
}
