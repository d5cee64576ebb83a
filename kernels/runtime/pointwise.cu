// Runs a program on each item. A thread takes WIDTH of them, which makes its accesses wide.
#include "../common/warp_store.cuh"

template <class Output> __global__ void pointwise(const Output &out, int64_t count)
{
    typename Output::result_type results[WIDTH * Output::result_components];
    const int64_t first = vxg_thread() * WIDTH;
    if (first + WIDTH <= count) {
        out.program.template compute<WIDTH>(first, vxg_nothing_given(), results);
        write_items<WIDTH>(out, first, first + (32 - (int)threadIdx.x % 32) * WIDTH <= count,
                           results);
    } else if constexpr (WIDTH > 1) {
#pragma unroll 1
        for (int64_t item = first; item < count; item++) {
            out.program.template compute<1>(item, vxg_nothing_given(), results);
            out.template write<1>(item, results);
        }
    }
}
