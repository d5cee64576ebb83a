#include "weighted_sum.h"

#include <tgmath.h>

#define EACH _Pragma("omp simd") for (int64_t i = 0; i < length; i++)

/* The sums of a block stay in the vector registers while it goes through the taps. */
#define EACH_IN_BLOCK _Pragma("GCC unroll 64") for (int i = 0; i < block; i++)
enum { BLOCK_BYTES = 256 };

#define DEFINE_WEIGHTED_SUM(name, T)                                                               \
    VXG_VECTORIZED static void name(T *sums, const void *const *rows, const double *taps,          \
                                    int64_t count, int64_t length)                                 \
    {                                                                                              \
        enum { block = BLOCK_BYTES / sizeof(T) };                                                  \
        for (int64_t tap = 0; length < block && tap < count; tap++) {                              \
            const T *row = rows[tap], weight = (T)taps[tap];                                       \
            EACH sums[i] = tap == 0 ? weight * row[i] : fma(weight, row[i], sums[i]);              \
        }                                                                                          \
        for (int64_t done = 0; length >= block && done < length; done += block) {                  \
            const int64_t first = smaller(done, length - block);                                   \
            T sum[block];                                                                          \
            const T *row = (const T *)rows[0] + first;                                             \
            T weight = (T)taps[0];                                                                 \
            EACH_IN_BLOCK sum[i] = weight * row[i];                                                \
            for (int64_t tap = 1; tap < count; tap++) {                                            \
                row = (const T *)rows[tap] + first;                                                \
                weight = (T)taps[tap];                                                             \
                EACH_IN_BLOCK sum[i] = fma(weight, row[i], sum[i]);                                \
            }                                                                                      \
            EACH_IN_BLOCK(sums + first)[i] = sum[i];                                               \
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
        } else if (how == (MULTIPLY | ROUND)) {                                                    \
            EACH sum[i] = FINISHED(sum[i], MULTIPLY | ROUND, operand);                             \
        } else if (how == (DIVIDE | ROUND)) {                                                      \
            EACH sum[i] = FINISHED(sum[i], DIVIDE | ROUND, operand);                               \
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
