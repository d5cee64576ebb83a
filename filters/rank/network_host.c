/* A task stages the keys of a block of the image, and runs the network for each tile in it. Each
 * comparison works on a strip along x, long enough to hide the cost of interpreting it. */
#include "network.h"
#include "tiling.h"

#include <stdlib.h>
#include <string.h>

enum { STRIP = 256, ROW_BYTES = 2048, ROWS = 16, ROWS_IN_A_PICTURE = 64 };

/* Where a strip's wires are: base[is_input] + offset. */
typedef struct place {
    int64_t offset;
    bool is_input;
} place;

#define EACH_KEY _Pragma("omp simd") for (int i = 0; i < (int)(STRIP / sizeof(key)); i++)

#define DEFINE_COMPARE(BITS)                                                                       \
    VXG_VECTORIZED static void compare_##BITS(const network *plan, const place *places,            \
                                              char *const *base)                                   \
    {                                                                                              \
        typedef uint##BITS##_t key;                                                                \
        const comparison *step = plan->steps, *end = step + plan->count;                           \
        for (; step < end; step++) {                                                               \
            const key *a = strip_of(places, base, step->left);                                     \
            const key *b = strip_of(places, base, step->right);                                    \
            if (step->lower == NO_WIRE) {                                                          \
                key *high = strip_of(places, base, step->higher);                                  \
                EACH_KEY high[i] = a[i] > b[i] ? a[i] : b[i];                                      \
            } else if (step->higher == NO_WIRE) {                                                  \
                key *low = strip_of(places, base, step->lower);                                    \
                EACH_KEY low[i] = a[i] < b[i] ? a[i] : b[i];                                       \
            } else {                                                                               \
                key *low = strip_of(places, base, step->lower);                                    \
                key *high = strip_of(places, base, step->higher);                                  \
                EACH_KEY                                                                           \
                {                                                                                  \
                    key left = a[i], right = b[i];                                                 \
                    low[i] = left < right ? left : right;                                          \
                    high[i] = left > right ? left : right;                                         \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

static inline void *strip_of(const place *places, char *const *base, int wire)
{
    return base[places[wire].is_input] + places[wire].offset;
}

FOR_EACH_KEY(DEFINE_COMPARE)

typedef struct blocks {
    const rank_work *work;
    const network *plan;
    place *places;
    tiling cut;               /* which counts in the network's tiles */
    int64_t staged[VXG_AXES]; /* the size of a block's keys; bytes along x */
    size_t voxel, slot_bytes, result_bytes;
} blocks;

static void stage(const blocks *self, const int64_t *first, const int64_t *size, char *keys)
{
    const rank_window *window = &self->work->window;
    int64_t rows[VXG_AXES] = {1}, row[VXG_AXES], position[VXG_AXES];
    for (int axis = 1; axis < VXG_AXES; axis++)
        rows[axis] = parts(size[axis], self->plan->tile[axis]) * self->plan->tile[axis] +
                     window->width[axis] - 1;
    for (int64_t number = 0; number < volume(rows); number++) {
        position_of(number, rows, row);
        for (int axis = 0; axis < VXG_AXES; axis++)
            position[axis] = first[axis] + window->corner[axis] + row[axis];
        rank_load_row(self->work, position, size[0] + window->width[0] - 1,
                      keys + number_of(row, self->staged));
    }
}

/* Leaves a row of results for each output of the tile. */
static void run_tile(const blocks *self, char *keys, size_t bytes, char *slots, char *results)
{
    const network *plan = self->plan;
    for (size_t done = 0; done < bytes; done += STRIP) {
        char *base[2] = {slots, keys + done};
        FOR_KEY_SIZE(compare, self->work->key_size)(plan, self->places, base);
        for (int output = 0; output < volume(plan->tile); output++)
            memcpy(results + output * self->staged[0] + done,
                   strip_of(self->places, base, plan->results[output]), STRIP);
    }
}

static void run_block(void *data, int64_t task, void *scratch)
{
    const blocks *self = data;
    const int64_t *tile = self->plan->tile;
    char *slots = scratch, *results = slots + self->slot_bytes;
    char *keys = results + self->result_bytes;
    vxg_region block = tiling_tile(&self->cut, task);
    int64_t *first = block.index, *size = block.size;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        first[axis] *= tile[axis];
        size[axis] =
            smaller(size[axis] * tile[axis], self->work->window.output_size[axis] - first[axis]);
    }
    stage(self, first, size, keys);

    for (int64_t z = 0; z < size[2]; z += tile[2]) {
        for (int64_t y = 0; y < size[1]; y += tile[1]) {
            run_tile(self, keys + number_of((int64_t[]){0, y, z, 0}, self->staged),
                     (size_t)size[0] * self->voxel, slots, results);
            for (int64_t dz = 0; dz < smaller(tile[2], size[2] - z); dz++)
                for (int64_t dy = 0; dy < smaller(tile[1], size[1] - y); dy++)
                    rank_store_row(
                        self->work,
                        (int64_t[]){first[0], first[1] + y + dy, first[2] + z + dz, first[3]},
                        size[0], results + (dz * tile[1] + dy) * self->staged[0]);
        }
    }
}

static void choose_blocks(blocks *self)
{
    const rank_window *window = &self->work->window;
    const int64_t *size = window->output_size, *tile = self->plan->tile;
    int64_t voxel = (int64_t)self->voxel, tiles[VXG_AXES];
    int64_t wanted[VXG_AXES] = {ROW_BYTES / voxel, size[2] > 1 ? ROWS : ROWS_IN_A_PICTURE, ROWS, 1};
    for (int axis = 0; axis < VXG_AXES; axis++) {
        tiles[axis] = parts(size[axis], tile[axis]);
        wanted[axis] = parts(wanted[axis], tile[axis]);
    }
    self->cut = tiling_of(tiles, wanted);
    for (int axis = 1; axis < VXG_AXES; axis++)
        self->staged[axis] = self->cut.tile[axis] * tile[axis] + window->width[axis] - 1;
    /* Rows hold whole strips. */
    int64_t bytes =
        parts(self->cut.tile[0] * voxel, STRIP) * STRIP + (window->width[0] - 1) * voxel;
    self->staged[0] = (int64_t)row_pitch(bytes, 1);
    self->slot_bytes = (size_t)self->plan->slots * STRIP;
    self->result_bytes = (size_t)(volume(tile) * self->staged[0]);
}

vxg_status network_on_host(const rank_work *work, const network *plan)
{
    blocks self = {work, plan, .voxel = work->key_size * (size_t)work->window.components};
    choose_blocks(&self);
    self.places = malloc((size_t)(plan->inputs + plan->slots) * sizeof *self.places);
    if (!self.places)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int wire = 0; wire < plan->inputs; wire++) {
        int64_t x = wire % plan->span[0], row = network_input_offset(plan, wire, self.staged) - x;
        self.places[wire] = (place){row + x * (int64_t)self.voxel, true};
    }
    for (int slot = 0; slot < plan->slots; slot++)
        self.places[plan->inputs + slot] = (place){(int64_t)slot * STRIP, false};

    size_t scratch = self.slot_bytes + self.result_bytes + (size_t)volume(self.staged);
    vxg_status status =
        vxg_job_parallel(work->job, tiling_tasks(&self.cut), scratch, run_block, &self);
    free(self.places);
    return status;
}
