/* Help for the compiler in making vector code on the host. */
#ifndef FILTERS_VECTORS_H
#define FILTERS_VECTORS_H

#include "family.h"

/* Such a function is compiled anew for its caller's constants and instruction set. */
#define INLINED static inline __attribute__((always_inline))

/* A vector of the lanes with these numbers, which count on from `a` into `b`. */
#if defined(__clang__) || __GNUC__ >= 12
#define SHUFFLED(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLED(a, b, ...) __builtin_shuffle(a, b, (__typeof__((a) < (b))){__VA_ARGS__})
#endif

typedef uint32_t four_words __attribute__((vector_size(16)));

/* From `rows` by `columns` items of `size` bytes to `columns` by `rows`. Pitches count bytes. */
void transpose(char *to, int64_t to_pitch, const char *from, int64_t from_pitch, int64_t rows,
               int64_t columns, int64_t size);

#endif
