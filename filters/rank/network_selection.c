/* Which comparisons select the median or the highest voxel of each window in a tile.
 *
 * The median follows Adams, "Fast median filters using separable sorting networks" (2021): sort
 * what all windows of the tile have in common, halve the tile, and merge in what each half gains.
 * After each merge, forget the ranks that are too far from the middle to become the median. */
#include "network.h"

#include <string.h>

typedef struct box {
    int64_t first[VXG_AXES], end[VXG_AXES];
} box;

/* Wires in rising order: every `step`th of an array. */
typedef struct run {
    const int *wires;
    int count, step;
} run;

static bool is_empty(const box *self)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        if (self->end[axis] <= self->first[axis])
            return true;
    return false;
}

/* Cuts across the last axis that allows it, or gives false for one voxel. Cuts prefer round places,
 * so that boxes which overlap fall into the same parts. The cores of tiles start at odd ones. */
static bool cut(const box *whole, box *low, box *high)
{
    int axis = VXG_AXES - 1;
    while (axis >= 0 && whole->end[axis] - whole->first[axis] == 1)
        axis--;
    if (axis < 0)
        return false;
    int64_t first = whole->first[axis], end = whole->end[axis], place = (first + end) / 2;
    for (int64_t unit = 1; axis > 0 && end / unit * unit - 1 > first; unit *= 2)
        place = end / unit * unit - 1;
    *low = *high = *whole;
    low->end[axis] = high->first[axis] = place;
    return true;
}

static run every_other(run all, int start)
{
    return (run){all.wires + start * all.step, (all.count + 1 - start) / 2, 2 * all.step};
}

/* Batcher's odd-even merge, for runs of any lengths. */
static int merge(wiring *self, run a, run b, int *merged)
{
    int count = a.count + b.count;
    if (a.count == 0 || b.count == 0) {
        for (int i = 0; i < count; i++)
            merged[i] = a.count ? a.wires[i * a.step] : b.wires[i * b.step];
    } else if (count == 2) {
        merged[0] = wiring_compare(self, a.wires[0], b.wires[0]);
        merged[1] = merged[0] + 1;
    } else {
        int even[LARGEST_WINDOW / 2 + 2], odd[LARGEST_WINDOW / 2 + 2];
        int evens = merge(self, every_other(a, 0), every_other(b, 0), even);
        int odds = merge(self, a.count > 1 ? every_other(a, 1) : (run){0},
                         b.count > 1 ? every_other(b, 1) : (run){0}, odd);
        *merged++ = even[0];
        for (int i = 0; i < odds || i + 1 < evens; i++) {
            if (i < odds && i + 1 < evens) {
                int lower = wiring_compare(self, odd[i], even[i + 1]);
                *merged++ = lower;
                *merged++ = lower + 1;
            } else {
                *merged++ = i < odds ? odd[i] : even[i + 1];
            }
        }
    }
    return count;
}

static int sort(wiring *self, const network *plan, const box *voxels, int *sorted)
{
    box low, high;
    if (is_empty(voxels))
        return 0;
    if (!cut(voxels, &low, &high)) {
        sorted[0] = (int)number_of(voxels->first, plan->span);
        return 1;
    }
    int parts[LARGEST_WINDOW];
    int lows = sort(self, plan, &low, parts), highs = sort(self, plan, &high, parts + lows);
    return merge(self, (run){parts, lows, 1}, (run){parts + lows, highs, 1}, sorted);
}

/* What is known about the windows of some outputs. */
typedef struct candidates {
    box core;   /* the voxels that all those windows hold */
    run ranked; /* those of them that may be a median */
    int below;  /* how many of these and of the unseen voxels lie below the median */
    int unseen;
} candidates;

static void select_medians(wiring *self, network *plan, const box *outputs, candidates known)
{
    box core, gained;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        core.first[axis] = outputs->end[axis] - 1;
        core.end[axis] = outputs->first[axis] + plan->problem.width[axis];
    }
    gained = core;
    for (int axis = 0; axis < VXG_AXES && !is_empty(&known.core); axis++) {
        if (core.first[axis] < known.core.first[axis])
            gained.end[axis] = known.core.first[axis];
        else if (core.end[axis] > known.core.end[axis])
            gained.first[axis] = known.core.end[axis];
    }
    int sorted[LARGEST_WINDOW], merged[LARGEST_WINDOW];
    run added = {sorted, sort(self, plan, &gained, sorted), 1};
    int count = merge(self, known.ranked, added, merged);

    int unseen = known.unseen - added.count, too_low = (int)larger(known.below - unseen, 0);
    run ranked = {merged + too_low, (int)smaller(count, known.below + 1) - too_low, 1};
    known = (candidates){core, ranked, known.below - too_low, unseen};

    int axis = outputs->end[1] - outputs->first[1] > outputs->end[2] - outputs->first[2] ? 1 : 2;
    if (outputs->end[axis] - outputs->first[axis] == 1) {
        plan->results[number_of(outputs->first, plan->tile)] = ranked.wires[0];
        return;
    }
    box low = *outputs, high = *outputs;
    low.end[axis] = high.first[axis] = (outputs->first[axis] + outputs->end[axis]) / 2;
    select_medians(self, plan, &low, known);
    select_medians(self, plan, &high, known);
}

static int higher(wiring *self, int a, int b)
{
    return a == NO_WIRE ? b : b == NO_WIRE ? a : wiring_compare(self, a, b) + 1;
}

/* The highest member among some voxels of the window that starts at `corner`. */
static int highest(wiring *self, const network *plan, const int64_t *corner, const box *voxels)
{
    box low, high;
    if (cut(voxels, &low, &high)) {
        int first = highest(self, plan, corner, &low);
        return higher(self, first, highest(self, plan, corner, &high));
    }
    int64_t in_window[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        in_window[axis] = voxels->first[axis] - corner[axis];
    bool is_member = plan->problem.is_member[number_of(in_window, plan->problem.width)];
    return is_member ? (int)number_of(voxels->first, plan->span) : NO_WIRE;
}

/* Goes plane by plane, so that few values wait for their last use. */
static void select_highest(wiring *self, network *plan)
{
    const int64_t *width = plan->problem.width;
    for (int output = 0; output < volume(plan->tile); output++)
        plan->results[output] = NO_WIRE;
    for (int64_t plane = 0; plane < plan->span[2] * plan->span[3]; plane++) {
        int64_t z = plane % plan->span[2], t = plane / plan->span[2], corner[VXG_AXES];
        for (int output = 0; output < volume(plan->tile); output++) {
            position_of(output, plan->tile, corner);
            box section = {{0, corner[1], z, t}, {width[0], corner[1] + width[1], z + 1, t + 1}};
            if (z >= corner[2] && z < corner[2] + width[2])
                plan->results[output] =
                    higher(self, plan->results[output], highest(self, plan, corner, &section));
        }
    }
}

void wire_selection(wiring *self, network *plan)
{
    if (plan->problem.has_members) {
        select_highest(self, plan);
        return;
    }
    box tile = {0};
    memcpy(tile.end, plan->tile, sizeof tile.end);
    int voxels = (int)volume(plan->problem.width);
    int below = voxels / 2 + (int)plan->problem.above_median;
    select_medians(self, plan, &tile, (candidates){.below = below, .unseen = voxels});
}
