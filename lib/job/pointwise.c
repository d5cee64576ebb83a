#include "core/region.h"
#include "job/job.h"
#include "job/ports.h"
#include "job/traversal.h"
#include "kernels/runtime/pointwise.cu.h"

enum { ITEMS_IN_A_TASK = 1 << 15, WIDEST_ACCESS = 16 };

static int64_t item_count(const lease *out)
{
    return out->view.samples / out->fused.program->result.components;
}

static void compute_items(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const lease *out = data;
    int64_t first = task * ITEMS_IN_A_TASK;
    compute_output(out, first, min_i64(ITEMS_IN_A_TASK, item_count(out) - first), NULL);
}

/* As many items as make the access to the widest pixel type 16 bytes. */
static int64_t items_in_a_thread(const program *run)
{
    int64_t widest = 1;
    for (int i = -1; i < run->images.count; i++) {
        const item_layout *layout = i < 0 ? &run->result : &run->images.items[i];
        widest = max_i64(widest, (int64_t)vxg_type_size(layout->type));
        if (layout->components > 4)
            return 1;
    }
    return run->steps.count > 256 ? 1 : WIDEST_ACCESS / widest;
}

/* A cast to the type that an earlier filter's result has already is a graft. */
static vxg_status graft_unchanged(vxg_job *job, bool *grafted)
{
    node *root = job->root;
    const program *run = NULL;
    if (root->group.members != 1 || root->input_count != 1 || root->outputs->destination)
        return VXG_OK;
    TRY(group_program(job, root, &run));
    if (!root->group.per_sample || run->steps.count != 2 || run->steps.items->is.code != OP_LOAD)
        return VXG_OK;
    const node_output *from = root->inputs->from;
    const held_image *input = from->result;
    *grafted = !from->node->filter->source.image && buffer_is_result(input->image->buffer) &&
               region_equal(&input->region, &root->outputs->region);
    return *grafted ? job_make_result(job, 0, input->image) : VXG_OK;
}

vxg_status run_pointwise(vxg_job *job)
{
    bool grafted = false;
    TRY(graft_unchanged(job, &grafted));
    const vxg_view *view = grafted ? NULL : vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!view)
        return vxg_job_status(job);
    const lease *out = (const lease *)view;
    int64_t count = item_count(out);
    if (job->side == ON_HOST)
        return vxg_job_parallel(job, divide_up(count, ITEMS_IN_A_TASK), 0, compute_items,
                                (void *)out);

    int64_t width = items_in_a_thread(out->fused.program);
    vxg_kernel *kernel = vxg_job_kernel(job, pointwise_cu, "pointwise");
    vxg_define(kernel, "WIDTH", width);
    vxg_pass_output(kernel, view);
    vxg_pass_integer(kernel, count);
    return vxg_launch_over(kernel, divide_up(count, width));
}
