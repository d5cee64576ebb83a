/* The shapes that a separable pass works on, for the host and the kernels alike. */
typedef struct separable_pass {
    int64_t input_size[4], output_size[4]; /* in voxels */
    int64_t shift[4];                      /* of the output's first voxel within the input */
    int64_t radius[4];
    int64_t components;
} separable_pass;
