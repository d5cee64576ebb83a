/* Help for the compiler in making vector code on the host. */
#ifndef FILTERS_VECTORS_H
#define FILTERS_VECTORS_H

#include "family.h"

/* Such a function is compiled anew for its caller's constants and instruction set. */
#define INLINED static inline __attribute__((always_inline))

/* VXG_VECTORIZED for a function and all that it calls, which would otherwise be compiled for the
 * oldest processors unless it happens to be inlined. Clang has no way to ask for that. */
#ifdef __clang__
#define VECTORIZED_THROUGHOUT VXG_VECTORIZED
#else
#define VECTORIZED_THROUGHOUT VXG_VECTORIZED __attribute__((flatten))
#endif

/* A vector of the 32-bit lanes with these numbers, which count on from `a` into `b`. */
#if defined(__clang__) || __GNUC__ >= 12
#define SHUFFLED(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLED(a, b, ...)                                                                        \
    __builtin_shuffle(a, b, (int32_t __attribute__((vector_size(sizeof(a))))){__VA_ARGS__})
#endif

typedef uint32_t four_words __attribute__((vector_size(16)));

/* From `rows` by `columns` items of `size` bytes to `columns` by `rows`. Pitches count bytes. */
void transpose(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t rows,
               int64_t columns, int64_t size);

#endif
