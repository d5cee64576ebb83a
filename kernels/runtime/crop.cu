// Copies a box out of a packed image. Along x, lengths count samples.
#include "../common/row_copy.cuh"

struct box {
    int64_t size[4], strides[4];
};

__global__ void crop(const unit *in, unit *out, const box &piece, coordinate chunks)
{
    const coordinate chunk = (coordinate)blockIdx.x * blockDim.y + threadIdx.y;
    const coordinate row = chunk / chunks, slice = row / (coordinate)piece.size[1];
    const coordinate volume = slice / (coordinate)piece.size[2], width = piece.size[0];
    if (volume >= piece.size[3])
        return;
    in += row % (coordinate)piece.size[1] * piece.strides[1] +
          slice % (coordinate)piece.size[2] * piece.strides[2] + volume * piece.strides[3];
    out += row * width;
    const int margin = overreach(in + first_aligned(out));
    copy_chunk(
        out, width, chunk % chunks, chunk % chunks == chunks - 1, margin, width - margin,
        [&](coordinate x, unit *pack) { read_pack(in + x, pack); },
        [&](coordinate x) { return in[x]; });
}
