// Bins before and after a body has added to them.
__global__ void clear_bins(uint64_t *partials, int64_t rows, int64_t row_words, int64_t bins)
{
    if (vxg_thread() < bins)
        for (int64_t row = 0; row < rows; row++)
            partials[row * row_words + vxg_thread()] = 0;
}

template <class Output>
__global__ void store_bins(const uint64_t *partials, int64_t rows, int64_t row_words, int64_t bins,
                           double scale, const Output &out)
{
    if (vxg_thread() >= bins)
        return;
    uint64_t sum = 0;
    for (int64_t row = 0; row < rows; row++)
        sum += partials[row * row_words + vxg_thread()];
    out.store(vxg_thread(), (double)(int64_t)sum / scale);
}
