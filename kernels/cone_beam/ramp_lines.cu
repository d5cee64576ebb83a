// The steps around the transforms of a ramp filter. A block takes one line.
#include "ramp_lines.h"

__global__ void pad_line(const float *__restrict__ image, float *__restrict__ copies,
                         const float *fading, const ramp_lines &lines)
{
    const bool exists = blockIdx.x < lines.count;
    const float *line = image + (exists ? start_of_line(&lines, blockIdx.x) : 0);
#pragma unroll 4
    for (int place = threadIdx.x; place < (int)lines.padded; place += blockDim.x)
        copies[blockIdx.x * lines.pitch + place] =
            exists ? padded_sample(&lines, line, fading, place) : 0;
}

__global__ void scale_spectrum(float *copies, const float *__restrict__ response,
                               const ramp_lines &lines)
{
    float2 *spectrum = (float2 *)(copies + blockIdx.x * lines.pitch);
#pragma unroll 4
    for (int bin = threadIdx.x; bin < (int)lines.pitch / 2; bin += blockDim.x) {
        const float2 value = spectrum[bin];
        spectrum[bin] = make_float2(value.x * response[bin], value.y * response[bin]);
    }
}

__global__ void crop_line(float *__restrict__ image, const float *__restrict__ copies,
                          const ramp_lines &lines)
{
    float *line = image + start_of_line(&lines, blockIdx.x);
#pragma unroll 4
    for (int at = threadIdx.x; at < (int)lines.length; at += blockDim.x)
        line[at * lines.stride] = copies[blockIdx.x * lines.pitch + lines.before + at];
}
