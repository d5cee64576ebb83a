/* The shape of a body's blocks on the device, and with it the layout of its partial results. */
#include "body/body.h"
#include "core/region.h"

#include <string.h>

enum {
    WARP = 32,
    MOST_TAPS_IN_REGISTERS = 81,
    MOST_PLANES_IN_REGISTERS = 12,
    MOST_PACKED_COMPONENTS = 4
};
/* A thread holds several copies of the body, and the compiler takes its time over each. */
enum { SHORT_TEXT = 300, LONG_WALK = 450, LONG_TEXT = 900, LONG_STENCIL = 1200 };
/* Enough to fill a card to the end, and few enough for one block to merge. */
enum { USUAL_SLOTS = 4096, MOST_REPEATS = 64 };
/* What pays for clearing and merging the totals of a task on the host, and each of its bins. */
enum { VOXELS_IN_A_TASK = 1 << 14, VOXELS_FOR_A_BIN = 16, FEWEST_TASKS = 16 };

int body_last_axis(const body *self)
{
    int axis = self->grid.dimension - 1;
    while (axis > 0 && self->grid.size[axis] == 1)
        axis--;
    return axis;
}

static bool fits_registers(const body *self)
{
    int64_t taps = 1, planes = 0;
    for (int axis = 0; axis < VXG_AXES; axis++)
        taps *= self->traversal.radius[axis] > 1 ? MOST_TAPS_IN_REGISTERS + 1
                                                 : 2 * self->traversal.radius[axis] + 1;
    for (int input = 0; input < VXG_BODY_IMAGES; input++)
        planes +=
            has(self->read | self->read_as_integers, input) ? self->input_components[input] : 0;
    return taps <= MOST_TAPS_IN_REGISTERS && planes <= MOST_PLANES_IN_REGISTERS;
}

/* Whether a thread should take many voxels, so that their loads are in flight together. Threads
 * that look voxels up do best with neighbouring ones, and long functions are bound by their
 * arithmetic. */
static bool is_light(const body *self)
{
    const char *functions = self->traversal.source;
    return !self->source.gathers && !(functions && strlen(functions) > LONG_TEXT);
}

static int choose_width(const body *self, const vxg_region *region, int count,
                        const vxg_region *views)
{
    int64_t lengths = region->size[0];
    bool is_narrow = !fits_registers(self) || self->source.gathers;
    for (int i = 0; i < count; i++)
        lengths |= views[i].size[0] | (region->index[0] - views[i].index[0]);
    for (int i = 0; i < VXG_BODY_IMAGES; i++)
        is_narrow |= self->input_components[i] > MOST_PACKED_COMPONENTS ||
                     self->output_components[i] > MOST_PACKED_COMPONENTS;
    int width = is_narrow                                                      ? 1
                : !is_light(self) || (self->real == VXG_F64 && self->reaching) ? 2
                                                                               : 4;
    while (lengths % width != 0)
        width /= 2;
    return width;
}

static bool wastes_threads(int64_t needed, int in_a_block)
{
    return divide_up(needed, in_a_block) * in_a_block > needed + needed / 8;
}

/* Totals are streamed in whole blocks, so those stay within a slice where it has the rows for that.
 */
static int choose_march(const body *self)
{
    const int64_t *size = self->grid.size;
    bool is_thin = accumulates(self) && !self->reaching && size[1] >= min_i64(size[2], 128);
    return (int)min_i64(body_last_axis(self), is_thin ? 1 : 2);
}

/* A short stencil is bound by the memory, and does best with many small threads. A longer one
 * shares more between its rows, until its copies crowd the registers and the compiler. */
static int choose_depth(const body *self, int width)
{
    size_t length = strlen(self->source.body->text);
    if (!is_light(self))
        return !self->source.gathers ? 1 : length > LONG_TEXT ? 2 : 4;
    bool is_shallow = length > LONG_STENCIL || (self->reaching && length < SHORT_TEXT);
    return (width == 1 ? 8 : 4) / (is_shallow ? 2 : 1);
}

static body_tiling tiling_of_width(const body *self, int64_t length, int width)
{
    body_tiling made = {fits_registers(self), width, .march = choose_march(self), .repeats = 1,
                        .threads = {BODY_THREADS, 1, 1}};
    bool is_deep = made.march > 0 && made.in_registers &&
                   !(self->grid.dimension == VXG_AXES && self->reaching);
    made.depth = is_deep ? choose_depth(self, width) : 1;
    /* A long stencil has few warps, which would each wait for the memory. */
    made.prefetches = is_deep && made.march == 2 && !accumulates(self) &&
                      strlen(self->source.body->text) >= SHORT_TEXT;
    /* A whole box around 16 voxels nearly fills the registers, and leaves none to a long text. The
     * text of a body that calls functions says too little about that. */
    bool holds_boxes = made.prefetches && self->reaching && self->source.walks &&
                       !self->traversal.source && width * made.depth == 16;
    made.depth -= holds_boxes && strlen(self->source.body->text) > LONG_WALK;
    made.is_crowded = holds_boxes || (self->real == VXG_F64 && self->reaching && made.in_registers);
    if (made.march > 0)
        for (made.threads[0] /= 2;
             made.threads[0] > WARP && wastes_threads(length / width, made.threads[0]);)
            made.threads[0] /= 2;
    made.threads[1] = BODY_THREADS / made.threads[0];
    for (int axis = 0; axis < VXG_AXES; axis++)
        made.covered[axis] =
            (axis < 2 ? made.threads[axis] : 1) * (axis == 0            ? width
                                                   : axis == made.march ? made.depth
                                                                        : 1);
    return made;
}

body_tiling body_tiling_for(const body *self, const vxg_region *region, int count,
                            const vxg_region *views)
{
    return accumulates(self)
               ? self->tiling
               : tiling_of_width(self, region->size[0], choose_width(self, region, count, views));
}

static int64_t count_blocks(const body *self, int axes)
{
    int64_t blocks = 1;
    for (int axis = 0; axis < axes; axis++)
        blocks *= divide_up(self->grid.size[axis], self->tiling.covered[axis]);
    return blocks;
}

/* The largest power of two that leaves the sum of all voxels' weights within 62 bits. */
static double bin_scale_for(double largest_sum)
{
    int exponent = 0;
    frexp(largest_sum, &exponent);
    return ldexp(1, (int)min_i64(62 - exponent, 1000));
}

void body_lay_out_partials(body *self)
{
    const vxg_region whole = region_whole(&self->grid);
    int last = body_last_axis(self);
    /* A piece of a single row has margins or whole voxels along x, and so no alignment. */
    bool is_aligned = last > 0 || (self->traversal.radius[0] == 0 && self->interleaved == 1);
    self->tiling =
        tiling_of_width(self, whole.size[0], is_aligned ? choose_width(self, &whole, 0, NULL) : 1);
    int64_t along_march =
        divide_up(whole.size[self->tiling.march], self->tiling.covered[self->tiling.march]);
    int64_t slots = self->source.has_bins ? USUAL_SLOTS / 4 : USUAL_SLOTS;
    self->tiling.repeats = (int)min_i64(max_i64(count_blocks(self, VXG_AXES) / slots, 1),
                                        min_i64(along_march, MOST_REPEATS));
    self->tiling.covered[self->tiling.march] *= self->tiling.repeats;

    body_partials *layout = &self->partials;
    int64_t chunks = divide_up(whole.size[last], self->tiling.covered[last]);
    layout->bins = self->source.has_bins ? vxg_info_samples(&self->outputs[self->images]) : 0;
    int64_t voxels = region_voxels(&whole);
    self->task_voxels =
        max_i64(min_i64(VOXELS_FOR_A_BIN * layout->bins, voxels / FEWEST_TASKS), VOXELS_IN_A_TASK);
    self->task_chunks =
        last == VXG_AXES - 1 ? 1 : max_i64(self->task_voxels / divide_up(voxels, chunks), 1);
    /* The bins of all rows take about as much memory as the voxels of one. */
    int64_t rows = !self->is_split ? 1
                   : !layout->bins ? chunks
                                   : 1 + (int64_t)sqrt((double)voxels / (double)(2 * layout->bins));
    layout->chunks_in_a_row =
        min_i64(divide_up(chunks, rows * self->task_chunks) * self->task_chunks, chunks);
    layout->rows = divide_up(chunks, layout->chunks_in_a_row);
    layout->slots_in_a_chunk = count_blocks(self, last);
    layout->slots = chunks * layout->slots_in_a_chunk;
    layout->row_words =
        layout->bins + layout->chunks_in_a_row * layout->slots_in_a_chunk * self->totals;
    layout->largest_weight = self->traversal.largest_weight ? self->traversal.largest_weight : 1;
    layout->bin_scale = bin_scale_for((double)voxels * layout->largest_weight);
}
