#include "body/failure.h"

#include "body/body.h"
#include "core/info.h"
#include "memory/recording.h"

enum { WORDS = 2 };

static vxg_status transfer(vxg_pipeline *top, uint64_t *words, bool uploads)
{
    queue *used = &top->queue;
    device *owner = used->context->device;
    void *memory = NULL;
    TRY(image_acquire(top->failure.cell, used, ON_DEVICE, uploads ? TO_WRITE : TO_READ, &memory));
    TRY(queue_flush(used));
    const size_t bytes = WORDS * sizeof *words;
    if (uploads)
        return fence_check(used->fence, owner->functions->upload(owner, used->stream, memory, words,
                                                                 bytes, false));
    return fence_check_download(
        used->fence, owner->functions->download(owner, used->stream, words, memory, bytes, false));
}

vxg_status failure_reset(vxg_pipeline *top)
{
    if (top->failure.is_doubtful && top->failure.cell && context_uses_device(top->queue.context))
        TRY(transfer(top, (uint64_t[WORDS]){0}, true));
    top->failure.is_doubtful = top->failure.is_unchecked = false;
    return VXG_OK;
}

vxg_status failure_cell(vxg_job *job, void **memory)
{
    vxg_pipeline *top = job->filter->pipeline->top;
    recording *outer = job->queue->recording;
    if (!top->failure.cell) {
        vxg_info info = VXG_INFO(.type = VXG_U64, .dimension = 1, .size = {WORDS});
        TRY(info_accept(&info, &info));
        if (!(top->failure.cell = image_new_result(&info, false)))
            return VXG_ERROR_MEMORY;
        buffer_make_lasting(top->failure.cell->buffer);
        /* The cell outlasts any recording, so it is no part of one. */
        job->queue->recording = NULL;
        vxg_status status = transfer(top, (uint64_t[WORDS]){0}, true);
        job->queue->recording = outer;
        recording_add_upload(outer);
        TRY(status);
    }
    return image_acquire(top->failure.cell, job->queue, ON_DEVICE, TO_READ, memory);
}

/* The filter's body or finish at that address, or NULL. */
static const vxg_body *body_at(const vxg_filter *filter, uint64_t address)
{
    const body *own = filter->body;
    return !own                                     ? NULL
           : (uintptr_t)own->source.body == address ? own->source.body
           : (uintptr_t)own->finish.body == address ? own->finish.body
                                                    : NULL;
}

static const vxg_filter *find_runner(const vxg_pipeline *pipeline, uint64_t address)
{
    for (int i = 0; pipeline && i < pipeline->filters.count; i++) {
        const vxg_filter *filter = pipeline->filters.items[i],
                         *inner = find_runner(filter->inner, address);
        if (inner || body_at(filter, address))
            return inner ? inner : filter;
    }
    return NULL;
}

vxg_status failure_check(vxg_pipeline *top)
{
    uint64_t words[WORDS] = {0};
    if (!top->failure.is_unchecked || !top->failure.cell)
        return VXG_OK;
    TRY(transfer(top, words, false));
    top->failure.is_unchecked = false;
    const vxg_filter *runner = words[0] ? find_runner(top, words[0]) : NULL;
    if (!runner)
        return words[0] ? vxg_fail(VXG_ERROR_ARGUMENT, "a REQUIRE of a body does not hold")
                        : VXG_OK;
    text message = {0};
    source_add_message(&message, body_at(runner, words[0]), (uint32_t)words[1]);
    vxg_fail(VXG_ERROR_ARGUMENT, "%s", text_string(&message));
    text_free(&message);
    /* No hook is running that would name the filters around an iterative one. */
    for (; runner; runner = runner->pipeline->owner) {
        filter_blame(runner, VXG_ERROR_ARGUMENT);
        while (is_part_of_composite(runner))
            runner = runner->pipeline->owner;
    }
    return VXG_ERROR_ARGUMENT;
}
