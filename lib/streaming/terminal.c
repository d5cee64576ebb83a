#include "streaming/terminal.h"

#include "core/info.h"
#include "core/region.h"
#include "job/job.h"
#include "passes/demand.h"

#include <string.h>

/* A guess at a fed filter's scratch, in slabs. It only steers the size of pieces. */
enum { SLABS_OF_SCRATCH = 6 };

terminal terminal_of_feeding(node *fed)
{
    terminal made = {fed, true, fed->inputs->requested,
                     .axis = fed->filter->input_infos[0]->dimension - 1};
    if (fed->output_count > 0)
        made.made = fed->outputs->region;
    return made;
}

static bool can_assemble(const streamer *run, const terminal *self, const vxg_region *slab)
{
    FOR_EACH_OUTPUT (output, self->node)
        if (output_state(run, output)->home == ON_DEVICE && !region_is_run(&self->extent, slab))
            return false;
    return true;
}

static vxg_status request_for(node *one, const vxg_region *region)
{
    FOR_EACH_OUTPUT (output, one)
        output->region = *region;
    return request_inputs(one);
}

vxg_status terminal_choose_axis(const streamer *run, terminal *self, bool longest)
{
    node *one = self->node;
    if (one->output_count == 0 || !can_compute_a_piece(one->filter))
        return VXG_OK;
    TRY(request_for(one, &self->extent));
    bool has_input = one->input_count > 0 && one->inputs->from;
    vxg_region all_input = has_input ? one->inputs->requested : self->extent;
    const int64_t *size = self->extent.size;
    for (int axis = VXG_AXES - 1; axis >= 0; axis--) {
        if (self->narrows && !(longest && axis > 0 && size[axis] > size[self->axis]))
            continue;
        vxg_region slice = self->extent;
        slice.size[axis] = 1;
        TRY(request_for(one, &slice));
        if (one->outputs->region.size[axis] >= size[axis] || !can_assemble(run, self, &slice))
            continue;
        bool narrows = !has_input || !region_equal(&one->inputs->requested, &all_input);
        if (narrows || self->axis == UNCUT)
            self->axis = axis;
        self->narrows |= narrows;
    }
    return VXG_OK;
}

int64_t terminal_slices(const terminal *self)
{
    return self->axis == UNCUT ? 1 : self->extent.size[self->axis];
}

static vxg_region slab_of(const terminal *self, int64_t first, int64_t count)
{
    vxg_region slab = self->extent;
    if (self->axis != UNCUT) {
        slab.index[self->axis] += first;
        slab.size[self->axis] = count;
    }
    return slab;
}

vxg_status terminal_list_tiles(const terminal *self, int64_t first, int64_t count, tile_list *tiles)
{
    vxg_region slab = slab_of(self, first, count);
    if (!self->is_fed)
        return tiles_add_outputs(tiles, self->node, &slab);
    for (int which = 0; which < (first == 0 ? self->node->input_count : 1); which++) {
        const node_input *input = &self->node->inputs[which];
        if (input->from)
            TRY(LIST_ADD(*tiles, (tile){input->from->node,
                                        .output = (int)(input->from - input->from->node->outputs),
                                        .region = which ? input->requested : slab}));
    }
    return VXG_OK;
}

static void add_cost(footprint *cost, node *cause, side where, double bytes)
{
    cost->peak[where] += bytes;
    cost->total[where] += bytes;
    if (!cost->fullest[where])
        cost->fullest[where] = cause;
}

void terminal_estimate(const streamer *run, const terminal *self, int64_t first, int64_t count,
                       footprint *cost)
{
    node *one = self->node;
    vxg_region slab = slab_of(self, first, count);
    if (!self->is_fed) {
        FOR_EACH_OUTPUT (made, one)
            if (one->side == ON_DEVICE && !region_is_run(&self->extent, &slab))
                add_cost(cost, one, ON_HOST, region_bytes(made, &slab));
        return;
    }
    const node_output *read = one->inputs->from;
    if (is_stored(run, read->node) ? !lies_on(run, read, one->side) : read->node->side != one->side)
        add_cost(cost, one, one->side, region_bytes(read, &slab));
    if (one->filter->file.path) /* the piece before is still being written */
        cost->total[ON_HOST] += region_bytes(read, &slab);
    if (one->output_count > 0)
        cost->total[one->side] += SLABS_OF_SCRATCH * region_bytes(read, &slab);
}

/* ---- Assembling ---- */

static vxg_status open_assembly(const streamer *run, const node_output *output)
{
    streamed_output *made = output_state(run, output);
    queue *user = run->update->queue;
    vxg_info info = info_of_region(&output->outlet->info, &made->extent);
    const vxg_image *bound = output->receiver;
    made->assembly = bound ? image_new_view(bound, &info, 0) : image_new_result(&info, true);
    if (!made->assembly)
        return VXG_ERROR_MEMORY;
    void *memory = NULL;
    if (bound) {
        TRY(buffer_acquire_home(bound->buffer, user, vxg_info_bytes(&info), &memory));
    } else {
        buffer_make_lasting(made->assembly->buffer);
        TRY(buffer_acquire(made->assembly->buffer, user, made->home, TO_WRITE, &memory));
    }
    made->assembly_memory = (char *)memory + made->assembly->offset;
    return VXG_OK;
}

vxg_status terminal_open(const streamer *run, terminal *self)
{
    if (!self->is_fed)
        FOR_EACH_OUTPUT (output, self->node)
            TRY(filter_blame(self->node->filter, open_assembly(run, output)));
    return VXG_OK;
}

/* A slab across another axis than the last is many runs. Only the host assembles those. */
static vxg_status paste(const streamed_output *made, vxg_image *piece, const vxg_region *slab,
                        int axis, queue *user)
{
    size_t voxel = info_voxel_bytes(&piece->info), bytes = vxg_info_bytes(&piece->info);
    char *to = made->assembly_memory + (size_t)region_offset(&made->extent, slab) * voxel;
    if (region_is_run(&made->extent, slab))
        return buffer_copy_into(made->assembly->buffer, made->home, to, piece->buffer,
                                piece->offset, bytes, user);
    void *from = NULL;
    TRY(image_acquire(piece, user, ON_HOST, TO_READ, &from));
    size_t across = voxel;
    for (int below = 0; below < axis; below++)
        across *= (size_t)slab->size[below];
    size_t run = across * (size_t)slab->size[axis],
           stride = across * (size_t)made->extent.size[axis];
    for (size_t i = 0; i < bytes / run; i++)
        memcpy(to + i * stride, (const char *)from + i * run, run);
    return VXG_OK;
}

static vxg_status assemble(const streamer *run, node_output *output, const vxg_region *slab,
                           int axis)
{
    vxg_image *piece = NULL;
    TRY(job_crop_result(run->update, output, slab, &piece));
    vxg_status status = paste(output_state(run, output), piece, slab, axis, run->update->queue);
    vxg_image_unref(piece);
    return status;
}

void terminal_complete(const streamer *run, terminal *self)
{
    vxg_filter *filter = self->node->filter;
    for (int i = 0; !self->is_fed && i < self->node->output_count; i++) {
        const node_output *output = &self->node->outputs[i];
        streamed_output *made = output_state(run, output);
        cache_put_result(filter, i, made->assembly ? made->assembly : output->result->image,
                         &made->extent, !output->is_asked_for);
        image_set(&made->assembly, NULL);
    }
    filter->cache.computed_version = filter->stamps.version;
    set_stored(run, self->node, true);
}

/* ---- Feeding ---- */

static vxg_status feed(streamer *run, terminal *self, const vxg_region *slab, vxg_slab told,
                       span progress)
{
    node *fed = self->node;
    FOR_EACH_OUTPUT (output, fed)
        output->region = self->made;
    fed->inputs->requested = *slab;
    fed->slab = told;
    fed->runs = true;
    demand_inputs(fed);
    vxg_status status = pass_run(run, progress);
    fed->runs = false;
    fed->slab.count = 0;
    return status;
}

vxg_status terminal_take(streamer *run, terminal *self, int64_t first, int64_t count, span progress)
{
    vxg_region slab = slab_of(self, first, count);
    if (self->is_fed)
        return feed(run, self, &slab,
                    (vxg_slab){slab.index[self->axis], count, first == 0,
                               first + count == terminal_slices(self)},
                    progress);
    FOR_EACH_OUTPUT (output, self->node)
        TRY(filter_blame(self->node->filter, assemble(run, output, &slab, self->axis)));
    return VXG_OK;
}

void terminal_stop_feeding(terminal *self)
{
    if (self->is_fed)
        cache_drop_results(self->node->filter);
}

void terminal_abandon(const streamer *run, terminal *self)
{
    terminal_stop_feeding(self);
    if (!self->is_fed)
        FOR_EACH_OUTPUT (output, self->node)
            image_set(&output_state(run, output)->assembly, NULL);
}

/* ---- In one piece ---- */

static vxg_status move_home(const streamer *run, node_output *output)
{
    const streamed_output *made = output_state(run, output);
    if (!output->receiver && lies_on(run, output, made->home))
        return VXG_OK;
    TRY(open_assembly(run, output));
    return assemble(run, output, &made->extent, 0);
}

vxg_status terminal_run_uncut(streamer *run, terminal *self, span progress)
{
    tile_list tiles = {0};
    vxg_status status = terminal_list_tiles(self, 0, 1, &tiles);
    if (status == VXG_OK)
        status = pass_compute(run, tiles.items, tiles.count, progress);
    tiles_free(&tiles);
    FOR_EACH_OUTPUT (output, self->node)
        if (status == VXG_OK)
            status = filter_blame(self->node->filter, move_home(run, output));
    if (status == VXG_OK)
        status = queue_wait(run->update->queue);
    if (status == VXG_OK)
        terminal_complete(run, self);
    else
        terminal_abandon(run, self);
    return status;
}
