/* Where a stencil's piece of output lies, for the host and the kernel alike. */
typedef struct stencil_grid {
    int64_t input_size[4], output_size[4];
    int64_t shift[4]; /* of the output's first voxel within the input's view */
    int64_t index[4]; /* of that voxel in the whole image */
    int64_t tiles[4]; /* blocks along each axis */
} stencil_grid;
