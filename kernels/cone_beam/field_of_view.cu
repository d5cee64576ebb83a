#include "field_of_view.h"

__global__ void find_seen(int64_t *seen, const double *bounds, const sight &piece)
{
    if (vxg_thread() < piece.size[1] * piece.size[2])
        seen_in_row(&piece, bounds, vxg_thread(), seen + 2 * vxg_thread());
}

// `values` are for the voxels outside and inside.
template <class T>
__global__ void fill(T *voxels, int64_t count, int64_t width, const int64_t *seen, const T *values,
                     bool is_mask)
{
    if (vxg_thread() >= count)
        return;
    const int64_t row = vxg_thread() / width, x = vxg_thread() % width;
    const bool is_inside = x >= seen[2 * row] && x < seen[2 * row + 1];
    if (!is_inside || is_mask)
        voxels[vxg_thread()] = values[is_inside];
}
