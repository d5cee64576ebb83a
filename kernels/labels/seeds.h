/* The steps of the region growers that look at their seeds, or sum over their regions. */
#include "../common/steps.h"

enum { SUMMED_BY_AN_ITEM = 512, INTERLEAVED = BY_PROCESSOR(1, 32) };

typedef struct seeds {
    samples image;
    int64_t size[4], radius[4], components, voxels, box;
    const int64_t *indices; /* four for each seed */
    double *values;

    uint8_t *region;
    const double *pivot;
    double *sums; /* of each term, for each item */
    int64_t items;
} seeds;

/* Beyond the border, the edge voxel repeats. */
VXG_INLINE int64_t voxel_in_box(const seeds *self, int64_t item)
{
    int64_t place = item % self->box, voxel = 0, stride = 1;
    for (int axis = 0; axis < 4; stride *= self->size[axis++]) {
        const int64_t width = 2 * self->radius[axis] + 1;
        const int64_t at = self->indices[item / self->box * 4 + axis] + place % width - width / 2;
        voxel += most_of(least_of(at, self->size[axis] - 1), 0) * stride;
        place /= width;
    }
    return voxel;
}

VXG_INLINE void gather_boxes(const seeds *self, int64_t item)
{
    const int64_t first = voxel_in_box(self, item) * self->components;
    for (int64_t i = 0; i < self->components; i++)
        self->values[item * self->components + i] = real_at(self->image, first + i);
}

VXG_INLINE void mark_seeds(const seeds *self, int64_t item)
{
    self->region[voxel_in_box(self, item)] = 1;
}

/* The terms are the products of each two of: 1, and the components less the pivot's. */
VXG_INLINE void sum_region(const seeds *self, int64_t item)
{
    const int64_t count = self->components;
    const int64_t first = (item - item % INTERLEAVED) * SUMMED_BY_AN_ITEM + item % INTERLEAVED;
    const int64_t end = least_of(first + (int64_t)SUMMED_BY_AN_ITEM * INTERLEAVED, self->voxels);
    for (int64_t i = -1, term = 0; i < count; i++)
        for (int64_t j = -1; j <= i; j++, term++) {
            double sum = 0;
            const bool is_empty = term > 0 && self->sums[item] == 0;
            for (int64_t voxel = first; !is_empty && voxel < end; voxel += INTERLEAVED) {
                if (!self->region[voxel])
                    continue;
                const double a =
                    i < 0 ? 1 : real_at(self->image, voxel * count + i) - self->pivot[i];
                const double b =
                    j < 0 ? 1 : real_at(self->image, voxel * count + j) - self->pivot[j];
                sum += a * b;
            }
            self->sums[term * self->items + item] = sum;
        }
}

#define SEED_STEPS(STEP) STEP(gather_boxes) STEP(mark_seeds) STEP(sum_region)
DEFINE_STEPS(seeds, SEED_STEPS)
