/* Each output voxel sums up a block of input voxels. Strides count samples. */
enum { BLOCK_MAXIMUM, BLOCK_MEAN, BLOCK_SUM, BLOCK_DEVIATION };

typedef struct block_plan {
    int64_t size[4], factors[4], strides[4]; /* the output's size; the input's strides */
    int64_t components;
    double weight; /* of each voxel in a mean */
} block_plan;
