#include "streaming/footprint.h"

#include "core/info.h"
#include "core/region.h"
#include "plan/fusion.h"
#include "plan/steps.h"

typedef struct tally {
    footprint sum;
    double live[SIDES];
    double passing[SIDES]; /* until the end of the step */
} tally;

double region_bytes(const outlet *of, const vxg_region *region)
{
    return (double)region_voxels(region) * (double)info_voxel_bytes(&of->info);
}

static const vxg_context *context_on(const outlet *output, side where)
{
    return where == ON_DEVICE ? queue_of(output->actual.filter)->context : NULL;
}

bool lies_on(const outlet *output, side where)
{
    return output->result ? buffer_is_valid_on(output->result->buffer, context_on(output, where))
                          : output->home == where;
}

vxg_filter *heart_of_step(vxg_filter *root)
{
    return root->group.core ? root->group.core : root;
}

static void take(tally *self, double *account, side where, double bytes)
{
    account[where] += bytes;
    self->sum.total[where] += bytes;
}

/* NULL for an input that is missing, or that the step computes on the way. */
static outlet *read_from_memory(const vxg_filter *member, const inlet *input)
{
    if (!input->from.filter || input->is_fused)
        return NULL;
    const vxg_filter *producer = producer_of(input).filter;
    return producer->runs && producer->root == member->root ? NULL : outlet_at(producer_of(input));
}

static void count_stored(tally *self, const outlet *read, const vxg_region *requested, side where)
{
    double bytes = region_bytes(read, requested);
    bool is_here = lies_on(read, where);
    if (!region_is_run(&read->extent, requested))
        take(self, self->passing, is_here ? where : other_side(where), bytes);
    if (!is_here)
        take(self, region_equal(&read->extent, requested) ? self->live : self->passing, where,
             bytes);
}

static void count_computed(tally *self, outlet *read, const vxg_region *requested, side where)
{
    if (!region_is_run(&read->region, requested))
        take(self, self->passing, where, region_bytes(read, requested));
    if (read->is_counted_on[where])
        return;
    read->is_counted_on[where] = true;
    if (!read->result)
        take(self, self->live, where, region_bytes(read, &read->region));
    else if (!buffer_has_memory_on(read->result->buffer, context_on(read, where)))
        take(self, self->live, where, (double)buffer_bytes(read->result->buffer));
}

static void count_inputs(vxg_filter *member, void *data)
{
    for (const inlet *input = member->inputs; input < member->inputs + member->input_count;
         input++) {
        outlet *read = read_from_memory(member, input);
        if (read && read->actual.filter->is_stored)
            count_stored(data, read, &input->requested, member->side);
        else if (read)
            count_computed(data, read, &input->requested, member->side);
    }
}

static void release_inputs(vxg_filter *member, void *data)
{
    tally *self = data;
    for (const inlet *input = member->inputs; input < member->inputs + member->input_count;
         input++) {
        outlet *read = read_from_memory(member, input);
        if (!read || ++read->counted_reads < read->readers || read->is_held ||
            !read->actual.filter->runs)
            continue;
        for (side where = ON_HOST; where <= ON_DEVICE; where++)
            if (read->is_counted_on[where])
                self->live[where] -= region_bytes(read, &read->region);
    }
}

static void count_step(tally *self, vxg_filter *root)
{
    visit_step(root, count_inputs, self);
    for (const outlet *made = root->outputs; made < root->outputs + root->type->outputs; made++)
        if (!made->destination)
            take(self, made->is_wanted ? self->live : self->passing, root->side,
                 region_bytes(made, &made->region));
    for (side where = ON_HOST; where <= ON_DEVICE; where++) {
        double now = self->live[where] + self->passing[where];
        if (now > self->sum.peak[where]) {
            self->sum.peak[where] = now;
            self->sum.fullest[where] = heart_of_step(root);
        }
        self->passing[where] = 0;
    }
    visit_step(root, release_inputs, self);
}

footprint footprint_of_plan(vxg_pipeline *planner)
{
    tally self = {0};
    form_groups(planner);
    for (int i = 0; i < planner->update.visited.count; i++) {
        vxg_filter *filter = planner->update.visited.items[i];
        for (outlet *made = filter->outputs; made < filter->outputs + filter->type->outputs;
             made++) {
            made->counted_reads = 0;
            made->is_counted_on[filter->side] = !made->result;
            made->is_counted_on[other_side(filter->side)] = false;
        }
        if (leads_a_step(filter))
            count_step(&self, filter);
    }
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
static double upper_bound(const update *current)
{
    double bytes = 0;
    for (int i = 0; i < current->visited.count; i++) {
        const vxg_filter *filter = current->visited.items[i];
        for (int which = 0; which < filter->type->outputs; which++) {
            const outlet *made = &filter->outputs[which];
            if (filter->runs)
                bytes += region_bytes(made, &made->region) * (made->readers + 1);
            else if (made->readers > 0)
                bytes += (double)buffer_bytes(made->result->buffer) * (made->readers + 1);
        }
    }
    return bytes;
}

bool plan_fits(vxg_pipeline *planner)
{
    vxg_context *context = planner->queue.context;
    double bound = upper_bound(&planner->update);
    if (pool_has_ample_room(context, ON_HOST, bound) &&
        (!context->device || pool_has_ample_room(context, ON_DEVICE, bound)))
        return true;
    footprint needed = footprint_of_plan(planner);
    return pool_has_room(context, ON_HOST, needed.peak[ON_HOST]) &&
           pool_has_room(context, ON_DEVICE, needed.peak[ON_DEVICE]);
}
