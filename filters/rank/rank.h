/* What the median and morphology share: a window slides over the image, and one of its voxels is
 * chosen by rank. Voxels are compared as keys, unsigned integers of the pixel's size that are in
 * the order of the values, so four sizes serve all types and both processors give the same bits.
 *
 * -0 ranks below +0, and every NaN above +inf. A NaN that is chosen loses its sign and payload. */
#ifndef FILTERS_RANK_H
#define FILTERS_RANK_H

#include "family.h"
#include "kernels/rank/rank_window.h"

#define RADIUS_RANGE "[0, 1000000000]"

/* One run of a data hook, from input 0 to output 0, for filters with VXG_FUSES. */
typedef struct rank_work {
    vxg_job *job;
    bool on_device;
    bool repeats_edge; /* or else window.outside lies beyond the border */
    const vxg_view *in, *out;
    rank_window window;
    vxg_type key_type;
    size_t key_size;
    int64_t above_median; /* how many ranks higher a network selects */
} rank_work;

/* Starts with windows of these radii, centred on the input voxel of each output's index. */
vxg_status rank_begin(rank_work *work, vxg_job *job, bool on_device, const int64_t *radius);
/* Makes the lowest value the highest key. */
void rank_reverse_order(rank_work *work);
/* The key of the type's lowest or highest finite value. */
uint64_t rank_extreme_key(const rank_work *work, bool is_highest);

/* On the host: converts samples in place. */
void rank_to_keys(const rank_work *work, void *samples, int64_t count);
void rank_to_values(const rank_work *work, void *keys, int64_t count);
/* On the host: `count` voxels of a row as keys, from a position in the view on. Loading may reach
 * beyond the view. Storing spoils the keys. */
void rank_load_row(const rank_work *work, const int64_t *position, int64_t count, void *keys);
void rank_store_row(const rank_work *work, const int64_t *position, int64_t count, void *keys);

/* On the device: the type `coordinate`, and the start of a call, for a kernel that includes
 * rank_keys.cuh and counts up to `largest_count`. */
vxg_type rank_coordinate(const rank_work *work, int64_t largest_count);
vxg_kernel *rank_kernel(const rank_work *work, const char *source, const char *name,
                        int64_t largest_count);

static inline int64_t volume(const int64_t size[VXG_AXES])
{
    return size[0] * size[1] * size[2] * size[3];
}

/* The same without overflow, for sizes that are not yet known to be sane. */
static inline double real_volume(const int64_t size[VXG_AXES])
{
    return (double)size[0] * (double)size[1] * (double)size[2] * (double)size[3];
}

/* The position of a voxel in a box of `size`, from its number there. */
static inline void position_of(int64_t number, const int64_t *size, int64_t *position)
{
    for (int axis = 0; axis < VXG_AXES; number /= size[axis++])
        position[axis] = number % size[axis];
}

static inline int64_t number_of(const int64_t *position, const int64_t *size)
{
    return ((position[3] * size[2] + position[2]) * size[1] + position[1]) * size[0] + position[0];
}

/* Gives the copies of a function for keys of 8, 16, 32 and 64 bits, and picks one of them. */
#define FOR_EACH_KEY(DEFINE) DEFINE(8) DEFINE(16) DEFINE(32) DEFINE(64)
#define FOR_KEY_SIZE(name, size)                                                                   \
    ((size) == 1 ? name##_8 : (size) == 2 ? name##_16 : (size) == 4 ? name##_32 : name##_64)

#endif
