/* What the built-in filters share. They use the public headers alone, as any other filter can. */
#ifndef FILTERS_FAMILY_H
#define FILTERS_FAMILY_H

#include <voxgraft/filter.h>

#define PARAMETERS(...) ((const vxg_parameter[]){__VA_ARGS__, {0}})

/* A range that refuses only NaN. */
#define ANY_NUMBER "[-inf, inf]"

#define OUTPUT_PIXEL_TYPE                                                                          \
    {                                                                                              \
        "output_pixel_type", VXG_PIXEL_TYPE, VXG_OPTIONAL,                                         \
            .help = "The output's pixel type; by default the input's."                             \
    }
#define USE_IMAGE_SPACING                                                                          \
    {                                                                                              \
        "use_image_spacing", VXG_BOOLEAN,                                                          \
            .initial = "1", .help = "Measures lengths in millimetres rather than in voxels."       \
    }

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamped(int64_t value, int64_t lowest, int64_t highest)
{
    return smaller(larger(value, lowest), highest);
}

/* How many parts of `size` cover `count`. */
static inline int64_t parts(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

enum { CACHE_LINE_BYTES = 64 };

/* The bytes of `count` things of `size`, in whole cache lines. */
static inline size_t aligned_bytes(int64_t count, size_t size)
{
    return (size_t)parts(count * (int64_t)size, CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
}

/* The ending of a noun that follows a count in a message. */
static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
