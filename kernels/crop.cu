// Copies a box out of a packed image. Along x, lengths count samples.
struct box {
    int64_t size[4], strides[4];
};

// Each row of threads copies a stretch of a row, RUN samples a thread.
template <class T> __global__ void crop(const T *in, T *out, const box &piece)
{
    const int64_t width = piece.size[0], lanes = blockDim.x;
    const int64_t stretches = (width + lanes * RUN - 1) / (lanes * RUN);
    const int64_t stretch = (int64_t)blockIdx.x * blockDim.y + threadIdx.y;
    const int64_t row = stretch / stretches,
                  first = stretch % stretches * lanes * RUN + threadIdx.x;
    const int64_t slice = row / piece.size[1], volume = slice / piece.size[2];
    if (volume >= piece.size[3])
        return;
    in += first + row % piece.size[1] * piece.strides[1] +
          slice % piece.size[2] * piece.strides[2] + volume * piece.strides[3];
    out += first + row * width;
    const int step = blockDim.x, left = width - first < lanes * RUN ? width - first : lanes * RUN;
    T values[RUN];
#pragma unroll
    for (int k = 0; k < RUN; k++)
        values[k] = k * step < left ? in[k * step] : 0;
#pragma unroll
    for (int k = 0; k < RUN; k++)
        if (k * step < left)
            out[k * step] = values[k];
}
