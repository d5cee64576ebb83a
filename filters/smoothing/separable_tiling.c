#include "separable_tiling.h"

enum { PACKET = 4, WARP = 32, MULTIPROCESSORS = 132, FEWEST_BLOCKS = 256, MOST_LAYERS = 64 };

static bool has_small_ring(const vxg_stencil *stencil)
{
    const int64_t *halo = stencil->radius;
    return larger(halo[0], larger(halo[1], halo[2])) <= 1 && vxg_type_size(stencil->type) <= 4;
}

/* Measured on Hopper. Wide tiles suit the memory. With a large radius, the sums along z take most
 * of the registers, and a tall tile filters the fewest rows twice. */
static tile_shape shape_for(const separable_pass *pass, vxg_type real, const vxg_stencil *stencil)
{
    int64_t widest = larger(pass->radius[1], pass->radius[2]);
    if (stencil && real == VXG_F32 && widest <= 3 && has_small_ring(stencil))
        return (tile_shape){64, 32, 2, 5, 12, .side_by_side = 2, .fetches_early = true};
    if (stencil)
        return (tile_shape){32, 32, 1, 5, 8, .side_by_side = real == VXG_F32 ? 2 : 1};
    if (real == VXG_F64)
        return (tile_shape){64, 16, 4, 1, 4, .blocks = 512};
    if (widest <= 3)
        return (tile_shape){128,
                            16,
                            4,
                            2,
                            8,
                            .side_by_side = 2,
                            .blocks = 1024,
                            .prefetched = 3,
                            .fetches_early = true};
    if (widest <= 6)
        return (tile_shape){
            64, 32, 2, 4, 8, .side_by_side = 1, .prefetched = 3, .fetches_early = true};
    return (tile_shape){32, 64, 1, 4, 8, .side_by_side = 1, .fetches_early = true};
}

static int64_t rounded_up(int64_t count, int64_t unit)
{
    return parts(count, unit) * unit;
}

/* Rows that are an odd number of packets apart start in different banks. */
static int64_t odd_pitch(int64_t samples)
{
    return (parts(samples, PACKET) | 1) * PACKET;
}

/* Each block starts with `lead` slices that give no output, and the last wave may be part empty. */
static int64_t slices_in_a_block(const tile_shape *tile, int64_t tiles, int64_t depth, int64_t lead)
{
    if (tile->blocks > 0) {
        int64_t layers = clamped(depth / larger(10 * lead, 1), parts(FEWEST_BLOCKS, tiles),
                                 parts(tile->blocks, tiles));
        return larger(parts(depth, layers), 2 * lead);
    }
    int64_t best = depth, least = INT64_MAX;
    for (int64_t layers = 1; layers <= smaller(depth, MOST_LAYERS); layers++) {
        int64_t slices = parts(depth, layers), wave = (int64_t)MULTIPROCESSORS * tile->side_by_side;
        int64_t steps = parts(tiles * layers, wave) * (slices + lead + 1);
        best = steps < least ? slices : best;
        least = smaller(steps, least);
    }
    return best;
}

static void lay_out(tiling *self, const separable_pass *pass, vxg_type real, vxg_type in_ring)
{
    const tile_shape *tile = &self->tile;
    const int64_t *radius = pass->radius, *halo = self->halo;
    int64_t outset = rounded_up(halo[0], tile->columns);
    int64_t margin = rounded_up(halo[0] + radius[0] * pass->components, PACKET);
    int64_t wide = tile->width + 2 * outset, tall = tile->height + 2 * halo[1];
    int64_t rows = rounded_up(tall, tile->rows);
    self->threads = rounded_up(wide / tile->columns * (rows / tile->rows), WARP);
    self->input_pitch = odd_pitch(tile->width + 2 * margin);
    /* The runs of unused columns read a little before and after the input. */
    self->rows_start = self->input_pitch * (tall + 2 * radius[1]) + tile->run + 2 * (int64_t)PACKET;
    self->rows_pitch = odd_pitch(rounded_up(wide, tile->run));
    self->ring_start = self->rows_start + self->rows_pitch * (rows + 2 * radius[1]);
    self->shared_bytes = (size_t)self->ring_start * vxg_type_size(real);
    if (in_ring == VXG_ANY_TYPE)
        return;
    self->ring_pitch = tile->width + 2 * rounded_up(outset, PACKET);
    self->ring_slice = self->ring_pitch * rows;
    self->shared_bytes += (size_t)(self->ring_slice * (2 * halo[2] + 1)) * vxg_type_size(in_ring);
}

tiling tiling_for(const separable_pass *pass, vxg_type real, const vxg_stencil *stencil,
                  const vxg_region *filtered)
{
    tiling self = {.tile = shape_for(pass, real, stencil)};
    tile_shape *tile = &self.tile;
    int64_t *size = self.results.size;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        size[axis] = stencil ? stencil->region.size[axis] : pass->output_size[axis];
        if (stencil) {
            self.results.index[axis] = stencil->region.index[axis];
            self.results.shift[axis] = stencil->region.index[axis] - filtered->index[axis];
            self.halo[axis] = stencil->radius[axis];
        }
    }
    int64_t width = size[0] * pass->components;
    if (!stencil && width % tile->columns != 0) {
        tile->rows *= tile->columns;
        tile->columns = 1;
    }
    lay_out(&self, pass, real, stencil ? stencil->type : VXG_ANY_TYPE);
    int64_t tiles = parts(width, tile->width) * parts(size[1], tile->height) * size[3];
    self.results.slices_in_a_block =
        slices_in_a_block(tile, tiles, size[2], 2 * (pass->radius[2] + self.halo[2]));
    self.blocks = tiles * parts(size[2], self.results.slices_in_a_block);
    return self;
}

void tiling_define(const tiling *self, const separable_pass *pass, vxg_kernel *kernel)
{
    const tile_shape *tile = &self->tile;
    int64_t shift = pass->shift[0] + self->results.shift[0];
    bool loads_packets = pass->components == 1 && (pass->input_size[0] | shift) % PACKET == 0;
    int64_t width = self->results.size[0] % PACKET == 0 ? PACKET : 1;
    vxg_define(kernel, "HALO_X", self->halo[0]);
    vxg_define(kernel, "HALO_Y", self->halo[1]);
    vxg_define(kernel, "HALO_Z", self->halo[2]);
    vxg_define(kernel, "TILE_X", tile->width);
    vxg_define(kernel, "TILE_Y", tile->height);
    vxg_define(kernel, "COLUMNS", tile->columns);
    vxg_define(kernel, "ROWS", tile->rows);
    vxg_define(kernel, "RUN", tile->run);
    vxg_define(kernel, "PREFETCHED", tile->prefetched);
    vxg_define(kernel, "FETCHES_EARLY", tile->fetches_early);
    vxg_define(kernel, "VXG_MIN_BLOCKS", tile->side_by_side);
    vxg_define(kernel, "THREADS", self->threads);
    vxg_define(kernel, "PACKET", loads_packets ? PACKET : 1);
    vxg_define(kernel, "INPUT_START", PACKET);
    vxg_define(kernel, "INPUT_PITCH", self->input_pitch);
    vxg_define(kernel, "ROWS_START", self->rows_start);
    vxg_define(kernel, "ROWS_PITCH", self->rows_pitch);
    vxg_define(kernel, "RING_SLICE", self->ring_slice);
    if (self->ring_slice == 0)
        return;
    vxg_define(kernel, "RING_START", self->ring_start);
    vxg_define(kernel, "RING_PITCH", self->ring_pitch);
    vxg_define(kernel, "WIDTH", width);
    vxg_define(kernel, "DEPTH", PACKET / width);
}
