/* Filters made of filters. */
#include "core/region.h"
#include "job/job.h"
#include "pipeline/reuse.h"

vxg_pipeline *vxg_job_pipeline(vxg_job *job)
{
    bool may_inform = job && !is_composite(job->filter);
    if (!job_allows(job, __func__, BUILDING | COMPUTING | (may_inform ? INFORMING : 0)) || !job)
        return NULL;
    vxg_filter *owner = job->filter;
    if (job->phase == INFORMING && !job->has_emptied_inner) {
        pipeline_destroy(owner->inner);
        owner->inner = NULL;
        job->has_emptied_inner = true;
    }
    if (!owner->inner && !(owner->inner = pipeline_new_inner(owner)))
        job_check(job, VXG_ERROR_MEMORY);
    return owner->inner;
}

static vxg_filter *find_source(vxg_job *job, vxg_pipeline *inner, int input)
{
    for (int i = 0; i < inner->filters.count; i++)
        if (inner->filters.items[i]->source.stands_for == input)
            return inner->filters.items[i];
    vxg_filter *source = job->phase == BUILDING ? vxg_add_type(inner, &inner_source_type, NULL)
                                                : vxg_add_image(inner, NULL);
    if (source)
        source->source.stands_for = input;
    else
        job_check(job, vxg_last_status());
    return source;
}

vxg_filter *vxg_job_source(vxg_job *job, int input)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = inner && job_has_input(job, input) ? find_source(job, inner, input) : NULL;
    if (!source || job->phase == BUILDING)
        return source;
    /* Before any work, an image without voxels has the input's type and grid. */
    vxg_image *piece = job->phase == INFORMING
                           ? image_new_result(job->filter->input_infos[input], true)
                           : vxg_image_ref(vxg_job_input_image(job, input));
    bool is_set = job_check(job, piece ? vxg_set_image(source, piece) : vxg_last_status());
    vxg_image_unref(piece);
    if (is_set && input == 0 && job->node && job->node->slab.count > 0) {
        source->source.whole = job->filter->input_infos[0];
        source->source.region = job->node->inputs->requested;
    }
    return is_set ? source : NULL;
}

static vxg_status graft(vxg_job *job, int output, vxg_filter *inner, int inner_output)
{
    vxg_filter *owner = job->filter;
    if (owner->inner)
        TRY(error_restore(&owner->inner->sticky_error));
    if (!inner)
        return error_null("vxg_graft", "the inner filter");
    if (inner->pipeline != owner->inner)
        return vxg_fail(VXG_ERROR_ARGUMENT, "vxg_graft: the filter is not in vxg_job_pipeline");
    TRY(check_output_number(inner, inner_output));
    if (job->phase == COMPUTING) {
        TRY(vxg_update(inner));
        return vxg_graft_image(job, output, vxg_output(inner, inner_output));
    }
    owner->outputs[output].graft = (outlet_link){inner, inner_output};
    inner->outputs[inner_output].connections++;
    return VXG_OK;
}

vxg_status vxg_graft(vxg_job *job, int output, vxg_filter *inner, int inner_output)
{
    if (job_allows(job, __func__, BUILDING | COMPUTING) && job_has_output(job, output))
        job_check(job, graft(job, output, inner, inner_output));
    return vxg_job_status(job);
}

static vxg_status build(vxg_filter *composite)
{
    for (int output = 0; output < composite->type->outputs; output++)
        composite->outputs[output].graft.filter = NULL;
    composite->inner = pipeline_new_inner(composite);
    if (!composite->inner)
        return VXG_ERROR_MEMORY;
    TRY(job_run_hook(composite, NULL, composite->hooks.generate_pipeline, BUILDING));
    TRY(error_restore(&composite->inner->sticky_error));
    for (int output = 0; output < composite->type->outputs; output++)
        if (!composite->outputs[output].graft.filter)
            return vxg_fail(VXG_ERROR_ARGUMENT, "generate_pipeline grafted nothing onto output %d",
                            output);
    return VXG_OK;
}

/* If the hook builds the same graph as before, the old filters stay, with what they hold, and only
 * take the new parameters. Private state might point to the new ones, so it rules that out. */
vxg_status job_build_composite(vxg_filter *composite)
{
    vxg_pipeline *old = composite->inner;
    vxg_status status = build(composite);
    if (status == VXG_OK && old && !composite->state && reuse_fits(old, composite->inner)) {
        vxg_pipeline *fresh = composite->inner;
        for (outlet *output = composite->outputs;
             output < composite->outputs + composite->type->outputs; output++)
            output->graft.filter = reuse_counterpart(old, output->graft.filter);
        status = reuse_take_parameters(old, fresh);
        composite->inner = old;
        old = fresh;
    }
    pipeline_destroy(old);
    return status;
}

void job_release_inner(vxg_pipeline *inner)
{
    for (int i = 0; inner && i < inner->filters.count; i++) {
        vxg_filter *filter = inner->filters.items[i];
        /* An image that the hook made for itself stays for its next run. */
        if (filter->source.image &&
            (filter->source.stands_for >= 0 || buffer_is_result(filter->source.image->buffer)))
            filter_set_image(filter, NULL);
        cache_drop_results(filter);
        cache_drop_shown(filter);
        job_release_inner(filter->inner);
    }
}
