#include "streaming/footprint.h"

#include "core/info.h"
#include "core/region.h"

typedef struct tally {
    const streamer *run;
    footprint sum;
    double live[SIDES];
    double passing[SIDES]; /* until the end of the step */
} tally;

double region_bytes(const node_output *of, const vxg_region *region)
{
    return (double)region_voxels(region) * (double)info_voxel_bytes(&of->outlet->info);
}

static const vxg_context *context_on(const node_output *output, side where)
{
    return where == ON_DEVICE ? queue_of(output->node->filter)->context : NULL;
}

bool lies_on(const streamer *run, const node_output *output, side where)
{
    const vxg_image *result = output->result->image;
    return result ? buffer_is_valid_on(result->buffer, context_on(output, where))
                  : output_state(run, output)->home == where;
}

static void take(tally *self, double *account, side where, double bytes)
{
    account[where] += bytes;
    self->sum.total[where] += bytes;
}

static void count_stored(tally *self, const node_input *input, side where)
{
    const vxg_region *extent = &output_state(self->run, input->from)->extent;
    double bytes = region_bytes(input->from, &input->requested);
    bool is_here = lies_on(self->run, input->from, where);
    if (!region_is_run(extent, &input->requested))
        take(self, self->passing, is_here ? where : other_side(where), bytes);
    if (!is_here)
        take(self, region_equal(extent, &input->requested) ? self->live : self->passing, where,
             bytes);
}

static void count_computed(tally *self, const node_input *input, side where)
{
    const node_output *read = input->from;
    const vxg_image *result = read->result->image;
    if (!region_is_run(&read->region, &input->requested))
        take(self, self->passing, where, region_bytes(read, &input->requested));
    if (input != read->first_read[where])
        return;
    if (!result && where != read->node->side)
        take(self, self->live, where, region_bytes(read, &read->region));
    else if (result && !buffer_has_memory_on(result->buffer, context_on(read, where)))
        take(self, self->live, where, (double)buffer_bytes(result->buffer));
}

static void count_inputs(node *member, void *data)
{
    tally *self = data;
    FOR_EACH_INPUT (input, member)
        if (is_read_from_memory(member, input))
            (is_stored(self->run, input->from->node) ? count_stored : count_computed)(self, input,
                                                                                      member->side);
}

static void release_inputs(node *member, void *data)
{
    tally *self = data;
    FOR_EACH_INPUT (input, member) {
        const node_output *read = input->from;
        if (!read || input != read->last_read || read->is_held || !read->node->runs)
            continue;
        for (side where = ON_HOST; where <= ON_DEVICE; where++)
            if (where == read->node->side || read->first_read[where])
                self->live[where] -= region_bytes(read, &read->region);
    }
}

static void count_step(tally *self, node *root)
{
    visit_step(root, count_inputs, self);
    FOR_EACH_OUTPUT (made, root)
        if (!made->destination)
            take(self, made->is_wanted ? self->live : self->passing, root->side,
                 region_bytes(made, &made->region));
    for (side where = ON_HOST; where <= ON_DEVICE; where++) {
        double now = self->live[where] + self->passing[where];
        if (now > self->sum.peak[where]) {
            self->sum.peak[where] = now;
            self->sum.fullest[where] = core_or_root(root)->first;
        }
        self->passing[where] = 0;
    }
    visit_step(root, release_inputs, self);
}

footprint footprint_of_plan(const plan *planned, const streamer *run)
{
    tally self = {.run = run};
    FOR_EACH_NODE (root, planned->steps)
        count_step(&self, root);
    return self.sum;
}

void footprint_add(footprint *sum, const footprint *next, const double held[SIDES])
{
    sum->is_fed |= next->is_fed;
    for (side where = ON_HOST; where <= ON_DEVICE; where++) {
        sum->total[where] += next->total[where];
        if (held[where] + next->peak[where] <= sum->peak[where])
            continue;
        sum->peak[where] = held[where] + next->peak[where];
        if (next->fullest[where])
            sum->fullest[where] = next->fullest[where];
    }
}

/* Counts each image that the plan touches, and a crop of it for each reader. */
static double upper_bound(const plan *planned)
{
    double bytes = 0;
    FOR_EACH_NODE (one, planned->nodes) {
        FOR_EACH_OUTPUT (made, one) {
            if (one->runs)
                bytes += region_bytes(made, &made->region) * (made->readers + 1);
            else if (made->readers > 0)
                bytes += (double)buffer_bytes(made->result->image->buffer) * (made->readers + 1);
        }
    }
    return bytes;
}

bool plan_fits(const update *current)
{
    vxg_context *context = current->queue->context;
    double bound = upper_bound(&current->plan);
    if (pool_has_ample_room(context, ON_HOST, bound) &&
        (!context->device || pool_has_ample_room(context, ON_DEVICE, bound)))
        return true;
    footprint needed = footprint_of_plan(&current->plan, NULL);
    return pool_has_room(context, ON_HOST, needed.peak[ON_HOST]) &&
           pool_has_room(context, ON_DEVICE, needed.peak[ON_DEVICE]);
}
