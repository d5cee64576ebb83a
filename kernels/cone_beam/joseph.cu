#include "ray.h"

#include "joseph.h"

// For the kernels that go between voxels and cells. A warp covers a patch that is a few samples
// wide along both the cells' fastest axis and the next, one of which is the volume's fastest.
VXG_INLINE bool own_index(const lattice &grid, const int64_t size[3], int64_t index[3])
{
    const int64_t own[3] = {blockIdx.x * blockDim.x + threadIdx.x,
                            blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z};
    for (int axis = 0; axis < 3; axis++)
        index[axis] = grid.order[0] == axis ? own[0] : grid.order[1] == axis ? own[1] : own[2];
    return index[0] < size[0] && index[1] < size[1] && index[2] < size[2];
}

template <class Input>
__global__ void fill_cells(const Input &volume, float *cells, const lattice &grid)
{
    const int64_t size[3] = {grid.size[0] + 2, grid.size[1] + 2, grid.size[2] + 2};
    int64_t cell[3];
    if (own_index(grid, size, cell))
        volume.template load<1>(voxel_of_cell(&grid, cell), cells + cell[0] * grid.stride[0] +
                                                                cell[1] * grid.stride[1] +
                                                                cell[2] * grid.stride[2]);
}

__global__ void clear_cells(float *cells, int64_t count)
{
    if (vxg_thread() < count)
        cells[vxg_thread()] = 0;
}

struct region {
    int64_t index[4], size[4];
};

__global__ void gather_cells(const float *cells, float *volume, const lattice &grid,
                             const region &piece, bool adds)
{
    int64_t index[3];
    if (!own_index(grid, piece.size, index))
        return;
    float &voxel = volume[(index[2] * piece.size[1] + index[1]) * piece.size[0] + index[0]];
    for (int axis = 0; axis < 3; axis++)
        index[axis] += piece.index[axis];
    voxel = (adds ? voxel : 0) + sum_of_cells(&grid, cells, index);
}

// A warp takes parts of two columns. Blocks take one band of rows in all views before the next
// band, so that the slab of cells in use stays in the L2 cache. Gives -1 beyond the detector's
// edge.
VXG_INLINE int64_t own_pixel(const double *poses, const detector &panel, const lattice &grid,
                             int64_t first_view, walk *path)
{
    const unsigned across = (unsigned)(panel.size[0] + blockDim.y - 1) / blockDim.y;
    const int64_t view = first_view + blockIdx.x / across;
    const int64_t row = ((int64_t)blockIdx.z * gridDim.y + blockIdx.y) * blockDim.x + threadIdx.x;
    const int64_t column = blockIdx.x % across * blockDim.y + threadIdx.y;
    if (column >= panel.size[0] || row >= panel.size[1])
        return -1;
    const ray line = ray_of_pixel(&panel, (const pose *)poses + view, column, row);
    *path = walk_of(&grid, &line);
    return (view * panel.size[1] + row) * panel.size[0] + column;
}

__global__ void project(float *stack, bool adds, const float *__restrict__ cells,
                        const double *poses, const detector &panel, const lattice &grid,
                        int64_t first_view)
{
    walk path;
    const int64_t pixel = own_pixel(poses, panel, grid, first_view, &path);
    if (pixel < 0)
        return;
    const float inner = add_inner_planes(cells, &path, 1, path.planes, 0);
    stack[pixel] = finish_integral(cells, &path, inner) + (adds ? stack[pixel] : 0);
}

template <class Input>
__global__ void spread(const Input &stack, float *cells, const double *poses, const detector &panel,
                       const lattice &grid, int64_t first_view)
{
    walk path;
    const int64_t pixel = own_pixel(poses, panel, grid, first_view, &path);
    const float value = pixel < 0 ? 0 : (float)stack.load(pixel);
    for (int plane = 0; value != 0 && plane < path.planes; plane++) {
        const shares given = shares_at(&path, plane, value);
#pragma unroll
        for (int i = 0; i < 4; i++)
            atomicAdd(cells + given.cell[i], given.value[i]);
    }
}
