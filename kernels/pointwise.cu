// Runs a program on each item. A thread takes WIDTH of them, which makes its accesses wide.
template <int N, class Output> VXG_INLINE void compute_items(const Output &out, int64_t first)
{
    typename Output::result_type results[N * Output::result_components];
    out.program.template compute<N>(first, vxg_nothing_given(), results);
    out.template write<N>(first, results);
}

template <class Output> __global__ void pointwise(const Output &out, int64_t count)
{
    const int64_t first = vxg_thread() * WIDTH;
    if (first + WIDTH <= count) {
        compute_items<WIDTH>(out, first);
    } else if constexpr (WIDTH > 1) {
#pragma unroll 1
        for (int64_t item = first; item < count; item++)
            compute_items<1>(out, item);
    }
}
