/* How many of `count` voxels lie below the one of a rank. ITK rounds the product to f32 too. */
VXG_INLINE uint32_t voxels_below(float rank, uint32_t count)
{
    const uint32_t last = count > 0 ? count - 1 : 0, below = (uint32_t)(rank * (float)last);
    return below < last ? below : last;
}
