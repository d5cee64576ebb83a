/* Runs a grid, one block at a time. A fibre starts thread after thread until one has to wait for
 * others; that thread keeps the fibre, and another fibre goes on. So threads that never wait cost
 * no switch. */
#include "core/error.h"
#include "device/fibre.h"
#include "device/sanitizer.h"
#include "device/sim.h"

#include <string.h>

enum { LANES = 32 };

typedef struct thread {
    fibre *fibre;
    vxg_sim_index index;
    unsigned mask, source;        /* of the warp operation that it waits in */
    unsigned long long result;    /* of what it waited for */
    unsigned long long *gathered; /* where it wants every lane's value, if it does */
} thread;

typedef struct warp {
    unsigned alive, meeting, converging; /* sets of lanes */
    unsigned long long values[LANES];
} warp;

static struct {
    const sim_program *program;
    const void *arguments;
    vxg_status status;
    unsigned count, started, finished, running;
    unsigned at_barrier, votes;
    thread threads[SIM_MOST_THREADS];
    warp warps[SIM_MOST_THREADS / LANES];
    unsigned ready[SIM_MOST_THREADS], first_ready, end_ready; /* a ring */
} block;

/* Kept from launch to launch, since making a stack costs more than running a block. */
static struct {
    fibre home, all[SIM_MOST_THREADS];
    fibre *current, *idle[SIM_MOST_THREADS];
    int count, idle_count;
} fibres;

#define FOR_EACH_LANE(lane, set)                                                                   \
    for (unsigned rest = (set), lane; rest && (lane = (unsigned)__builtin_ctz(rest), true);        \
         rest &= rest - 1)

static void wake(unsigned number, unsigned long long result)
{
    block.threads[number].result = result;
    block.ready[block.end_ready++ % SIM_MOST_THREADS] = number;
}

/* Threads that have returned count as having come. */
static void try_to_open_barrier(void)
{
    if (block.at_barrier + block.finished < block.count)
        return;
    for (unsigned first = 0; first < block.count; first += LANES)
        FOR_EACH_LANE (lane, block.warps[first / LANES].alive)
            wake(first + lane, block.votes);
    block.at_barrier = block.votes = 0;
}

static void try_to_end_meeting(unsigned first, unsigned mask)
{
    warp *group = &block.warps[first / LANES];
    const thread *threads = &block.threads[first];
    unsigned lanes = mask & group->alive;
    if (lanes & ~group->meeting)
        return;
    FOR_EACH_LANE (lane, lanes)
        if ((threads[lane].mask & group->alive) != lanes)
            return;
    group->meeting &= ~lanes;
    FOR_EACH_LANE (lane, lanes) {
        unsigned source = threads[lane].source;
        if (threads[lane].gathered) {
            memcpy(threads[lane].gathered, group->values, sizeof group->values);
            wake(first + lane, lanes);
        } else {
            wake(first + lane, lanes >> source & 1 ? group->values[source] : SIM_POISON);
        }
    }
}

/* When nothing else can run, every lane that could come to the same line has come. */
static void end_convergence(void)
{
    for (unsigned first = 0; first < block.count; first += LANES) {
        warp *group = &block.warps[first / LANES];
        if (!group->converging)
            continue;
        unsigned long long earliest = ~0ULL;
        unsigned together = 0;
        FOR_EACH_LANE (lane, group->converging) {
            if (group->values[lane] < earliest) {
                earliest = group->values[lane];
                together = 0;
            }
            together |= (unsigned)(group->values[lane] == earliest) << lane;
        }
        FOR_EACH_LANE (lane, together)
            wake(first + lane, together);
        group->converging &= ~together;
    }
}

static void start_threads(void);

static fibre *idle_fibre(void)
{
    if (fibres.idle_count)
        return fibres.idle[--fibres.idle_count];
    if (fibre_create(&fibres.all[fibres.count], start_threads))
        return &fibres.all[fibres.count++];
    block.status = error_no_memory();
    return &fibres.home;
}

static fibre *next_fibre(void)
{
    if (block.first_ready == block.end_ready) {
        if (block.started < block.count)
            return idle_fibre();
        if (block.finished == block.count)
            return &fibres.home;
        end_convergence();
    }
    if (block.first_ready == block.end_ready) {
        block.status = vxg_fail(VXG_ERROR_DEVICE,
                                "deadlock: %u threads wait at a barrier and %u in warp operations",
                                block.at_barrier, block.count - block.finished - block.at_barrier);
        return &fibres.home;
    }
    block.running = block.ready[block.first_ready++ % SIM_MOST_THREADS];
    block.program->state->thread = block.threads[block.running].index;
    return block.threads[block.running].fibre;
}

static void switch_to(fibre *next)
{
    fibre *previous = fibres.current;
    fibres.current = next;
    if (next != previous)
        fibre_switch(previous, next);
}

static unsigned long long suspend(void)
{
    thread *self = &block.threads[block.running];
    self->fibre = fibres.current;
    switch_to(next_fibre());
    return self->result;
}

static void finish(unsigned number)
{
    warp *group = &block.warps[number / LANES];
    group->alive &= ~(1U << number % LANES);
    block.finished++;
    if (block.at_barrier)
        try_to_open_barrier();
    unsigned first = number / LANES * LANES;
    FOR_EACH_LANE (lane, group->meeting)
        try_to_end_meeting(first, block.threads[first + lane].mask);
}

static void start_threads(void)
{
    for (;;) {
        while (block.started < block.count) {
            unsigned number = block.running = block.started++;
            block.program->state->thread = block.threads[number].index;
            block.program->entry(block.arguments);
            finish(number);
        }
        fibres.idle[fibres.idle_count++] = fibres.current;
        switch_to(next_fibre());
    }
}

static unsigned barrier(int vote)
{
    block.at_barrier++;
    block.votes += vote != 0;
    try_to_open_barrier();
    return (unsigned)suspend();
}

static unsigned long long meet(unsigned mask, unsigned long long value, unsigned source,
                               unsigned long long *gathered)
{
    thread *self = &block.threads[block.running];
    warp *group = &block.warps[block.running / LANES];
    unsigned lane = block.running % LANES;
    if (!(mask >> lane & 1)) {
        block.status =
            vxg_fail(VXG_ERROR_DEVICE,
                     "lane %u is not in the mask 0x%08x of its own warp operation", lane, mask);
        switch_to(&fibres.home);
    }
    self->mask = mask;
    self->source = source % LANES;
    self->gathered = gathered;
    group->values[lane] = value;
    group->meeting |= 1U << lane;
    try_to_end_meeting(block.running - lane, mask);
    return suspend();
}

static unsigned long long shuffle(unsigned mask, unsigned long long value, unsigned source)
{
    return meet(mask, value, source, NULL);
}

static unsigned gather(unsigned mask, unsigned long long value, unsigned long long *values)
{
    return (unsigned)meet(mask, value, 0, values);
}

static unsigned converge(int line)
{
    warp *group = &block.warps[block.running / LANES];
    group->values[block.running % LANES] = (unsigned)line;
    group->converging |= 1U << block.running % LANES;
    return (unsigned)suspend();
}

static void trap(void)
{
    block.status = vxg_fail(VXG_ERROR_DEVICE_LOST, "thread %u trapped", block.running);
    switch_to(&fibres.home);
}

static void run_block(void)
{
    block.started = block.finished = block.at_barrier = block.votes = 0;
    block.first_ready = block.end_ready = 0;
    for (unsigned first = 0; first < block.count; first += LANES) {
        warp *group = &block.warps[first / LANES];
        group->alive = block.count - first >= LANES ? ~0U : (1U << (block.count - first)) - 1;
        group->meeting = group->converging = 0;
    }
    fibres.current = &fibres.home;
    switch_to(next_fibre());
}

static vxg_sim_index index_of(uint64_t number, const unsigned lengths[3])
{
    uint64_t row = number / lengths[0];
    return (vxg_sim_index){(unsigned)(number % lengths[0]), (unsigned)(row % lengths[1]),
                           (unsigned)(row / lengths[1])};
}

vxg_status sim_run_blocks(const sim_program *program, const device_launch *launch)
{
    static const vxg_sim_services services = {barrier, shuffle, gather, converge, trap};
    const unsigned *threads = launch->threads, *blocks = launch->blocks;
    vxg_sim_state *state = program->state;
    state->services = &services;
    state->threads = (vxg_sim_index){threads[0], threads[1], threads[2]};
    state->blocks = (vxg_sim_index){blocks[0], blocks[1], blocks[2]};
    block.program = program;
    block.arguments = launch->arguments;
    block.status = VXG_OK;
    block.count = threads[0] * threads[1] * threads[2];
    for (unsigned number = 0; number < block.count; number++)
        block.threads[number].index = index_of(number, threads);

    size_t unused_shared = sizeof state->shared - launch->shared_bytes;
    FORBID_MEMORY(state->shared + launch->shared_bytes, unused_shared);
    /* Backwards, so that a kernel that counts on the order of its blocks is found out. */
    for (uint64_t left = (uint64_t)blocks[0] * blocks[1] * blocks[2];
         left && block.status == VXG_OK; left--) {
        state->block = index_of(left - 1, blocks);
        sim_poison(state->shared, launch->shared_bytes);
        run_block();
    }
    ALLOW_MEMORY(state->shared + launch->shared_bytes, unused_shared);
    if (block.status == VXG_OK)
        return sim_memory_check_ends();

    /* The threads that were cut short still lie on the fibres' stacks. */
    while (fibres.count)
        fibre_destroy(&fibres.all[--fibres.count]);
    fibres.idle_count = 0;
    return error_prefix("block (%u, %u, %u)", state->block.x, state->block.y, state->block.z);
}
