/* Runs of samples on their way in or out of a file. */
#ifndef IO_SAMPLES_H
#define IO_SAMPLES_H

#include <voxgraft/info.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* value * slope + intercept, in double. A slope of 0 leaves values as they are. */
typedef struct rescaling {
    double slope, intercept;
} rescaling;

static inline uint32_t little_endian_u32(const unsigned char *bytes)
{
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline int tensor_rows(const vxg_info *info)
{
    return info->components == 3 ? 2 : info->components == 6 ? 3 : 4;
}

/* NIfTI lists the lower triangle of a symmetric tensor by rows, and an image the upper one. */
int64_t component_of_plane(const vxg_info *info, int64_t plane);
float half_to_float(uint16_t bits);
void swap_bytes(void *samples, size_t size, int64_t count);
/* Of f32 or f64. */
void negate_samples(void *samples, vxg_type type, int64_t count, int64_t step);
/* Results beyond an integer type saturate. The two runs do not overlap. */
void rescale_samples(void *to, vxg_type to_type, const void *from, vxg_type from_type,
                     int64_t count, rescaling by);

#endif
