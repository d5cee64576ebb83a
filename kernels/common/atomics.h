/* Atomic operations on 64-bit words, for the host and the kernels alike. None orders any other. */
#ifndef KERNELS_ATOMICS_H
#define KERNELS_ATOMICS_H

#if defined(__CUDA_ARCH__) || defined(VXG_SIM)

VXG_INLINE uint64_t atomic_add(uint64_t *word, uint64_t value)
{
    return atomicAdd(word, value);
}

VXG_INLINE uint64_t atomic_read(const uint64_t *word)
{
    return *(const volatile uint64_t *)word;
}

VXG_INLINE void atomic_write(uint64_t *word, uint64_t value)
{
    *(volatile uint64_t *)word = value;
}

/* In these two, a stale value from the cache costs an atomic at worst. */
VXG_INLINE uint64_t atomic_swap_if_zero(uint64_t *word, uint64_t value)
{
    const uint64_t held = *word;
    return held ? held : atomicCAS(word, 0ull, value);
}

VXG_INLINE void atomic_raise(uint64_t *word, uint64_t value)
{
    if (*word < value)
        atomicMax(word, value);
}

#else

/* NOLINTBEGIN(readability-non-const-parameter): the built-in functions write through them */
static inline uint64_t atomic_add(uint64_t *word, uint64_t value)
{
    return __atomic_fetch_add(word, value, __ATOMIC_RELAXED);
}

static inline uint64_t atomic_read(const uint64_t *word)
{
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static inline void atomic_write(uint64_t *word, uint64_t value)
{
    __atomic_store_n(word, value, __ATOMIC_RELAXED);
}

/* Gives what the word held. */
static inline uint64_t atomic_swap_if_zero(uint64_t *word, uint64_t value)
{
    uint64_t held = atomic_read(word);
    if (held == 0)
        __atomic_compare_exchange_n(word, &held, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return held;
}

static inline void atomic_raise(uint64_t *word, uint64_t value)
{
    uint64_t held = atomic_read(word);
    while (held < value && !__atomic_compare_exchange_n(word, &held, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        ;
}
/* NOLINTEND(readability-non-const-parameter) */

#endif

/* Words that rise as the values do, for atomic_raise. No number gives 0. */
VXG_INLINE uint64_t ordered_bits(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

VXG_INLINE double ordered_value(uint64_t bits)
{
    double value = 0;
    bits = bits >> 63 ? bits ^ 1ULL << 63 : ~bits;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
