#include "io/samples.h"

#include "core/region.h"
#include "core/type.h"

#include <string.h>

enum { BLOCK = 1024 };

VXG_VECTORIZED void swap_bytes(void *samples, size_t size, int64_t count)
{
#define SWAP_ALL(BITS)                                                                             \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                        \
    {                                                                                              \
        uint##BITS##_t value;                                                                      \
        memcpy(&value, (char *)samples + i * sizeof value, sizeof value);                          \
        value = __builtin_bswap##BITS(value);                                                      \
        memcpy((char *)samples + i * sizeof value, &value, sizeof value);                          \
    }
    if (size == 2) {
        SWAP_ALL(16)
    } else if (size == 4) {
        SWAP_ALL(32)
    } else if (size == 8) {
        SWAP_ALL(64)
    }
#undef SWAP_ALL
}

static void load_block(double *values, const void *from, vxg_type type, int64_t count)
{
    switch (type) {
#define LOAD(TYPE, T, LOWEST, HIGHEST)                                                             \
    case TYPE:                                                                                     \
        for (int64_t i = 0; i < count; i++)                                                        \
            values[i] = (double)((const T *)from)[i];                                              \
        break;
        INTEGER_TYPES(LOAD)
        FLOAT_TYPES(LOAD)
#undef LOAD
    default:
        break;
    }
}

static void store_block(void *to, vxg_type type, const double *values, int64_t count)
{
    switch (type) {
#define STORE(TYPE, T, LOWEST, HIGHEST)                                                            \
    case TYPE:                                                                                     \
        for (int64_t i = 0; i < count; i++)                                                        \
            ((T *)to)[i] = values[i] >= (double)(HIGHEST) ? (HIGHEST)                              \
                           : values[i] > (double)(LOWEST) ? (T)values[i]                           \
                                                          : (LOWEST);                              \
        break;
        INTEGER_TYPES(STORE)
#undef STORE
    case VXG_F32:
        for (int64_t i = 0; i < count; i++)
            ((float *)to)[i] = (float)values[i];
        break;
    default:
        memcpy(to, values, (size_t)count * sizeof *values);
    }
}

void rescale_samples(void *to, vxg_type to_type, const void *from, vxg_type from_type,
                     int64_t count, rescaling by)
{
    double values[BLOCK] = {0};
    for (int64_t done = 0; done < count; done += BLOCK) {
        int64_t step = min_i64(BLOCK, count - done);
        load_block(values, (const char *)from + (size_t)done * vxg_type_size(from_type), from_type,
                   step);
        for (int64_t i = 0; by.slope != 0 && i < step; i++)
            values[i] = values[i] * by.slope + by.intercept;
        store_block((char *)to + (size_t)done * vxg_type_size(to_type), to_type, values, step);
    }
}
