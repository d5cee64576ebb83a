/* The tiles in which the median of a large window is found, for both processors. */
typedef struct median_tile {
    int64_t size[4];  /* its outputs; 1 along the last axis */
    int64_t count[4]; /* how many tiles cover the output */
    int64_t span[4];  /* the voxels that its windows cover */
    int64_t voxels;   /* their product */
    int64_t middle;   /* how many voxels of a window lie below its median */
    /* Where windows lie mostly beyond the border, a span holds each voxel once, with a weight. */
    int64_t is_weighted;
} median_tile;

/* Where the span starts for the tile that starts at `first`. */
VXG_INLINE int64_t span_start(const rank_window *window, const median_tile *tile, int axis,
                              int64_t first)
{
    const int64_t start = first + window->corner[axis];
    const int64_t last_start = window->input_size[axis] - tile->span[axis];
    return !tile->is_weighted ? start : start < 0 ? 0 : start > last_start ? last_start : start;
}

/* The median of one output's window in a weighted tile, as a position in the span. `order` lists
 * those positions by rising key. */
VXG_INLINE uint32_t weighted_median(const rank_window *window, const median_tile *tile,
                                    const int64_t *start, const int64_t *output,
                                    const uint32_t *order)
{
    for (int64_t below = 0;; order++) {
        int64_t weight = 1;
        uint32_t rest = *order;
        for (int axis = 0; axis < 4; rest /= (uint32_t)tile->span[axis++]) {
            const int64_t voxel = start[axis] + rest % (uint32_t)tile->span[axis];
            const int64_t first = output[axis] + window->corner[axis];
            const int64_t last = first + window->width[axis] - 1;
            const int64_t from = voxel == 0 ? first : voxel;
            const int64_t to = voxel == window->input_size[axis] - 1 ? last : voxel;
            weight *= voxel < first || voxel > last ? 0 : to - from + 1;
        }
        below += weight;
        if (below > tile->middle)
            return *order;
    }
}
