/* A part of a convolution's kernel image, for the host and the kernels alike. */
enum { KERNEL_SUM_LANES = 256 };

typedef struct kernel_part {
    int64_t first[4];       /* in the flipped kernel */
    int64_t kernel_size[4]; /* of the whole */
} kernel_part;

/* Where a tap of the part lies in the kernel image. */
VXG_INLINE int64_t tap_offset(const kernel_part *part, int64_t x, int64_t y, int64_t z)
{
    const int64_t tap[4] = {x, y, z, 0};
    int64_t offset = 0;
    for (int axis = 3; axis >= 0; axis--) {
        const int64_t size = part->kernel_size[axis];
        offset = offset * size + size - 1 - part->first[axis] - tap[axis];
    }
    return offset;
}
