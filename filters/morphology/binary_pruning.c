/* ITK prunes in place, so each pixel sees what the scan has done before it. That leaves only the
 * slices to run side by side, and the filter runs on the host. */
#include "family.h"

#include <string.h>

typedef struct pruning {
    vxg_job *job;
    uint8_t *voxels;
    int64_t width, height, iterations;
} pruning;

/* The count of a pixel's neighbours but the one before it. Beyond the border the edge repeats. */
static inline int count_others(const uint8_t *above, const uint8_t *row, const uint8_t *below,
                               int64_t before, int64_t x, int64_t after)
{
    return !!above[before] + !!above[x] + !!above[after] + !!row[after] + !!below[before] +
           !!below[x] + !!below[after];
}

/* Flags the pixels that can go, perhaps once the one before them has. */
VXG_VECTORIZED static void flag_ends(const uint8_t *above, const uint8_t *row, const uint8_t *below,
                                     int64_t width, uint8_t *flags)
{
    flags[0] = flags[width - 1] = 1;
#pragma omp simd
    for (int64_t x = 1; x < width - 1; x++)
        flags[x] = !!row[x] & (count_others(above, row, below, x - 1, x, x + 1) < 2);
}

static bool prune_row(const pruning *self, uint8_t *row, int64_t y, uint8_t *flags)
{
    const uint8_t *above = y > 0 ? row - self->width : row;
    const uint8_t *below = y + 1 < self->height ? row + self->width : row;
    const uint8_t *end = flags + self->width;
    if (above == row || below == row)
        memset(flags, 1, (size_t)self->width);
    else
        flag_ends(above, row, below, self->width, flags);
    bool has_changed = false;
    for (const uint8_t *flag = flags; (flag = memchr(flag, 1, (size_t)(end - flag))); flag++) {
        const int64_t x = flag - flags, before = larger(x - 1, 0),
                      after = smaller(x + 1, self->width - 1);
        if (row[x] && !!row[before] + count_others(above, row, below, before, x, after) < 2) {
            row[x] = 0;
            has_changed = true;
        }
    }
    return has_changed;
}

static void prune_slice(void *data, int64_t slice, void *flags)
{
    const pruning *self = data;
    bool has_changed = true;
    for (int64_t done = 0;
         done < self->iterations && has_changed && !vxg_job_is_cancelled(self->job); done++) {
        has_changed = false;
        for (int64_t y = 0; y < self->height; y++)
            has_changed |=
                prune_row(self, self->voxels + (slice * self->height + y) * self->width, y, flags);
    }
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_view *image = vxg_job_in_place(job, 0, 0, VXG_U8);
    if (!image)
        return vxg_job_status(job);
    const int64_t *size = image->region.size;
    pruning self = {job, image->write, size[0], size[1], vxg_job_integer(job, "iteration")};
    return vxg_job_parallel(job, size[2] * size[3], (size_t)size[0], prune_slice, &self);
}

const vxg_filter_type binary_pruning_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "binary_pruning",
    .help =
        "Shortens a skeleton's spurs, by removing pixels with under two neighbours in their slice.",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_BIT(VXG_U8),
    .parameters = PARAMETERS({"iteration", VXG_INTEGER, 0, "3", "[0, 4294967295]",
                              .help = "How many scans. One takes a whole spur that it meets at its "
                                      "tip, and else one pixel."}),
    .generate_data = generate_data,
    .example = "in0=@mask , @in0 ! binary_threshold 70 name=mask",
};
