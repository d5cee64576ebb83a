/* The arithmetic of expressions, written once: the host compiles these formulas as C, and the
 * device as CUDA. Operands x, y and z have type T. U is the unsigned form of an integer T, in which
 * sums wrap, and T itself for floats.
 *
 * X(enumerator, name in expressions, operands, formula) */
#ifndef KERNELS_OPERATIONS_H
#define KERNELS_OPERATIONS_H

#define NUMBER_OPERATIONS(X)                                                                       \
    X(OP_ADD, "+", 2, (T)((U)x + (U)y))                                                            \
    X(OP_SUBTRACT, "-", 2, (T)((U)x - (U)y))                                                       \
    X(OP_MULTIPLY, "*", 2, (T)((U)x * (U)y))                                                       \
    X(OP_MIN, "min", 2, x < y ? x : y)                                                             \
    X(OP_MAX, "max", 2, x > y ? x : y)

/* These give an i32 that is 0 or 1. */
#define COMPARISONS(X)                                                                             \
    X(OP_LESS, "<", 2, x < y)                                                                      \
    X(OP_LESS_EQUAL, "<=", 2, x <= y)                                                              \
    X(OP_EQUAL, "==", 2, x == y)                                                                   \
    X(OP_NOT_EQUAL, "!=", 2, x != y)

/* `(T)-1 < 1` asks whether T is signed. Dividing by 0 gives 0, and the lowest value by -1 wraps. */
#define INTEGER_OPERATIONS(X)                                                                      \
    X(OP_AND, "&", 2, x &y)                                                                        \
    X(OP_OR, "|", 2, x | y)                                                                        \
    X(OP_XOR, "xor", 2, x ^ y)                                                                     \
    X(OP_QUOTIENT, "quotient", 2, y == 0 ? 0 : y == (T)-1 && (T)-1 < 1 ? (T)(0 - (U)x) : x / y)    \
    X(OP_INTEGER_REMAINDER, "%", 2, y == 0 || (y == (T)-1 && (T)-1 < 1) ? 0 : x % y)               \
    X(OP_INTEGER_ABS, "abs", 1, x > 0 ? x : (T)(0 - (U)x))

/* From OP_EXP on, the processors differ in the last bits. */
#define REAL_OPERATIONS(X)                                                                         \
    X(OP_DIVIDE, "/", 2, x / y)                                                                    \
    X(OP_REMAINDER, "%", 2, fmod(x, y))                                                            \
    X(OP_FMA, "fma", 3, fma(x, y, z))                                                              \
    X(OP_ABS, "abs", 1, fabs(x))                                                                   \
    X(OP_SQRT, "sqrt", 1, sqrt(x))                                                                 \
    X(OP_NORM, "norm of three", 3, vxg_norm(x, y, z))                                              \
    X(OP_FLOOR, "floor", 1, floor(x))                                                              \
    X(OP_CEIL, "ceil", 1, ceil(x))                                                                 \
    X(OP_TRUNC, "trunc", 1, trunc(x))                                                              \
    X(OP_ROUND, "round", 1, round(x))                                                              \
    X(OP_RINT, "rint", 1, rint(x))                                                                 \
    X(OP_EXP, "exp", 1, exp(x))                                                                    \
    X(OP_LOG, "log", 1, log(x))                                                                    \
    X(OP_LOG2, "log2", 1, log2(x))                                                                 \
    X(OP_LOG10, "log10", 1, log10(x))                                                              \
    X(OP_POW, "pow", 2, pow(x, y))                                                                 \
    X(OP_SIN, "sin", 1, sin(x))                                                                    \
    X(OP_COS, "cos", 1, cos(x))                                                                    \
    X(OP_TAN, "tan", 1, tan(x))                                                                    \
    X(OP_ASIN, "asin", 1, asin(x))                                                                 \
    X(OP_ACOS, "acos", 1, acos(x))                                                                 \
    X(OP_ATAN, "atan", 1, atan(x))                                                                 \
    X(OP_ATAN2, "atan2", 2, atan2(x, y))                                                           \
    X(OP_TANH, "tanh", 1, tanh(x))

#define ALL_OPERATIONS(X)                                                                          \
    NUMBER_OPERATIONS(X) COMPARISONS(X) INTEGER_OPERATIONS(X) REAL_OPERATIONS(X)

#endif
