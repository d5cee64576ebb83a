/* An image as a landscape, for the host and the kernels alike. Its heights are keys: unsigned
 * integers of 32 or 64 bits that rise as the values do, or fall. Unlike the keys of a sort, they
 * make -0 equal to 0, and all NaNs equal. NaN lies above infinity. */
#ifndef KERNELS_RELIEF_H
#define KERNELS_RELIEF_H

/* ---- Keys ---- */

typedef struct key_code {
    uint64_t all, flip; /* the key's bits, and the same again if keys fall */
    uint64_t sign;      /* 0 for unsigned values */
    uint64_t infinity;  /* 0 for integers */
} key_code;

VXG_INLINE uint64_t encoded(const key_code *code, uint64_t bits)
{
    const uint64_t magnitude = bits & ~code->sign;
    const uint64_t of_number = bits & code->sign ? code->sign - magnitude : code->sign + magnitude;
    const uint64_t of_float = magnitude > code->infinity ? code->all : of_number;
    return (code->infinity ? of_float : bits ^ code->sign) ^ code->flip;
}

VXG_INLINE uint64_t decoded(const key_code *code, uint64_t key)
{
    const uint64_t rising = key ^ code->flip;
    return code->infinity && rising < code->sign ? (code->sign - rising) | code->sign
                                                 : rising ^ code->sign;
}

VXG_INLINE uint64_t key_at(const void *keys, bool is_wide, int64_t index)
{
    return is_wide ? ((const uint64_t *)keys)[index] : ((const uint32_t *)keys)[index];
}

VXG_INLINE void put_key(void *keys, bool is_wide, int64_t index, uint64_t key)
{
    if (is_wide)
        ((uint64_t *)keys)[index] = key;
    else
        ((uint32_t *)keys)[index] = (uint32_t)key;
}

VXG_INLINE uint64_t higher(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

/* The value of a float's key, and the key of such a value. */
VXG_INLINE double real_of_key(const key_code *code, uint64_t key)
{
    const uint64_t bits = decoded(code, key);
    const uint32_t low = (uint32_t)bits;
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &low, sizeof narrow);
    return code->all >> 32 ? wide : narrow;
}

VXG_INLINE uint64_t key_of_real(const key_code *code, double value)
{
    const float narrow = (float)value;
    uint64_t bits;
    uint32_t low;
    memcpy(&bits, &value, sizeof bits);
    memcpy(&low, &narrow, sizeof low);
    return encoded(code, code->all >> 32 ? bits : low);
}

/* ---- Neighbours ---- */

/* Axes of one voxel are left out. Neighbours come in the order of memory. */
typedef struct relief_grid {
    uint32_t voxels, size[4];
    int dimension, neighbours;
    int32_t offsets[80];
    uint8_t barriers[80]; /* the borders at which a voxel lacks that neighbour */
} relief_grid;

/* Two bits for each axis: whether the voxel is its first, and its last. */
VXG_INLINE unsigned borders_at(const relief_grid *grid, uint32_t voxel)
{
    unsigned borders = 0;
    for (int axis = 0; axis < grid->dimension; axis++) {
        const uint32_t size = grid->size[axis];
        const uint32_t rest = axis + 1 < grid->dimension ? voxel / size : 0;
        const uint32_t index = voxel - rest * size;
        borders |= (unsigned)((index == 0) | (index == size - 1) << 1) << 2 * axis;
        voxel = rest;
    }
    return borders;
}

/* ---- Words that threads share ---- */

#ifdef __cplusplus
#define SHARED_LOAD(word) (word)
#define SHARED_STORE(word, value) ((word) = (value))
#define SHARED_ADD(word, value) atomicAdd(&(word), value)
#else
#define SHARED_LOAD(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
#define SHARED_STORE(word, value) __atomic_store_n(&(word), value, __ATOMIC_RELAXED)
#define SHARED_ADD(word, value) __atomic_fetch_add(&(word), value, __ATOMIC_RELAXED)
#endif

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic writes it. */
VXG_INLINE void lower_to(uint64_t *word, uint64_t value)
{
    uint64_t seen = SHARED_LOAD(*word);
#ifdef __cplusplus
    if (value < seen)
        atomicMin(word, value);
#else
    while (value < seen && !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED))
        continue;
#endif
}

#endif
