#include "io/zarr/boxes.h"

#include "core/convert.h"
#include "core/region.h"

chunking chunking_of(const vxg_info *info)
{
    chunking grid = {.last = info->dimension - 1, .sample_bytes = vxg_type_size(info->type)};
    for (int axis = 0; axis < BOX_AXES; axis++) {
        grid.size[axis] = axis == COMPONENTS ? info->components : info->size[axis];
        grid.chunk[axis] = 1;
    }
    return grid;
}

/* The product over all axes but the last. */
static int64_t across(const chunking *grid, const int64_t *sizes, const int64_t *divisors)
{
    int64_t product = 1;
    for (int axis = 0; axis < BOX_AXES; axis++)
        if (axis != grid->last)
            product *= divisors ? divide_up(sizes[axis], divisors[axis]) : sizes[axis];
    return product;
}

int64_t layer_chunks(const chunking *grid)
{
    return across(grid, grid->size, grid->chunk);
}

slab slab_in_layers(const chunking *grid, slab whole, int64_t first, int64_t end)
{
    int64_t depth = grid->chunk[grid->last];
    slab part = {max_i64(whole.first, first * depth), min_i64(whole.end, end * depth), NULL};
    int64_t slice_bytes = across(grid, grid->size, NULL) * (int64_t)grid->sample_bytes;
    part.voxels = whole.voxels + (part.first - whole.first) * slice_bytes;
    return part;
}

int64_t slab_chunks(const chunking *grid, slab part)
{
    int64_t depth = grid->chunk[grid->last];
    return (divide_up(part.end, depth) - part.first / depth) * layer_chunks(grid);
}

/* Components change slowly, so that threads do not write into the same cache lines. */
chunk_box slab_box(const chunking *grid, slab part, int64_t number)
{
    chunk_box box = {0};
    int last = grid->last;
    for (int axis = 0; axis < BOX_AXES; axis++) {
        int64_t chunks = axis == last ? 1 : divide_up(grid->size[axis], grid->chunk[axis]);
        box.index[axis] = number % chunks;
        number /= chunks;
    }
    box.index[last] = part.first / grid->chunk[last] + number;
    for (int axis = 0; axis < BOX_AXES; axis++) {
        int64_t start = box.index[axis] * grid->chunk[axis];
        int64_t end = axis == last ? part.end : grid->size[axis];
        box.start[axis] = axis == last ? max_i64(start, part.first) : start;
        box.size[axis] = min_i64(start + grid->chunk[axis], end) - box.start[axis];
    }
    box.skipped_slices = box.start[last] % grid->chunk[last];
    return box;
}

box_memory slab_memory(const chunking *grid, slab part, const chunk_box *box)
{
    box_memory memory = {.step[COMPONENTS] = 1};
    int64_t offset = box->start[COMPONENTS], step = grid->size[COMPONENTS];
    for (int axis = 0; axis < VXG_AXES; step *= grid->size[axis++]) {
        memory.step[axis] = step;
        offset += step * (box->start[axis] - (axis == grid->last ? part.first : 0));
    }
    memory.start = part.voxels + (size_t)offset * grid->sample_bytes;
    return memory;
}

box_memory packed_memory(const chunking *grid, const int64_t size[BOX_AXES], void *start,
                         int64_t *slice_bytes)
{
    box_memory memory = {.start = start};
    int64_t step = 1;
    for (int axis = 0; axis < BOX_AXES; axis++) {
        memory.step[axis] = step;
        step *= axis == grid->last ? 1 : size[axis];
    }
    memory.step[grid->last] = step;
    *slice_bytes = step * (int64_t)grid->sample_bytes;
    return memory;
}

static char *row_in(const chunking *grid, const box_memory *memory, int64_t y, int64_t z, int64_t t,
                    int64_t component)
{
    const int64_t *step = memory->step;
    return memory->start +
           (y * step[1] + z * step[2] + t * step[3] + component * step[COMPONENTS]) *
               (int64_t)grid->sample_bytes;
}

void box_copy(const chunking *grid, const int64_t size[BOX_AXES], box_memory to, box_memory from)
{
    for (int64_t t = 0; t < size[3]; t++)
        for (int64_t z = 0; z < size[2]; z++)
            for (int64_t y = 0; y < size[1]; y++)
                for (int64_t c = 0; c < size[COMPONENTS]; c++)
                    copy_samples(grid->sample_bytes, row_in(grid, &to, y, z, t, c), to.step[0],
                                 row_in(grid, &from, y, z, t, c), from.step[0], size[0]);
}
