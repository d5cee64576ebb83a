#include "raw_to_attenuation.h"

// A thread takes one pixel through a few views. A field that is not given is never read.
template <class Counts, class Flat, class Dark>
__global__ void convert(const Counts &counts, const Flat &flats, const Dark &darks, float *out,
                        int64_t pixels, int64_t samples, const calibration &given)
{
    const int64_t pixel = vxg_thread() % pixels,
                  first = vxg_thread() / pixels * VIEWS * pixels + pixel;
    const float flat = HAS_FLAT ? (float)flats.load(pixel) : given.flat;
    const float dark = HAS_DARK ? (float)darks.load(pixel) : given.dark;
    float values[VIEWS];
#pragma unroll
    for (int i = 0; i < VIEWS; i++)
        values[i] = first + i * pixels < samples ? (float)counts.load(first + i * pixels) : 0;
#pragma unroll
    for (int i = 0; i < VIEWS; i++)
        if (first + i * pixels < samples)
            out[first + i * pixels] = attenuation(values[i], flat, dark, &given);
}
