/* What a loop knows before it runs: its outputs, and what a piece of them needs. */
#include "update/information.h"
#include "core/info.h"
#include "core/region.h"
#include "loop/loop.h"
#include "pipeline/parameters.h"
#include "update/update.h"

#include <stdlib.h>

int loop_list_targets(const vxg_loop *self, bool with_reports, vxg_filter **targets)
{
    int count = 0;
    for (int i = 0; i < self->variable_count; i++)
        targets[count++] = self->next[i].filter;
    for (int i = 0; i < self->scalar_count; i++)
        targets[count++] = self->next_scalars[i].filter;
    for (int i = 0; with_reports && i < self->report_count; i++)
        targets[count++] = self->reports[i].filter;
    return count;
}

vxg_status loop_take_error(vxg_filter *filter, vxg_status status)
{
    if (status == VXG_OK)
        status = error_restore(&filter->inner->sticky_error);
    vxg_pipeline_clear_error(filter->inner);
    return status;
}

/* Images without voxels have the inputs' types and grids. */
static vxg_status give_empty_inputs(const vxg_filter *filter)
{
    for (int i = 0; i < filter->input_count; i++) {
        vxg_image *empty = image_new_result(filter->input_infos[i], true);
        if (!empty)
            return VXG_ERROR_MEMORY;
        filter_set_image(loop_of(filter)->sources[i], empty);
        vxg_image_unref(empty);
    }
    return VXG_OK;
}

/* ---- Pieces ---- */

static bool measures_anything(const vxg_pipeline *pipeline)
{
    for (int i = 0; pipeline && i < pipeline->filters.count; i++)
        if (measures(pipeline->filters.items[i]) ||
            measures_anything(pipeline->filters.items[i]->inner))
            return true;
    return false;
}

static vxg_status trace_back(vxg_filter *filter, loop_pieces *found)
{
    const vxg_loop *self = loop_of(filter);
    for (int i = 1; i < self->input_count; i++)
        found->needed[i] = (vxg_region){{0}, {0}};
    while (found->regions.count < most_iterations_of(filter)) {
        const vxg_region computed = found->needed[0];
        TRY(LIST_ADD(found->regions, computed));
        TRY(update_find_needs(self->next->filter, &computed, self->input_count, self->sources,
                              found->needed));
        if (region_equal(found->needed, &computed))
            break;
    }
    return VXG_OK;
}

vxg_status loop_find_pieces(vxg_filter *filter, const vxg_region *piece, loop_pieces *found)
{
    found->needed[0] = *piece;
    vxg_status status = give_empty_inputs(filter);
    if (status == VXG_OK)
        status = trace_back(filter, found);
    job_release_inner(filter->inner);
    return status;
}

static vxg_status request_margins(vxg_job *job)
{
    if (!loop_runs_in_pieces(job))
        return VXG_OK;
    loop_pieces found = {0};
    vxg_status status = loop_find_pieces(job->filter, &job->region, &found);
    for (int i = 0; status == VXG_OK && i < job->filter->input_count; i++)
        if (region_voxels(&found.needed[i]) > 0)
            vxg_job_request(job, i, &found.needed[i]);
    free(found.regions.items);
    return status;
}

bool loop_runs_in_pieces(const vxg_job *job)
{
    const vxg_region whole = region_whole(&job->filter->outputs->info);
    return job->filter->hooks.request && !region_equal(&job->region, &whole);
}

/* ---- Outputs ---- */

vxg_status loop_check_next(const vxg_filter *filter, int variable, vxg_type type)
{
    const vxg_info *first = filter->input_infos[variable],
                   *next = &outlet_at(loop_of(filter)->next[variable])->info;
    if (info_require_same_grid(first, next) != VXG_OK)
        return error_prefix("a loop's variable must keep its grid");
    if (first->components != next->components || (type != VXG_ANY_TYPE && next->type != type))
        return vxg_fail(VXG_ERROR_MISMATCH, "a loop's variable cannot go from %s to %s",
                        info_format(&filter->outputs[variable].info).text, info_format(next).text);
    return VXG_OK;
}

static vxg_status inform_iteration(vxg_filter *filter)
{
    const vxg_loop *self = loop_of(filter);
    vxg_filter *targets[LOOP_TARGETS];
    TRY(give_empty_inputs(filter));
    for (int i = 0, count = loop_list_targets(self, true, targets); i < count; i++)
        TRY(inform_upstream(NULL, targets[i]));
    for (int i = 0; i < self->variable_count; i++)
        TRY(loop_check_next(filter, i, VXG_ANY_TYPE));
    for (int i = 0; most_iterations_of(filter) > 0 && i < self->variable_count; i++)
        filter->outputs[i].info.type = outlet_at(self->next[i])->info.type;
    if (self->variable_count == 1 && !self->prepare && self->next->output == 0 &&
        most_iterations_of(filter) > 0 && !measures_anything(filter->inner))
        filter->hooks.request = request_margins;
    return VXG_OK;
}

/* Where an inner filter's output depends on what is measured, faults show when it runs. */
vxg_status loop_inform(vxg_job *job)
{
    vxg_filter *filter = job->filter;
    const vxg_loop *self = loop_of(filter);
    filter->hooks.request = NULL;
    for (int i = 0; i < self->variable_count; i++)
        filter->outputs[i].info = *filter->input_infos[i];
    for (int i = 0; i < self->follower_count; i++) {
        vxg_filter *follower = self->followers[i].filter;
        parameter_copy(follower, follower->type->parameters[self->followers[i].position].name,
                       filter, FIRST_FOLLOWED + i);
    }
    TRY(loop_take_error(filter, VXG_OK));
    vxg_status status = inform_iteration(filter);
    job_release_inner(filter->inner);
    return status == VXG_ERROR_UNSUPPORTED && measures_anything(filter->inner) ? VXG_OK : status;
}
