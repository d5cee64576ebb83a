// Multiplies by a banded matrix. Each output takes LANES threads, which share a long sum.
#include "banded.h"

__global__ void multiply(const float *__restrict__ from, float *__restrict__ to,
                         const double *__restrict__ table, const banded &matrix)
{
    const int64_t item = vxg_thread() / LANES, line = item / matrix.inner;
    const int64_t outer = line / banded_outputs(&matrix);
    const int64_t output = line - outer * banded_outputs(&matrix);
    const int lane = threadIdx.x % LANES;
    float sum = 0;
    if (outer < matrix.outer) {
        from += (outer * banded_inputs(&matrix) - line) * matrix.inner + item;
        const int64_t end = banded_end(&matrix, table, output, 1);
#pragma unroll 4
        for (int64_t i = banded_end(&matrix, table, output, 0) + lane; i < end; i += LANES)
            sum += banded_weight(&matrix, table, output, i) * from[i * matrix.inner];
    }
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    if (outer < matrix.outer && lane == 0)
        to[item] = sum;
}
