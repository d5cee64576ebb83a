/* The hooks of a filter with a body. */
#include "body/body.h"
#include "core/info.h"
#include "core/region.h"

#include <string.h>

vxg_body_grid body_grid_of(const body *self)
{
    const vxg_info *info = &self->grid;
    vxg_body_grid grid;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        grid.size[axis] = info->size[axis];
        grid.radius[axis] = self->traversal.radius[axis];
        grid.spacing[axis] = info->spacing[axis];
        grid.origin[axis] = info->origin[axis];
        for (int row = 0; row < VXG_AXES; row++) {
            grid.direction[row][axis] = info->direction[row][axis];
            grid.to_point[row][axis] = info->direction[row][axis] * info->spacing[axis];
        }
    }
    return grid;
}

vxg_body_image body_image_of(const vxg_view *view)
{
    vxg_body_image image = {0};
    int64_t stride = view->info->components;
    for (int axis = 0; axis < VXG_AXES; axis++) {
        image.size[axis] = view->info->size[axis];
        image.first[axis] = view->region.index[axis];
        image.last[axis] = view->region.index[axis] + view->region.size[axis] - 1;
        image.stride[axis] = stride;
        image.origin[axis] = view->info->origin[axis];
        stride *= view->region.size[axis];
    }
    info_point_to_index(view->info, image.to_index);
    return image;
}

/* The voxels that the body goes over for the job's piece of output. */
static vxg_region region_to_traverse(const vxg_job *job)
{
    const body *self = job->filter->body;
    vxg_region region = region_whole(&self->grid);
    if (self->role == ONLY_PARTIALS) {
        int axis = body_last_axis(self);
        int64_t slices = self->tiling.covered[axis] * self->partials.chunks_in_a_row;
        region.index[axis] = job->region.index[1] * slices;
        region.size[axis] =
            min_i64(job->region.size[1] * slices, self->grid.size[axis] - region.index[axis]);
    } else if (!accumulates(self)) {
        region = region_in_grid(self, job->region);
        if (self->source.is_line)
            region.size[self->traversal.axis] = self->grid.size[self->traversal.axis];
    }
    return region;
}

/* Beyond a periodic border lies the image's far end. */
static vxg_region with_margin(const body *self, vxg_region region)
{
    for (int axis = 0; axis < VXG_AXES; axis++) {
        region.index[axis] -= self->traversal.radius[axis];
        region.size[axis] += 2 * self->traversal.radius[axis];
        if (self->traversal.border == VXG_BORDER_PERIODIC &&
            (region.index[axis] < 0 ||
             region.index[axis] + region.size[axis] > self->grid.size[axis])) {
            region.index[axis] = 0;
            region.size[axis] = self->grid.size[axis];
        }
    }
    return region;
}

/* The voxels of an input that the body reads by IN while it goes over a region of its grid. */
static vxg_region region_read(const vxg_filter *filter, int input, vxg_region region)
{
    const body *self = filter->body;
    const vxg_region whole = region_whole(filter->input_infos[input]);
    if (has(self->reaching, input))
        region = with_margin(self, region);
    int64_t end = divide_up(region.index[0] + region.size[0], self->interleaved);
    region.index[0] /= self->interleaved;
    region.size[0] = end - region.index[0];
    return region_clamp(&region, &whole);
}

vxg_status body_request(vxg_job *job)
{
    const vxg_filter *filter = job->filter;
    const body *self = filter->body;
    if (self->source.is_line || self->role == ONLY_PARTIALS)
        vxg_job_take_whole_axis(job, self->source.is_line ? self->traversal.axis : 0);
    for (int input = 0; input < filter->input_count; input++) {
        if (!filter->input_infos[input] || has(self->sampled, input))
            continue;
        const vxg_region needed = has(self->read | self->read_as_integers, input)
                                      ? region_read(filter, input, region_to_traverse(job))
                                      : (vxg_region){.size = {1, 1, 1, 1}};
        vxg_job_request(job, input, &needed);
    }
    vxg_hook *own = filter->type->generate_input_requested_region;
    return own ? own(job) : vxg_job_status(job);
}

/* A voxel is loaded before it is stored, so an output may take over an input that is read nowhere
 * else. It takes that one out of the `candidates`. */
static const vxg_image *choose_spare(const body_run *run, int output, unsigned *candidates)
{
    const node_output *made = &run->job->root->outputs[output];
    const vxg_info *stored = &made->outlet->info;
    for (int input = 0; input < VXG_BODY_IMAGES; input++) {
        const node_input *read = has(*candidates, input) ? &run->job->node->inputs[input] : NULL;
        if (!read || read->is_fused || !read->from->result->image || !input_is_spare(read, 1))
            continue;
        const vxg_image *spare = read->from->result->image;
        if (region_equal(&read->requested, &made->region) &&
            spare->info.components == stored->components &&
            vxg_type_size(spare->info.type) == vxg_type_size(stored->type)) {
            *candidates &= ~(1U << input);
            return spare;
        }
    }
    return NULL;
}

static vxg_status open_views(body_run *run)
{
    vxg_job *job = run->job;
    const body *self = run->body;
    /* The checking mode sees to it that no input is written. */
    unsigned candidates =
        self->source.is_line || job->inspection
            ? 0
            : (self->read | self->read_as_integers) & ~self->reaching & ~self->sampled;
    const vxg_image *spares[VXG_BODY_IMAGES] = {0};
    for (int output = 0; output < VXG_BODY_IMAGES; output++)
        if (has(stored_outputs(self), output))
            spares[output] = choose_spare(run, output, &candidates);
    for (int input = 0; input < VXG_BODY_IMAGES; input++) {
        bool is_near = has(self->read | self->read_as_integers, input);
        if ((is_near || has(self->sampled, input)) &&
            !(run->in[input] = vxg_job_input(job, input, VXG_ANY_TYPE)))
            return vxg_job_status(job);
        if (!is_near)
            continue;
        const vxg_region needed = region_read(job->filter, input, run->region);
        if (!region_contains(&run->in[input]->region, &needed))
            return vxg_fail(VXG_ERROR_ARGUMENT, "it requests less of in%d than its body reads",
                            input);
    }
    for (int output = 0; output < VXG_BODY_IMAGES; output++)
        if (has(stored_outputs(self), output))
            run->out[output] = job_output_over(job, output, VXG_ANY_TYPE, spares[output]);
    return vxg_job_status(job);
}

/* Nothing is fused into the partials, since no expression reads them. */
static vxg_status open_partials(body_run *run)
{
    const body *self = run->body;
    const vxg_view *view = self->role == ONLY_PARTIALS ? vxg_job_output(run->job, 0, VXG_U64)
                           : self->role == ONLY_MERGING
                               ? vxg_job_input(run->job, 0, VXG_U64)
                               : vxg_job_scratch(run->job, VXG_U64, self->partials.row_words);
    if (!view)
        return vxg_job_status(run->job);
    run->partials = ((const lease *)view)->memory;
    run->partial_rows = view->samples / self->partials.row_words;
    return VXG_OK;
}

static vxg_status merge(const body_run *run)
{
    vxg_job *job = run->job;
    const vxg_view *bins = run->body->source.has_bins
                               ? vxg_job_output(job, job->filter->type->outputs - 1, VXG_ANY_TYPE)
                               : NULL;
    const vxg_view *measurements =
        lists_totals(run->body) ? vxg_job_output(job, job->filter->type->outputs - 1, VXG_F64)
        : run->body->totals     ? vxg_job_measurements(job)
                                : NULL;
    TRY(vxg_job_status(job));
    return (job->side == ON_DEVICE ? body_merge_on_device : body_merge_on_host)(run, bins,
                                                                                measurements);
}

static vxg_status run_body(vxg_job *job)
{
    const body *self = job->filter->body;
    body_run run = {job, self, .region = region_to_traverse(job)};
    if (self->role != ONLY_MERGING)
        TRY(open_views(&run));
    if (accumulates(self))
        TRY(open_partials(&run));
    if (self->role != ONLY_MERGING)
        TRY((job->side == ON_DEVICE ? body_run_on_device : body_run_on_host)(&run));
    return accumulates(self) && self->role != ONLY_PARTIALS ? merge(&run) : VXG_OK;
}

vxg_status vxg_job_run_body(vxg_job *job)
{
    if (job_allows(job, __func__, COMPUTING))
        job_check(job, job->filter->body
                           ? run_body(job)
                           : vxg_fail(VXG_ERROR_ARGUMENT, "%s needs a body", __func__));
    return vxg_job_status(job);
}

vxg_status body_generate(vxg_job *job)
{
    const vxg_filter_type *type = job->filter->type;
    vxg_hook *fast = job->side == ON_DEVICE ? type->gpu_generate_data : type->generate_data;
    return fast && job->queue->context->fast_paths ? fast(job) : run_body(job);
}
