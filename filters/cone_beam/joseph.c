/* kernels/cone_beam/joseph.h has the method. This file shares the work out among threads. */
#include "cone_beam/joseph.h"
#include "vectors.h"

#include "cone_beam/rays.h"

#include <string.h>

typedef uint64_t cell_number;
#include "kernels/cone_beam/joseph.cu.h"
#include "kernels/cone_beam/joseph.h"

enum {
    LONGEST_AXIS = 32768, /* an f32 still places a ray to 1/256 of a voxel there */
    BAND = 16,            /* rows of the detector that go together */
    COLUMNS_IN_A_BLOCK = 8,
    MOST_BLOCKS_ALONG_Y = 65535,
    PLANES_IN_A_ROUND = 16,
    THINNEST_SLAB = 16,
    MOST_SLABS = 32,
    RAYS_IN_A_BATCH = 1 << 20,
    RAYS_IN_A_LAUNCH = 1 << 25
};

typedef struct joseph {
    const vxg_view *stack, *volume, *poses, *cells;
    detector panel;
    lattice grid;
    bool adds;
    int64_t slab_thickness, first_view, end_view; /* for the adjoint on the host */
} joseph;

static lattice lattice_of(vxg_job *job, const vxg_info *volume)
{
    double rotation[3][3], best = -1;
    vxg_projection_rotation(vxg_geometry_projection(geometry_of(job), 0), rotation);
    int fastest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double along_v = 0;
        for (int row = 0; row < 3; row++)
            along_v += rotation[1][row] * volume->direction[row][axis];
        if (fabs(along_v) > best) {
            best = fabs(along_v);
            fastest = axis;
        }
    }
    lattice grid = {.order = {fastest, fastest == 0 ? 1 : 0, fastest == 2 ? 1 : 2}};
    for (int64_t i = 0, stride = 1; i < 3; i++) {
        int64_t axis = grid.order[i];
        grid.size[axis] = volume->size[axis];
        grid.spacing[axis] = volume->spacing[axis];
        grid.stride[axis] = stride;
        stride *= volume->size[axis] + 2;
    }
    return grid;
}

static bool prepare(vxg_job *job, joseph *self)
{
    if (!self->stack || !self->volume)
        return false;
    const int64_t *size = self->volume->info->size;
    if (larger(size[0], larger(size[1], size[2])) > LONGEST_AXIS) {
        vxg_fail(VXG_ERROR_UNSUPPORTED, "Joseph's method takes at most %d voxels along an axis",
                 LONGEST_AXIS);
        return false;
    }
    self->panel = detector_of(job, self->stack);
    self->grid = lattice_of(job, self->volume->info);
    self->cells = vxg_job_scratch(job, VXG_F32, (size[0] + 2) * (size[1] + 2) * (size[2] + 2));
    return self->cells && (self->poses = poses_of(job, self->stack, self->volume->info));
}

/* ---- On the host ---- */

static void fill_plane_of_cells(void *data, int64_t z, void *scratch)
{
    const joseph *self = data;
    const lattice *grid = &self->grid;
    float *row = scratch;
    for (int64_t y = 0; y < grid->size[1] + 2; y++) {
        int64_t first[VXG_AXES] = {-1, y - 1, z - 1};
        vxg_load_row(self->volume, first, grid->size[0] + 2, VXG_F32, row);
        float *cells = (float *)self->cells->write + y * grid->stride[1] + z * grid->stride[2];
        for (int64_t x = 0; x < grid->size[0] + 2; x++)
            cells[x * grid->stride[0]] = row[x];
    }
}

VXG_INLINE walk walk_of_pixel(const joseph *self, int64_t column, int64_t row, int64_t view)
{
    ray line = ray_of_pixel(&self->panel, (const pose *)self->poses->read + view, column, row);
    return walk_of(&self->grid, &line);
}

/* The rays of a tile advance together, so that they find each other's cells in the cache. */
VECTORIZED_THROUGHOUT static void project_tile(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const joseph *self = data;
    const float *cells = self->cells->read;
    const int64_t *size = self->panel.size, across = parts(size[0], BAND);
    int64_t left = task % across * BAND, view = task / across % size[2];
    int64_t top = task / across / size[2] * BAND;
    int64_t rows = smaller(BAND, size[1] - top), count = rows * smaller(BAND, size[0] - left);
    walk paths[BAND * BAND];
    float sums[BAND * BAND] = {0};
    int64_t most_planes = 0;
    for (int64_t i = 0; i < count; i++) {
        paths[i] = walk_of_pixel(self, left + i / rows, top + i % rows, view);
        most_planes = larger(most_planes, paths[i].planes);
    }
    for (int plane = 1; plane < most_planes; plane += PLANES_IN_A_ROUND)
        for (int64_t i = 0; i < count; i++)
            sums[i] = add_inner_planes(cells, &paths[i], plane, PLANES_IN_A_ROUND, sums[i]);
    float *corner = (float *)self->stack->write + (view * size[1] + top) * size[0] + left;
    for (int64_t i = 0; i < count; i++) {
        float *pixel = corner + i % rows * size[0] + i / rows;
        *pixel = finish_integral(cells, &paths[i], sums[i]) + (self->adds ? *pixel : 0);
    }
}

vxg_status joseph_project_on_host(vxg_job *job, const vxg_view *stack, const vxg_view *volume,
                                  bool adds)
{
    joseph self = {.stack = stack, .volume = volume, .adds = adds};
    if (!prepare(job, &self))
        return vxg_last_status();
    vxg_job_stage(job, 0, 0);
    vxg_job_parallel(job, self.grid.size[2] + 2, (size_t)(self.grid.size[0] + 2) * sizeof(float),
                     fill_plane_of_cells, &self);
    vxg_job_stage(job, 0, 1);
    const int64_t *size = self.panel.size;
    return vxg_job_parallel(job, parts(size[0], BAND) * parts(size[1], BAND) * size[2], 0,
                            project_tile, &self);
}

/* Gives a ray's shares to the cells from `low` up to `high` along the fastest axis. */
VXG_INLINE void spread_in_slab(const joseph *self, const walk *path, int64_t pixel, int64_t low,
                               int64_t high)
{
    bool is_main = path->axes[0] != self->grid.order[0];
    double start = is_main ? path->first_plane : (double)path->start[0];
    double slope = is_main ? path->direction : (double)path->slope[0];
    double end = start + slope * (path->planes - 1), below = (double)low - 1.5,
           above = (double)high;
    if ((start < below && end < below) || (start > above + 0.5 && end > above + 0.5))
        return;
    int first = 0, last = path->planes - 1;
    if (fabs(end - start) > 1) {
        double one = (below - start) / slope, other = (above + 0.5 - start) / slope;
        first = (int)fmax(first, fmin(one, other));
        last = (int)fmin(last, fmax(one, other));
    }
    float value, *cells = self->cells->write;
    vxg_load(self->stack, pixel, 1, VXG_F32, &value);
    for (int plane = first; value != 0 && plane <= last; plane++) {
        shares given = shares_at(path, plane, value);
        /* The same rounding as in crossing_at. */
        float place = fmaf((float)plane, path->slope[0], path->start[0]) + 8388607.5F;
        int64_t level =
            is_main ? path->first_plane + plane * path->direction : (int64_t)(place - 8388608.0F);
        for (int i = 0; i < 4; i++) {
            int64_t own = level + (i % 2 && !is_main);
            if (own >= low && own < high)
                cells[given.cell[i]] += given.value[i];
        }
    }
}

/* Each task owns a slab of cells and follows every ray, so the order of the sums is fixed. */
VECTORIZED_THROUGHOUT static void spread_slab(void *data, int64_t slab, void *scratch)
{
    (void)scratch;
    const joseph *self = data;
    const int64_t *size = self->panel.size, low = slab * self->slab_thickness;
    for (int64_t view = self->first_view; view < self->end_view; view++) {
        for (int64_t column = 0; column < size[0]; column++) {
            for (int64_t row = 0; row < size[1]; row++) {
                walk path = walk_of_pixel(self, column, row, view);
                if (path.planes > 0)
                    spread_in_slab(self, &path, (view * size[1] + row) * size[0] + column, low,
                                   low + self->slab_thickness);
            }
        }
    }
}

static void gather_plane_of_cells(void *data, int64_t z, void *scratch)
{
    (void)scratch;
    const joseph *self = data;
    const int64_t *first = self->volume->region.index, *size = self->volume->region.size;
    float *voxel = (float *)self->volume->write + z * size[1] * size[0];
    for (int64_t y = 0; y < size[1]; y++) {
        for (int64_t x = 0; x < size[0]; x++, voxel++) {
            int64_t index[3] = {first[0] + x, first[1] + y, first[2] + z};
            *voxel =
                (self->adds ? *voxel : 0) + sum_of_cells(&self->grid, self->cells->read, index);
        }
    }
}

vxg_status joseph_back_project_on_host(vxg_job *job, const vxg_view *stack, const vxg_view *volume,
                                       bool adds)
{
    joseph self = {.stack = stack, .volume = volume, .adds = adds};
    if (!prepare(job, &self))
        return vxg_last_status();
    memset(self.cells->write, 0, (size_t)self.cells->samples * sizeof(float));
    int64_t levels = self.grid.size[self.grid.order[0]] + 2, views = self.panel.size[2];
    self.slab_thickness = larger(THINNEST_SLAB, parts(levels, MOST_SLABS));
    /* In batches, since only the end of a task heeds a cancellation. */
    int64_t batch = parts(RAYS_IN_A_BATCH, self.panel.size[0] * self.panel.size[1]);
    for (; self.first_view < views; self.first_view = self.end_view) {
        self.end_view = smaller(self.first_view + batch, views);
        vxg_job_stage(job, (double)self.first_view / (double)views,
                      (double)self.end_view / (double)views);
        vxg_job_parallel(job, parts(levels, self.slab_thickness), 0, spread_slab, &self);
    }
    return vxg_job_parallel(job, volume->region.size[2], 0, gather_plane_of_cells, &self);
}

/* ---- On the device ---- */

static vxg_kernel *begin(vxg_job *job, const joseph *self, const char *name)
{
    vxg_kernel *kernel = vxg_job_kernel(job, joseph_cu, name);
    vxg_define_type(kernel, "cell_number", self->cells->samples > UINT32_MAX ? VXG_U64 : VXG_U32);
    return kernel;
}

static vxg_status launch_over_box(vxg_kernel *kernel, const lattice *grid, const int64_t *size,
                                  int64_t margin)
{
    const int threads[3] = {8, 32, 1};
    int64_t blocks[3];
    for (int i = 0; i < 3; i++)
        blocks[i] = parts(size[grid->order[i]] + margin, threads[i]);
    return vxg_launch(kernel, blocks, threads, 0);
}

/* In batches of views, since a card that drives a screen ends a kernel that runs for seconds. */
static vxg_status follow_rays(vxg_job *job, const joseph *self, bool is_forward)
{
    const int64_t *size = self->panel.size, batch = parts(RAYS_IN_A_LAUNCH, size[0] * size[1]);
    for (int64_t first = 0; first < size[2]; first += batch) {
        vxg_job_progress(job, (double)first / (double)size[2]);
        vxg_kernel *kernel = begin(job, self, is_forward ? "project" : "spread");
        if (is_forward) {
            vxg_pass_view(kernel, self->stack);
            vxg_pass_integer(kernel, self->adds);
        } else {
            vxg_pass_input(kernel, self->stack);
        }
        vxg_pass_view(kernel, self->cells);
        vxg_pass_view(kernel, self->poses);
        vxg_pass_struct(kernel, &self->panel, sizeof self->panel);
        vxg_pass_struct(kernel, &self->grid, sizeof self->grid);
        vxg_pass_integer(kernel, first);
        int64_t bands = parts(size[1], BAND), layers = parts(bands, MOST_BLOCKS_ALONG_Y);
        int64_t blocks[3] = {parts(size[0], COLUMNS_IN_A_BLOCK) * smaller(batch, size[2] - first),
                             parts(bands, layers), layers};
        vxg_launch(kernel, blocks, (int[3]){BAND, COLUMNS_IN_A_BLOCK}, 0);
    }
    return vxg_job_status(job);
}

vxg_status joseph_project_on_device(vxg_job *job, const vxg_view *stack, const vxg_view *volume,
                                    bool adds)
{
    joseph self = {.stack = stack, .volume = volume, .adds = adds};
    if (!prepare(job, &self))
        return vxg_last_status();
    vxg_kernel *kernel = begin(job, &self, "fill_cells");
    vxg_pass_input(kernel, volume);
    vxg_pass_view(kernel, self.cells);
    vxg_pass_struct(kernel, &self.grid, sizeof self.grid);
    launch_over_box(kernel, &self.grid, self.grid.size, 2);
    return follow_rays(job, &self, true);
}

vxg_status joseph_back_project_on_device(vxg_job *job, const vxg_view *stack,
                                         const vxg_view *volume, bool adds)
{
    joseph self = {.stack = stack, .volume = volume, .adds = adds};
    if (!prepare(job, &self))
        return vxg_last_status();
    vxg_kernel *kernel = begin(job, &self, "clear_cells");
    vxg_pass_view(kernel, self.cells);
    vxg_pass_integer(kernel, self.cells->samples);
    vxg_launch_over(kernel, self.cells->samples);
    follow_rays(job, &self, false);

    kernel = begin(job, &self, "gather_cells");
    vxg_pass_view(kernel, self.cells);
    vxg_pass_view(kernel, volume);
    vxg_pass_struct(kernel, &self.grid, sizeof self.grid);
    vxg_pass_struct(kernel, &volume->region, sizeof volume->region);
    vxg_pass_integer(kernel, adds);
    return launch_over_box(kernel, &self.grid, volume->region.size, 0);
}
