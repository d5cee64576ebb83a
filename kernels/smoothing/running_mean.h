/* The mean along one axis, after van Herk. The outputs are cut into blocks as long as the window,
 * so that all windows of a block hold one voxel. Each is a sum back from there and a sum onward.
 * Nothing is subtracted, so a NaN or a huge value spoils only the windows that hold it. */
#include "../common/steps.h"

/* `outer` stacks of `length` rows of `inner` samples. An item takes `lanes` of a block's lines. */
typedef struct running_mean {
    const double *in;
    double *out;
    int64_t inner, length, radius, lanes;
} running_mean;

enum { MOST_LANES = BY_PROCESSOR(128, 1) };

VXG_INLINE void average_lines(const running_mean *self, int64_t offset, int64_t block, int lanes)
{
    const int64_t radius = self->radius, length = self->length, inner = self->inner;
    const int64_t end = least_of(block + 2 * radius + 1, length);
    const double *in = self->in + offset;
    double *out = self->out + offset, back[MOST_LANES], onward[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++)
        back[lane] = onward[lane] = 0;
    for (int64_t at = least_of(block + radius, length - 1); at >= block - radius; at--) {
        if (at >= 0) {
            IN_LANES() for (int lane = 0; lane < lanes; lane++) back[lane] += in[at * inner + lane];
        }
        if (at + radius < end) {
            IN_LANES()
            for (int lane = 0; lane < lanes; lane++)
                out[(at + radius) * inner + lane] = back[lane];
        }
    }
    for (int64_t at = block; at < end; at++) {
        const double share =
            1.0 / (double)(least_of(at + radius, length - 1) - most_of(at - radius, 0) + 1);
        if (at > block && at + radius < length) {
            IN_LANES()
            for (int lane = 0; lane < lanes; lane++)
                onward[lane] += in[(at + radius) * inner + lane];
        }
        IN_LANES()
        for (int lane = 0; lane < lanes; lane++)
            out[at * inner + lane] = (out[at * inner + lane] + onward[lane]) * share;
    }
}

VXG_INLINE void average_block(const running_mean *self, int64_t item)
{
    const int64_t width = 2 * self->radius + 1, blocks = (self->length + width - 1) / width;
    const int64_t groups = (self->inner + self->lanes - 1) / self->lanes;
    const int64_t first = item % groups * self->lanes, block = item / groups % blocks * width;
    const int64_t offset = item / groups / blocks * self->length * self->inner + first;
    if (MOST_LANES == 1 || self->inner == 1)
        average_lines(self, offset, block, 1);
    else
        average_lines(self, offset, block, (int)least_of(self->lanes, self->inner - first));
}

#define RUNNING_MEAN_STEPS(STEP) STEP(average_block)
DEFINE_STEPS(running_mean, RUNNING_MEAN_STEPS)
