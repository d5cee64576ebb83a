/* The voxels under all windows of a tile, its span, are sorted once. For each x, y and z of the
 * tile, a bit mask over that order says which voxels the windows there hold. An output joins its
 * three masks, and counts bits a word at a time until it reaches the middle. */
#include "median_tiles.h"

#include "kernels/rank/median_tile.h"
#include "kernels/rank/median_tiles.cu.h"

#include <string.h>

enum { LONGEST_SIDE = 64, FEWEST_OUTPUTS = 1024, MOST_OUTPUTS = 4096, WORD = 64, DIGITS = 256 };
enum { THREADS = 256, MOST_BLOCKS = 1024, DEVICE_SCRATCH_BYTES = 256 << 20 };

bool median_tiles_can_count(const int64_t *width, const int64_t *size)
{
    int64_t span[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        span[axis] = smaller(width[axis] + LONGEST_SIDE, size[axis]);
    return real_volume(width) < (double)(INT64_MAX / 2) && real_volume(span) <= INT32_MAX;
}

/* A larger tile sorts each voxel less often, but has more words to count for each output. */
static void choose_size(const rank_window *window, int64_t *size)
{
    const int64_t *width = window->width;
    int64_t outputs = clamped(volume(width), FEWEST_OUTPUTS, MOST_OUTPUTS);
    size[0] = size[1] = size[2] = size[3] = 1;
    while (volume(size) < outputs) {
        int best = -1;
        for (int axis = 0; axis < 3; axis++)
            if (size[axis] < smaller(LONGEST_SIDE, window->output_size[axis]) &&
                (best < 0 || size[axis] * width[best] < size[best] * width[axis]))
                best = axis;
        if (best < 0)
            return;
        size[best] *= 2;
    }
}

static median_tile choose_tile(const rank_work *work)
{
    static const int64_t general[][VXG_AXES] = {{64, 1, 1, 1}, {32, 32, 1, 1}, {16, 8, 8, 1}};
    const rank_window *window = &work->window;
    median_tile tile = {.middle = volume(window->width) / 2};
    int64_t inside[VXG_AXES];
    if (vxg_job_wants_general(work->job))
        memcpy(tile.size, general[smaller(work->in->info->dimension, 3) - 1], sizeof tile.size);
    else
        choose_size(window, tile.size);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        tile.count[axis] = parts(window->output_size[axis], tile.size[axis]);
        tile.span[axis] = tile.size[axis] + window->width[axis] - 1;
        inside[axis] = smaller(tile.span[axis], window->input_size[axis]);
    }
    /* Weighing a voxel for each output costs about as much as counting a few hundred bits. */
    double cost_of_weights = 256 * real_volume(inside), copies = real_volume(tile.span);
    tile.is_weighted = copies > cost_of_weights || copies > INT32_MAX / 32;
    if (tile.is_weighted)
        memcpy(tile.span, inside, sizeof inside);
    tile.voxels = volume(tile.span);
    return tile;
}

/* ---- On the host ---- */

typedef struct tiles {
    const rank_work *work;
    median_tile tile;
    int64_t words; /* in a mask */
} tiles;

/* A task's tile, and its scratch memory. */
typedef struct sorter {
    const tiles *all;
    int64_t first[VXG_AXES], size[VXG_AXES], start[VXG_AXES];
    uint64_t *masks[3], *row_mask;
    uint32_t *order, *spare;
    unsigned char *keys, *results; /* with all components */
    size_t voxel;
} sorter;

static void *take(char *scratch, size_t *used, int64_t count, size_t size)
{
    size_t start = *used;
    *used += (size_t)parts(count * (int64_t)size, WORD) * WORD;
    return scratch ? scratch + start : NULL;
}

/* Gives the bytes that it takes; without scratch, it only counts them. */
static size_t lay_out(sorter *self, const tiles *all, char *scratch)
{
    const median_tile *tile = &all->tile;
    size_t used = 0;
    self->all = all;
    self->voxel = all->work->key_size * (size_t)all->work->window.components;
    for (int axis = 0; axis < 3; axis++)
        self->masks[axis] =
            take(scratch, &used, (tile->size[axis] + 1) * all->words, sizeof(uint64_t));
    self->row_mask = take(scratch, &used, all->words, sizeof(uint64_t));
    self->order = take(scratch, &used, tile->voxels, sizeof(uint32_t));
    self->spare = take(scratch, &used, tile->voxels, sizeof(uint32_t));
    self->keys = take(scratch, &used, tile->voxels, self->voxel);
    self->results = take(scratch, &used, volume(tile->size), self->voxel);
    return used;
}

static void load_span(const sorter *self)
{
    const median_tile *tile = &self->all->tile;
    for (int64_t first = 0; first < tile->voxels; first += tile->span[0]) {
        int64_t position[VXG_AXES];
        position_of(first, tile->span, position);
        for (int axis = 0; axis < VXG_AXES; axis++)
            position[axis] += self->start[axis];
        rank_load_row(self->all->work, position, tile->span[0],
                      self->keys + (size_t)first * self->voxel);
    }
}

/* A radix sort of the span's positions, by the keys of one component. */
static void sort(sorter *self, const unsigned char *keys)
{
    const uint32_t voxels = (uint32_t)self->all->tile.voxels;
    const size_t size = self->all->work->key_size, voxel = self->voxel;
    const bool lowest_byte_is_first = *(const char *)&(uint16_t){1};
    for (uint32_t i = 0; i < voxels; i++)
        self->order[i] = i;
    for (size_t byte = 0; byte < size; byte++) {
        const unsigned char *digits = keys + (lowest_byte_is_first ? byte : size - 1 - byte);
        uint32_t places[DIGITS + 1] = {0}, *from = self->order, *to = self->spare;
        for (uint32_t i = 0; i < voxels; i++)
            places[digits[i * voxel] + 1]++;
        if (places[digits[0] + 1] == voxels)
            continue;
        for (int digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (uint32_t i = 0; i < voxels; i++)
            to[places[digits[from[i] * voxel]]++] = from[i];
        self->order = to;
        self->spare = from;
    }
}

/* Marks each voxel where it enters the windows and where it leaves, and then fills in between. */
static void make_masks(const sorter *self)
{
    const median_tile tile = self->all->tile;
    const int64_t words = self->all->words, *width = self->all->work->window.width;
    for (int64_t word = 0; word < words; word++) {
        uint64_t changes[3][LONGEST_SIDE + 1] = {{0}};
        for (int64_t bit = 0; bit < smaller(WORD, tile.voxels - word * WORD); bit++) {
            uint32_t rest = self->order[word * WORD + bit];
            for (int axis = 0; axis < 3; rest /= (uint32_t)tile.span[axis++]) {
                int64_t leaves = rest % (uint32_t)tile.span[axis] + 1;
                changes[axis][larger(leaves - width[axis], 0)] ^= (uint64_t)1 << bit;
                changes[axis][smaller(leaves, tile.size[axis])] ^= (uint64_t)1 << bit;
            }
        }
        for (int axis = 0; axis < 3; axis++) {
            uint64_t mask = 0;
            for (int64_t place = 0; place < tile.size[axis]; place++)
                self->masks[axis][place * words + word] = mask ^= changes[axis][place];
        }
    }
}

/* The number of the bit that both masks have, after `below` others. */
static inline int64_t count_to(int64_t below, const uint64_t *a, const uint64_t *b)
{
    int64_t word = 0;
    for (int held; below >= (held = __builtin_popcountll(a[word] & b[word])); word++)
        below -= held;
    uint64_t mask = a[word] & b[word];
    for (; below > 0; below--)
        mask &= mask - 1;
    return word * WORD + __builtin_ctzll(mask);
}

/* Gives the position in the span of each median in a row of the tile. */
VXG_VECTORIZED static void find_medians(const sorter *self, int64_t y, int64_t z, uint32_t *medians)
{
    const median_tile *tile = &self->all->tile;
    const int64_t words = self->all->words, *first = self->first;
    for (int64_t word = 0; word < words; word++)
        self->row_mask[word] = self->masks[1][y * words + word] & self->masks[2][z * words + word];
    for (int64_t x = 0; x < self->size[0]; x++) {
        const int64_t output[VXG_AXES] = {first[0] + x, first[1] + y, first[2] + z, first[3]};
        medians[x] =
            tile->is_weighted
                ? weighted_median(&self->all->work->window, tile, self->start, output, self->order)
                : self->order[count_to(tile->middle, self->masks[0] + x * words, self->row_mask)];
    }
}

static void filter_component(sorter *self, int64_t component)
{
    const size_t size = self->all->work->key_size, offset = (size_t)component * size;
    unsigned char *result = self->results + offset;
    sort(self, self->keys + offset);
    make_masks(self);
    for (int64_t row = 0; row < self->size[1] * self->size[2]; row++) {
        uint32_t medians[LONGEST_SIDE];
        find_medians(self, row % self->size[1], row / self->size[1], medians);
        for (int64_t x = 0; x < self->size[0]; x++, result += self->voxel)
            memcpy(result, self->keys + medians[x] * self->voxel + offset, size);
    }
}

static void filter_tile(void *data, int64_t task, void *scratch)
{
    const tiles *all = data;
    const rank_window *window = &all->work->window;
    sorter self;
    lay_out(&self, all, scratch);
    position_of(task, all->tile.count, self.first);
    for (int axis = 0; axis < VXG_AXES; axis++) {
        int64_t first = self.first[axis] *= all->tile.size[axis];
        self.size[axis] = smaller(all->tile.size[axis], window->output_size[axis] - first);
        self.start[axis] = span_start(window, &all->tile, axis, first);
    }
    load_span(&self);
    for (int64_t component = 0; component < window->components; component++)
        filter_component(&self, component);

    for (int64_t first = 0; first < volume(self.size); first += self.size[0]) {
        int64_t position[VXG_AXES];
        position_of(first, self.size, position);
        for (int axis = 0; axis < VXG_AXES; axis++)
            position[axis] += self.first[axis];
        rank_store_row(all->work, position, self.size[0],
                       self.results + (size_t)first * self.voxel);
    }
}

static vxg_status on_host(const rank_work *work, const median_tile *tile)
{
    tiles all = {work, *tile, .words = tile->is_weighted ? 0 : parts(tile->voxels, WORD)};
    size_t scratch = lay_out(&(sorter){0}, &all, NULL);
    return vxg_job_parallel(work->job, volume(tile->count), scratch, filter_tile, &all);
}

/* ---- On the device ---- */

static vxg_status on_device(const rank_work *work, const median_tile *tile)
{
    int64_t tasks = volume(tile->count) * work->window.components;
    int64_t bytes = tile->voxels * (int64_t)(work->key_size + 2 * sizeof(uint32_t));
    int64_t blocks = clamped(DEVICE_SCRATCH_BYTES / bytes, 1, smaller(tasks, MOST_BLOCKS));
    const vxg_view *keys = vxg_job_scratch(work->job, work->key_type, blocks * tile->voxels);
    const vxg_view *lists = vxg_job_scratch(work->job, VXG_U32, 2 * blocks * tile->voxels);

    vxg_kernel *kernel = rank_kernel(work, median_tiles_cu, "median_tiles", tile->voxels);
    vxg_define(kernel, "TILE_X", tile->size[0]);
    vxg_define(kernel, "TILE_Y", tile->size[1]);
    vxg_define(kernel, "TILE_Z", tile->size[2]);
    vxg_define(kernel, "IS_WEIGHTED", vxg_job_wants_general(work->job) ? -1 : tile->is_weighted);
    vxg_define(kernel, "VXG_MIN_BLOCKS", 3);
    vxg_pass_input(kernel, work->in);
    vxg_pass_output(kernel, work->out);
    vxg_pass_struct(kernel, &work->window, sizeof work->window);
    vxg_pass_struct(kernel, tile, sizeof *tile);
    vxg_pass_view(kernel, keys);
    vxg_pass_view(kernel, lists);
    vxg_pass_integer(kernel, tasks);
    return vxg_launch(kernel, (int64_t[3]){blocks}, (int[3]){THREADS}, 0);
}

vxg_status median_by_tiles(const rank_work *work)
{
    median_tile tile = choose_tile(work);
    return work->on_device ? on_device(work, &tile) : on_host(work, &tile);
}
