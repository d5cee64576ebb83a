/* A copy of a box of voxels, for the host and the kernels alike. Strides count samples. */
#ifndef KERNELS_STRIDED_COPY_H
#define KERNELS_STRIDED_COPY_H

enum { BORDER_NONE, BORDER_CONSTANT, BORDER_NEAREST, BORDER_MIRROR, BORDER_WRAP };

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
    if (border == BORDER_NONE || (index >= 0 && index < length))
        return index;
    if (border == BORDER_CONSTANT)
        return -1;
    if (border == BORDER_NEAREST)
        return index < 0 ? 0 : length - 1;
    const int64_t period = border == BORDER_MIRROR ? 2 * length : length;
    if (index < -period || index >= 2 * period)
        index %= period;
    index += index < 0 ? period : index >= period ? -period : 0;
    return index < length ? index : period - 1 - index;
}

#endif
