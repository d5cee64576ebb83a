#include "expression/operation.h"

#include "core/convert.h"

#include <voxgraft/maths.h>
#include <voxgraft/sampler.h>
#include <voxgraft/view.h>

#include "kernels/runtime/norm.h"

#define vxg_norm(x, y, z)                                                                          \
    _Generic(x, float : vxg_scaled_norm_float, double : vxg_scaled_norm_double)(x, y, z)

const operation operations[OP_CONVERT] = {
#define ON_NUMBERS(code, name, operands, formula) {name, #formula, operands, FOR_NUMBERS},
#define COMPARING(code, name, operands, formula) {name, #formula, operands, FOR_COMPARING},
#define ON_INTEGERS(code, name, operands, formula) {name, #formula, operands, FOR_INTEGERS},
#define ON_REALS(code, name, operands, formula) {name, #formula, operands, FOR_REALS},
    NUMBER_OPERATIONS(ON_NUMBERS) COMPARISONS(COMPARING) INTEGER_OPERATIONS(ON_INTEGERS)
        REAL_OPERATIONS(ON_REALS)};

int operand_count(opcode code)
{
    if (code < OP_CONVERT)
        return operations[code].operands;
    return code == OP_SELECT ? 3 : code <= OP_STORE;
}

/* An operation with fewer than three operands is given its first in place of the others. */
#define LOOP(Result, code, formula)                                                                \
    case code:                                                                                     \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                    \
        {                                                                                          \
            const T x = xs[i], y = ys[i], z = zs[i];                                               \
            (void)y, (void)z;                                                                      \
            ((Result *)result)[i] = (formula);                                                     \
        }                                                                                          \
        break;
#define ARITHMETIC(code, name, operands, formula) LOOP(T, code, formula)
#define COMPARISON(code, name, operands, formula) LOOP(int32_t, code, formula)

#define DEFINE_OPERATIONS(name, Type, Unsigned, OWN_OPERATIONS)                                    \
    VXG_VECTORIZED static void name(opcode code, void *result, const void *first,                  \
                                    const void *second, const void *third, int64_t count)          \
    {                                                                                              \
        typedef Type T;                                                                            \
        typedef Unsigned U;                                                                        \
        const T *xs = first, *ys = second, *zs = third;                                            \
        switch (code) {                                                                            \
            NUMBER_OPERATIONS(ARITHMETIC)                                                          \
            COMPARISONS(COMPARISON)                                                                \
            OWN_OPERATIONS(ARITHMETIC)                                                             \
        default:                                                                                   \
            _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                                \
            {                                                                                      \
                const T y = ys[i], z = zs[i];                                                      \
                ((T *)result)[i] = ((const int32_t *)first)[i] ? y : z;                            \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_OPERATIONS(run_i32, int32_t, uint32_t, INTEGER_OPERATIONS)
DEFINE_OPERATIONS(run_i64, int64_t, uint64_t, INTEGER_OPERATIONS)
DEFINE_OPERATIONS(run_u64, uint64_t, uint64_t, INTEGER_OPERATIONS)
DEFINE_OPERATIONS(run_f32, float, float, REAL_OPERATIONS)
DEFINE_OPERATIONS(run_f64, double, double, REAL_OPERATIONS)

/* Whether no vector of a strip needs scaling. If so, it computes their norms the quick way. */
#define DEFINE_PLAIN_NORMS(name, T)                                                                \
    VXG_VECTORIZED static bool name(T *norms, const T *xs, const T *ys, const T *zs,               \
                                    int64_t count)                                                 \
    {                                                                                              \
        int needs_scaling = 0;                                                                     \
        _Pragma("omp simd reduction(| : needs_scaling)") for (int64_t i = 0; i < count; i++)       \
        {                                                                                          \
            const T x = xs[i], y = ys[i], z = zs[i], squares = VXG_SQUARES(x, y, z);               \
            const int vanishes = squares < (T)VXG_NORM_LEAST(sizeof(T) == 4);                      \
            needs_scaling |=                                                                       \
                (squares == INFINITY) | (vanishes & ((x != 0) | (y != 0) | (z != 0)));             \
        }                                                                                          \
        if (needs_scaling)                                                                         \
            return false;                                                                          \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) norms[i] =                         \
            sqrt(VXG_SQUARES(xs[i], ys[i], zs[i]));                                                \
        return true;                                                                               \
    }

DEFINE_PLAIN_NORMS(plain_norms_f32, float)
DEFINE_PLAIN_NORMS(plain_norms_f64, double)

/* No processor divides vectors of integers, but the quotient in f64 truncates to the same. */
VXG_VECTORIZED static void divide_i32(bool keeps_remainder, int32_t *results, const int32_t *xs,
                                      const int32_t *ys, int64_t count)
{
    const uint32_t remainder_bits = keeps_remainder ? UINT32_MAX : 0;
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const uint32_t x = (uint32_t)xs[i], y = (uint32_t)ys[i];
        const int32_t divisor = y + 1 > 1 ? ys[i] : 1;
        const uint32_t plain = (uint32_t)(int32_t)((double)xs[i] / divisor);
        const uint32_t quotient = y + 1 > 1 ? plain : x * y, remainder = y ? x - quotient * y : 0;
        results[i] = (int32_t)((remainder & remainder_bits) | (quotient & ~remainder_bits));
    }
}

void operation_run(opcode code, vxg_type type, vxg_type operand_type, void *result, const void *x,
                   const void *y, const void *z, int64_t count)
{
    if (code == OP_NORM && (type == VXG_F32 ? plain_norms_f32(result, x, y, z, count)
                                            : plain_norms_f64(result, x, y, z, count)))
        return;
    if (code == OP_CONVERT)
        convert_samples(type, result, operand_type, x, count);
    else if (operand_type == VXG_I32 && (code == OP_QUOTIENT || code == OP_INTEGER_REMAINDER))
        divide_i32(code == OP_INTEGER_REMAINDER, result, x, y, count);
    else if (operand_type == VXG_I32)
        run_i32(code, result, x, y, z, count);
    else if (operand_type == VXG_I64)
        run_i64(code, result, x, y, z, count);
    else if (operand_type == VXG_U64)
        run_u64(code, result, x, y, z, count);
    else if (operand_type == VXG_F32)
        run_f32(code, result, x, y, z, count);
    else
        run_f64(code, result, x, y, z, count);
}
