#include "memory/window.h"

#include "core/error.h"
#include "core/region.h"

/* Bytes of the large buffer. */
typedef struct range {
    int64_t start, end;
} range;

static range range_at(size_t offset, const vxg_image *image)
{
    return (range){(int64_t)offset, (int64_t)(offset + vxg_info_bytes(&image->info))};
}

static range shared_with(const window *last, const vxg_image *piece)
{
    range wanted = range_at(piece->offset, piece), none = {wanted.start, wanted.start};
    if (!last || !last->image || last->contents != buffer_contents(piece->buffer))
        return none;
    range had = range_at(last->offset, last->image);
    range both = {max_i64(wanted.start, had.start), min_i64(wanted.end, had.end)};
    return both.start < both.end ? both : none;
}

static vxg_status queue_upload(const window *last, const vxg_image *piece, const char *host,
                               queue *user, char *to)
{
    device *owner = user->context->device;
    range wanted = range_at(piece->offset, piece), shared = shared_with(last, piece);
    if (shared.start < shared.end)
        TRY(owner->functions->copy(owner, user->upload_stream, to + (shared.start - wanted.start),
                                   last->memory + (shared.start - (int64_t)last->offset),
                                   (size_t)(shared.end - shared.start)));
    const range missing[] = {{wanted.start, shared.start}, {shared.end, wanted.end}};
    for (const range *part = missing; part < missing + 2; part++) {
        if (part->start == part->end)
            continue;
        TRY(owner->functions->upload(owner, user->upload_stream, to + (part->start - wanted.start),
                                     host + part->start, (size_t)(part->end - part->start),
                                     buffer_is_locked(piece->buffer, user->context)));
        queue_count(user, VXG_UPLOADS, 1);
        queue_count(user, VXG_UPLOADED_BYTES, part->end - part->start);
    }
    return VXG_OK;
}

/* The thread waits for the upload while the other tracks compute and download. A window is so
 * complete at once, and any stream may copy from it. */
static vxg_status upload(const window *last, const vxg_image *piece, queue *user, char *to)
{
    device *owner = user->context->device;
    void *host = NULL;
    TRY(buffer_acquire(piece->buffer, user, ON_HOST, TO_READ, &host));
    TRY(fence_wait(user->fence)); /* this track's work may still use the memory */
    TRY(queue_open_upload_stream(user));
    saved_error failure;
    failure.status = VXG_OK;
    error_save(&failure, queue_upload(last, piece, host, user, to));
    error_save(&failure, owner->functions->wait(owner, user->upload_stream));
    return error_restore(&failure);
}

vxg_status window_bring(window *last, const vxg_image *piece, queue *user, side where,
                        vxg_image **brought)
{
    vxg_image *copy = image_new_result(&piece->info, true);
    if (!copy)
        return VXG_ERROR_MEMORY;
    void *memory = NULL;
    vxg_status status = image_acquire(copy, user, where, TO_WRITE, &memory);
    if (status == VXG_OK && where == ON_DEVICE)
        status = upload(last, piece, user, memory);
    else if (status == VXG_OK)
        status = buffer_copy_into(copy->buffer, ON_HOST, memory, piece->buffer, piece->offset,
                                  vxg_info_bytes(&piece->info), user);
    if (status != VXG_OK) {
        vxg_image_unref(copy);
        return status;
    }
    if (last) {
        window_close(last);
        *last =
            (window){vxg_image_ref(copy), memory, buffer_contents(piece->buffer), piece->offset};
    }
    *brought = copy;
    return VXG_OK;
}

void window_close(window *self)
{
    image_set(&self->image, NULL);
}
