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

template <class T> VXG_INLINE T vxg_norm(T x, T y, T z)
{
    const T squares = VXG_SQUARES(x, y, z), least = (T)VXG_NORM_LEAST(sizeof(T) == 4);
#ifndef VXG_SIM
    if constexpr (sizeof(T) == 4) {
        // These are the steps of sqrtf, whose own test of the range would repeat ours.
        float inverse;
        asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(squares));
        const unsigned first = __float_as_uint(least), end = __float_as_uint(INFINITY);
        if (__float_as_uint(squares) - first >= end - first)
            return vxg_norm_out_of_range(x, y, z);
        const float root = squares * inverse;
        return fmaf(fmaf(-root, root, squares), inverse * 0.5f, root);
    }
#endif
    return squares >= least && squares < INFINITY ? sqrt(squares) : vxg_norm_out_of_range(x, y, z);
}
