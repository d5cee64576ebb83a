#include "census.h"
#include "pixel_values.h"
#include "rank.h"
#include "tiling.h"

#include "kernels/rank/census.cu.h"
#include "kernels/rank/census_rule.h"

#include <string.h>

enum { ABOVE_ALL_COUNTS = 28 };

typedef struct counting {
    rank_work work;
    census_rule rule;
    int axes, radius_z, births;
    bool counts_a_value, has_deaths, keeps_rest;
    tiling tiles;
} counting;

/* ---- On the host, a tile's plane is one long row, margins and all ---- */

enum { LONGEST_ROW = 1024, BYTES_IN_A_PLANE = 8192, DEEPEST_TILE = 64 };
enum { BYTE_PLANES = 5, SAMPLE_PLANES = 4 };

#define EACH_SAMPLE _Pragma("omp simd") for (int64_t i = 0; i < count; i++)
#define DEFINE_LOOPS(BITS)                                                                         \
    VXG_VECTORIZED static void mark_##BITS(uint8_t *marks, const void *plane, int64_t count,       \
                                           uint64_t counted)                                       \
    {                                                                                              \
        EACH_SAMPLE marks[i] = ((const uint##BITS##_t *)plane)[i] == (uint##BITS##_t)counted;      \
    }                                                                                              \
    VXG_VECTORIZED static void keep_alike_##BITS(uint8_t *marks, const void *own,                  \
                                                 const void *other, int64_t count)                 \
    {                                                                                              \
        EACH_SAMPLE marks[i] &=                                                                    \
            ((const uint##BITS##_t *)own)[i] == ((const uint##BITS##_t *)other)[i];                \
    }                                                                                              \
    VXG_VECTORIZED static void decide_##BITS(void *results, const void *plane,                     \
                                             const uint8_t *counts, int64_t count,                 \
                                             const counting *self)                                 \
    {                                                                                              \
        typedef uint##BITS##_t key;                                                                \
        const census_rule rule = self->rule;                                                       \
        const key kept = self->keeps_rest ? (key)-1 : 0,                                           \
                  asked = self->births == CENSUS_ALL ? 0 : (key)-1;                                \
        const key born_as = (key)rule.born_as, dead = (key)rule.dead;                              \
        const key *samples = plane;                                                                \
        EACH_SAMPLE                                                                                \
        {                                                                                          \
            const key own = samples[i], rest = (own & kept) | (key)rule.rest;                      \
            const key left =                                                                       \
                (own == (key)rule.dying) & (counts[i] < (uint8_t)rule.survival) ? dead : rest;     \
            ((key *)results)[i] =                                                                  \
                ((key)(own & asked) == (key)rule.born_from) & (counts[i] >= (uint8_t)rule.birth)   \
                    ? born_as                                                                      \
                    : left;                                                                        \
        }                                                                                          \
    }
FOR_EACH_KEY(DEFINE_LOOPS)

/* Sums over y and z: `middles` for a voxel's own column, and `sides` for those beside it. */
VXG_VECTORIZED static void add_columns(uint8_t *middles, uint8_t *sides, const uint8_t *back,
                                       const uint8_t *own, const uint8_t *ahead, int64_t count,
                                       int64_t pitch, int axes)
{
    const uint8_t two = axes >= 2 ? UINT8_MAX : 0, three = axes >= 3 ? UINT8_MAX : 0;
    EACH_SAMPLE
    {
        const int64_t y = i + pitch, after = y + pitch;
        const uint8_t faces = (uint8_t)(own[i] + own[after] + back[y] + ahead[y]);
        const uint8_t edges = (uint8_t)(back[i] + back[after] + ahead[i] + ahead[after]);
        middles[i] = (uint8_t)(own[y] + faces + (edges & two));
        sides[i] = (uint8_t)(own[y] + (faces & two) + (edges & three));
    }
}

VXG_VECTORIZED static void add_sides(uint8_t *middles, const uint8_t *sides, int64_t count)
{
    EACH_SAMPLE middles[i] += (uint8_t)(sides[i] + sides[i + 2]);
}

/* A task's scratch. The planes behind, at and ahead of the outputs have a margin of one voxel. */
typedef struct planes {
    uint8_t *samples[3], *marks[3], *results, *counts, *sides;
    int64_t pitch, length; /* of a row, and from the first output to the last */
} planes;

static void count_value(const counting *self, const planes *at)
{
    add_columns(at->counts - 1, at->sides, at->marks[0], at->marks[1], at->marks[2], at->length + 2,
                at->pitch, self->axes);
    add_sides(at->counts, at->sides, at->length);
}

static void find_alike(const counting *self, const planes *at)
{
    const int64_t size = (int64_t)self->work.key_size;
    memset(at->counts, 1, (size_t)at->length);
    for (int number = 0; number < 27; number++) {
        const int x = number % 3, y = number / 3 % 3, z = number / 9;
        const int axes = (x != 1) + (y != 1) + (z != 1);
        if (axes > 0 && axes <= self->axes && (self->radius_z || z == 1))
            FOR_KEY_SIZE(keep_alike, size)
        (at->counts, at->samples[1] + (at->pitch + 1) * size,
         at->samples[z] + (y * at->pitch + x) * size, at->length);
    }
}

static void rotate(uint8_t **three)
{
    uint8_t *oldest = three[0];
    three[0] = three[1], three[1] = three[2], three[2] = oldest;
}

static void count_tile(void *data, int64_t task, void *scratch)
{
    const counting *self = data;
    const vxg_view *in = self->work.in, *out = self->work.out;
    const vxg_region tile = tiling_tile(&self->tiles, task);
    const int64_t size = (int64_t)self->work.key_size, pitch = tile.size[0] + 2;
    const int64_t whole = pitch * (tile.size[1] + 2), reach = self->radius_z;
    const int64_t room = (int64_t)aligned_bytes(whole, 1);
    uint8_t *bytes = scratch, *wide = bytes + BYTE_PLANES * room;
    planes at = {{wide, wide + room * size, wide + 2 * room * size},
                 {bytes, bytes + room, bytes + 2 * room},
                 wide + 3 * room * size,
                 bytes + 3 * room + 1,
                 bytes + 4 * room,
                 pitch,
                 pitch * tile.size[1] - 2};
    if (!reach)
        memset(bytes, 0, 3 * (size_t)room);
    for (int64_t z = -reach; z < tile.size[2] + reach; z++) {
        if (reach)
            rotate(at.samples), rotate(at.marks);
        int64_t index[VXG_AXES];
        for (int axis = 0; axis < VXG_AXES; axis++)
            index[axis] = out->region.index[axis] + tile.index[axis] +
                          (axis < 2    ? -1
                           : axis == 2 ? z
                                       : 0);
        for (int64_t y = 0; y < tile.size[1] + 2; y++, index[1]++)
            vxg_load_row(in, index, pitch, in->type, at.samples[1 + reach] + y * pitch * size);
        if (self->counts_a_value)
            FOR_KEY_SIZE(mark, size)
        (at.marks[1 + reach], at.samples[1 + reach], whole, self->rule.counted);
        if (z < reach)
            continue;

        (self->counts_a_value ? count_value : find_alike)(self, &at);
        FOR_KEY_SIZE(decide, size)
        (at.results, at.samples[1] + (pitch + 1) * size, at.counts, at.length, self);
        memcpy(index, tile.index, sizeof index);
        index[2] += z - reach;
        for (int64_t y = 0; y < tile.size[1]; y++, index[1]++)
            vxg_store(out, number_of(index, out->region.size), tile.size[0], in->type,
                      at.results + y * pitch * size);
    }
}

static vxg_status count_on_host(counting *self)
{
    const int64_t *size = self->work.window.output_size, *tile = self->tiles.tile;
    int64_t length = smaller(size[0], LONGEST_ROW);
    int64_t rows = larger(BYTES_IN_A_PLANE / (length * (int64_t)self->work.key_size), 16);
    self->tiles =
        tiling_for_threads(self->work.job, size, (int64_t[]){length, rows, DEEPEST_TILE, 1},
                           (int64_t[]){CACHE_LINE_BYTES, 2, 2 * (int64_t)self->radius_z, 0});
    return vxg_job_parallel(self->work.job, tiling_tasks(&self->tiles),
                            (BYTE_PLANES + SAMPLE_PLANES * self->work.key_size) *
                                aligned_bytes((tile[0] + 2) * (tile[1] + 2), 1),
                            count_tile, self);
}

/* ---- On the device ---- */

static vxg_status count_on_device(const counting *self)
{
    const rank_work *work = &self->work;
    const int64_t *size = work->window.output_size;
    int64_t word = larger((int64_t)work->key_size, 4), row = size[0] * (int64_t)work->key_size;
    bool is_aligned = row % word == 0 && size[0] == work->window.input_size[0];
    int64_t words = is_aligned ? smaller(row & -row, 16) / word : 1;
    int64_t tile_y = self->radius_z ? 2 : 4, tile_z = self->radius_z ? 4 : 1;

    vxg_kernel *kernel = rank_kernel(work, census_cu, "census", 0);
    vxg_define_type(kernel, "word", word == 8 ? VXG_U64 : VXG_U32);
    vxg_define(kernel, "IS_ALIGNED", is_aligned);
    vxg_define(kernel, "MOST_WORDS", words);
    vxg_define(kernel, "TILE_Y", tile_y);
    vxg_define(kernel, "TILE_Z", tile_z);
    vxg_define(kernel, "RADIUS_Z", self->radius_z);
    vxg_define(kernel, "AXES", self->axes);
    vxg_define(kernel, "COUNTS_A_VALUE", self->counts_a_value);
    vxg_define(kernel, "BIRTHS", self->births);
    vxg_define(kernel, "HAS_DEATHS", self->has_deaths);
    vxg_define(kernel, "KEEPS_REST", self->keeps_rest);
    vxg_pass_input(kernel, work->in);
    vxg_pass_output(kernel, work->out);
    vxg_pass_struct(kernel, &work->window, sizeof work->window);
    vxg_pass_struct(kernel, &self->rule, sizeof self->rule);
    enum { THREADS = 128 };
    int64_t threads =
        parts(row, words * word) * parts(size[1], tile_y) * parts(size[2], tile_z) * size[3];
    return vxg_launch(kernel, (int64_t[3]){parts(threads, THREADS)}, (int[3]){THREADS}, 0);
}

/* ---- The step ---- */

static vxg_status generate_input_requested_region(vxg_job *job)
{
    return vxg_job_request_around(job, 0,
                                  (int64_t[VXG_AXES]){1, 1, vxg_job_integer(job, "radius_z")});
}

static uint64_t bits_of(vxg_job *job, const char *name)
{
    return vxg_job_count(job, name) ? bits_of_parameter(job, name, vxg_job_input_info(job, 0)->type)
                                    : 0;
}

static vxg_status run(vxg_job *job)
{
    counting self = {.axes = (int)vxg_job_integer(job, "axes"),
                     .radius_z = (int)vxg_job_integer(job, "radius_z"),
                     .births = !vxg_job_count(job, "born_as")    ? CENSUS_NONE
                               : vxg_job_count(job, "born_from") ? CENSUS_ONE_VALUE
                                                                 : CENSUS_ALL,
                     .counts_a_value = vxg_job_count(job, "counted") > 0,
                     .has_deaths = vxg_job_count(job, "dead") > 0,
                     .keeps_rest = !vxg_job_count(job, "rest")};
    self.rule = (census_rule){bits_of(job, "counted"),
                              bits_of(job, "born_from"),
                              bits_of(job, "born_as"),
                              bits_of(job, "dying"),
                              bits_of(job, "dead"),
                              bits_of(job, "rest"),
                              (uint32_t)vxg_job_integer(job, "birth"),
                              (uint32_t)vxg_job_integer(job, "survival")};
    if (rank_begin(&self.work, job, vxg_job_on_device(job),
                   (int64_t[VXG_AXES]){1, 1, self.radius_z}) != VXG_OK)
        return vxg_job_status(job);
    return self.work.on_device ? count_on_device(&self) : count_on_host(&self);
}

#define VALUE(name)                                                                                \
    {                                                                                              \
        name, VXG_REAL, VXG_OPTIONAL, .help = "A value of the rule."                               \
    }

static const vxg_filter_type census_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "census",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_INTEGER_TYPES,
    .flags = VXG_FUSES | VXG_REPEATABLE,
    .parameters = PARAMETERS(
        VALUE("counted"), VALUE("born_from"), VALUE("born_as"), VALUE("dying"), VALUE("dead"),
        VALUE("rest"), {"birth", VXG_INTEGER, .help = "A count."},
        {"survival", VXG_INTEGER, .help = "A count."}, {"axes", VXG_INTEGER, .help = "The shape."},
        {"radius_z", VXG_INTEGER, .help = "0 or 1."}),
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = run,
    .gpu_generate_data = run,
};

vxg_filter *add_census(vxg_job *job, vxg_filter *input, const int64_t radius[VXG_AXES],
                       census_shape shape, census rule)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &census_step, input);
    const char *values[] = {rule.counted, rule.born_from, rule.born_as,
                            rule.dying,   rule.dead,      rule.rest};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++)
        if (values[i])
            vxg_job_forward(job, values[i], step, census_step.parameters[i].name);
    vxg_set_integer(step, "birth",
                    rule.born_as ? smaller((int64_t)rule.birth, ABOVE_ALL_COUNTS)
                                 : ABOVE_ALL_COUNTS);
    vxg_set_integer(step, "survival", smaller((int64_t)rule.survival, ABOVE_ALL_COUNTS));
    vxg_set_integer(step, "axes", shape);
    vxg_set_integer(step, "radius_z", radius[2]);
    return step;
}
