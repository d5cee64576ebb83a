#include "sart.h"

template <class Input>
__global__ void residual(float *pixels, int64_t count, const Input &measured, const float *lengths,
                         const subset &views)
{
    const int64_t pixel = vxg_thread(), in_stack = pixel_in_stack(&views, pixel);
    if (pixel < count)
        pixels[pixel] = residual_per_length(&views, (float)measured.load(in_stack), pixels[pixel],
                                            lengths[in_stack]);
}
