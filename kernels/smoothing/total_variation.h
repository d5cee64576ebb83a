/* What the host and the kernels of total_variation_denoising share. */

/* The dual field has a whole image for each axis, one after another. On the device its rows
 * may be padded, and the strides and `voxels` include that. */
typedef struct dual_grid {
    int64_t size[4], stride[4], voxels;
    /* The factors of the field's and of the image's differences, or 0 for an axis that is left out.
     */
    float rate[4], step[4];
    float gamma; /* in the field's unit */
} dual_grid;

/* What scales a vector with this squared length down to the length gamma, if it is longer. */
VXG_INLINE float shrinkage(float squares, float gamma)
{
    const float length = sqrtf(squares);
    return length > gamma ? gamma / length : 1;
}
