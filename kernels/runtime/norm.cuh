// The length of (x, y, z) with the bits of vxg_scaled_norm, at the cost of a plain square root.
#include "norm.h"

template <class T> __device__ __noinline__ T vxg_norm_out_of_range(T x, T y, T z)
{
    if (x == 0 && y == 0 && z == 0)
        return 0;
    if constexpr (sizeof(T) == 4)
        return vxg_scaled_norm_float(x, y, z);
    else
        return vxg_scaled_norm_double(x, y, z);
}

#ifndef VXG_SIM
// The steps of sqrtf, whose own test of the range would repeat ours.
VXG_INLINE float vxg_root_in_range(float squares)
{
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(squares));
    const float root = squares * inverse;
    return fmaf(fmaf(-root, root, squares), inverse * 0.5f, root);
}
#else
#define vxg_root_in_range sqrtf
#endif

// Unsigned, so a sum of squares is in range if this is less for it than for infinity.
VXG_INLINE unsigned vxg_above_least(float squares)
{
    return __float_as_uint(squares) - __float_as_uint((float)VXG_NORM_LEAST(true));
}

template <class T> VXG_INLINE T vxg_norm(T x, T y, T z)
{
    const T squares = VXG_SQUARES(x, y, z), least = (T)VXG_NORM_LEAST(sizeof(T) == 4);
    if constexpr (sizeof(T) == 4) {
        const float root = vxg_root_in_range(squares);
        if (vxg_above_least(squares) >= vxg_above_least(INFINITY))
            return vxg_norm_out_of_range(x, y, z);
        return root;
    }
    return squares >= least && squares < INFINITY ? sqrt(squares) : vxg_norm_out_of_range(x, y, z);
}

// Calls loop(norm) with a norm that does not branch, so that the work on several voxels overlaps.
// If one of them was out of range, it calls it again with the true one.
template <class Loop> VXG_INLINE void vxg_with_norms(Loop loop)
{
    unsigned furthest = 0;
    loop([&](auto x, auto y, auto z) {
        if constexpr (sizeof x == 4) {
            furthest = max(furthest, vxg_above_least(VXG_SQUARES(x, y, z)));
            return vxg_root_in_range(VXG_SQUARES(x, y, z));
        } else {
            return vxg_norm(x, y, z);
        }
    });
    if (furthest >= vxg_above_least(INFINITY))
        loop([](auto x, auto y, auto z) {
            return x == 0 && y == 0 && z == 0 ? 0 : vxg_norm(x, y, z);
        });
}
