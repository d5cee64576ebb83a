/* The symbols behind <voxgraft/maths.h>. On x86-64 each function also has the four forms that the
 * vector function ABI names, for SSE, AVX, AVX2 and AVX-512. SLEEF's "finz" functions give the same
 * bits at every width, and need a processor with FMA. */
#include <voxgraft/maths.h>

#define ONE_PARAMETER(T) T x
#define TWO_PARAMETERS(T) T x, T y
#define ONE_ARGUMENT(at) x at
#define TWO_ARGUMENTS(at) x at, y at

#ifdef __x86_64__

/* Defining a function with the attribute `simd` would make the compiler write its vector forms. */
#define SCALAR(name, T, f, kind, error, PARAMETERS, ARGUMENTS)                                     \
    T Sleef_finz_##name##kind##1_u##error##purecfma(PARAMETERS(T));                                \
    T Sleef_##name##f##_u##error(PARAMETERS(T));                                                   \
    VXG_API T scalar_##name##f(PARAMETERS(T)) __asm__("vxg_" #name #f);                            \
    T scalar_##name##f(PARAMETERS(T))                                                              \
    {                                                                                              \
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")                     \
                   ? Sleef_finz_##name##kind##1_u##error##purecfma(ARGUMENTS())                    \
                   : Sleef_##name##f##_u##error(ARGUMENTS());                                      \
    }

#define VECTOR(symbol, isa, V, PARAMETERS)                                                         \
    VXG_API __attribute__((target(isa))) V symbol(PARAMETERS(V));                                  \
    __attribute__((target(isa))) V symbol(PARAMETERS(V))

#define BY_ELEMENTS(symbol, isa, V, scalar, PARAMETERS, ARGUMENTS)                                 \
    VECTOR(symbol, isa, V, PARAMETERS)                                                             \
    {                                                                                              \
        for (unsigned i = 0; i < sizeof x / sizeof x[0]; i++)                                      \
            x[i] = scalar(ARGUMENTS([i]));                                                         \
        return x;                                                                                  \
    }

#define BY_SLEEF(symbol, isa, V, sleef, PARAMETERS, ARGUMENTS)                                     \
    __attribute__((target(isa))) V sleef(PARAMETERS(V));                                           \
    VECTOR(symbol, isa, V, PARAMETERS)                                                             \
    {                                                                                              \
        return sleef(ARGUMENTS());                                                                 \
    }

/* `v` has a letter for each parameter. n1, n2 and n4 count the elements in 16, 32 and 64 bytes. */
#define FORMS(name, T, f, kind, error, v, n1, n2, n4, ...)                                         \
    SCALAR(name, T, f, kind, error, __VA_ARGS__)                                                   \
    BY_ELEMENTS(_ZGVbN##n1##v##_vxg_##name##f, "sse2", T##n1, scalar_##name##f, __VA_ARGS__)       \
    BY_ELEMENTS(_ZGVcN##n2##v##_vxg_##name##f, "avx", T##n2, scalar_##name##f, __VA_ARGS__)        \
    BY_SLEEF(_ZGVdN##n2##v##_vxg_##name##f, "avx2", T##n2,                                         \
             Sleef_finz_##name##kind##n2##_u##error##avx2, __VA_ARGS__)                            \
    BY_SLEEF(_ZGVeN##n4##v##_vxg_##name##f, "avx512f", T##n4,                                      \
             Sleef_finz_##name##kind##n4##_u##error##avx512f, __VA_ARGS__)

typedef float float4 __attribute__((vector_size(16))), float8 __attribute__((vector_size(32))),
    float16 __attribute__((vector_size(64)));
typedef double double2 __attribute__((vector_size(16))), double4 __attribute__((vector_size(32))),
    double8 __attribute__((vector_size(64)));

#else

#define FORMS(name, T, f, kind, error, v, n1, n2, n4, PARAMETERS, ARGUMENTS)                       \
    T Sleef_##name##f##_u##error(PARAMETERS(T));                                                   \
    T vxg_##name##f(PARAMETERS(T))                                                                 \
    {                                                                                              \
        return Sleef_##name##f##_u##error(ARGUMENTS());                                            \
    }

#endif

#define DEFINE(name, error, v, ...)                                                                \
    FORMS(name, float, f, f, error, v, 4, 8, 16, __VA_ARGS__)                                      \
    FORMS(name, double, , d, error, v, 2, 4, 8, __VA_ARGS__)
#define DEFINE_OF_ONE(name, error) DEFINE(name, error, v, ONE_PARAMETER, ONE_ARGUMENT)
#define DEFINE_OF_TWO(name, error) DEFINE(name, error, vv, TWO_PARAMETERS, TWO_ARGUMENTS)

VXG_MATHS_OF_ONE(DEFINE_OF_ONE)
VXG_MATHS_OF_TWO(DEFINE_OF_TWO)
