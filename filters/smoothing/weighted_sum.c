#include "weighted_sum.h"

#include <tgmath.h>

#define EACH _Pragma("omp simd") for (int64_t i = 0; i < length; i++)

/* A sweep over the sums takes several rows: five, three or one at first, then four, two or one. */
#define DEFINE_WEIGHTED_SUM(name, T)                                                               \
    VXG_VECTORIZED static void name(T *sum, const void *const *rows, const double *taps,           \
                                    int64_t count, int64_t length)                                 \
    {                                                                                              \
        for (int64_t tap = 0, taken; tap < count; tap += taken) {                                  \
            const T *r[5] = {0};                                                                   \
            T k[5] = {0};                                                                          \
            taken = smaller(count - tap, 5);                                                       \
            for (int64_t j = 0; j < taken; j++) {                                                  \
                r[j] = rows[tap + j];                                                              \
                k[j] = (T)taps[tap + j];                                                           \
            }                                                                                      \
            const T *a = r[0], *b = r[1], *c = r[2], *d = r[3], *e = r[4];                         \
            const T ka = k[0], kb = k[1], kc = k[2], kd = k[3], ke = k[4];                         \
            if (tap == 0 && taken == 5) {                                                          \
                EACH sum[i] =                                                                      \
                    fma(ke, e[i], fma(kd, d[i], fma(kc, c[i], fma(kb, b[i], ka * a[i]))));         \
            } else if (tap == 0 && taken >= 3) {                                                   \
                EACH sum[i] = fma(kc, c[i], fma(kb, b[i], ka * a[i]));                             \
                taken = 3;                                                                         \
            } else if (tap == 0) {                                                                 \
                EACH sum[i] = ka * a[i];                                                           \
                taken = 1;                                                                         \
            } else if (taken >= 4) {                                                               \
                EACH sum[i] = fma(kd, d[i], fma(kc, c[i], fma(kb, b[i], fma(ka, a[i], sum[i]))));  \
                taken = 4;                                                                         \
            } else if (taken >= 2) {                                                               \
                EACH sum[i] = fma(kb, b[i], fma(ka, a[i], sum[i]));                                \
                taken = 2;                                                                         \
            } else {                                                                               \
                EACH sum[i] = fma(ka, a[i], sum[i]);                                               \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_WEIGHTED_SUM(sum_f32, float)
DEFINE_WEIGHTED_SUM(sum_f64, double)

void weighted_sum(vxg_type real, void *sums, const void *const *rows, const double *taps,
                  int64_t count, int64_t length)
{
    if (real == VXG_F32)
        sum_f32(sums, rows, taps, count, length);
    else
        sum_f64(sums, rows, taps, count, length);
}

#define DEFINE_FINISH(name, T)                                                                     \
    VXG_VECTORIZED static void name(T *sum, int64_t length, int how, T operand)                    \
    {                                                                                              \
        if (how == ROUND) {                                                                        \
            EACH sum[i] = FINISHED(sum[i], ROUND, operand);                                        \
        } else if (how == MULTIPLY) {                                                              \
            EACH sum[i] = FINISHED(sum[i], MULTIPLY, operand);                                     \
        } else if (how == DIVIDE) {                                                                \
            EACH sum[i] = FINISHED(sum[i], DIVIDE, operand);                                       \
        }                                                                                          \
    }

DEFINE_FINISH(finish_f32, float)
DEFINE_FINISH(finish_f64, double)

void finish_sums(vxg_type real, void *sums, int64_t length, int how, double operand)
{
    if (real == VXG_F32)
        finish_f32(sums, length, how, (float)operand);
    else
        finish_f64(sums, length, how, operand);
}
