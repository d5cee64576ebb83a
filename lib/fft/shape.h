/* What a plan depends on, and how its data lie. */
#ifndef FFT_SHAPE_H
#define FFT_SHAPE_H

#include <voxgraft/fft.h>

typedef struct fft_shape {
    vxg_fft_kind kind;
    vxg_type type;
    int axes;
    bool in_place;
    int64_t size[3]; /* 1 beyond `axes` */
    int64_t batch;
} fft_shape;

typedef enum fft_end { FFT_FROM, FFT_TO } fft_end;

static inline bool fft_is_real(const fft_shape *shape, fft_end end)
{
    return shape->kind == (end == FFT_FROM ? VXG_FFT_REAL_FORWARD : VXG_FFT_REAL_BACKWARD);
}

/* The complex numbers in a row of the spectrum. */
static inline int64_t fft_width(const fft_shape *shape)
{
    return shape->kind >= VXG_FFT_REAL_FORWARD ? shape->size[0] / 2 + 1 : shape->size[0];
}

/* The samples from one row to the next. */
static inline int64_t fft_pitch(const fft_shape *shape, fft_end end)
{
    return fft_is_real(shape, end) && !shape->in_place ? shape->size[0] : 2 * fft_width(shape);
}

static inline int64_t fft_rows(const fft_shape *shape)
{
    return shape->size[1] * shape->size[2] * shape->batch;
}

static inline size_t fft_bytes(const fft_shape *shape, fft_end end)
{
    return (size_t)(fft_rows(shape) * fft_pitch(shape, end)) * vxg_type_size(shape->type);
}

#endif
