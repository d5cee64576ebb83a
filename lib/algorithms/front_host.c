/* A tile has 64 strips, so a word says which of them are awake, and the rule runs on those alone.
 * Tiles are coloured so that no two of a colour touch, and a round takes one colour. So threads
 * never meet in a voxel, and their number has no bearing on the order of the work. */
#include "algorithms/front.h"

enum { STRIPS = 64, LANES = VXG_FRONT_LANES, MOST_COLOURS = 1 << VXG_AXES };
/* Waking the other threads costs as much as many tiles. */
enum { TILES_IN_A_TASK = 8, FEWEST_SHARED_TILES = 32 };
enum { STEPS_BETWEEN_CHECKS = 256 };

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
    int8_t steps[80][VXG_AXES];

    uint64_t *awake; /* for each tile, which is listed unless this is 0 */
    int64_t *lists[MOST_COLOURS], counts[MOST_COLOURS];
    int colour;
    int64_t in_a_task;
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

static void wake(host_front *self, const int64_t *place, const int8_t *steps, uint64_t strips)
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
    if (__atomic_fetch_or(&self->awake[tile], strips, __ATOMIC_RELAXED) == 0)
        self->lists[colour][__atomic_fetch_add(&self->counts[colour], 1, __ATOMIC_RELAXED)] = tile;
}

/* Goes forwards and backwards in turn, since a strip sees what the ones before it have become. */
INLINED changes apply_rule(const host_front *self, int64_t origin, uint64_t strips,
                           uint64_t short_strips, bool goes_back)
{
    int64_t offsets[STRIPS];
    uint32_t lanes[STRIPS];
    int numbers[STRIPS], count = __builtin_popcountll(strips);
    do {
        int left = __builtin_popcountll(strips), i = goes_back ? left - 1 : count - left;
        int strip = numbers[i] = __builtin_ctzll(strips);
        offsets[i] = origin + self->offsets[strip];
        lanes[i] = short_strips >> strip & 1 ? self->short_lanes : (1U << LANES) - 1;
    } while (strips &= strips - 1);
    self->apply(&self->padded.images, count, offsets, lanes);
    changes made = {0};
    for (int i = 0; i < count; i++) {
        made.any |= (uint64_t)(lanes[i] != 0) << numbers[i];
        made.first |= (uint64_t)(lanes[i] & 1) << numbers[i];
        made.last |= (uint64_t)(lanes[i] >> (LANES - 1)) << numbers[i];
    }
    return made;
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

    changes all = {0};
    for (uint64_t step = 1; awake; step++) {
        changes made = apply_rule(self, origin, awake, short_strips, step % 2 == 0);
        all = (changes){all.any | made.any, all.first | made.first, all.last | made.last};
        awake = woken_within(self, made) & inside;
        if (step % STEPS_BETWEEN_CHECKS == 0 && vxg_job_is_cancelled(self->job))
            return;
    }
    for (int k = 0; all.any && k < self->neighbours; k++) {
        uint64_t woken = woken_in_neighbour(self, all, self->steps[k]);
        if (woken)
            wake(self, place, self->steps[k], woken);
    }
}

VXG_VECTORIZED static void relax_tiles(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    host_front *self = data;
    int64_t end = min_i64((task + 1) * self->in_a_task, self->counts[self->colour]);
    for (int64_t listed = task * self->in_a_task; listed < end; listed++)
        relax_tile(self, self->lists[self->colour][listed]);
}

/* ---- Rounds ---- */

static vxg_status wake_all(vxg_job *job, host_front *self, int64_t tiles)
{
    const vxg_view *books = vxg_job_scratch(job, VXG_I64, (1 + self->colours) * tiles);
    if (!books)
        return vxg_job_status(job);
    self->awake = memset(books->write, 0, (size_t)tiles * sizeof *self->awake);
    for (int colour = 0; colour < self->colours; colour++)
        self->lists[colour] = (int64_t *)books->write + (1 + colour) * tiles;
    for (int64_t tile = 0, place[VXG_AXES]; tile < tiles; tile++) {
        locate(self, tile, place);
        wake(self, place, (const int8_t[VXG_AXES]){0}, UINT64_MAX);
    }
    return VXG_OK;
}

static vxg_status run_rounds(vxg_job *job, host_front *self)
{
    for (int64_t round = 0, idle = 0; idle < self->colours; round++) {
        self->colour = (int)(round % self->colours);
        int64_t count = self->counts[self->colour];
        idle = count ? 0 : idle + 1;
        if (count == 0)
            continue;
        self->in_a_task = count < FEWEST_SHARED_TILES ? count : TILES_IN_A_TASK;
        report_round(job, self->padded.of, 2 * round / self->colours);
        TRY(vxg_job_parallel(job, divide_up(count, self->in_a_task), 0, relax_tiles, self));
        self->counts[self->colour] = 0;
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
