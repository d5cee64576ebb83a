#include "compare.h"

#include "reduction.cuh"

template <class A, class B> struct running_sums {
    double squares = 0, absolutes = 0, largest = 0;
    B lowest = vxg_traits<B>::highest, highest = vxg_traits<B>::lowest;

    VXG_INLINE void add(A value, B reference)
    {
        const exact a = (exact)value, b = (exact)reference;
        double distance;
        if constexpr (vxg_traits<exact>::is_integer)
            distance = (double)(a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a);
        else
            distance = fabs((double)a - (double)b);
        squares = fma(distance, distance, squares);
        absolutes += distance;
        largest = distance > largest ? distance : largest;
        lowest = reference < lowest ? reference : lowest;
        highest = reference > highest ? reference : highest;
    }

    VXG_INLINE summary result() const
    {
        return {squares, absolutes, largest, (double)lowest, (double)highest};
    }
};

template <class A, class B, class Output>
__global__ void summarise(const A &a, const B &b, stretches all, const Output &summaries)
{
    const running_sums<typename A::type, typename B::type> own = {};
    summarise_stretch(own, all, stretch_at(&all, blockIdx.x), summaries, a, b);
}
