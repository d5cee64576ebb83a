/* A pass over a box of voxels in an image of keys, for both processors. */
typedef struct dilation_pass {
    int64_t size[4];
    int64_t from_stride[4], to_stride[4];
    int64_t to_start;
    int64_t offsets_stride[4]; /* not 0 along an axis on which each position has its own offsets */
    int64_t count;             /* of offsets */
    int64_t accumulates;       /* whether the keys that are there already take part */
    int64_t is_last;           /* whether it stores the output rather than keys */
} dilation_pass;
