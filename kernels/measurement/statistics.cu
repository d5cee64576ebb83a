#include "statistics.h"

#include "reduction.cuh"

template <class T> struct running_sums {
    double pivot, sum = 0, deviations = 0, squares = 0;
    int64_t count = 0;
    T lowest = vxg_convert<T>(INFINITY), highest = vxg_convert<T>(-INFINITY);

    VXG_INLINE void add(T value)
    {
        const double deviation = (double)value - pivot;
        count++;
        sum += (double)value;
        deviations += deviation;
        squares = fma(deviation, deviation, squares);
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
    }

    VXG_INLINE summary result() const
    {
        return {(double)count, sum, pivot, deviations, squares, (double)lowest, (double)highest};
    }
};

template <class Input, class Output>
__global__ void summarise(const Input &in, stretches all, const Output &summaries)
{
    const span stretch = stretch_at(&all, blockIdx.x);
    const running_sums<typename Input::type> own = {(double)in.load(stretch.first)};
    summarise_stretch(own, all, stretch, summaries, in);
}
