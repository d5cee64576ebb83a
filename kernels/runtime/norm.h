/* The length of a vector whose squares may overflow or vanish, for the host and the kernels alike.
 * Such a vector is first multiplied by a power of two, which rounds nothing. */

#define VXG_SQUARES(x, y, z) ((x) * (x) + (y) * (y) + (z) * (z))

/* A sum of squares below LEAST may have lost bits. RESCALE, or its inverse after an overflow,
 * brings the squares of any finite vector well into range. */
#define VXG_NORM_LEAST(is_f32) ((is_f32) ? 0x1p-100 : 0x1p-900)
#define VXG_NORM_RESCALE(is_f32) ((is_f32) ? 0x1p100 : 0x1p700)

#define VXG_DEFINE_SCALED_NORM(T)                                                                  \
    VXG_INLINE T vxg_scaled_norm_##T(T x, T y, T z)                                                \
    {                                                                                              \
        const T up = (T)VXG_NORM_RESCALE(sizeof(T) == 4), squares = VXG_SQUARES(x, y, z);          \
        const bool vanishes = squares < (T)VXG_NORM_LEAST(sizeof(T) == 4);                         \
        const bool overflows = squares == INFINITY;                                                \
        const T scale = vanishes ? up : overflows ? 1 / up : 1;                                    \
        x *= scale, y *= scale, z *= scale;                                                        \
        return sqrt(VXG_SQUARES(x, y, z)) * (vanishes ? 1 / up : overflows ? up : 1);              \
    }

VXG_DEFINE_SCALED_NORM(float)
VXG_DEFINE_SCALED_NORM(double)
