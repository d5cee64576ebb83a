/* Builds networks. A comparison that is asked for twice is made once, which is all that neighbours
 * need to share their work; and those on which no result depends are dropped. */
#include "network.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 1 << 15, TABLE_BITS = 16, LAST_USE = MOST_STEPS, NO_USE = -1 };

/* While a network is wired, step n has the wires inputs + 2n and inputs + 2n + 1. */
struct wiring {
    int inputs, count;
    bool overflowed;
    comparison steps[MOST_STEPS];
    int known[1 << TABLE_BITS]; /* a hash table of steps, counted from 1 */
    int last_use[2 * MOST_STEPS], slot[2 * MOST_STEPS], free_slots[2 * MOST_STEPS];
};

int wiring_compare(wiring *self, int left, int right)
{
    comparison wanted = {(int)smaller(left, right), (int)larger(left, right),
                         self->inputs + 2 * self->count, self->inputs + 2 * self->count + 1};
    uint64_t pair = (uint64_t)wanted.left << 32 | (uint64_t)wanted.right;
    size_t entry = (size_t)(pair * 0x9e3779b97f4a7c15U >> (64 - TABLE_BITS));
    for (; self->known[entry]; entry = (entry + 1) % (1 << TABLE_BITS)) {
        const comparison *old = &self->steps[self->known[entry] - 1];
        if (old->left == wanted.left && old->right == wanted.right)
            return old->lower;
    }
    if (self->count == MOST_STEPS) {
        self->overflowed = true;
        return 0;
    }
    self->steps[self->count++] = wanted;
    self->known[entry] = self->count;
    return wanted.lower;
}

static void note_use(wiring *self, int wire, int step)
{
    if (wire >= self->inputs && self->last_use[wire - self->inputs] == NO_USE)
        self->last_use[wire - self->inputs] = step;
}

/* Gives the number of minima and maxima that are left. */
static int prune(wiring *self, const network *plan)
{
    int operations = 0;
    for (int wire = 0; wire < 2 * self->count; wire++)
        self->last_use[wire] = NO_USE;
    for (int output = 0; output < volume(plan->tile); output++)
        note_use(self, plan->results[output], LAST_USE);
    for (int step = self->count - 1; step >= 0; step--) {
        int used = (self->last_use[2 * step] != NO_USE) + (self->last_use[2 * step + 1] != NO_USE);
        operations += used;
        if (used) {
            note_use(self, self->steps[step].left, step);
            note_use(self, self->steps[step].right, step);
        }
    }
    return operations;
}

static int final_wire(const wiring *self, int wire)
{
    if (wire < self->inputs)
        return wire;
    int computed = wire - self->inputs;
    return self->last_use[computed] == NO_USE ? NO_WIRE : self->inputs + self->slot[computed];
}

/* Copies the steps that are used. A slot serves again once its wire has had its last use. */
static void assign_slots(wiring *self, network *plan)
{
    int free_count = 0;
    for (int step = 0; step < self->count; step++) {
        const comparison *old = &self->steps[step];
        for (int wire = 2 * step; wire < 2 * step + 2; wire++)
            if (self->last_use[wire] != NO_USE)
                self->slot[wire] = free_count ? self->free_slots[--free_count] : plan->slots++;
        comparison made = {final_wire(self, old->left), final_wire(self, old->right),
                           final_wire(self, old->lower), final_wire(self, old->higher)};
        if (made.lower != NO_WIRE || made.higher != NO_WIRE)
            plan->steps[plan->count++] = made;
        for (int side = 0; side < 2; side++) {
            int wire = (side ? old->right : old->left) - self->inputs;
            if (wire >= 0 && self->last_use[wire] == step)
                self->free_slots[free_count++] = self->slot[wire];
        }
    }
    for (int output = 0; output < volume(plan->tile); output++)
        plan->results[output] = final_wire(self, plan->results[output]);
}

static bool wire_within_limits(wiring *self, network *plan)
{
    for (int axis = 0; axis < VXG_AXES; axis++)
        plan->span[axis] = plan->problem.width[axis] + plan->tile[axis] - 1;
    self->inputs = plan->inputs = (int)volume(plan->span);
    self->count = 0;
    self->overflowed = false;
    memset(self->known, 0, sizeof self->known);
    wire_selection(self, plan);
    plan->operations = prune(self, plan);
    /* To a compiler, a load is as long as a few operations. */
    int length = plan->operations + 3 * plan->inputs;
    return !self->overflowed && length <= plan->problem.most_length &&
           plan->inputs / plan->span[0] <= plan->problem.most_rows;
}

/* Along y or z, where the tile is smallest beside the window; 0 if it should not grow. */
static int axis_to_grow(const network *plan)
{
    const int64_t *tile = plan->tile, *width = plan->problem.width,
                  *size = plan->problem.image_size;
    if (2 * volume(tile) > plan->problem.most_outputs)
        return 0;
    bool y_can = tile[1] < size[1], z_can = tile[2] < size[2];
    if (y_can && z_can)
        return tile[1] * width[2] < tile[2] * width[1] ? 1 : 2;
    return y_can ? 1 : z_can ? 2 : 0;
}

static vxg_status build(network *plan)
{
    wiring *self = malloc(sizeof *self);
    if (!self)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int axis; (axis = axis_to_grow(plan));) {
        plan->tile[axis] *= 2;
        if (!wire_within_limits(self, plan)) {
            plan->tile[axis] /= 2;
            break;
        }
    }
    wire_within_limits(self, plan);
    plan->steps = malloc((size_t)(plan->operations + 1) * sizeof *plan->steps);
    if (plan->steps)
        assign_slots(self, plan);
    free(self);
    return plan->steps ? VXG_OK : vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
}

void network_clear(network *self)
{
    free(self->steps);
    free(self->text);
    *self = (network){0};
}

int64_t network_input_offset(const network *self, int wire, const int64_t *size)
{
    int64_t position[VXG_AXES];
    position_of(wire, self->span, position);
    return number_of(position, size);
}

bool network_suits(const rank_work *work, int64_t largest_window)
{
    const int64_t *width = work->window.width;
    return real_volume(width) <= (double)largest_window &&
           (!work->on_device || volume(width) / width[0] <= network_rows_on_device(work));
}

vxg_status network_run(const rank_work *work, network *kept, const bool *is_member)
{
    network_problem problem = {.has_members = is_member != NULL,
                               .above_median = work->above_median};
    memcpy(problem.width, work->window.width, sizeof problem.width);
    memcpy(problem.image_size, work->out->info->size, sizeof problem.image_size);
    if (is_member)
        memcpy(problem.is_member, is_member, (size_t)volume(problem.width) * sizeof *is_member);
    /* A kernel's length decides how long it takes to compile. */
    problem.most_length = work->on_device ? 4000 : 45000;
    problem.most_outputs = work->on_device ? 16 : MOST_OUTPUTS;
    problem.most_rows = work->on_device ? network_rows_on_device(work) : INT32_MAX;

    if (!kept->steps || memcmp(&problem, &kept->problem, sizeof problem) != 0) {
        network_clear(kept);
        *kept = (network){problem, .tile = {1, 1, 1, 1}};
        vxg_status status = build(kept);
        if (status != VXG_OK)
            return status;
    }
    return work->on_device ? network_on_device(work, kept) : network_on_host(work, kept);
}
