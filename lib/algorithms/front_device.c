/* The host queues a batch of rounds, and only then looks whether any tile is left. */
#include "algorithms/front.h"
#include "core/text.h"

#include "kernels/common/front.cu.h"
#include "kernels/common/front_start.cu.h"

/* A look costs as much as a few rounds without work, so batches grow with the rounds so far. */
enum { FEWEST_ROUNDS = 8, MOST_ROUNDS = 64 };
/* Blocks without work cost a little, and with too few a growing front leaves the card idle. */
enum { FEWEST_BLOCKS = 512, MOST_BLOCKS = 4096 };
enum { TILE_VOXELS = 512 };
/* Up to here, offsets and the entries of lists fit into 32 bits. */
enum { MOST_NARROW_VOXELS = INT32_MAX };

static const int tile_sides[VXG_AXES][VXG_AXES] = {
    {512, 1, 1, 1}, {32, 16, 1, 1}, {8, 8, 8, 1}, {8, 4, 4, 4}};

typedef struct device_front {
    const propagation *of;
    int64_t tiles;
    front_lists work;
    const vxg_view *books; /* in which the lists lie */
    text rule;
} device_front;

/* In a namespace, the author's names cannot clash with the kernel's. */
static void write_rule(text *to, const vxg_front *front)
{
    text_printf(to,
                "#define VXG_UNROLLED _Pragma(\"unroll\")\n"
                "namespace rule {\n%s\n"
                "VXG_INLINE value apply(value self, const value *around, const input *in,\n"
                "    const double *spacing, const double *parameters, int dimension, "
                "int neighbours)\n{\n%s\n}\n}\n",
                front->source ? front->source : "", front->rule->text);
}

static vxg_status list_tiles(vxg_job *job, device_front *self)
{
    self->books = vxg_job_scratch(job, VXG_U64, 3 * self->tiles + COUNTS);
    if (!self->books)
        return vxg_job_status(job);
    uint64_t *words = self->books->write;
    int64_t tiles = self->tiles;
    self->work = (front_lists){
        .lists = {words, words + tiles}, .rounds = words + 2 * tiles, .counts = words + 3 * tiles};
    for (int axis = 0; axis < VXG_AXES; axis++)
        self->work.shifts[axis + 1] = self->work.shifts[axis] + 63 -
                                      __builtin_clzll(2 * (uint64_t)self->of->grid.tiles[axis] - 1);
    vxg_kernel *kernel = vxg_job_kernel(job, front_start_cu, "list_tiles");
    vxg_pass_struct(kernel, &self->of->grid, sizeof self->of->grid);
    vxg_pass_struct(kernel, &self->work, sizeof self->work);
    vxg_pass_integer(kernel, tiles);
    return vxg_launch_over(kernel, tiles);
}

static vxg_kernel *begin_round(vxg_job *job, const device_front *self)
{
    static const char *const side_names[] = {"SIDE_0", "SIDE_1", "SIDE_2", "SIDE_3"};
    const propagation *of = self->of;
    int inputs = 0;
    for (int which = 0; which < VXG_FRONT_INPUTS; which++)
        inputs |= (of->front->inputs[which] != NULL) << which;
    vxg_kernel *kernel = vxg_job_kernel(job, front_cu, "relax_tiles");
    vxg_define_type(kernel, "value", of->value_type);
    vxg_define_type(kernel, "input", of->input_type);
    vxg_include(kernel, text_string(&self->rule));
    vxg_define_type(kernel, "pixel", of->front->values->type);
    vxg_define_type(kernel, "position",
                    of->front->values->samples <= MOST_NARROW_VOXELS ? VXG_U32 : VXG_U64);
    vxg_define(kernel, "INPUTS", inputs);
    vxg_define(kernel, "ON_KEYS", of->on_keys);
    vxg_define(kernel, "DIMENSION", of->dimension);
    vxg_define(kernel, "NEIGHBOURS", of->neighbours);
    for (int axis = 0; axis < VXG_AXES; axis++)
        vxg_define(kernel, side_names[axis], tile_sides[of->dimension - 1][axis]);
    vxg_pass_struct(kernel, &of->grid, sizeof of->grid);
    vxg_pass_struct(kernel, &self->work, sizeof self->work);
    return kernel;
}

static vxg_status queue_round(vxg_job *job, const device_front *self, int64_t round, int64_t blocks)
{
    const vxg_front *front = self->of->front;
    vxg_kernel *kernel = begin_round(job, self);
    vxg_pass_integer(kernel, round);
    vxg_pass_view(kernel, front->values);
    for (int which = 0; which < VXG_FRONT_INPUTS; which++) /* an absent one is never read */
        vxg_pass_input(kernel, front->inputs[which] ? front->inputs[which] : self->books);
    TRY(vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){TILE_VOXELS}, 0));
    return report_round(job, self->of, round);
}

static vxg_status run_rounds(vxg_job *job, device_front *self)
{
    TRY(text_status(&self->rule));
    TRY(list_tiles(job, self));
    for (int64_t round = 0, listed = self->tiles; listed > 0;) {
        int64_t end = round + min_i64(FEWEST_ROUNDS + round / 2, MOST_ROUNDS);
        int64_t blocks = min_i64(max_i64(2 * listed, FEWEST_BLOCKS), MOST_BLOCKS);
        for (; round < end; round++)
            TRY(queue_round(job, self, round, min_i64(blocks, self->tiles)));
        TRY(read_back(job, self->books, 3 * self->tiles + round % COUNTS, 1, &listed));
    }
    return VXG_OK;
}

vxg_status propagate_on_device(vxg_job *job, propagation *of)
{
    device_front self = {of, .tiles = cut_into_tiles(of, tile_sides[of->dimension - 1])};
    write_rule(&self.rule, of->front);
    vxg_status status = run_rounds(job, &self);
    text_free(&self.rule);
    return status;
}
