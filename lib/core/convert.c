#include "core/convert.h"

#include "core/type.h"

#include <voxgraft/view.h>

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define EACH_SAMPLE(T, value)                                                                      \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++)((T *)to)[i] = (value);                 \
    break;

#define PLAINLY(TYPE, T, LOWEST, HIGHEST)                                                          \
    case TYPE:                                                                                     \
        EACH_SAMPLE(T, (T)from[i])

/* HIGHEST may round up as a float, so only what lies below it is converted. Narrow types take the
 * way through an i32, which processors have instructions for. */
#define AT_LEAST(value, LOWEST) ((value) > (LOWEST) ? (value) : (value) <= (LOWEST) ? (LOWEST) : 0)
#define AT_MOST(value, HIGHEST) ((value) < (HIGHEST) ? (value) : (HIGHEST))
#define SATURATING(TYPE, T, LOWEST, HIGHEST)                                                       \
    case TYPE:                                                                                     \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            const source value = AT_LEAST(from[i], (source)(LOWEST)), highest = (source)(HIGHEST); \
            ((T *)to)[i] = sizeof(T) < 4     ? (T)(int32_t)AT_MOST(value, highest)                 \
                           : value < highest ? (T)value                                            \
                                             : (T)(HIGHEST);                                       \
        }                                                                                          \
        break;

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

/* Inlined with a constant size, each memcpy is one move, and with constant strides a vector's. */
#define INLINED static inline __attribute__((always_inline))
#define FOR_SIZE(size, function, ...)                                                              \
    ((size) == 1   ? function(1, __VA_ARGS__)                                                      \
     : (size) == 2 ? function(2, __VA_ARGS__)                                                      \
     : (size) == 4 ? function(4, __VA_ARGS__)                                                      \
                   : function(8, __VA_ARGS__))

INLINED void copy_each(int64_t size, char *to, int64_t to_stride, const char *from,
                       int64_t from_stride, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride * size, from + i * from_stride * size, (size_t)size);
}

void copy_samples(size_t size, void *to, int64_t to_stride, const void *from, int64_t from_stride,
                  int64_t count)
{
    if (to_stride == 1 && from_stride == 1)
        memmove(to, from, (size_t)count * size);
    else if (size == 1 || size == 2 || size == 4 || size == 8)
        FOR_SIZE(size, copy_each, to, to_stride, from, from_stride, count);
    else
        copy_each((int64_t)size, to, to_stride, from, from_stride, count);
}

INLINED void interleave_each(int64_t size, char *to, const void *const *from, int components,
                             int64_t count)
{
    const char *a = from[0], *b = from[1], *c = from[components > 2 ? 2 : 0],
               *d = from[components - 1];
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        memcpy(to + i * components * size, a + i * size, (size_t)size);
        memcpy(to + (i * components + 1) * size, b + i * size, (size_t)size);
        if (components > 2)
            memcpy(to + (i * components + 2) * size, c + i * size, (size_t)size);
        if (components > 3)
            memcpy(to + (i * components + 3) * size, d + i * size, (size_t)size);
    }
}

VXG_VECTORIZED static void interleave_several(size_t size, void *to, const void *const *from,
                                              int components, int64_t count)
{
    if (components == 2)
        FOR_SIZE(size, interleave_each, to, from, 2, count);
    else if (components == 3)
        FOR_SIZE(size, interleave_each, to, from, 3, count);
    else
        FOR_SIZE(size, interleave_each, to, from, 4, count);
}

void interleave_samples(size_t size, void *to, const void *const *from, int components,
                        int64_t count)
{
    if (components == 1)
        memmove(to, from[0], (size_t)count * size);
    else
        interleave_several(size, to, from, components, count);
}

INLINED void look_up_each(int64_t size, char *to, const char *table, size_t key_size,
                          const void *keys, int64_t count)
{
#pragma GCC unroll 8
    for (int64_t i = 0; i < count; i++) {
        int64_t key = key_size == 1 ? ((const uint8_t *)keys)[i] : ((const uint16_t *)keys)[i];
        memcpy(to + i * size, table + key * size, (size_t)size);
    }
}

void look_up_samples(size_t size, void *to, const void *table, size_t key_size, const void *keys,
                     int64_t count)
{
    if (key_size == 1)
        FOR_SIZE(size, look_up_each, to, table, 1, keys, count);
    else
        FOR_SIZE(size, look_up_each, to, table, 2, keys, count);
}

void stream_bytes(void *to, const void *from, size_t bytes)
{
    size_t done = 0;
#ifdef __SSE2__
    size_t head = -(uintptr_t)to % CACHE_LINE;
    if (head > 0 && head < bytes)
        memcpy(to, from, done = head);
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE) {
        __m128i *line = (__m128i *)((char *)to + done);
        const __m128i *source = (const __m128i *)((const char *)from + done);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            _mm_stream_si128(line + i, _mm_loadu_si128(source + i));
    }
#endif
    if (done < bytes)
        memcpy((char *)to + done, (const char *)from + done, bytes - done);
}
