/* What the tests of bodies share. */
#ifndef TESTS_BODY_BODIES_H
#define TESTS_BODY_BODIES_H

#include "streaming/budget.h"

#include <stdlib.h>
#include <voxgraft/body.h>
#include <voxgraft/check.h>

/* Defines a filter that texts can name. */
#define REGISTER(filter, ...)                                                                      \
    static const vxg_filter_type filter##_type = {                                                 \
        .struct_size = sizeof(vxg_filter_type), .name = #filter, __VA_ARGS__};                     \
    __attribute__((constructor)) static void register_##filter(void)                               \
    {                                                                                              \
        if (vxg_register(&filter##_type) != VXG_OK)                                                \
            abort();                                                                               \
    }
#define PARAMETERS(...)                                                                            \
    .parameters = (const vxg_parameter[])                                                          \
    {                                                                                              \
        __VA_ARGS__,                                                                               \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }
#define MEASUREMENTS(...)                                                                          \
    .measurements = (const char *const[])                                                          \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

#define assert_conforms(name)                                                                      \
    assert_ok(                                                                                     \
        vxg_check_filter(name, test_device(), test_is_full() ? VXG_CHECK_ALL : VXG_CHECK_SAMPLE))

/* Whole numbers, so that sums are exact in any order. */
static inline vxg_image *small_numbers(vxg_type type, const char *shape, uint64_t seed)
{
    return RUN_ON("cpu", formatted("cast %s", vxg_type_name(type)),
                  random_image_between(shape_info(VXG_U8, shape), seed, 0, 100));
}

static inline void index_of_voxel(const vxg_info *info, int64_t voxel, int64_t *index)
{
    for (int axis = 0; axis < VXG_AXES; voxel /= info->size[axis++])
        index[axis] = voxel % info->size[axis];
}

static inline double value_beyond(vxg_image *image, vxg_border border, const int64_t *index)
{
    const vxg_info *info = vxg_image_info(image);
    int64_t voxel = 0;
    for (int axis = VXG_AXES - 1; axis >= 0; axis--) {
        int64_t place = vxg_border_index(border, index[axis], info->size[axis]);
        if (place < 0)
            return 0;
        voxel = voxel * info->size[axis] + place;
    }
    return sample_at(image, voxel);
}

#endif
