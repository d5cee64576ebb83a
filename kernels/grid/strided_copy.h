/* A copy of a box of voxels, for the host and the kernels alike. Strides count samples. */
#ifndef KERNELS_STRIDED_COPY_H
#define KERNELS_STRIDED_COPY_H

/* A border is a vxg_border, with any constant in place of zero, or none. */
enum { BORDER_NONE = -1, BORDER_CONSTANT = VXG_BORDER_ZERO };

/* The i-th of `count` voxels comes from the index start + step * i, on an axis of `length`. */
typedef struct copy_axis {
    int64_t count, start, step, length, from_stride, to_stride;
} copy_axis;

typedef struct copy_plan {
    copy_axis axes[4];
    int64_t from_offset, to_offset;
} copy_plan;

/* The index that stands in for one beyond an axis; -1 where a constant does. */
VXG_INLINE int64_t border_index(int border, int64_t index, int64_t length)
{
    return border == BORDER_NONE ? index : vxg_border_index((vxg_border)border, index, length);
}

#endif
