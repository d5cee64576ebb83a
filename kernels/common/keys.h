/* A key is an unsigned integer as wide as a sample, and keys rise in the samples' order. Every
 * sample has a key of its own. NaNs of both signs lie beyond infinity. */
#ifndef KERNELS_KEYS_H
#define KERNELS_KEYS_H

/* With all but `all` at 0, a sample's bits are its key. */
typedef struct key_order {
    uint64_t all, sign;
    uint64_t magnitude, fraction; /* the bits of those parts of a float */
    uint64_t flip;                /* `all` for a falling order */
} key_order;

/* Below the sign, the bits of a negative float run backwards. */
VXG_INLINE uint64_t mirrored(const key_order *order, uint64_t bits)
{
    return bits ^ (bits & order->sign ? order->magnitude : 0);
}

/* The subtraction makes the negative NaNs wrap round to the top. */
VXG_INLINE uint64_t key_of(const key_order *order, uint64_t bits)
{
    return (((mirrored(order, bits) ^ order->sign) - order->fraction) ^ order->flip) & order->all;
}

VXG_INLINE uint64_t bits_of(const key_order *order, uint64_t key)
{
    return mirrored(order, (((key ^ order->flip) + order->fraction) ^ order->sign) & order->all);
}

/* To a sort, all NaNs are equal. */
VXG_INLINE uint64_t sorting_key(const key_order *order, uint64_t bits)
{
    const bool is_nan = (bits & order->magnitude) > order->magnitude - order->fraction;
    return key_of(order, is_nan ? order->magnitude : bits);
}

#endif
