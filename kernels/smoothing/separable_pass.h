/* The shapes that a separable pass works on, for the host and the kernels alike. */
typedef struct separable_pass {
    int64_t input_size[4], output_size[4]; /* in voxels */
    int64_t shift[4];                      /* of the output's first voxel within the input */
    int64_t radius[4];
    int64_t components;
} separable_pass;

/* What separable_tile writes: the pass's output, or the results of a stencil that reads that. */
typedef struct tile_results {
    int64_t size[4];
    int64_t shift[4]; /* of their first voxel within the pass's output */
    int64_t index[4]; /* of that voxel in the whole image */
    int64_t slices_in_a_block;
} tile_results;
