/* Work on lists rather than voxels, written once for the host and the kernels. A step is a function
 * of a struct and an item's number, and items run in any order. filters/steps.h runs the steps:
 *
 *     VXG_INLINE void halve(const list *self, int64_t item) { self->values[item] /= 2; }
 *     #define LIST_STEPS(STEP) STEP(halve) STEP(another)
 *     DEFINE_STEPS(list, LIST_STEPS)
 */
#ifndef KERNELS_STEPS_H
#define KERNELS_STEPS_H

#include "atomics.h"

#define STEP_NUMBER(step) STEP_##step,

#if defined(__CUDA_ARCH__) || defined(VXG_SIM)

#define BY_PROCESSOR(host, device) (device)
#define IN_LANES(...)
#define PREFETCH(address) ((void)(address))
#define LOWEST_BIT(word) (__ffsll((long long)(word)) - 1)

/* Short lists share one kernel, which saves compiling. ONLY_STEP is -1 for that. */
#define STEP_CASE(step)                                                                            \
    if ((ONLY_STEP < 0 ? which : ONLY_STEP) == STEP_##step)                                        \
        step(&work, vxg_thread());
#define DEFINE_STEPS(Work, STEPS)                                                                  \
    enum { STEPS(STEP_NUMBER) };                                                                   \
    __global__ void Work##_kernel(const Work &work, int which, int64_t count)                      \
    {                                                                                              \
        if (vxg_thread() < count) {                                                                \
            STEPS(STEP_CASE)                                                                       \
        }                                                                                          \
    }

#else

#define BY_PROCESSOR(host, device) (host)
/* Goes before a loop that is to become vector code, with OpenMP's clauses. */
#define IN_LANES(...) STEP_PRAGMA(omp simd __VA_ARGS__)
#define STEP_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define PREFETCH(address) __builtin_prefetch(address)
#define LOWEST_BIT(word) __builtin_ctzll(word)

/* The compiler knows that no store changes the copy. */
#define STEP_CASE(step)                                                                            \
    if (which == STEP_##step)                                                                      \
        for (int64_t item = first; item < end; item++)                                             \
            step(&work, item);
#define DEFINE_STEPS(Work, STEPS)                                                                  \
    enum { STEPS(STEP_NUMBER) };                                                                   \
    VECTORIZED_THROUGHOUT static void Work##_loop(const void *given, int which, int64_t first,     \
                                                  int64_t end)                                     \
    {                                                                                              \
        const Work work = *(const Work *)given;                                                    \
        STEPS(STEP_CASE)                                                                           \
    }

#endif

VXG_INLINE int64_t least_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

VXG_INLINE int64_t most_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Samples of a type that is known only at run time, so that one kernel serves all ten. */
typedef struct samples {
    void *memory;
    int32_t size;
    bool is_signed, is_real;
} samples;

VXG_INLINE uint64_t bits_at(samples from, int64_t at)
{
    return from.size == 1   ? ((const uint8_t *)from.memory)[at]
           : from.size == 4 ? ((const uint32_t *)from.memory)[at]
           : from.size == 2 ? ((const uint16_t *)from.memory)[at]
                            : ((const uint64_t *)from.memory)[at];
}

VXG_INLINE void prefetch_sample(samples from, int64_t at)
{
    PREFETCH((const char *)from.memory + at * from.size);
}

VXG_INLINE void put_bits(samples to, int64_t at, uint64_t bits)
{
    if (to.size == 1)
        ((uint8_t *)to.memory)[at] = (uint8_t)bits;
    else if (to.size == 4)
        ((uint32_t *)to.memory)[at] = (uint32_t)bits;
    else if (to.size == 2)
        ((uint16_t *)to.memory)[at] = (uint16_t)bits;
    else
        ((uint64_t *)to.memory)[at] = bits;
}

/* An integer's bits with this one flipped rise as the integers do. */
VXG_INLINE uint64_t sign_bit(samples of)
{
    return (uint64_t)of.is_signed << (8 * of.size - 1);
}

/* A u64 wraps. */
VXG_INLINE int64_t integer_at(samples from, int64_t at)
{
    return (int64_t)((bits_at(from, at) ^ sign_bit(from)) - sign_bit(from));
}

VXG_INLINE double real_at(samples from, int64_t at)
{
    if (from.is_real)
        return from.size == 4 ? ((const float *)from.memory)[at]
                              : ((const double *)from.memory)[at];
    return from.size == 8 && !from.is_signed ? (double)bits_at(from, at)
                                             : (double)integer_at(from, at);
}

/* The index of a voxel in an image of up to three axes. */
VXG_INLINE void find_index(const int64_t size[3], int64_t voxel, int64_t index[3])
{
    const bool is_small = (uint64_t)(voxel | size[0] | size[1]) >> 32 == 0;
    const int64_t row = is_small ? (uint32_t)voxel / (uint32_t)size[0] : voxel / size[0];
    index[2] = is_small ? (uint32_t)row / (uint32_t)size[1] : row / size[1];
    index[1] = row - index[2] * size[1];
    index[0] = voxel - row * size[0];
}

#endif
