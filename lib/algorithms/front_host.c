/* A tile has 64 strips, so a word says which of them are awake, and the rule runs on those alone.
 * Tiles are coloured so that no two of a colour touch, and a round takes one colour. So threads
 * never meet in a voxel, and their number has no bearing on the result.
 *
 * With `lowest_first`, a round takes only the half of its tiles that the lowest values have woken.
 * The others would mostly be done again. */
#include "algorithms/front.h"

enum { STRIPS = 64, LANES = VXG_FRONT_LANES, MOST_COLOURS = 1 << VXG_AXES };
/* Waking the other threads costs as much as many tiles. */
enum { TILES_IN_A_TASK = 8, FEWEST_SHARED_TILES = 32 };
enum { STEPS_BETWEEN_CHECKS = 256, SAMPLED_TILES = 15 };

static const int tile_sides[VXG_AXES][VXG_AXES] = {
    {64 * LANES, 1, 1, 1}, {2 * LANES, 32, 1, 1}, {LANES, 8, 8, 1}, {LANES, 4, 4, 4}};

/* How a tile's strips lie along an axis. Sets of strips have a bit for each. */
typedef struct strip_axis {
    int stride, span;       /* in bits: to the next strip, and from the first to the last */
    uint64_t first, last;   /* the strips at the tile's two ends */
    uint64_t inside_at_end; /* those that lie in the image, in its last tile */
} strip_axis;

/* The strips that have changed: anywhere, in their first voxel, and in their last. */
typedef struct changes {
    uint64_t any, first, last;
} changes;

typedef struct host_front {
    const vxg_job *job;
    padded_front padded;
    vxg_front_function *apply;
    int dimension, neighbours, colours;
    const int64_t *tiles;
    const int *sides;
    strip_axis axes[VXG_AXES];
    int64_t offsets[STRIPS];
    uint64_t short_strips; /* those that end a row, in the last tile along x */
    uint32_t short_lanes;
    uint64_t odd_strips; /* as on a chessboard */
    int8_t steps[80][VXG_AXES];

    uint64_t *awake;  /* for each tile, which is listed unless this is 0 */
    uint64_t *lowest; /* the key of the lowest value that has woken each; NULL if unused */
    int64_t *lists[MOST_COLOURS], counts[MOST_COLOURS];
    int colour;
    int64_t first_taken, in_a_task;
} host_front;

static bool is_full(const host_front *self)
{
    return self->neighbours > 2 * self->dimension;
}

static void describe_strips(host_front *self)
{
    const int64_t *size = self->padded.of->grid.size;
    for (int axis = 0, stride = 1; axis < self->dimension; axis++) {
        int length = axis == 0 ? LANES : 1, count = self->sides[axis] / length;
        int64_t left = (size[axis] - 1) % self->sides[axis] + 1;
        strip_axis *along = &self->axes[axis];
        *along = (strip_axis){.stride = stride, .span = stride * (count - 1)};
        for (int strip = 0; strip < STRIPS; strip++) {
            int index = strip / stride % count;
            along->first |= (uint64_t)(index == 0) << strip;
            along->last |= (uint64_t)(index == count - 1) << strip;
            along->inside_at_end |= (uint64_t)(index * length < left) << strip;
            self->short_strips |= (uint64_t)(axis == 0 && index == (left - 1) / LANES) << strip;
            self->odd_strips ^= (uint64_t)(index % 2) << strip;
            self->offsets[strip] += index * length * self->padded.pitch[axis];
        }
        for (int k = 0; k < self->neighbours; k++)
            self->steps[k][axis] =
                (int8_t)neighbour_step(k, self->neighbours, self->dimension, axis);
        stride *= count;
    }
    self->short_lanes = (2U << (size[0] - 1) % LANES) - 1;
}

/* ---- Which strips a change wakes ---- */

/* The strips in the same tile that lie before those of `down`, and after those of `up`. */
INLINED uint64_t beside(const strip_axis *along, uint64_t down, uint64_t up)
{
    return (down & ~along->first) >> along->stride | (up & ~along->last) << along->stride;
}

/* The same for the tile before or after this one. */
INLINED uint64_t beyond(const strip_axis *along, int step, uint64_t down, uint64_t up)
{
    return step < 0 ? (down & along->first) << along->span : (up & along->last) >> along->span;
}

INLINED uint64_t woken_within(const host_front *self, changes made)
{
    uint64_t woken = made.any | beside(self->axes, made.first, made.last);
    for (int axis = 1; axis < self->dimension; axis++) {
        uint64_t from = is_full(self) ? woken : made.any;
        woken |= beside(&self->axes[axis], from, from);
    }
    return woken;
}

static uint64_t woken_in_neighbour(const host_front *self, changes made, const int8_t *steps)
{
    uint64_t woken = made.any;
    for (int axis = 0; axis < self->dimension; axis++) {
        uint64_t down = axis == 0 ? made.first : woken, up = axis == 0 ? made.last : woken;
        if (steps[axis])
            woken = beyond(&self->axes[axis], steps[axis], down, up);
        else if (is_full(self))
            woken |= beside(&self->axes[axis], down, up);
    }
    return woken;
}

/* ---- Tiles ---- */

static void locate(const host_front *self, int64_t tile, int64_t *place)
{
    for (int axis = 0; axis < self->dimension; axis++) {
        place[axis] = tile % self->tiles[axis];
        tile /= self->tiles[axis];
    }
}

static void lower_atomically(uint64_t *lowest, uint64_t key)
{
    uint64_t seen = __atomic_load_n(lowest, __ATOMIC_RELAXED);
    while (key < seen && !__atomic_compare_exchange_n(lowest, &seen, key, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED))
        continue;
}

static void wake(host_front *self, const int64_t *place, const int8_t *steps, uint64_t strips,
                 uint64_t key)
{
    int64_t tile = 0;
    int colour = 0;
    for (int axis = self->dimension - 1; axis >= 0; axis--) {
        int64_t along = place[axis] + steps[axis];
        if (along < 0 || along >= self->tiles[axis])
            return;
        tile = tile * self->tiles[axis] + along;
        colour ^= (int)(along % 2) << (is_full(self) ? axis : 0);
    }
    if (self->lowest)
        lower_atomically(&self->lowest[tile], key);
    if (__atomic_fetch_or(&self->awake[tile], strips, __ATOMIC_RELAXED) == 0)
        self->lists[colour][__atomic_fetch_add(&self->counts[colour], 1, __ATOMIC_RELAXED)] = tile;
}

/* `changed` collects the lanes that change in each strip. */
INLINED changes apply_rule(const host_front *self, int64_t origin, uint64_t strips,
                           uint64_t short_strips, bool goes_back, uint32_t *changed)
{
    int64_t offsets[STRIPS];
    uint32_t lanes[STRIPS];
    int numbers[STRIPS], count = __builtin_popcountll(strips);
    for (; strips; strips &= strips - 1) {
        int left = __builtin_popcountll(strips), i = goes_back ? left - 1 : count - left;
        int strip = numbers[i] = __builtin_ctzll(strips);
        offsets[i] = origin + self->offsets[strip];
        lanes[i] = short_strips >> strip & 1 ? self->short_lanes : (1U << LANES) - 1;
    }
    self->apply(&self->padded.images, count, offsets, lanes);
    changes made = {0};
    for (int i = 0; i < count; i++) {
        changed[numbers[i]] |= lanes[i];
        made.any |= (uint64_t)(lanes[i] != 0) << numbers[i];
        made.first |= (uint64_t)(lanes[i] & 1) << numbers[i];
        made.last |= (uint64_t)(lanes[i] >> (LANES - 1)) << numbers[i];
    }
    return made;
}

/* Of the values that have changed beside a neighbour. The ends of each run stand for it. */
INLINED uint64_t lowest_key(const host_front *self, int64_t origin, uint64_t strips,
                            const uint32_t *changed, const int8_t *steps)
{
    const propagation *of = self->padded.of;
    const size_t size = vxg_type_size(of->value_type);
    const uint32_t beside_it = steps[0] < 0 ? 1 : steps[0] > 0 ? 1U << (LANES - 1) : UINT32_MAX;
    for (int axis = 0; axis < self->dimension; axis++)
        if (steps[axis])
            strips &= steps[axis] < 0 ? self->axes[axis].first : self->axes[axis].last;
    uint64_t lowest = UINT64_MAX;
    for (; strips; strips &= strips - 1) {
        const int strip = __builtin_ctzll(strips);
        const uint32_t lanes = changed[strip] & beside_it;
        for (int end = 0; lanes && end < 2; end++) {
            const int lane = end ? 31 - __builtin_clz(lanes) : __builtin_ctz(lanes);
            const uint64_t word =
                get_word(self->padded.images.values, size, origin + self->offsets[strip] + lane);
            const uint64_t key = of->on_keys ? word : key_of(&of->grid.order, word);
            lowest = key < lowest ? key : lowest;
        }
    }
    return lowest;
}

INLINED void relax_tile(host_front *self, int64_t tile)
{
    int64_t place[VXG_AXES] = {0}, origin = 0;
    uint64_t inside = UINT64_MAX;
    locate(self, tile, place);
    for (int axis = 0; axis < self->dimension; axis++) {
        origin += place[axis] * self->sides[axis] * self->padded.pitch[axis];
        inside &=
            place[axis] == self->tiles[axis] - 1 ? self->axes[axis].inside_at_end : UINT64_MAX;
    }
    uint64_t short_strips = place[0] == self->tiles[0] - 1 ? self->short_strips : 0;
    uint64_t awake = self->awake[tile] & inside;
    self->awake[tile] = 0;
    if (self->lowest)
        self->lowest[tile] = UINT64_MAX;

    /* A strip sees what the ones before it have become, so steps go forwards and backwards in turn.
     * But causal rules are long, and the processor can overlap strips that are not neighbours. */
    changes all = {0};
    uint32_t changed[STRIPS] = {0};
    for (uint64_t step = 1; awake; step++) {
        const uint64_t waiting = !self->lowest ? 0
                                 : step % 2    ? self->odd_strips
                                               : ~self->odd_strips;
        changes made =
            apply_rule(self, origin, awake & ~waiting, short_strips, step % 2 == 0, changed);
        all = (changes){all.any | made.any, all.first | made.first, all.last | made.last};
        awake = (awake & waiting) | (woken_within(self, made) & inside);
        if (step % STEPS_BETWEEN_CHECKS == 0 && vxg_job_is_cancelled(self->job))
            return;
    }
    for (int k = 0; all.any && k < self->neighbours; k++) {
        uint64_t woken = woken_in_neighbour(self, all, self->steps[k]);
        if (woken)
            wake(self, place, self->steps[k], woken,
                 self->lowest ? lowest_key(self, origin, all.any, changed, self->steps[k]) : 0);
    }
}

VXG_VECTORIZED static void relax_tiles(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    host_front *self = data;
    int64_t first = self->first_taken + task * self->in_a_task;
    int64_t end = min_i64(first + self->in_a_task, self->counts[self->colour]);
    for (int64_t listed = first; listed < end; listed++)
        relax_tile(self, self->lists[self->colour][listed]);
}

/* ---- Rounds ---- */

static vxg_status wake_all(vxg_job *job, host_front *self, int64_t tiles)
{
    const vxg_view *books = vxg_job_scratch(job, VXG_I64, (2 + self->colours) * tiles);
    if (!books)
        return vxg_job_status(job);
    self->awake = memset(books->write, 0, 2 * (size_t)tiles * sizeof *self->awake);
    self->lowest = self->padded.of->front->lowest_first ? self->awake + tiles : NULL;
    for (int colour = 0; colour < self->colours; colour++)
        self->lists[colour] = (int64_t *)books->write + (2 + colour) * tiles;
    for (int64_t tile = 0, place[VXG_AXES]; tile < tiles; tile++) {
        locate(self, tile, place);
        wake(self, place, (const int8_t[VXG_AXES]){0}, UINT64_MAX, 0);
    }
    return VXG_OK;
}

/* Moves the tiles above a sample's median to the front of the list, and returns their number. */
static int64_t put_off_highest(const host_front *self, int64_t *list, int64_t count)
{
    uint64_t sample[SAMPLED_TILES];
    for (int i = 0; i < SAMPLED_TILES; i++) {
        const uint64_t key = self->lowest[list[i * count / SAMPLED_TILES]];
        int place = i;
        for (; place > 0 && sample[place - 1] > key; place--)
            sample[place] = sample[place - 1];
        sample[place] = key;
    }
    int64_t waiting = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t tile = list[i];
        if (self->lowest[tile] > sample[SAMPLED_TILES / 2]) {
            list[i] = list[waiting];
            list[waiting++] = tile;
        }
    }
    return waiting;
}

static vxg_status run_rounds(vxg_job *job, host_front *self)
{
    for (int64_t round = 0, idle = 0; idle < self->colours; round++) {
        self->colour = (int)(round % self->colours);
        int64_t count = self->counts[self->colour];
        idle = count ? 0 : idle + 1;
        if (count == 0)
            continue;
        self->first_taken =
            self->lowest ? put_off_highest(self, self->lists[self->colour], count) : 0;
        count -= self->first_taken;
        self->in_a_task = count < FEWEST_SHARED_TILES ? count : TILES_IN_A_TASK;
        report_round(job, self->padded.of, 2 * round / self->colours);
        TRY(vxg_job_parallel(job, divide_up(count, self->in_a_task), 0, relax_tiles, self));
        self->counts[self->colour] = self->first_taken;
    }
    return VXG_OK;
}

vxg_status propagate_on_host(vxg_job *job, propagation *of)
{
    int which = of->on_keys ? __builtin_ctzll(vxg_type_size(of->value_type)) : 0;
    host_front self = {.job = job,
                       .apply = of->front->rule->functions[which],
                       .dimension = of->dimension,
                       .neighbours = of->neighbours,
                       .tiles = of->grid.tiles,
                       .sides = tile_sides[of->dimension - 1]};
    self.colours = is_full(&self) ? 1 << of->dimension : 2;
    report_round(job, of, 0);
    TRY(pad_front(job, of, &self.padded));
    describe_strips(&self);
    TRY(wake_all(job, &self, cut_into_tiles(of, self.sides)));
    TRY(run_rounds(job, &self));
    return unpad_front(job, &self.padded);
}
