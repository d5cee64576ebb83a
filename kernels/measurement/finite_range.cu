#include "finite_range.h"

#include "reduction.cuh"

template <class T> struct running_range {
    double sum = 0;
    int count = 0;
    T lowest = vxg_traits<T>::highest, highest = vxg_traits<T>::lowest;

    VXG_INLINE void add(T value)
    {
        if constexpr (!vxg_traits<T>::is_integer)
            if (!isfinite(value))
                return;
        count++;
        sum += (double)value;
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
    }

    VXG_INLINE summary result() const
    {
        return count ? summary{(double)count, sum, (double)lowest, (double)highest} : no_summary();
    }
};

template <class Input, class Output>
__global__ void summarise(const Input &in, stretches all, const Output &summaries)
{
    const running_range<typename Input::type> own = {};
    summarise_stretch(own, all, stretch_at(&all, blockIdx.x), summaries, in);
}
