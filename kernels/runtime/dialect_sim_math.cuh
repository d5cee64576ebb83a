// CUDA's maths functions on sim. The fast approximations are exact here.

#ifndef VXG_SIM_HOSTED
// The C library's function in both precisions, and the overload for floats.
#define VXG_SIM_LIBM_1(name)                                                                       \
    extern "C" double name(double) noexcept;                                                       \
    extern "C" float name##f(float) noexcept;                                                      \
    inline float name(float x)                                                                     \
    {                                                                                              \
        return name##f(x);                                                                         \
    }
#define VXG_SIM_LIBM_2(name)                                                                       \
    extern "C" double name(double, double) noexcept;                                               \
    extern "C" float name##f(float, float) noexcept;                                               \
    inline float name(float x, float y)                                                            \
    {                                                                                              \
        return name##f(x, y);                                                                      \
    }
// `Real` stands for float and double in the result and the parameters.
#define VXG_SIM_LIBM(Result, name, parameters, call)                                               \
    namespace vxg_sim_double                                                                       \
    {                                                                                              \
    typedef double Real;                                                                           \
    extern "C" Result name parameters noexcept;                                                    \
    }                                                                                              \
    namespace vxg_sim_float                                                                        \
    {                                                                                              \
    typedef float Real;                                                                            \
    extern "C" Result name##f parameters noexcept;                                                 \
    inline Result name parameters                                                                  \
    {                                                                                              \
        return name##f call;                                                                       \
    }                                                                                              \
    }                                                                                              \
    using vxg_sim_double::name;                                                                    \
    using vxg_sim_float::name;                                                                     \
    using vxg_sim_float::name##f;

VXG_SIM_LIBM_1(acos)
VXG_SIM_LIBM_1(acosh)
VXG_SIM_LIBM_1(asin)
VXG_SIM_LIBM_1(asinh)
VXG_SIM_LIBM_1(atan)
VXG_SIM_LIBM_1(atanh)
VXG_SIM_LIBM_1(cbrt)
VXG_SIM_LIBM_1(ceil)
VXG_SIM_LIBM_1(cos)
VXG_SIM_LIBM_1(cosh)
VXG_SIM_LIBM_1(erf)
VXG_SIM_LIBM_1(erfc)
VXG_SIM_LIBM_1(exp)
VXG_SIM_LIBM_1(exp10)
VXG_SIM_LIBM_1(exp2)
VXG_SIM_LIBM_1(expm1)
VXG_SIM_LIBM_1(fabs)
VXG_SIM_LIBM_1(floor)
VXG_SIM_LIBM_1(lgamma)
VXG_SIM_LIBM_1(log)
VXG_SIM_LIBM_1(log10)
VXG_SIM_LIBM_1(log1p)
VXG_SIM_LIBM_1(log2)
VXG_SIM_LIBM_1(logb)
VXG_SIM_LIBM_1(nearbyint)
VXG_SIM_LIBM_1(rint)
VXG_SIM_LIBM_1(round)
VXG_SIM_LIBM_1(sin)
VXG_SIM_LIBM_1(sinh)
VXG_SIM_LIBM_1(sqrt)
VXG_SIM_LIBM_1(tan)
VXG_SIM_LIBM_1(tanh)
VXG_SIM_LIBM_1(tgamma)
VXG_SIM_LIBM_1(trunc)
VXG_SIM_LIBM_2(atan2)
VXG_SIM_LIBM_2(copysign)
VXG_SIM_LIBM_2(fdim)
VXG_SIM_LIBM_2(fmod)
VXG_SIM_LIBM_2(hypot)
VXG_SIM_LIBM_2(nextafter)
VXG_SIM_LIBM_2(pow)
VXG_SIM_LIBM_2(remainder)
VXG_SIM_LIBM(Real, fma, (Real x, Real y, Real z), (x, y, z))
VXG_SIM_LIBM(Real, frexp, (Real x, int *exponent), (x, exponent))
VXG_SIM_LIBM(Real, ldexp, (Real x, int exponent), (x, exponent))
VXG_SIM_LIBM(Real, scalbn, (Real x, int exponent), (x, exponent))
VXG_SIM_LIBM(Real, modf, (Real x, Real *whole), (x, whole))
VXG_SIM_LIBM(int, ilogb, (Real x), (x))
VXG_SIM_LIBM(long, lrint, (Real x), (x))
VXG_SIM_LIBM(long, lround, (Real x), (x))
VXG_SIM_LIBM(long long, llrint, (Real x), (x))
VXG_SIM_LIBM(long long, llround, (Real x), (x))
VXG_SIM_LIBM(void, sincos, (Real x, Real *sine, Real *cosine), (x, sine, cosine))
inline float pow(float x, int n)
{
    return powf(x, n);
}
inline double pow(double x, int n)
{
    return pow(x, double(n));
}

// A card ignores a NaN beside a number, and takes -0 to be less than 0.
#define VXG_SIM_COMPARE(Real)                                                                      \
    inline bool isnan(Real x)                                                                      \
    {                                                                                              \
        return x != x;                                                                             \
    }                                                                                              \
    inline bool isinf(Real x)                                                                      \
    {                                                                                              \
        return __builtin_isinf(x);                                                                 \
    }                                                                                              \
    inline bool isfinite(Real x)                                                                   \
    {                                                                                              \
        return __builtin_isfinite(x);                                                              \
    }                                                                                              \
    inline bool signbit(Real x)                                                                    \
    {                                                                                              \
        return __builtin_signbit(x);                                                               \
    }                                                                                              \
    inline Real abs(Real x)                                                                        \
    {                                                                                              \
        return fabs(x);                                                                            \
    }                                                                                              \
    inline Real fmin(Real a, Real b)                                                               \
    {                                                                                              \
        return a < b || b != b || (a == b && signbit(a)) ? a : b;                                  \
    }                                                                                              \
    inline Real fmax(Real a, Real b)                                                               \
    {                                                                                              \
        return a > b || b != b || (a == b && signbit(b)) ? a : b;                                  \
    }
VXG_SIM_COMPARE(float)
VXG_SIM_COMPARE(double)
inline float fminf(float a, float b)
{
    return fmin(a, b);
}
inline float fmaxf(float a, float b)
{
    return fmax(a, b);
}

#define VXG_SIM_ABS(T)                                                                             \
    inline T abs(T x)                                                                              \
    {                                                                                              \
        return x < 0 ? 0 - (unsigned T)x : x;                                                      \
    }
VXG_SIM_ABS(int)
VXG_SIM_ABS(long)
VXG_SIM_ABS(long long)
inline long labs(long x)
{
    return abs(x);
}
inline long long llabs(long long x)
{
    return abs(x);
}
#endif

#define VXG_SIM_DERIVED(name, formula)                                                             \
    inline double name(double x)                                                                   \
    {                                                                                              \
        return formula;                                                                            \
    }                                                                                              \
    inline float name##f(float x)                                                                  \
    {                                                                                              \
        return name(double(x));                                                                    \
    }                                                                                              \
    inline float name(float x)                                                                     \
    {                                                                                              \
        return name##f(x);                                                                         \
    }
VXG_SIM_DERIVED(rsqrt, 1 / sqrt(x))
VXG_SIM_DERIVED(rcbrt, 1 / cbrt(x))
VXG_SIM_DERIVED(sinpi, x == floor(x) ? 0 * x : sin(3.141592653589793 * remainder(x, 2.0)))
VXG_SIM_DERIVED(cospi, sinpi(0.5 - fabs(remainder(x, 2.0))))
VXG_SIM_DERIVED(normcdf, erfc(-x / sqrt(2.0)) / 2)
inline void sincospi(double x, double *sine, double *cosine)
{
    *sine = sinpi(x), *cosine = cospi(x);
}
inline void sincospif(float x, float *sine, float *cosine)
{
    *sine = sinpif(x), *cosine = cospif(x);
}
inline double norm3d(double x, double y, double z)
{
    return hypot(hypot(x, y), z);
}
inline float norm3df(float x, float y, float z)
{
    return norm3d(x, y, z);
}
inline float rnorm3df(float x, float y, float z)
{
    return 1 / norm3d(x, y, z);
}
inline float rhypotf(float x, float y)
{
    return 1 / hypotf(x, y);
}

#define VXG_SIM_REAL(Real, f)                                                                      \
    inline Real min(Real a, Real b)                                                                \
    {                                                                                              \
        return fmin(a, b);                                                                         \
    }                                                                                              \
    inline Real max(Real a, Real b)                                                                \
    {                                                                                              \
        return fmax(a, b);                                                                         \
    }                                                                                              \
    inline Real __##f##add_rn(Real a, Real b)                                                      \
    {                                                                                              \
        return a + b;                                                                              \
    }                                                                                              \
    inline Real __##f##sub_rn(Real a, Real b)                                                      \
    {                                                                                              \
        return a - b;                                                                              \
    }                                                                                              \
    inline Real __##f##mul_rn(Real a, Real b)                                                      \
    {                                                                                              \
        return a * b;                                                                              \
    }                                                                                              \
    inline Real __##f##div_rn(Real a, Real b)                                                      \
    {                                                                                              \
        return a / b;                                                                              \
    }                                                                                              \
    inline Real __##f##rcp_rn(Real x)                                                              \
    {                                                                                              \
        return 1 / x;                                                                              \
    }                                                                                              \
    inline Real __##f##sqrt_rn(Real x)                                                             \
    {                                                                                              \
        return sqrt(x);                                                                            \
    }
VXG_SIM_REAL(float, f)
VXG_SIM_REAL(double, d)
inline float __saturatef(float x)
{
    return x > 0 ? x < 1 ? x : 1 : 0;
}

#define __fmaf_rn fmaf
#define __fma_rn(x, y, z) __builtin_fma(x, y, z)
#define __frsqrt_rn rsqrtf
#define __fdividef __fdiv_rn
#define fdividef __fdiv_rn
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf

// CUDA's own set of overloads, so that a call that is ambiguous there is ambiguous here.
#define VXG_SIM_ORDER(Result, A, B)                                                                \
    inline Result min(A a, B b)                                                                    \
    {                                                                                              \
        return (Result)a < (Result)b ? a : b;                                                      \
    }                                                                                              \
    inline Result max(A a, B b)                                                                    \
    {                                                                                              \
        return (Result)a > (Result)b ? a : b;                                                      \
    }
#define VXG_SIM_INTEGER(T)                                                                         \
    VXG_SIM_ORDER(T, T, T)                                                                         \
    VXG_SIM_ORDER(unsigned T, unsigned T, unsigned T)                                              \
    VXG_SIM_ORDER(unsigned T, T, unsigned T)                                                       \
    VXG_SIM_ORDER(unsigned T, unsigned T, T)
VXG_SIM_INTEGER(int)
VXG_SIM_INTEGER(long)
VXG_SIM_INTEGER(long long)
inline double min(float a, double b)
{
    return fmin(double(a), b);
}
inline double min(double a, float b)
{
    return fmin(a, double(b));
}
inline double max(float a, double b)
{
    return fmax(double(a), b);
}
inline double max(double a, float b)
{
    return fmax(a, double(b));
}
inline unsigned umin(unsigned a, unsigned b)
{
    return min(a, b);
}
inline unsigned umax(unsigned a, unsigned b)
{
    return max(a, b);
}
inline long long llmin(long long a, long long b)
{
    return min(a, b);
}
inline long long llmax(long long a, long long b)
{
    return max(a, b);
}
inline unsigned long long ullmin(unsigned long long a, unsigned long long b)
{
    return min(a, b);
}
inline unsigned long long ullmax(unsigned long long a, unsigned long long b)
{
    return max(a, b);
}
