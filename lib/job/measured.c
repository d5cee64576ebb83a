#include "job/measured.h"

#include "expression/generator.h"
#include "pipeline/parameters.h"

/* What fits into a launch's arguments. */
enum { MOST_GIVEN = 400 };

vxg_filter *group_member(const node *root, int which)
{
    const node *member = root->group.first;
    while (which-- > 0)
        member = member->next_member;
    return member->filter;
}

static const parameter_value *value_of(const node *root, const instruction *is)
{
    return &group_member(root, is->source)->values[is->parameter];
}

void measured_mark(const node *root, program *run)
{
    program_step *steps = run->steps.items;
    bool is_exact = true, has_any = false;
    for (program_step *one = steps; root->side == ON_DEVICE && one < steps + run->steps.count;
         one++) {
        one->is_measured = one->is.code == OP_PARAMETER && value_of(root, &one->is)->source;
        for (int i = 0; one->is_uniform && i < operand_count(one->is.code); i++)
            one->is_measured |= steps[one->is.operands[i]].is_measured;
        is_exact &= !one->is_measured || operation_is_exact(one->is.code);
        has_any |= one->is_measured;
    }
    int given = 0;
    for (int which = 0; has_any && which < run->steps.count; which++)
        given += step_is_given(run, which);
    /* The result must not depend on which processor computes them. */
    run->is_measured = has_any && is_exact && given <= MOST_GIVEN;
    for (int which = 0; has_any && which < run->steps.count; which++) {
        steps[which].is_measured &= run->is_measured;
        if (steps[which].is_measured)
            hash_add_integer(&run->fingerprint, (uint64_t)which);
    }
}

vxg_status measured_fetch(const node *root, const program *run)
{
    for (const node *member = root->group.first; member && !run->is_measured;
         member = member->next_member)
        for (int position = 0; position < member->filter->parameter_count; position++)
            TRY(parameter_fetch(member->filter, position));
    return VXG_OK;
}

static vxg_status gather(vxg_job *job, const node *root, const invocation *call, sample *given,
                         size_t *count)
{
    for (int which = 0; which < call->program->steps.count; which++) {
        const program_step *one = &call->program->steps.items[which];
        if (!step_is_given(call->program, which))
            continue;
        given[*count] = call->values[which];
        if (one->is_measured) {
            const parameter_value *value = value_of(root, &one->is);
            void *memory = NULL;
            TRY(image_acquire(value->source, job->queue, ON_DEVICE, TO_READ, &memory));
            given[*count].u64 = (uintptr_t)((const double *)memory + value->place);
        }
        ++*count;
    }
    return VXG_OK;
}

vxg_status measured_compute(vxg_job *job, const node *root, invocation *call)
{
    if (!call->program->is_measured)
        return VXG_OK;
    sample given[MOST_GIVEN];
    size_t count = 0;
    TRY(gather(job, root, call, given, &count));
    const vxg_view *results = job_own_scratch(job, VXG_U64, call->program->uniforms);
    if (!results)
        return vxg_job_status(job);
    call->measured = results->read;

    text source = {0};
    generate_measured_steps(&source, call->program);
    vxg_status status = text_status(&source);
    if (status == VXG_OK) {
        /* The hook may be in the middle of preparing the job's own call. */
        vxg_kernel kernel;
        kernel_init(&kernel, job);
        kernel_begin(&kernel, text_string(&source), "measured_steps");
        vxg_pass_struct(&kernel, given, count * sizeof *given);
        vxg_pass_view(&kernel, results);
        status = vxg_launch(&kernel, (int64_t[3]){1}, (int[3]){1}, 0);
        kernel_free(&kernel);
    }
    text_free(&source);
    return status;
}
