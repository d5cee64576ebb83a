// Rank filters compare keys: unsigned integers that are in the order of the values.
#include "rank_window.h"

constexpr key TOP_BIT = (key)1 << (8 * sizeof(key) - 1);

// Below the sign, the bits of a negative float run backwards.
VXG_INLINE key mirror_negative(key bits)
{
    return bits ^ (key)((0 - (bits >> (8 * sizeof(key) - 1))) & (TOP_BIT - 1));
}

template <class T> VXG_INLINE key key_of(T value, const rank_window &window)
{
    key bits;
    if constexpr (vxg_traits<T>::is_integer)
        bits = (key)value;
    else if constexpr (sizeof(T) == 4)
        bits = value == value ? mirror_negative(__float_as_uint(value)) : TOP_BIT - 1;
    else
        bits = value == value ? mirror_negative(__double_as_longlong(value)) : TOP_BIT - 1;
    return bits ^ (key)window.flip;
}

template <class T> VXG_INLINE T value_of(key ranked, const rank_window &window)
{
    const key bits = ranked ^ (key)window.flip;
    if constexpr (vxg_traits<T>::is_integer)
        return (T)bits;
    else if constexpr (sizeof(T) == 4)
        return __uint_as_float(mirror_negative(bits));
    else
        return __longlong_as_double(mirror_negative(bits));
}

// The nearest position inside the input.
VXG_INLINE coordinate inside(const rank_window &window, int axis, coordinate position)
{
    return max((coordinate)0, min(position, (coordinate)window.input_size[axis] - 1));
}

// Takes the next digit off a number whose digits are positions along the axes.
template <class Number> VXG_INLINE Number take_digit(Number &number, int64_t base)
{
    const Number digit = number % (Number)base;
    number /= (Number)base;
    return digit;
}
