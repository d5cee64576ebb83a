#include "core/convert.h"

#include "core/type.h"

#include <voxgraft/view.h>

#include <string.h>

#define EACH_SAMPLE(T, value)                                                                      \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++)((T *)to)[i] = (value);                 \
    break;

#define PLAINLY(TYPE, T, LOWEST, HIGHEST)                                                          \
    case TYPE:                                                                                     \
        EACH_SAMPLE(T, (T)from[i])

/* HIGHEST may round up as a float, so only what lies below it is converted. */
#define SATURATING(TYPE, T, LOWEST, HIGHEST)                                                       \
    case TYPE:                                                                                     \
        EACH_SAMPLE(T, from[i] >= (source)(HIGHEST)  ? (T)(HIGHEST)                                \
                       : from[i] > (source)(LOWEST)  ? (T)from[i]                                  \
                       : from[i] <= (source)(LOWEST) ? (T)(LOWEST)                                 \
                                                     : 0)

#define DEFINE_CONVERSIONS(name, S, TO_INTEGER)                                                    \
    VXG_VECTORIZED static void name(vxg_type to_type, void *to, const void *samples,               \
                                    int64_t count)                                                 \
    {                                                                                              \
        typedef S source;                                                                          \
        const source *from = samples;                                                              \
        switch (to_type) {                                                                         \
            INTEGER_TYPES(TO_INTEGER)                                                              \
            FLOAT_TYPES(PLAINLY)                                                                   \
        default:                                                                                   \
            break;                                                                                 \
        }                                                                                          \
    }

DEFINE_CONVERSIONS(from_u8, uint8_t, PLAINLY)
DEFINE_CONVERSIONS(from_i8, int8_t, PLAINLY)
DEFINE_CONVERSIONS(from_u16, uint16_t, PLAINLY)
DEFINE_CONVERSIONS(from_i16, int16_t, PLAINLY)
DEFINE_CONVERSIONS(from_u32, uint32_t, PLAINLY)
DEFINE_CONVERSIONS(from_i32, int32_t, PLAINLY)
DEFINE_CONVERSIONS(from_u64, uint64_t, PLAINLY)
DEFINE_CONVERSIONS(from_i64, int64_t, PLAINLY)
DEFINE_CONVERSIONS(from_f32, float, SATURATING)
DEFINE_CONVERSIONS(from_f64, double, SATURATING)

void convert_samples(vxg_type to_type, void *to, vxg_type from_type, const void *from,
                     int64_t count)
{
    static void (*const conversions[TYPE_COUNT])(vxg_type, void *, const void *, int64_t) = {
        NULL,     from_u8,  from_i8,  from_u16, from_i16, from_u32,
        from_i32, from_u64, from_i64, from_f32, from_f64};
    if (to_type == from_type)
        memmove(to, from, (size_t)count * vxg_type_size(to_type));
    else
        conversions[from_type](to_type, to, from, count);
}

/* Inlined with a constant size, each memcpy is one move. */
static inline void copy_each(size_t size, char *to, int64_t to_stride, const char *from,
                             int64_t from_stride, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + (size_t)(i * to_stride) * size, from + (size_t)(i * from_stride) * size, size);
}

void copy_samples(size_t size, void *to, int64_t to_stride, const void *from, int64_t from_stride,
                  int64_t count)
{
    if (to_stride == 1 && from_stride == 1)
        memmove(to, from, (size_t)count * size);
    else if (size == 1)
        copy_each(1, to, to_stride, from, from_stride, count);
    else if (size == 2)
        copy_each(2, to, to_stride, from, from_stride, count);
    else if (size == 4)
        copy_each(4, to, to_stride, from, from_stride, count);
    else if (size == 8)
        copy_each(8, to, to_stride, from, from_stride, count);
    else
        copy_each(size, to, to_stride, from, from_stride, count);
}
