#include "support/runner.h"

#include <voxgraft/maths.h>
#include <voxgraft/view.h>

#include <float.h>

enum { VALUES = 1003 };

/* The compiler makes vector code of the first loop, with a scalar tail, and not of the second. */
#define COMPARE(T, epsilon, call, exact)                                                           \
    {                                                                                              \
        T in_vectors[VALUES];                                                                      \
        _Pragma("omp simd") for (int i = 0; i < VALUES; i++)                                       \
        {                                                                                          \
            const T x = (T)arguments[i];                                                           \
            in_vectors[i] = call;                                                                  \
        }                                                                                          \
        for (volatile int i = 0; i < VALUES; i = i + 1) {                                          \
            const T x = (T)arguments[i], alone = call;                                             \
            ck_assert_msg(alone == in_vectors[i], "%s differs at %g", #call, x);                   \
            ck_assert_msg(fabsl(alone - exact) <= 4 * epsilon * fabsl(exact), "%s at %g", #call,   \
                          x);                                                                      \
        }                                                                                          \
    }
#define COMPARE_OF_ONE(name, error)                                                                \
    COMPARE(float, FLT_EPSILON, name(x), name##l(x))                                               \
    COMPARE(double, DBL_EPSILON, name(x), name##l(x))
#define COMPARE_OF_TWO(name, error)                                                                \
    COMPARE(float, FLT_EPSILON, name(x, 0.75F), name##l(x, 0.75))                                  \
    COMPARE(double, DBL_EPSILON, name(x, 0.75), name##l(x, 0.75))

VXG_VECTORIZED static void compare_all(const double *arguments)
{
    VXG_MATHS_OF_ONE(COMPARE_OF_ONE);
    VXG_MATHS_OF_TWO(COMPARE_OF_TWO);
}

START_TEST(functions_are_accurate_and_alike_at_every_width)
{
    double arguments[VALUES];
    for (int i = 0; i < VALUES; i++)
        arguments[i] = (i + 1.0) / (VALUES + 1);
    compare_all(arguments);
}
END_TEST

START_TEST(extremes_skip_nan)
{
    ck_assert(fmin(NAN, 2) == 2 && fmin(2, NAN) == 2 && fmin(3, 2) == 2);
    ck_assert(fmax(NAN, 2) == 2 && fmax(2, NAN) == 2 && fmax(3, 2) == 3);
}
END_TEST

START_TEST(fast_powers_of_two_are_close)
{
    for (int i = -6300; i <= 0; i++) {
        const float x = (float)i / 100;
        ck_assert(fabs(fast_exp2(x) / exp2((double)x) - 1) <= 4 * FLT_EPSILON);
        ck_assert(fabsl(fast_exp2(8.0 * x) / exp2l(8 * x) - 1) <= 4 * DBL_EPSILON);
    }
    ck_assert(fast_exp2(-INFINITY) == 0 && fast_exp2(-1e300) == 0 && isnan(fast_exp2(NAN)));
}
END_TEST

TESTS(maths)
{
    ADD(functions_are_accurate_and_alike_at_every_width);
    ADD(extremes_skip_nan);
    ADD(fast_powers_of_two_are_close);
}
