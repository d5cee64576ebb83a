/* How mirror_pad fades its reflections, for the host and the kernel alike. */
#include "strided_copy.h"

typedef struct mirror_decay {
    copy_plan copied;
    int64_t components;
    double base;
} mirror_decay;

/* The base to the power of half the city-block distance from an output sample to the one that it
 * shows, which is the input's sample number `source`. */
VXG_INLINE double decay_factor(const mirror_decay *decay, int64_t sample, int64_t *source)
{
    int64_t rest = sample / decay->components, distance = 0;
    *source = decay->copied.from_offset + sample % decay->components;
    for (int axis = 0; axis < 4; axis++) {
        const copy_axis *along = &decay->copied.axes[axis];
        const int64_t index = along->start + rest % along->count;
        const int64_t shown = border_index(VXG_BORDER_MIRROR, index, along->length);
        distance += ((index < shown ? shown - index : index - shown) + 1) / 2;
        *source += shown * along->from_stride;
        rest /= along->count;
    }
    /* Squaring gives the same bits on every processor, which pow does not. */
    double factor = 1, power = decay->base;
    for (; distance > 0; distance /= 2) {
        factor *= distance % 2 ? power : 1;
        power *= power;
    }
    return factor;
}
