#include "label_overlay.h"

template <int N, class Image, class Labels, class Output>
VXG_INLINE void tint_voxels(const Image &image, const Labels &labels, const Output &out,
                            const double *tints, const overlay &how, int64_t first)
{
    double greys[N], colours[3 * N];
    uint64_t numbers[N];
    image.template load<N>(first, greys);
    labels.template load<N>(first, numbers);
#pragma unroll
    for (int i = 0; i < N; i++)
        tint_voxel(&how, tints, greys[i], numbers[i], colours + 3 * i);
    out.template store<3 * N>(3 * first, colours);
}

template <class Image, class Labels, class Output>
__global__ void overlay_labels(const Image &image, const Labels &labels, const Output &out,
                               const double *tints, const overlay &how, int64_t count)
{
    const int64_t first = vxg_thread() * VOXELS;
    if (first + VOXELS <= count)
        tint_voxels<VOXELS>(image, labels, out, tints, how, first);
    else
        for (int64_t voxel = first; voxel < count; voxel++)
            tint_voxels<1>(image, labels, out, tints, how, voxel);
}
