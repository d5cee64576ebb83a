/* The inputs and outputs that a data hook borrows. */
#include "core/info.h"
#include "core/region.h"
#include "core/threads.h"
#include "job/checking.h"
#include "job/job.h"
#include "job/ports.h"

#include <stdlib.h>

lease *lease_new(vxg_job *job, lease_role role, int which)
{
    lease *lent = calloc(1, sizeof *lent);
    if (!lent) {
        job_check(job, error_no_memory());
        return NULL;
    }
    lent->job = job;
    lent->role = role;
    lent->which = which;
    lent->next = job->leases;
    job->leases = lent;
    return lent;
}

static lease *find_lease(const vxg_job *job, lease_role role, int which)
{
    lease *lent = job->leases;
    while (lent && (lent->role != role || lent->which != which))
        lent = lent->next;
    return lent;
}

static bool uses_ports(const vxg_job *job)
{
    return has_formula(job->filter) || job->filter->hooks.fuses;
}

bool job_is_unfused(vxg_job *job, const char *function)
{
    return !uses_ports(job) ||
           job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "%s is not for a filter with VXG_FUSES",
                                   function));
}

static bool has_type(vxg_job *job, const char *what, int which, vxg_type actual, vxg_type expected)
{
    return expected == VXG_ANY_TYPE || expected == actual ||
           job_check(job, vxg_fail(VXG_ERROR_MISMATCH,
                                   "%s%d has the pixel type %s, but the hook expects %s", what,
                                   which, vxg_type_name(actual), vxg_type_name(expected)));
}

void lease_describe(lease *lent, const vxg_info *info, const vxg_region *region)
{
    lent->view.type = info->type;
    lent->view.info = info;
    lent->view.region = *region;
    lent->view.samples = region_voxels(region) * info->components;
}

/* ---- Inputs ---- */

vxg_image *job_input_piece(vxg_job *job, const node_input *input)
{
    lease *held = lease_new(job, IMAGE_ONLY, 0);
    if (!held)
        return NULL;
    job_check(job, job_crop(job, input->from, &input->requested, &held->image));
    return held->image;
}

bool input_is_spare(const node_input *input, int readers)
{
    const held_image *read = input->from->result;
    return input->from->readers == readers && read->is_transient && !input->from->is_held &&
           region_equal(&read->region, &input->requested) && image_is_spare(read->image);
}

static bool is_overwritten(vxg_job *job, int input)
{
    const node_input *read = &job->node->inputs[input];
    return !read->from->result->image && !read->is_fused &&
           !job_check(job, vxg_fail(VXG_ERROR_ARGUMENT,
                                    "in%d was given to vxg_job_in_place: use that view", input));
}

static vxg_status open_input(vxg_job *job, lease *lent)
{
    const node_input *read = &job->node->inputs[lent->which];
    lease_describe(lent, job->filter->input_infos[lent->which], &read->requested);
    if (read->is_fused)
        return group_invoke(job, read->from->node, &lent->fused);
    TRY(job_crop(job, read->from, &read->requested, &lent->image));
    TRY(image_acquire(lent->image, job->queue, job->side, TO_READ, &lent->memory));
    lent->view.read = uses_ports(job) ? NULL : lent->memory;
    checking_lend(job, lent, LOAN_TO_READ);
    return vxg_job_status(job);
}

const vxg_view *vxg_job_input(vxg_job *job, int input, vxg_type type)
{
    if (!job_allows(job, __func__, COMPUTING) || !job_has_input(job, input) ||
        !has_type(job, "in", input, job->filter->input_infos[input]->type, type))
        return NULL;
    lease *lent = find_lease(job, INPUT_VIEW, input);
    if (lent)
        return &lent->view;
    lent = is_overwritten(job, input) ? NULL : lease_new(job, INPUT_VIEW, input);
    return lent && job_check(job, open_input(job, lent)) ? &lent->view : NULL;
}

vxg_image *vxg_job_input_image(vxg_job *job, int input)
{
    if (!job_allows(job, __func__, COMPUTING) || !job_is_unfused(job, __func__) ||
        !job_has_input(job, input) || is_overwritten(job, input))
        return NULL;
    return job_input_piece(job, &job->node->inputs[input]);
}

const vxg_view *lease_read_image(lease *lent, vxg_image *image)
{
    if (!lent)
        return NULL;
    vxg_job *job = lent->job;
    image_set(&lent->image, image);
    vxg_region whole = region_whole(&image->info);
    lease_describe(lent, &image->info, &whole);
    if (!job_check(job, image_acquire(image, job->queue, job->side, TO_READ, &lent->memory)))
        return NULL;
    lent->view.read = lent->memory;
    return &lent->view;
}

const vxg_view *vxg_job_view(vxg_job *job, vxg_image *image, vxg_type type)
{
    if (!job_allows(job, __func__, COMPUTING) ||
        !job_check(job, image ? VXG_OK : error_null(__func__, "the image")) || !image)
        return NULL;
    if (type != VXG_ANY_TYPE && type != image->info.type) {
        job_check(job, vxg_fail(VXG_ERROR_MISMATCH, "%s: the image's pixel type is %s, not %s",
                                __func__, vxg_type_name(image->info.type), vxg_type_name(type)));
        return NULL;
    }
    lease *lent = find_lease(job, ANY_IMAGE_VIEW, 0);
    return lease_read_image(lent ? lent : lease_new(job, ANY_IMAGE_VIEW, 0), image);
}

const vxg_view *vxg_job_edit(vxg_job *job, vxg_image *image)
{
    if (!job_allows(job, __func__, COMPUTING) ||
        !job_check(job, image ? VXG_OK : error_null(__func__, "the image")) || !image)
        return NULL;
    lease *lent = lease_new(job, EDITED_VIEW, 0);
    void *memory = NULL;
    if (!lent || !job_check(job, buffer_edit(image->buffer, job->queue, job->side, &memory)))
        return NULL;
    image_set(&lent->image, image);
    vxg_region whole = region_whole(&image->info);
    lease_describe(lent, &image->info, &whole);
    lent->is_writable = true;
    lent->view.read = lent->view.write = lent->memory = (char *)memory + image->offset;
    return &lent->view;
}

/* ---- Outputs ---- */

vxg_status job_make_result(vxg_job *job, int output, const vxg_image *reused)
{
    const node_output *made = &job->root->outputs[output];
    held_image *result = made->result;
    if (result->image)
        return vxg_fail(VXG_ERROR_ARGUMENT, "output %d has its voxels already", output);
    vxg_info info = info_of_region(&made->outlet->info, &made->region);
    result->image = reused ? image_new_view(reused, &info, 0) : image_new_result(&info, true);
    result->region = made->region;
    /* A source in a hook's inner pipeline may run in a loop, and its result ends with the hook. */
    if (result->image && !reused && job->root->input_count == 0 && !is_nested(job->update))
        buffer_make_lasting(result->image->buffer);
    return result->image ? VXG_OK : VXG_ERROR_MEMORY;
}

/* `spare` is an input's image whose voxels the output takes over, or NULL. */
static vxg_status give_memory(vxg_job *job, lease *lent, const vxg_image *spare)
{
    const node_output *made = &job->root->outputs[lent->which];
    const vxg_image *bound = made->destination;
    TRY(job_make_result(job, lent->which, bound ? bound : spare));
    if (!bound)
        return image_acquire(made->result->image, job->queue, job->side, spare ? TO_EDIT : TO_WRITE,
                             &lent->memory);
    void *memory = NULL;
    TRY(buffer_acquire_home(bound->buffer, job->queue, vxg_info_bytes(&bound->info), &memory));
    lent->memory = (char *)memory + bound->offset;
    return VXG_OK;
}

static lease *new_output(vxg_job *job, lease_role role, const node *of, int output)
{
    lease *lent = lease_new(job, role, output);
    if (lent) {
        const node_output *own = &of->outputs[output];
        lease_describe(lent, &own->outlet->info, &own->region);
        lent->is_writable = true;
    }
    return lent;
}

static bool is_later_slab(const vxg_job *job)
{
    return job->node && job->node->slab.count > 0 && !job->node->slab.is_first;
}

static vxg_status reopen_output(vxg_job *job, lease *lent)
{
    vxg_image *so_far = job->node->outputs[lent->which].result->image;
    TRY(image_acquire(so_far, job->queue, job->side, TO_EDIT, &lent->memory));
    lent->view.read = lent->view.write = lent->memory;
    checking_lend(job, lent, LOAN_TO_EDIT);
    return vxg_job_status(job);
}

static vxg_status open_output(vxg_job *job, lease *lent, const vxg_image *offered)
{
    if (is_later_slab(job))
        return reopen_output(job, lent);
    node *root = lent->role == UNSTORED_VIEW ? job->node->root : job->root;
    bool has_program = root->group.first != NULL;
    if (lent->role == UNSTORED_VIEW)
        return has_program ? group_invoke(job, root, &lent->fused) : VXG_OK;
    const vxg_image *spare = root->outputs[lent->which].destination ? NULL
                             : offered || !has_program              ? offered
                                                                    : group_spare_input(root);
    if (has_program)
        TRY(group_invoke(job, root, &lent->fused));
    TRY(give_memory(job, lent, spare));
    job->in_place |= spare != NULL;
    lent->view.write = uses_ports(job) ? NULL : lent->memory;
    checking_lend(job, lent, spare ? LOAN_TO_EDIT : LOAN_TO_FILL);
    return vxg_job_status(job);
}

static const lease *lend_output(vxg_job *job, lease_role role, const node *of, int output,
                                const vxg_image *spare)
{
    lease *lent = find_lease(job, role, output);
    if (lent)
        return lent;
    lent = new_output(job, role, of, output);
    return lent && job_check(job, open_output(job, lent, spare)) ? lent : NULL;
}

const lease *job_stencil_output(vxg_job *job)
{
    return lend_output(job, OUTPUT_VIEW, job->root->group.core, 0, NULL);
}

const vxg_view *job_output_over(vxg_job *job, int output, vxg_type type, const vxg_image *spare)
{
    if (!job_allows(job, "vxg_job_output", COMPUTING) || !job_has_output(job, output) ||
        !has_type(job, "output ", output, job->filter->outputs[output].info.type, type))
        return NULL;
    lease_role role = job_has_stencil(job) ? UNSTORED_VIEW : OUTPUT_VIEW;
    return (const vxg_view *)lend_output(job, role, job->node, output, spare);
}

const vxg_view *vxg_job_output(vxg_job *job, int output, vxg_type type)
{
    return job_output_over(job, output, type, NULL);
}

static vxg_status copy_input(vxg_job *job, int input, lease *to)
{
    const vxg_view *from = vxg_job_input(job, input, VXG_ANY_TYPE);
    if (!from)
        return vxg_job_status(job);
    TRY(give_memory(job, to, NULL));
    size_t bytes = (size_t)from->samples * vxg_type_size(from->type);
    device *owner = job->queue->context->device;
    if (job->side == ON_DEVICE)
        return fence_check(
            job->queue->fence,
            owner->functions->copy(owner, queue_stream(job->queue), to->memory, from->read, bytes));
    threads_copy(job->queue->context->threads, to->memory, from->read, bytes);
    return VXG_OK;
}

static vxg_status open_in_place(vxg_job *job, int input, lease *lent)
{
    const node_input *read = &job->node->inputs[input];
    const vxg_info *info = job->filter->input_infos[input];
    if (info->type != lent->view.type ||
        region_voxels(&read->requested) * info->components != lent->view.samples)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "in%d and output %d differ in pixel type or size, so "
                        "there is no working in place",
                        input, lent->which);
    if (job->root->outputs[lent->which].destination || !input_is_spare(read, 1)) {
        TRY(copy_input(job, input, lent));
    } else {
        TRY(give_memory(job, lent, read->from->result->image));
        image_set(&read->from->result->image, NULL);
        job->in_place = true;
    }
    lent->view.read = lent->view.write = lent->memory;
    checking_lend(job, lent, LOAN_TO_EDIT);
    return vxg_job_status(job);
}

const vxg_view *vxg_job_in_place(vxg_job *job, int input, int output, vxg_type type)
{
    bool is_called_again =
        job && job->choice.variant != NOT_ASKED && find_lease(job, OUTPUT_VIEW, output);
    if (is_called_again || (job && is_later_slab(job)))
        return vxg_job_output(job, output, type);
    if (!job_allows(job, __func__, COMPUTING) || !job_is_unfused(job, __func__) ||
        !job_has_input(job, input) || !job_has_output(job, output) || is_overwritten(job, input) ||
        !has_type(job, "output ", output, job->filter->outputs[output].info.type, type))
        return NULL;
    lease *lent = new_output(job, OUTPUT_VIEW, job->node, output);
    return lent && job_check(job, open_in_place(job, input, lent)) ? &lent->view : NULL;
}

static vxg_status graft_image(vxg_job *job, int output, const vxg_image *image)
{
    if (!image)
        return error_null("vxg_graft_image", "the image");
    const node_output *made = &job->node->outputs[output];
    vxg_info piece = info_of_region(&made->outlet->info, &made->region);
    if (image->info.type != piece.type || vxg_info_bytes(&image->info) != vxg_info_bytes(&piece))
        return vxg_fail(VXG_ERROR_MISMATCH, "output %d is %s, but what is grafted onto it is %s",
                        output, info_format(&piece).text, info_format(&image->info).text);
    return job_make_result(job, output, image);
}

vxg_status vxg_graft_image(vxg_job *job, int output, vxg_image *image)
{
    if (job_allows(job, __func__, COMPUTING) && job_is_unfused(job, __func__) &&
        job_has_output(job, output))
        job_check(job, graft_image(job, output, image));
    return vxg_job_status(job);
}
