/* Compares the patches around PATCH_LANES voxels of a row with others, for the host and the kernel
 * alike. The including file defines that, FOR_LANES(lane) and PATCH_EXP2(x).
 *
 * The image is in units of the bandwidth. It has a margin of NaN, which no comparison counts: the
 * radius, and along x PATCH_MARGIN more. */

enum { PATCH_MARGIN = 32 };

typedef struct patch_search {
    int64_t size[3], radius[3], pitch, slice;
    int64_t taps, candidates, samples;
    int64_t row_step; /* 0 to denoise; else every so many inner rows estimate the bandwidth */
} patch_search;

/* A candidate's patch must lie in the image wherever the voxel's own does. */
VXG_INLINE bool patch_allows(const patch_search *self, int axis, int index, int offset)
{
    const int other = index + offset, radius = (int)self->radius[axis];
    return ((offset >= 0) | (other >= radius)) &
           ((offset <= 0) | (other < (int)self->size[axis] - radius));
}

VXG_INLINE bool patch_is_inner(const patch_search *self, int axis, int index)
{
    return (index >= (int)self->radius[axis]) &
           (index < (int)(self->size[axis] - self->radius[axis]));
}

/* Each voxel takes the first `samples` candidates that it may. Their weights are Gaussians of the
 * patches' distance. It gets the weighted mean and variance of the difference of their centres, or
 * to estimate the bandwidth those of the squared distance, which are NaN for a voxel left out. */
VXG_INLINE void compare_patches(const patch_search *self, const float *image, int x, int y, int z,
                                const int64_t *taps, const float *weights,
                                const int32_t *candidates, float results[PATCH_LANES][2])
{
    const float *own = image + (z + self->radius[2]) * self->slice +
                       (y + self->radius[1]) * self->pitch + x + self->radius[0] + PATCH_MARGIN;
    const bool estimates = self->row_step > 0;
    const int64_t row = y - self->radius[1] + (z - self->radius[2]) * self->size[1];
    const bool row_counts = !estimates || (patch_is_inner(self, 1, y) &&
                                           patch_is_inner(self, 2, z) && row % self->row_step == 0);
    /* Weights are relative to the nearest patch so far, lest they all vanish. */
    float nearest[PATCH_LANES], sums[3][PATCH_LANES];
    int wanted[PATCH_LANES], wanting = 0;
    FOR_LANES(lane)
    {
        nearest[lane] = 1e38F;
        sums[0][lane] = sums[1][lane] = sums[2][lane] = 0;
        wanted[lane] = row_counts & (x + lane < (int)self->size[0]) &
                               (!estimates | patch_is_inner(self, 0, x + lane))
                           ? (int)self->samples
                           : 0;
    }
    for (int lane = 0; lane < PATCH_LANES; lane++)
        wanting |= wanted[lane];
    for (const int32_t *offset = candidates; wanting && offset < candidates + 3 * self->candidates;
         offset += 3) {
        if (!patch_allows(self, 1, y, offset[1]) || !patch_allows(self, 2, z, offset[2]))
            continue;
        int takes[PATCH_LANES], taking = 0;
        FOR_LANES(lane)
        wanted[lane] -= takes[lane] =
            (wanted[lane] > 0) & patch_allows(self, 0, x + lane, offset[0]);
        wanting = 0;
        for (int lane = 0; lane < PATCH_LANES; lane++)
            wanting |= wanted[lane], taking |= takes[lane];
        if (!taking)
            continue;
        const float *other = own + offset[2] * self->slice + offset[1] * self->pitch + offset[0];
        float squares[PATCH_LANES] = {0};
        for (int tap = 0; tap < (int)self->taps; tap++) {
            const float *a = own + taps[tap], *b = other + taps[tap], weight = weights[tap];
            FOR_LANES(lane)
            {
                const float term = (b[lane] - a[lane]) * (b[lane] - a[lane]) * weight;
                squares[lane] += term > 0 ? term : 0;
            }
        }
        const float is_squared = estimates;
        FOR_LANES(lane)
        {
            const float difference = other[lane] - own[lane];
            const bool counts = takes[lane] & (squares[lane] < 1e18F) & (difference == difference);
            const float square = counts ? squares[lane] : INFINITY;
            const float either = is_squared * square + (1 - is_squared) * difference;
            const float value = counts ? either : 0, gain = nearest[lane] - square;
            const float ratio = PATCH_EXP2(-0.72134752F * fabsf(gain));
            const float kept = gain > 0 ? ratio : 1, weight = gain > 0 ? 1 : ratio;
            nearest[lane] = gain > 0 ? square : nearest[lane];
            sums[0][lane] = sums[0][lane] * kept + weight;
            sums[1][lane] = sums[1][lane] * kept + weight * value;
            sums[2][lane] = sums[2][lane] * kept + weight * value * value;
        }
    }
    /* As in ITK, a voxel stays as it is if the true weights would vanish even in f64. */
    for (int lane = 0; lane < PATCH_LANES; lane++) {
        const float mean = sums[0][lane] > 0 ? sums[1][lane] / sums[0][lane] : NAN;
        results[lane][0] = estimates || nearest[lane] < 1410 ? mean : 0;
        results[lane][1] = sums[0][lane] > 0 ? sums[2][lane] / sums[0][lane] - mean * mean : 0;
    }
}
