/* The nearest object voxel of every voxel, one axis after another: Maurer, Qi and Raghavan, "A
 * linear time algorithm for computing exact Euclidean distance transforms of binary images in
 * arbitrary dimensions", IEEE Transactions on Pattern Analysis and Machine Intelligence 25, 2003.
 * Of equally near voxels, the first in memory wins. */
#include "../common/steps.h"

/* A site is a voxel's three indices in one word, or -1 for none. */
enum { SITE_BITS = 21 };

typedef struct voronoi {
    samples labels, regions;
    int64_t size[3], voxels;
    double spacing[3];
    int64_t *sites, *stacks, *vectors;
    int32_t axis, dimension;
    bool is_binary;
} voronoi;

VXG_INLINE int64_t index_in(int64_t site, int axis)
{
    return site >> SITE_BITS * axis & ((1 << SITE_BITS) - 1);
}

VXG_INLINE void find_objects(const voronoi *self, int64_t voxel)
{
    int64_t index[3] = {-1, 0, 0};
    if (bits_at(self->labels, voxel) != 0)
        find_index(self->size, voxel, index);
    self->sites[voxel] = index[0] | index[1] << SITE_BITS | index[2] << 2 * SITE_BITS;
}

/* A site as a line sees it: its place along the line, and its squared distance from it. */
typedef struct candidate {
    int64_t site;
    double along, aside;
} candidate;

VXG_INLINE candidate candidate_of(const voronoi *self, const int64_t line[3], int64_t site)
{
    const double x = self->axis > 0 ? (double)(index_in(site, 0) - line[0]) * self->spacing[0] : 0;
    const double y = self->axis > 1 ? (double)(index_in(site, 1) - line[1]) * self->spacing[1] : 0;
    const candidate own = {site, (double)index_in(site, self->axis), x * x + y * y};
    return own;
}

/* Whether the middle one is nowhere on the line as near as one of the others. */
VXG_INLINE bool is_hidden(candidate before, candidate own, candidate after, double unit)
{
    const double a = own.along - before.along, b = after.along - own.along;
    return (a + b) * own.aside - b * before.aside - a * after.aside > a * b * (a + b) * unit;
}

VXG_INLINE double squared_distance(candidate own, double position, double unit)
{
    return own.aside + (own.along - position) * (own.along - position) * unit;
}

/* Neighbouring threads of a device have their stacks interleaved. */
VXG_INLINE void sweep_line(const voronoi *self, int64_t item)
{
    const int axis = self->axis;
    const int64_t length = self->size[axis], pitch = BY_PROCESSOR(1, self->voxels / length);
    const int64_t stride = (axis > 0 ? self->size[0] : 1) * (axis > 1 ? self->size[1] : 1);
    const int64_t first = item / stride * stride * length + item % stride;
    const double unit = self->spacing[axis] * self->spacing[axis];
    int64_t *sites = self->sites + first, *stack = self->stacks + item * BY_PROCESSOR(length, 1);
    int64_t line[3], count = 0;
    find_index(self->size, first, line);

    candidate top = {0, 0, 0}, below = top;
    for (int64_t i = 0; i < length; i++) {
        if (sites[i * stride] < 0)
            continue;
        const candidate own = candidate_of(self, line, sites[i * stride]);
        for (; count >= 2 && is_hidden(below, top, own, unit); count--) {
            top = below;
            below = candidate_of(self, line, stack[most_of(count - 3, 0) * pitch]);
        }
        stack[count++ * pitch] = own.site;
        below = top;
        top = own;
    }
    if (count == 0)
        return;
    candidate own = candidate_of(self, line, stack[0]);
    candidate next = candidate_of(self, line, stack[least_of(1, count - 1) * pitch]);
    for (int64_t i = 0, at = 1; i < length; i++) {
        while (squared_distance(next, (double)i, unit) < squared_distance(own, (double)i, unit)) {
            own = next;
            next = candidate_of(self, line, stack[least_of(++at, count - 1) * pitch]);
        }
        sites[i * stride] = own.site;
    }
}

VXG_INLINE void report_sites(const voronoi *self, int64_t voxel)
{
    const int64_t site = self->sites[voxel];
    int64_t index[3], nearest = 0;
    find_index(self->size, voxel, index);
    for (int axis = 2; axis >= 0; axis--) {
        nearest = nearest * self->size[axis] + index_in(site, axis);
        if (axis < self->dimension)
            self->vectors[voxel * self->dimension + axis] =
                site < 0 ? 0 : index_in(site, axis) - index[axis];
    }
    put_bits(self->regions, voxel,
             site < 0          ? 0
             : self->is_binary ? 1
                               : bits_at(self->labels, nearest));
}

#define VORONOI_STEPS(STEP) STEP(find_objects) STEP(sweep_line) STEP(report_sites)
DEFINE_STEPS(voronoi, VORONOI_STEPS)
