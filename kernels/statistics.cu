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

template <class Input>
__global__ void summarise(const Input &in, int64_t count, int64_t stretch, double *summaries)
{
    const running_sums<typename Input::type> own = {(double)in.load(blockIdx.x * stretch)};
    summarise_stretch(own, count, stretch, summaries, in);
}
