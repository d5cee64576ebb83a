/* Both processors find the median's key bit by bit, from the top, by counting. As in `median`, NaN
 * ranks above infinity. */
#include "projection.h"
#include "rank/rank.h"
#include "vectors.h"

#include "kernels/grid/median_projection.cu.h"

#include <string.h>

/* ---- On the host, a task takes a tile with a row for each position along the lines ---- */

enum { VECTOR_BYTES = 64, TILE_BYTES = 512, PITCH = TILE_BYTES + VECTOR_BYTES, SPAN = 255 };

/* Counts are as narrow as the keys, for as many rows as a byte can count. */
#define DEFINE_SELECTION(BITS)                                                                     \
    VXG_VECTORIZED static void select_##BITS(void *medians, const char *tile, int64_t length)      \
    {                                                                                              \
        typedef uint##BITS##_t key;                                                                \
        enum { LANES = VECTOR_BYTES / sizeof(key) };                                               \
        key found[LANES] = {0};                                                                    \
        for (key bit = (key)1 << ((BITS)-1); bit; bit >>= 1) {                                     \
            int64_t below[LANES] = {0};                                                            \
            for (int64_t first = 0; first < length; first += SPAN) {                               \
                key counts[LANES] = {0};                                                           \
                for (int64_t row = first; row < smaller(first + SPAN, length); row++)              \
                    EACH_LANE counts[i] +=                                                         \
                        ((const key *)(tile + row * PITCH))[i] < (key)(found[i] | bit);            \
                EACH_LANE below[i] += (int64_t)counts[i];                                          \
            }                                                                                      \
            EACH_LANE found[i] |= below[i] <= length / 2 ? bit : 0;                                \
        }                                                                                          \
        memcpy(medians, found, sizeof found);                                                      \
    }
#define EACH_LANE _Pragma("omp simd") for (int i = 0; i < LANES; i++)
FOR_EACH_KEY(DEFINE_SELECTION)

typedef struct selecting {
    rank_work keys;
    lines all;
    int64_t tiles_in_a_run, lines_in_a_tile;
} selecting;

static void load_keys(const selecting *self, int64_t offset, int64_t count, char *keys)
{
    vxg_load(self->keys.in, offset, count, self->keys.in->type, keys);
    rank_to_keys(&self->keys, keys, count);
}

/* A tile has lines of one run of `inner`, or else whole runs, which are then turned. */
static void select_tile(void *data, int64_t task, void *scratch)
{
    const selecting *self = data;
    const int64_t inner = self->all.inner, length = self->all.length,
                  size = (int64_t)self->keys.key_size;
    int64_t start = task % self->tiles_in_a_run * self->lines_in_a_tile, count = 0;
    char *medians = scratch, *tile = medians + PITCH, *runs = tile + length * PITCH;
    if (inner >= self->lines_in_a_tile) {
        int64_t run = task / self->tiles_in_a_run;
        count = smaller(self->lines_in_a_tile, inner - start);
        for (int64_t row = 0; row < length; row++)
            load_keys(self, (run * length + row) * inner + start, count, tile + row * PITCH);
        start += run * inner;
    } else {
        count = smaller(self->lines_in_a_tile, inner * self->all.outer - start);
        load_keys(self, start * length, count * length, runs);
        transpose(tile, PITCH, runs, length * inner * size, count / inner, length, inner * size);
    }
    for (int64_t row = 0; count * size % VECTOR_BYTES && row < length; row++)
        memset(tile + row * PITCH + count * size, 0, VECTOR_BYTES);
    for (int64_t done = 0; done < count * size; done += VECTOR_BYTES)
        FOR_KEY_SIZE(select, size)(medians + done, tile + done, length);
    rank_to_values(&self->keys, medians, count);
    vxg_store(self->keys.out, start, count, self->keys.in->type, medians);
}

static vxg_status select_on_host(vxg_job *job)
{
    selecting self;
    if (rank_begin(&self.keys, job, false, (int64_t[VXG_AXES]){0}) != VXG_OK)
        return vxg_job_status(job);
    lines all = self.all = projected_lines(job, self.keys.in);
    int64_t room = TILE_BYTES / (int64_t)self.keys.key_size;
    bool joins_runs = 2 * all.inner <= room;
    self.lines_in_a_tile = joins_runs ? room / all.inner * all.inner : smaller(room, all.inner);
    self.tiles_in_a_run = parts(all.inner * (joins_runs ? all.outer : 1), self.lines_in_a_tile);
    return vxg_job_parallel(job, self.tiles_in_a_run * (joins_runs ? 1 : all.outer),
                            (size_t)(all.length * (1 + joins_runs) + 1) * PITCH, select_tile,
                            &self);
}

/* ---- On the device ---- */

enum { KEYS_IN_A_THREAD = 32, WARP = 32, FEWEST_THREADS = 128, MOST_THREADS = 1024 };

/* In small blocks, some load while others count. */
static int64_t threads_across(const lines *all, int64_t shares)
{
    if (shares == 1)
        return FEWEST_THREADS;
    int64_t wanted = clamped(FEWEST_THREADS / shares, all->inner == 1 ? 8 : 16, WARP);
    return smaller(wanted, MOST_THREADS / shares);
}

static vxg_status select_on_device(vxg_job *job)
{
    rank_work keys;
    if (rank_begin(&keys, job, true, (int64_t[VXG_AXES]){0}) != VXG_OK)
        return vxg_job_status(job);
    lines all = projected_lines(job, keys.in);
    int64_t shares = parts(all.length, KEYS_IN_A_THREAD);
    bool fits = shares <= MOST_THREADS;
    int64_t in_a_word = larger(4 / (int64_t)keys.key_size, 1);
    int64_t together = fits && all.inner % in_a_word == 0 ? in_a_word : 1;
    int64_t across = fits ? threads_across(&all, shares) : 4;
    vxg_kernel *kernel = rank_kernel(&keys, median_projection_cu,
                                     fits ? "select_in_planes" : "select_by_reading", 0);
    vxg_define(kernel, "WIDTH", all.inner == 1 ? samples_in_a_load(keys.in, all.length) : 1);
    vxg_define(kernel, "LINES", together);
    vxg_pass_input(kernel, keys.in);
    vxg_pass_output(kernel, keys.out);
    vxg_pass_struct(kernel, &all, sizeof all);
    vxg_pass_struct(kernel, &keys.window, sizeof keys.window);
    return vxg_launch(kernel, (int64_t[3]){parts(keys.out->samples / together, across)},
                      (int[3]){(int)across, (int)(fits ? shares : MOST_THREADS / across)}, 0);
}

static vxg_status generate_output_information(vxg_job *job)
{
    return describe_projection(job, 0);
}

const vxg_filter_type median_projection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "median_projection",
    .help = "The median along an axis. Of two middle values it is the higher.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS(PROJECTION_DIMENSION),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = block_reduction_request,
    .generate_data = select_on_host,
    .gpu_generate_data = select_on_device,
    .state_size = sizeof(block_reduction),
};
