// A thread takes ROWS voxels that lie above each other, and so share many neighbours.
#define TYPED(name) name
#define FOR_EACH_AXIS(axis, count) _Pragma("unroll") for (int axis = 0; axis < (count); axis++)
#include "canny.h"

struct extent {
    int64_t size[4];
};

template <class Visit> VXG_INLINE void visit_voxels(const extent &image, Visit visit)
{
    const int64_t width = image.size[0], height = image.size[1];
    const coordinate bands = (height + ROWS - 1) / ROWS;
    const coordinate band = (coordinate)vxg_thread() / (coordinate)width, slice = band / bands;
    const coordinate index[4] = {(coordinate)(vxg_thread() - band * width), band % bands * ROWS,
                                 slice % (coordinate)image.size[2],
                                 slice / (coordinate)image.size[2]};
    if (index[3] >= image.size[3])
        return;
    neighbours to;
    coordinate stride = 1;
    FOR_EACH_AXIS (axis, AXES) {
        to.ahead[axis] = index[axis] + 1 < image.size[axis] ? stride : 0;
        to.back[axis] = index[axis] > 0 ? -stride : 0;
        stride *= (coordinate)image.size[axis];
    }
    int64_t voxel = (slice * height + index[1]) * width + index[0];
    if (index[1] > 0 && index[1] + ROWS < height) {
        to.ahead[1] = width, to.back[1] = -width;
#pragma unroll
        for (int row = 0; row < ROWS; row++)
            visit(voxel + row * width, to);
        return;
    }
    for (int64_t y = index[1]; y < index[1] + ROWS && y < height; y++, voxel += width) {
        to.ahead[1] = y + 1 < height ? width : 0;
        to.back[1] = y > 0 ? -width : 0;
        visit(voxel, to);
    }
}

__global__ void differentiate(const extent &image, const real *__restrict__ smooth,
                              real *__restrict__ second)
{
    visit_voxels(image, [&](int64_t voxel, const neighbours &to) {
        second[voxel] = second_derivative(smooth + voxel, to, AXES);
    });
}

__global__ void grade_edges(const extent &image, const real *__restrict__ smooth,
                            const real *__restrict__ second, uint8_t *__restrict__ grades,
                            real lower, real upper)
{
    visit_voxels(image, [&](int64_t voxel, const neighbours &to) {
        grades[voxel] = edge_grade(smooth + voxel, second + voxel, to, AXES, lower, upper);
    });
}
