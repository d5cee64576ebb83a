/* A part of <voxgraft/algorithms.h>: how a front's rule becomes functions for the host. Use none of
 * these names. Plugins hold the structs' layouts and the constants' values, so those stay. */
#ifndef VOXGRAFT_FRONT_HOST_H
#define VOXGRAFT_FRONT_HOST_H

#include <string.h>
#include <voxgraft/body_host.h>

enum { VXG_FRONT_INPUTS = 4, VXG_FRONT_PARAMETERS = 8, VXG_FRONT_LANES = 16 };

/* Padded copies of a front's images. A strip is VXG_FRONT_LANES voxels along x. */
typedef struct vxg_front_images {
    void *values;
    const void *inputs[VXG_FRONT_INPUTS];
    int64_t input_masks[VXG_FRONT_INPUTS]; /* of offsets: 0 for an input that is a strip of zeros */
    const int64_t *steps;                  /* to the neighbours */
    double spacing[VXG_AXES], parameters[VXG_FRONT_PARAMETERS];
    int dimension, neighbours;
} vxg_front_images;

/* Applies the rule once to each strip. `lanes` has a bit for each voxel that lies in the image, and
 * afterwards for each that has changed. */
typedef void vxg_front_function(const vxg_front_images *images, int count, const int64_t *offsets,
                                uint32_t *lanes);

typedef struct vxg_front_rule {
    const char *text;
    vxg_type value_type, input_type;  /* VXG_ANY_TYPE for keys */
    vxg_front_function *functions[4]; /* one, or for keys of 1, 2, 4 and 8 bytes */
} vxg_front_rule;

/* A rule is compiled as a body is, but its loops may be longer. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define VXG_RULE_UNROLLED
#else
#define VXG_RULE_UNROLLED _Pragma("GCC unroll 80")
#endif
#if defined(__clang__)
#define VXG_RULE_EACH_LANE _Pragma("clang loop vectorize(enable) unroll(disable)")
#else
#define VXG_RULE_EACH_LANE _Pragma("GCC unroll 1")
#endif

/* clang-format off */
#define VXG_RULE_TYPE(T)                                                                           \
    _Generic((T)0, uint8_t: VXG_U8, int8_t: VXG_I8, uint16_t: VXG_U16, int16_t: VXG_I16,           \
             uint32_t: VXG_U32, int32_t: VXG_I32, uint64_t: VXG_U64, int64_t: VXG_I64,             \
             float: VXG_F32, double: VXG_F64)
#define VXG_RULE_BITS(T)                                                                           \
    __typeof__(_Generic((T)0, float: (uint32_t)0, double: (uint64_t)0, default: (T)0))

/* Results are stored only after the whole strip, so that its voxels can be lanes of a vector. */
#define VXG_RULE_FUNCTION(name, Value, Input, ...)                                                 \
    VXG_BODY_INLINE Value name##_voxel(Value self, const Value *around, const Input *in,           \
        const double *spacing, const double *parameters, int dimension, int neighbours)            \
    {                                                                                              \
        VXG_BODY_EXACT typedef Value value __attribute__((unused));                                \
        typedef Input input __attribute__((unused));                                               \
        (void)self, (void)in, (void)spacing, (void)parameters, (void)dimension, (void)neighbours;  \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    VXG_BODY_INLINE void name##_strips(const vxg_front_images *given, int count,                   \
        const int64_t *offsets, uint32_t *lanes, int dimension, int neighbours)                    \
    {                                                                                              \
        static const uint32_t bits[VXG_FRONT_LANES] = {1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80,         \
            0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};                           \
        /* No store can reach these copies, so what follows from them stays out of the loop. */    \
        const vxg_front_images images = *given;                                                    \
        int64_t steps[80];                                                                         \
        VXG_RULE_UNROLLED for (int k = 0; k < neighbours; k++)                                     \
            steps[k] = images.steps[k];                                                            \
        for (int strip = 0; strip < count; strip++) {                                              \
            const int64_t at = offsets[strip];                                                     \
            Value *values = (Value *)images.values + at;                                           \
            const Input *inputs[VXG_FRONT_INPUTS];                                                 \
            VXG_RULE_UNROLLED for (int k = 0; k < VXG_FRONT_INPUTS; k++)                           \
                inputs[k] = (const Input *)images.inputs[k] + (at & images.input_masks[k]);        \
            VXG_RULE_BITS(Value) results[VXG_FRONT_LANES];                                         \
            uint32_t changed = 0;                                                                  \
            VXG_RULE_EACH_LANE for (int x = 0; x < VXG_FRONT_LANES; x++) {                         \
                Value around[80];                                                                  \
                Input in[VXG_FRONT_INPUTS];                                                        \
                VXG_RULE_UNROLLED for (int k = 0; k < neighbours; k++)                             \
                    around[k] = (values + steps[k])[x];                                            \
                VXG_RULE_UNROLLED for (int k = 0; k < VXG_FRONT_INPUTS; k++)                       \
                    in[k] = inputs[k][x];                                                          \
                union { Value number; VXG_RULE_BITS(Value) word; } before = {values[x]},           \
                    after = {name##_voxel(values[x], around, in, images.spacing,                   \
                                          images.parameters, dimension, neighbours)};              \
                const uint32_t bit = lanes[strip] & bits[x];                                       \
                results[x] = before.word ^                                                         \
                    ((before.word ^ after.word) & -(VXG_RULE_BITS(Value))(bit != 0));              \
                changed |= bit & -(uint32_t)(before.word != after.word);                           \
            }                                                                                      \
            memcpy(values, results, sizeof results);                                               \
            lanes[strip] = changed;                                                                \
        }                                                                                          \
    }                                                                                              \
    VXG_VECTORIZED VXG_BODY_FAST static void name(const vxg_front_images *images, int count,       \
                                                   const int64_t *offsets, uint32_t *lanes)        \
    {                                                                                              \
        switch (100 * images->dimension + images->neighbours) {                                    \
        case 102: name##_strips(images, count, offsets, lanes, 1, 2); break;                       \
        case 204: name##_strips(images, count, offsets, lanes, 2, 4); break;                       \
        case 208: name##_strips(images, count, offsets, lanes, 2, 8); break;                       \
        case 306: name##_strips(images, count, offsets, lanes, 3, 6); break;                       \
        case 326: name##_strips(images, count, offsets, lanes, 3, 26); break;                      \
        case 408: name##_strips(images, count, offsets, lanes, 4, 8); break;                       \
        default: name##_strips(images, count, offsets, lanes, 4, 80);                              \
        }                                                                                          \
    }

#define VXG_RULE_DEFINE(name, Value, Input, text, ...)                                             \
    VXG_RULE_FUNCTION(name##_on_host, Value, Input, __VA_ARGS__)                                   \
    static const vxg_front_rule name =                                                             \
        {text, VXG_RULE_TYPE(Value), VXG_RULE_TYPE(Input), {name##_on_host}}

#define VXG_RULE_DEFINE_ON_KEYS(name, text, ...)                                                   \
    VXG_RULE_FUNCTION(name##_u8, uint8_t, uint8_t, __VA_ARGS__)                                    \
    VXG_RULE_FUNCTION(name##_u16, uint16_t, uint16_t, __VA_ARGS__)                                 \
    VXG_RULE_FUNCTION(name##_u32, uint32_t, uint32_t, __VA_ARGS__)                                 \
    VXG_RULE_FUNCTION(name##_u64, uint64_t, uint64_t, __VA_ARGS__)                                 \
    static const vxg_front_rule name =                                                             \
        {text, VXG_ANY_TYPE, VXG_ANY_TYPE, {name##_u8, name##_u16, name##_u32, name##_u64}}
/* clang-format on */

#endif
