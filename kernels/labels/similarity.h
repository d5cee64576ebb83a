/* Components of voxels that are linked where neighbours are similar: a union-find over voxels, for
 * the host and the kernels alike. A component's root is its first voxel. */
#include "../common/steps.h"
#include "run_graph.h"

/* An item takes so many voxels of a row. No result depends on it. */
enum {
    HOST_SEGMENT = 256,
    DEVICE_SEGMENT = 4,
    SEGMENT = BY_PROCESSOR(HOST_SEGMENT, DEVICE_SEGMENT)
};

typedef int64_t run_index;

#if defined(__CUDA_ARCH__) || defined(VXG_SIM)
#define LOAD_WORD(at) (*(volatile uint32_t *)(at))
#define STORE_WORD(at, value) (*(volatile uint32_t *)(at) = (value))
#define SWAP_WORD(at, old, value) atomicCAS(at, old, value)
#else
#define LOAD_WORD(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define STORE_WORD(at, value) __atomic_store_n(at, value, __ATOMIC_RELAXED)
#define SWAP_WORD(at, old, value) __sync_val_compare_and_swap(at, old, value)
#endif

VXG_INLINE run_index load_parent(const run_graph *graph, run_index voxel)
{
    return LOAD_WORD((uint32_t *)graph->parents + voxel);
}

VXG_INLINE void store_parent(const run_graph *graph, run_index voxel, run_index parent)
{
    STORE_WORD((uint32_t *)graph->parents + voxel, (uint32_t)parent);
}

VXG_INLINE run_index replace_parent(const run_graph *graph, run_index root, run_index parent)
{
    return SWAP_WORD((uint32_t *)graph->parents + root, (uint32_t)root, (uint32_t)parent);
}

#include "run_forest.h"

enum { MOST_LINKS = 13 };

typedef struct similarity {
    run_graph forest; /* only its parents, one for each voxel */
    samples image, mask;
    int64_t size[3], components; /* 0 components for scalars */
    int64_t segments;            /* in a row */
    double threshold;
    uint64_t whole_threshold;

    int32_t count;                /* of earlier neighbours; the first is along x */
    int32_t steps[MOST_LINKS][3]; /* to them */
    int64_t offsets[MOST_LINKS];
    uint16_t *links; /* for each voxel, a bit for each */
    uint8_t *is_root;
    uint32_t *numbers, *out;
} similarity;

/* f32 is rounded as in ITK. */
VXG_INLINE bool are_near(const similarity *self, samples image, int64_t one, int64_t other)
{
    if (!image.is_real) {
        const uint64_t a = bits_at(image, one) ^ sign_bit(image);
        const uint64_t b = bits_at(image, other) ^ sign_bit(image);
        return (a > b ? a - b : b - a) <= self->whole_threshold;
    }
    const double a = real_at(image, one), b = real_at(image, other);
    return (a == b) |
           ((image.size == 4 ? fabsf((float)a - (float)b) : fabs(a - b)) <= self->threshold);
}

VXG_INLINE bool are_parallel(const similarity *self, int64_t one, int64_t other)
{
    const samples image = self->image;
    double sum = 0;
    for (int64_t i = 0; i < self->components; i++) {
        const double product = real_at(image, one * self->components + i) *
                               real_at(image, other * self->components + i);
        sum += image.size == 4 ? (float)product : product;
    }
    return (image.size == 4 ? (float)(1 - fabs(sum)) : 1 - fabs(sum)) <= self->threshold;
}

VXG_INLINE bool is_masked_in(const similarity *self, int64_t voxel)
{
    return !self->mask.memory || real_at(self->mask, voxel) != 0;
}

VXG_INLINE void link_near(const similarity *self, int size, bool is_real, int64_t first,
                          int64_t end, int link)
{
    const samples image = {self->image.memory, size, self->image.is_signed, is_real};
    const int64_t offset = self->offsets[link];
    IN_LANES()
    for (int64_t voxel = first; voxel < end; voxel++)
        self->links[voxel] |= (uint16_t)(are_near(self, image, voxel, voxel + offset) << link);
}

/* A constant type lets a loop become vector code. */
VXG_INLINE void link_stretch(const similarity *self, int64_t first, int64_t end, int link)
{
    const int64_t offset = self->offsets[link];
    if (self->components)
        for (int64_t voxel = first; voxel < end; voxel++)
            self->links[voxel] |= (uint16_t)(are_parallel(self, voxel, voxel + offset) << link);
    else if (self->image.size == 4 && self->image.is_real)
        link_near(self, 4, true, first, end, link);
    else if (self->image.size == 4)
        link_near(self, 4, false, first, end, link);
    else if (self->image.size == 2)
        link_near(self, 2, false, first, end, link);
    else if (self->image.size == 1)
        link_near(self, 1, false, first, end, link);
    else
        link_near(self, 8, self->image.is_real, first, end, link);
    for (int64_t voxel = first; self->mask.memory && voxel < end; voxel++)
        if (!is_masked_in(self, voxel) || !is_masked_in(self, voxel + offset))
            self->links[voxel] &= (uint16_t) ~(1 << link);
}

typedef struct row_segment {
    int64_t index[3], first, end;
} row_segment;

VXG_INLINE row_segment segment_at(const similarity *self, int64_t item)
{
    const int64_t size[3] = {self->segments, self->size[1], self->size[2]};
    row_segment own;
    find_index(size, item, own.index);
    own.index[0] *= SEGMENT;
    own.first = own.index[0] + self->size[0] * (own.index[1] + self->size[1] * own.index[2]);
    own.end = own.first + least_of(SEGMENT, self->size[0] - own.index[0]);
    return own;
}

/* Voxels that are linked along x within a segment start with one parent. */
VXG_INLINE void find_links(const similarity *self, int64_t item)
{
    const row_segment own = segment_at(self, item);
    for (int64_t voxel = own.first; voxel < own.end; voxel++)
        self->links[voxel] = 0;
    for (int link = 0; link < self->count; link++) {
        const int32_t *step = self->steps[link];
        const int64_t y = own.index[1] + step[1];
        if (y < 0 || y >= self->size[1] || own.index[2] + step[2] < 0)
            continue;
        const int64_t row = own.first - own.index[0];
        const int64_t end = least_of(own.end, row + self->size[0] - (step[0] > 0));
        link_stretch(self, most_of(own.first, row + (step[0] < 0)), end, link);
    }
    for (int64_t voxel = own.first, start = voxel; voxel < own.end; voxel++) {
        start = self->links[voxel] & 1 ? start : voxel;
        store_parent(&self->forest, voxel, start);
    }
}

/* A link is left out if it closes a square with three that lie further left. */
VXG_INLINE void follow_links(const similarity *self, int64_t item)
{
    const row_segment own = segment_at(self, item);
    if (self->links[own.first] & 1)
        unite(&self->forest, own.first, own.first - 1);
    for (int link = 1; link < self->count; link++) {
        const int64_t offset = self->offsets[link];
        /* Near the image's start, no voxel has this link. */
        for (int64_t first = most_of(own.first, -offset); first < own.end; first += 32) {
            const uint16_t *links = self->links + first;
            const int count = (int)least_of(own.end - first, 32);
            uint32_t needed = 0;
            IN_LANES(reduction(| : needed))
            for (int i = 0; i < count; i++)
                needed |= (uint32_t)(links[i] >> link &
                                     ~(links[i] & links[i - 1] >> link & links[i + offset]) & 1)
                          << i;
            for (; needed; needed &= needed - 1)
                unite(&self->forest, first + LOWEST_BIT(needed),
                      first + LOWEST_BIT(needed) + offset);
        }
    }
}

VXG_INLINE void find_roots(const similarity *self, int64_t voxel)
{
    self->is_root[voxel] = flatten(&self->forest, voxel) && is_masked_in(self, voxel);
}

VXG_INLINE void give_numbers(const similarity *self, int64_t voxel)
{
    self->out[voxel] =
        is_masked_in(self, voxel) ? self->numbers[load_parent(&self->forest, voxel)] : 0;
}

#define SIMILARITY_STEPS(STEP)                                                                     \
    STEP(find_links) STEP(follow_links) STEP(find_roots) STEP(give_numbers)
DEFINE_STEPS(similarity, SIMILARITY_STEPS)
