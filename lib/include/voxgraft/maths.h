/* <tgmath.h> for loops that are to become vector code. Include it in place of that header.
 *
 * A function of floats gives a float, and any other a double. The elementary functions are SLEEF's.
 * They give the same bits for one value as for a vector of any width, so a result never depends on
 * where in a row it lies. */
#ifndef VOXGRAFT_MATHS_H
#define VOXGRAFT_MATHS_H

#include <math.h>
#include <stdint.h>
#include <voxgraft/status.h>

#if defined(__x86_64__) && !defined(__clang__)
#define VXG_MATHS_API VXG_API __attribute__((const, nothrow, simd("notinbranch")))
#else
#define VXG_MATHS_API VXG_API __attribute__((const, nothrow))
#endif

/* X(name, SLEEF's bound on the error in tenths of a unit in the last place) */
/* clang-format off */
#define VXG_MATHS_OF_ONE(X)                                                                        \
    X(exp, 10) X(exp2, 10) X(expm1, 10) X(log, 10) X(log2, 10) X(log10, 10) X(log1p, 10)           \
    X(sin, 10) X(cos, 10) X(tan, 10) X(asin, 10) X(acos, 10) X(atan, 10) X(tanh, 35) X(cbrt, 10)   \
    X(erf, 10) X(erfc, 15)
#define VXG_MATHS_OF_TWO(X) X(pow, 10) X(atan2, 10) X(hypot, 05)
/* clang-format on */

#define VXG_MATHS_DECLARE_OF_ONE(name, error)                                                      \
    VXG_MATHS_API double vxg_##name(double);                                                       \
    VXG_MATHS_API float vxg_##name##f(float);
#define VXG_MATHS_DECLARE_OF_TWO(name, error)                                                      \
    VXG_MATHS_API double vxg_##name(double, double);                                               \
    VXG_MATHS_API float vxg_##name##f(float, float);
VXG_MATHS_OF_ONE(VXG_MATHS_DECLARE_OF_ONE)
VXG_MATHS_OF_TWO(VXG_MATHS_DECLARE_OF_TWO)

#define VXG_MATHS_PICK(name, like) _Generic((like), float : name##f, default : name)

#if defined(__x86_64__) && !defined(__clang__)
/* GCC vectorises a call under a condition only if it knows the function, and a root only if that
 * leaves errno alone. So the standard names are declared again, and lead to our symbols. */
#define VXG_MATHS_RENAME(name, ...)                                                                \
    VXG_MATHS_API double name(__VA_ARGS__(double)) __asm__("vxg_" #name);                          \
    VXG_MATHS_API float name##f(__VA_ARGS__(float)) __asm__("vxg_" #name "f");
#define VXG_MATHS_TWICE(T) T, T
#define VXG_MATHS_ONCE(T) T
VXG_MATHS_RENAME(exp, VXG_MATHS_ONCE)
VXG_MATHS_RENAME(exp2, VXG_MATHS_ONCE)
VXG_MATHS_RENAME(log, VXG_MATHS_ONCE)
VXG_MATHS_RENAME(tanh, VXG_MATHS_ONCE)
VXG_MATHS_RENAME(acos, VXG_MATHS_ONCE)
VXG_MATHS_RENAME(pow, VXG_MATHS_TWICE)
VXG_MATHS_RENAME(atan2, VXG_MATHS_TWICE)
/* NOLINTBEGIN(readability-redundant-declaration) */
extern double sqrt(double) __attribute__((const));
extern float sqrtf(float) __attribute__((const));
/* NOLINTEND(readability-redundant-declaration) */
#define VXG_MATHS_KNOWN(name, like) _Generic((like), float : name##f, default : name)
#else
#define VXG_MATHS_KNOWN(name, like) VXG_MATHS_PICK(vxg_##name, like)
#endif

#define exp(x) VXG_MATHS_KNOWN(exp, x)(x)
#define exp2(x) VXG_MATHS_KNOWN(exp2, x)(x)
#define log(x) VXG_MATHS_KNOWN(log, x)(x)
#define tanh(x) VXG_MATHS_KNOWN(tanh, x)(x)
#define acos(x) VXG_MATHS_KNOWN(acos, x)(x)
#define pow(x, y) VXG_MATHS_KNOWN(pow, (x) + (y))(x, y)
#define atan2(y, x) VXG_MATHS_KNOWN(atan2, (y) + (x))(y, x)
#define expm1(x) VXG_MATHS_PICK(vxg_expm1, x)(x)
#define log2(x) VXG_MATHS_PICK(vxg_log2, x)(x)
#define log10(x) VXG_MATHS_PICK(vxg_log10, x)(x)
#define log1p(x) VXG_MATHS_PICK(vxg_log1p, x)(x)
#define sin(x) VXG_MATHS_PICK(vxg_sin, x)(x)
#define cos(x) VXG_MATHS_PICK(vxg_cos, x)(x)
#define tan(x) VXG_MATHS_PICK(vxg_tan, x)(x)
#define asin(x) VXG_MATHS_PICK(vxg_asin, x)(x)
#define atan(x) VXG_MATHS_PICK(vxg_atan, x)(x)
#define cbrt(x) VXG_MATHS_PICK(vxg_cbrt, x)(x)
#define erf(x) VXG_MATHS_PICK(vxg_erf, x)(x)
#define erfc(x) VXG_MATHS_PICK(vxg_erfc, x)(x)
#define hypot(x, y) VXG_MATHS_PICK(vxg_hypot, (x) + (y))(x, y)

#define rsqrt(x) (1 / sqrt(x))
/* Kernels approximate these, and take subnormal numbers as 0. */
#define fast_sqrt(x) sqrt(x)
#define fast_rsqrt(x) rsqrt(x)
#define fast_divide(x, y) ((x) / (y))

/* These are exact, and the processor has instructions for most. */
#define sqrt(x) VXG_MATHS_PICK(sqrt, x)(x)
#define fabs(x) VXG_MATHS_PICK(fabs, x)(x)
#define floor(x) VXG_MATHS_PICK(floor, x)(x)
#define ceil(x) VXG_MATHS_PICK(ceil, x)(x)
#define trunc(x) VXG_MATHS_PICK(trunc, x)(x)
#define round(x) VXG_MATHS_PICK(round, x)(x)
#define rint(x) VXG_MATHS_PICK(rint, x)(x)
#define fmod(x, y) VXG_MATHS_PICK(fmod, (x) + (y))(x, y)
#define copysign(x, y) VXG_MATHS_PICK(copysign, (x) + (y))(x, y)
#define fma(x, y, z) VXG_MATHS_PICK(fma, (x) + (y) + (z))(x, y, z)

/* 2^x for x up to 0, as in a weight, without a call. It is good to a few units in the last place,
 * and 0 where subnormal numbers, which are slow, could come of it. Adding the shift rounds x, and
 * leaves the result's exponent in the lowest bits. */
#define VXG_MATHS_DEFINE_FAST_EXP2(name, T, Bits, fraction_bits, bias, degree)                     \
    static inline __attribute__((always_inline)) T name(T x)                                       \
    {                                                                                              \
        static const double taylor[] = {1,                                                         \
                                        1,                                                         \
                                        1. / 2,                                                    \
                                        1. / 6,                                                    \
                                        1. / 24,                                                   \
                                        1. / 120,                                                  \
                                        1. / 720,                                                  \
                                        1. / 5040,                                                 \
                                        1. / 40320,                                                \
                                        1. / 362880,                                               \
                                        1. / 3628800,                                              \
                                        1. / 39916800,                                             \
                                        1. / 479001600};                                           \
        const T shift = (T)(((Bits)1 << (fraction_bits)) + (bias));                                \
        union {                                                                                    \
            T real;                                                                                \
            Bits bits;                                                                             \
        } scale = {x + shift};                                                                     \
        const T rest = (x - (scale.real - shift)) * (T)0.6931471805599453;                         \
        T sum = (T)taylor[degree];                                                                 \
        _Pragma("GCC unroll 12") for (int power = (degree)-1; power >= 0; power--) sum =           \
            fma(sum, rest, (T)taylor[power]);                                                      \
        scale.bits <<= (fraction_bits);                                                            \
        return x < -(bias) / (T)2 ? 0 : sum * scale.real;                                          \
    }
VXG_MATHS_DEFINE_FAST_EXP2(vxg_maths_fast_exp2, double, uint64_t, 52, 1023, 12)
VXG_MATHS_DEFINE_FAST_EXP2(vxg_maths_fast_exp2f, float, uint32_t, 23, 127, 6)
#define fast_exp2(x) VXG_MATHS_PICK(vxg_maths_fast_exp2, x)(x)

/* Compilers leave a loop scalar if it calls the C library's fmin or fmax. */
#define VXG_MATHS_DEFINE_EXTREME(name, T, beats)                                                   \
    static inline __attribute__((always_inline)) T name(T x, T y)                                  \
    {                                                                                              \
        return ((x beats y) | (y != y)) ? x : y;                                                   \
    }
VXG_MATHS_DEFINE_EXTREME(vxg_maths_min, double, <)
VXG_MATHS_DEFINE_EXTREME(vxg_maths_minf, float, <)
VXG_MATHS_DEFINE_EXTREME(vxg_maths_max, double, >)
VXG_MATHS_DEFINE_EXTREME(vxg_maths_maxf, float, >)
#define fmin(x, y) VXG_MATHS_PICK(vxg_maths_min, (x) + (y))(x, y)
#define fmax(x, y) VXG_MATHS_PICK(vxg_maths_max, (x) + (y))(x, y)

#endif
