/* SART's residual, for the host and the kernel alike. */

/* Views `first`, `first + stride` and so on. */
typedef struct subset {
    int64_t first, stride, pixels_in_a_view;
    double shortest_ray; /* below which a ray counts as missing the volume */
} subset;

/* The number in the whole stack of a pixel of the subset. */
VXG_INLINE int64_t pixel_in_stack(const subset *views, int64_t pixel)
{
    const int64_t view = pixel / views->pixels_in_a_view;
    return pixel + (views->first + view * (views->stride - 1)) * views->pixels_in_a_view;
}

VXG_INLINE float residual_per_length(const subset *views, float measured, float estimated,
                                     float length)
{
    return length > (float)views->shortest_ray ? (measured - estimated) / length : 0;
}
