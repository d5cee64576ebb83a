#include "memory/buffer.h"

#include "core/error.h"
#include "core/threads.h"

#include <stdlib.h>

typedef struct copy {
    vxg_context *context; /* whose pool or device it is in; NULL for the caller's host memory */
    block *block;         /* NULL until needed */
    bool current;         /* valid, provided that the work which writes it does not fail */
    size_t filled;        /* until then, on a device: how many bytes at its start are up to date */
    bool lent;
    struct copy *next;
} copy;

struct buffer {
    atomic_int references;
    _Atomic uint64_t stamp, contents;
    size_t bytes;
    bool is_image;
    copy *home; /* the copy in the caller's memory, which is `wrapped`; NULL for a result */
    vxg_release *release;
    void *release_user;

    pthread_mutex_t lock; /* for the rest */
    copy host;            /* the first of the list of copies */
    copy *edited;         /* the copy that vxg_image_modified speaks of */
    block wrapped;
    int sources;
    vxg_context *_Atomic locked_for;
    bool must_unlock;
};

uint64_t stamp_now(void)
{
    static _Atomic uint64_t clock;
    return atomic_fetch_add(&clock, 1) + 1;
}

/* ---- Copies. The buffer's lock is held. ---- */

static bool is_valid(const copy *one)
{
    return one && one->current && !fence_has_failed(one->block->writer);
}

static copy *find_copy(buffer *self, const vxg_context *context)
{
    if (!context)
        return &self->host;
    copy *found = self->host.next;
    while (found && found->context != context)
        found = found->next;
    return found;
}

static copy *find_valid(buffer *self)
{
    copy *found = &self->host;
    while (found && !is_valid(found))
        found = found->next;
    return found;
}

static copy *add_device_copy(buffer *self, vxg_context *context)
{
    copy *added = malloc(sizeof *added);
    if (!added) {
        error_no_memory();
        return NULL;
    }
    *added = (copy){.context = context_ref(context), .next = self->host.next};
    self->host.next = added;
    return added;
}

static void make_sole_valid(buffer *self, copy *kept)
{
    self->contents = stamp_now();
    for (copy *one = &self->host; one; one = one->next) {
        one->current = one == kept;
        one->filled = 0;
    }
}

static vxg_status give_memory(const buffer *self, copy *one, lane *user)
{
    if (one->block)
        return VXG_OK;
    TRY(pool_take(user, one == &self->host ? ON_HOST : ON_DEVICE, self->bytes, &one->block));
    if (!one->context)
        one->context = context_ref(user->context);
    return VXG_OK;
}

/* Work on the device need not wait for earlier work in its own stream. */
static vxg_status wait_for(fence *work, const lane *user, side where)
{
    return where == ON_DEVICE && work == user->fence ? VXG_OK : fence_wait(work);
}

static void note_use(block *used, fence *work, bool writes)
{
    if (work || writes)
        fence_set(&used->user, work);
    if (writes)
        fence_set(&used->writer, work);
}

/* ---- Transfers. `host_side` is the buffer whose host copy takes part. ---- */

static vxg_status transfer(buffer *host_side, lane *user, side destination, void *to,
                           const void *from, size_t bytes)
{
    device *owner = user->context->device;
    bool locked = buffer_is_locked(host_side, user->context), up = destination == ON_DEVICE;
    TRY(lane_queue(user));
    if (locked)
        note_use(host_side->host.block, user->fence, !up);
    vxg_status status = (up ? owner->functions->upload : owner->functions->download)(
        owner, user->stream, to, from, bytes, locked);
    TRY(fence_check(user->fence, status));
    if (fence_has_failed(user->fence))
        return fence_wait(user->fence);
    if (host_side->is_image) {
        lane_count(user, up ? VXG_UPLOADS : VXG_DOWNLOADS, 1);
        lane_count(user, up ? VXG_UPLOADED_BYTES : VXG_DOWNLOADED_BYTES, (int64_t)bytes);
    }
    return VXG_OK;
}

static vxg_status download(buffer *self, const copy *from, lane *user)
{
    TRY(wait_for(from->block->writer, user, ON_DEVICE));
    TRY(give_memory(self, &self->host, user));
    block *to = self->host.block;
    TRY(fence_wait(to->user));
    self->host.current = false;
    fence_set(&to->writer, NULL);
    TRY(transfer(self, user, ON_HOST, to->memory, from->block->memory, self->bytes));
    TRY(fence_wait(to->writer));
    fence_set(&to->writer, NULL);
    self->host.current = true;
    return VXG_OK;
}

/* `user` may be NULL, or belong to another device than the one that has the voxels. */
static vxg_status refresh_host(buffer *self, lane *user)
{
    if (is_valid(&self->host))
        return fence_wait(self->host.block->writer);
    const copy *from = find_valid(self);
    if (!from)
        return vxg_fail(VXG_ERROR_DEVICE, "the voxels are lost: the update that wrote them failed");
    if (user && user->context == from->context)
        return download(self, from, user);
    lane own;
    lane_open(&own, from->context);
    vxg_status status = download(self, from, &own);
    if (status == VXG_OK)
        status = lane_wait(&own);
    lane_close(&own);
    return status;
}

/* A reader of slices gets the bytes up to its last, through the lane's second stream. When it goes
 * through an image slice by slice, each upload so overlaps the work on the slices before. */
static vxg_status upload_start(buffer *self, copy *to, lane *user, size_t end)
{
    if (to->filled == 0) {
        TRY(fence_wait(to->block->user));
        fence_set(&to->block->writer, NULL);
    }
    if (end > to->filled) {
        size_t bytes = end - to->filled;
        TRY(lane_upload_now(user, (char *)to->block->memory + to->filled,
                            (const char *)self->host.block->memory + to->filled, bytes,
                            buffer_is_locked(self, user->context)));
        lane_count(user, VXG_UPLOADS, 1);
        lane_count(user, VXG_UPLOADED_BYTES, (int64_t)bytes);
        to->filled = end;
    }
    to->current = to->filled == self->bytes;
    return VXG_OK;
}

static vxg_status refresh_device(buffer *self, copy *to, lane *user, size_t end)
{
    if (is_valid(to))
        return wait_for(to->block->writer, user, ON_DEVICE);
    TRY(refresh_host(self, user));
    TRY(give_memory(self, to, user));
    to->current = false;
    if (end < self->bytes || to->filled > 0)
        return upload_start(self, to, user, end);
    TRY(wait_for(to->block->user, user, ON_DEVICE));
    note_use(to->block, user->fence, true);
    TRY(transfer(self, user, ON_DEVICE, to->block->memory, self->host.block->memory, self->bytes));
    to->current = true;
    return VXG_OK;
}

static vxg_status acquire(buffer *self, lane *user, side where, intent purpose, size_t end,
                          copy **acquired)
{
    copy *one = find_copy(self, where == ON_DEVICE ? user->context : NULL);
    if (!one && !(one = add_device_copy(self, user->context)))
        return VXG_ERROR_MEMORY;
    if (where == ON_DEVICE)
        TRY(lane_queue(user));
    if (purpose == TO_WRITE)
        TRY(give_memory(self, one, user));
    else
        TRY(where == ON_DEVICE ? refresh_device(self, one, user, end) : refresh_host(self, user));
    if (purpose != TO_READ) {
        TRY(wait_for(one->block->user, user, where));
        make_sole_valid(self, one);
    }
    note_use(one->block, where == ON_DEVICE ? user->fence : NULL, purpose != TO_READ);
    *acquired = one;
    return VXG_OK;
}

/* ---- Life ---- */

buffer *buffer_new(size_t bytes, bool is_image)
{
    buffer *self = calloc(1, sizeof *self);
    if (!self) {
        error_no_memory();
        return NULL;
    }
    self->references = 1;
    self->contents = stamp_now();
    self->bytes = bytes;
    self->is_image = is_image;
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

buffer *buffer_wrap(vxg_context *context, void *memory, size_t bytes, vxg_release *release,
                    void *user)
{
    buffer *self = buffer_new(bytes, true);
    if (!self)
        return NULL;
    copy *home = context ? add_device_copy(self, context) : &self->host;
    if (!home) {
        buffer_unref(self);
        return NULL;
    }
    self->wrapped = (block){.memory = memory, .bytes = bytes};
    home->block = &self->wrapped;
    home->current = home->lent = true;
    self->home = self->edited = home;
    self->release = release;
    self->release_user = user;
    return self;
}

buffer *buffer_ref(buffer *self)
{
    atomic_fetch_add(&self->references, 1);
    return self;
}

static void unlock_host(buffer *self)
{
    vxg_context *context = self->locked_for;
    if (!context)
        return;
    fence_wait(self->host.block->user);
    if (self->must_unlock)
        context->device->functions->unlock(context->device, self->host.block->memory);
    context_unref(context);
}

void buffer_unref(buffer *self)
{
    if (!self || atomic_fetch_sub(&self->references, 1) != 1)
        return;
    unlock_host(self);
    fence_wait(self->wrapped.user);
    note_use(&self->wrapped, NULL, true);
    if (self->release)
        self->release(self->release_user);
    for (copy *one = &self->host, *next; one; one = next) {
        next = one->next;
        if (one->block && one != self->home)
            pool_give(one->context, one->block);
        context_unref(one->context);
        if (one != &self->host)
            free(one);
    }
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* ---- Questions ---- */

size_t buffer_bytes(const buffer *self)
{
    return self->bytes;
}

bool buffer_is_result(const buffer *self)
{
    return !self->home;
}

bool buffer_is_spare(const buffer *self)
{
    return !self->home && self->references == 1;
}

uint64_t buffer_stamp(const buffer *self)
{
    return self->stamp;
}

uint64_t buffer_contents(const buffer *self)
{
    return self->contents;
}

bool buffer_is_valid_on(buffer *self, const vxg_context *context)
{
    pthread_mutex_lock(&self->lock);
    bool valid = is_valid(find_copy(self, context));
    pthread_mutex_unlock(&self->lock);
    return valid;
}

bool buffer_is_guarded(buffer *self, const vxg_context *context)
{
    pthread_mutex_lock(&self->lock);
    const copy *one = find_copy(self, context);
    bool guarded = one && one->block && one->block->guard_bytes > 0;
    pthread_mutex_unlock(&self->lock);
    return guarded;
}

bool buffer_is_lost(buffer *self)
{
    pthread_mutex_lock(&self->lock);
    bool lost = !find_valid(self);
    pthread_mutex_unlock(&self->lock);
    return lost;
}

vxg_context *buffer_home(const buffer *self)
{
    return self->home && self->home != &self->host ? self->home->context : NULL;
}

bool buffer_is_locked(const buffer *self, const vxg_context *context)
{
    return self->locked_for == context;
}

/* ---- Access ---- */

static vxg_status acquire_memory(buffer *self, lane *user, side where, intent purpose, size_t end,
                                 void **memory)
{
    copy *one = NULL;
    pthread_mutex_lock(&self->lock);
    vxg_status status = acquire(self, user, where, purpose, end, &one);
    if (one)
        *memory = one->block->memory;
    pthread_mutex_unlock(&self->lock);
    return status;
}

vxg_status buffer_acquire(buffer *self, lane *user, side where, intent purpose, void **memory)
{
    return acquire_memory(self, user, where, purpose, self->bytes, memory);
}

vxg_status buffer_read_start(buffer *self, lane *user, side where, size_t bytes, void **memory)
{
    return acquire_memory(self, user, where, TO_READ, bytes, memory);
}

/* Other copies become stale only once nothing can fail any more. */
static vxg_status lend(buffer *self, lane *user, intent purpose, void **memory)
{
    side where = user ? ON_DEVICE : ON_HOST;
    copy *one = find_copy(self, user ? user->context : NULL);
    bool ready = is_valid(one) && !fence_is_open(one->block->writer);
    if (!ready)
        TRY(acquire(self, user, where, TO_READ, self->bytes, &one));
    if (user)
        TRY(lane_wait(user));
    if (purpose != TO_READ) {
        TRY(fence_wait(one->block->user));
        note_use(one->block, NULL, true);
        make_sole_valid(self, one);
        self->stamp = stamp_now();
    }
    if (purpose != TO_READ || one == self->home)
        self->edited = one;
    one->lent = true;
    *memory = one->block->memory;
    return VXG_OK;
}

vxg_status buffer_lend(buffer *self, vxg_context *context, intent purpose, void **memory)
{
    lane own;
    if (context)
        lane_open(&own, context);
    pthread_mutex_lock(&self->lock);
    vxg_status status = lend(self, context ? &own : NULL, purpose, memory);
    pthread_mutex_unlock(&self->lock);
    if (context)
        lane_close(&own);
    return status;
}

vxg_status buffer_modified(buffer *self)
{
    pthread_mutex_lock(&self->lock);
    copy *edited = self->edited;
    if (edited) {
        fence_set(&edited->block->writer, NULL);
        make_sole_valid(self, edited);
        self->stamp = stamp_now();
    }
    pthread_mutex_unlock(&self->lock);
    return edited ? VXG_OK
                  : vxg_fail(VXG_ERROR_ARGUMENT,
                             "the image is a filter's output: change it through vxg_image_edit");
}

static vxg_status lock_host(buffer *self, vxg_context *context)
{
    if (self->locked_for)
        return VXG_OK;
    if (!self->host.block)
        TRY(refresh_host(self, NULL));
    TRY(context->device->functions->lock(context->device, self->host.block->memory, self->bytes,
                                         &self->must_unlock));
    self->locked_for = context_ref(context);
    return VXG_OK;
}

vxg_status buffer_lock(buffer *self, vxg_context *context)
{
    pthread_mutex_lock(&self->lock);
    vxg_status status = lock_host(self, context);
    pthread_mutex_unlock(&self->lock);
    return status;
}

void buffer_add_source(buffer *self)
{
    pthread_mutex_lock(&self->lock);
    self->sources++;
    pthread_mutex_unlock(&self->lock);
}

void buffer_drop_source(buffer *self, const vxg_context *context)
{
    pthread_mutex_lock(&self->lock);
    copy *one = context ? find_copy(self, context) : NULL;
    bool spare = --self->sources == 0 && self->home == &self->host && is_valid(&self->host);
    if (spare && one && one->block && !one->lent) {
        pool_give(one->context, one->block);
        one->block = NULL;
        one->current = false;
        one->filled = 0;
    }
    pthread_mutex_unlock(&self->lock);
}

/* ---- Bound outputs ---- */

vxg_status buffer_acquire_home(buffer *self, lane *user, size_t bytes, void **memory)
{
    intent purpose = bytes == self->bytes || buffer_is_lost(self) ? TO_WRITE : TO_EDIT;
    self->stamp = stamp_now();
    return buffer_acquire(self, user, buffer_home(self) ? ON_DEVICE : ON_HOST, purpose, memory);
}

vxg_status buffer_deliver(buffer *to, size_t to_offset, buffer *from, size_t from_offset,
                          size_t bytes, lane *user)
{
    device *owner = user->context->device;
    side destination = buffer_home(to) ? ON_DEVICE : ON_HOST;
    bool on_device = owner && buffer_is_valid_on(from, user->context);
    bool from_host = !on_device || (destination == ON_HOST && buffer_is_valid_on(from, NULL));
    void *source_memory = NULL, *target_memory = NULL;
    TRY(buffer_acquire(from, user, from_host ? ON_HOST : ON_DEVICE, TO_READ, &source_memory));
    TRY(buffer_acquire_home(to, user, bytes, &target_memory));
    const char *source = (const char *)source_memory + from_offset;
    char *target = (char *)target_memory + to_offset;

    if (from_host && destination == ON_HOST) {
        threads_copy(user->context->threads, target, source, bytes);
        return VXG_OK;
    }
    if (!from_host && destination == ON_DEVICE)
        return fence_check(user->fence,
                           owner->functions->copy(owner, user->stream, target, source, bytes));
    buffer *host_side = from_host ? from : to;
    pthread_mutex_lock(&host_side->lock);
    vxg_status status = transfer(host_side, user, destination, target, source, bytes);
    pthread_mutex_unlock(&host_side->lock);
    return status;
}
