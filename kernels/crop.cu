// Copies a box out of a packed image. Along x, lengths count samples.
struct box {
    int64_t size[4], strides[4];
};

// Each row of threads copies a stretch of a row. A thread stores RUN aligned packs of PACK samples.
template <class T> __global__ void crop(const T *in, T *out, const box &piece, int64_t stretches)
{
    const int span = blockDim.x * PACK;
    const int64_t stretch = (int64_t)blockIdx.x * blockDim.y + threadIdx.y;
    const int64_t row = stretch / stretches, slice = row / piece.size[1];
    const int64_t volume = slice / piece.size[2], width = piece.size[0];
    if (volume >= piece.size[3])
        return;
    in += row % piece.size[1] * piece.strides[1] + slice % piece.size[2] * piece.strides[2] +
          volume * piece.strides[3];
    out += row * width;
    const int64_t first = stretch % stretches * span * RUN + threadIdx.x * PACK -
                          (int64_t)((uint64_t)out / sizeof(T) % PACK);
    const int lowest = first < 0 ? -first : 0,
              end = vxg_clamp<int64_t>(width - first, 0, span * RUN);
    T values[RUN][PACK];
#pragma unroll
    for (int k = 0; k < RUN; k++)
#pragma unroll
        for (int j = 0; j < PACK; j++)
            values[k][j] =
                k * span >= lowest && k * span + PACK <= end ? in[first + k * span + j] : 0;
#pragma unroll
    for (int k = 0; k < RUN; k++)
        if (k * span >= lowest && k * span + PACK <= end)
            vxg_write<PACK, true>(out + first + k * span, values[k]);

    // The packs that the row's ends cut.
    for (int j = lowest; lowest > 0 && j < PACK && j < end; j++)
        out[first + j] = in[first + j];
    for (int j = max(end - end % span, lowest); end % span < PACK && j < end; j++)
        out[first + j] = in[first + j];
}
