// Copies a box out of a packed image. Along x, lengths count samples.
struct box {
    int64_t size[4], strides[4];
};

template <class T> __global__ void crop(const T *in, T *out, int64_t count, const box &piece)
{
    const int64_t sample = vxg_thread();
    if (sample >= count)
        return;
    int64_t rest = sample, offset = 0;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        offset += rest % piece.size[axis] * piece.strides[axis];
        rest /= piece.size[axis];
    }
    out[sample] = in[offset + rest * piece.strides[3]];
}
