#include "io/samples.h"

#include "core/convert.h"
#include "core/region.h"

#include <math.h>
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

float half_to_float(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                 : exponent == 0 ? (float)fraction * 0x1p-24F
                                 : (float)(1024 + fraction) * 0x1p-25F * (float)(1 << exponent);
    return bits >> 15 ? -size : size;
}

void negate_samples(void *samples, vxg_type type, int64_t count, int64_t step)
{
    for (int64_t i = 0; i < count; i++) {
        if (type == VXG_F32)
            ((float *)samples)[i * step] *= -1;
        else
            ((double *)samples)[i * step] *= -1;
    }
}

void rescale_samples(void *to, vxg_type to_type, const void *from, vxg_type from_type,
                     int64_t count, rescaling by)
{
    double values[BLOCK] = {0};
    for (int64_t done = 0; done < count; done += BLOCK) {
        int64_t step = min_i64(BLOCK, count - done);
        convert_samples(VXG_F64, values, from_type,
                        (const char *)from + (size_t)done * vxg_type_size(from_type), step);
#pragma omp simd
        for (int64_t i = 0; i < (by.slope != 0 ? step : 0); i++)
            values[i] = values[i] * by.slope + by.intercept;
        convert_samples(to_type, (char *)to + (size_t)done * vxg_type_size(to_type), VXG_F64,
                        values, step);
    }
}

int64_t component_of_plane(const vxg_info *info, int64_t plane)
{
    if (info->kind != VXG_KIND_SYMMETRIC_TENSOR)
        return plane;
    int64_t row = 0, column = plane;
    while (column > row)
        column -= ++row;
    return column * tensor_rows(info) - column * (column + 1) / 2 + row;
}
