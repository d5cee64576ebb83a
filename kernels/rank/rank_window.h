/* Where the windows of a rank filter lie, for both processors. Positions count voxels from the
 * start of the input's or the output's view. */
typedef struct rank_window {
    int64_t input_size[4], output_size[4], components;
    int64_t corner[4], width[4]; /* of the first output's window */
    uint64_t flip;               /* the bits that turn a value into its key, and back */
    uint64_t outside;            /* the key beyond the border, unless the edge voxel repeats */
} rank_window;
