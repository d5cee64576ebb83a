/* The simulated card. It does queued work as late as a real card might, so missing waits show. */
#include "device/sim.h"

#include "core/error.h"
#include "core/lock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct sim_device {
    device base;
    int64_t calls_until_failure;
    size_t capacity, used;
    saved_error fault; /* a kernel's trap, which fails every later call, as on a card */
} sim_device;

typedef struct sim_kernel {
    sim_program program;
    int users; /* its owner and its queued launches */
    char name[];
} sim_kernel;

typedef enum work_kind { UPLOAD, DOWNLOAD, COPY, POISON, LAUNCH } work_kind;

typedef struct work {
    struct work *next;
    work_kind kind;
    void *to;
    const void *from;
    size_t bytes;
    bool locked;
    sim_kernel *kernel;
    device_launch launch;
    void *kept; /* a copy of the arguments, or of pageable memory */
} work;

typedef struct sim_stream {
    work *first, *last;
    int launches;
    saved_error failure; /* of work that was done to make room, for the next wait */
} sim_stream;

static pthread_mutex_t card = PTHREAD_MUTEX_INITIALIZER;

/* Takes the lock for a call that may be made to fail. Whatever it gives, end_call must follow. */
static vxg_status begin_call(device *self, const char *call, vxg_status failure)
{
    sim_device *sim = (sim_device *)self;
    lock_take(&card);
    TRY(error_restore(&sim->fault));
    if (sim->calls_until_failure > 0 && --sim->calls_until_failure == 0)
        return vxg_fail(failure, "simulated failure of %s", call);
    return VXG_OK;
}

static vxg_status end_call(vxg_status status)
{
    lock_release(&card);
    return status;
}

vxg_status sim_may_fail(device *self, const char *call)
{
    return end_call(begin_call(self, call, VXG_ERROR_DEVICE));
}

static void drop_kernel(sim_kernel *kernel)
{
    if (!kernel || --kernel->users > 0)
        return;
    sim_program_unload(&kernel->program);
    free(kernel);
}

/* Done when work is queued and again when it runs, since memory may have gone in between. */
static vxg_status check_ranges(const work *item)
{
    if (item->kind == UPLOAD || item->kind == COPY || item->kind == POISON)
        TRY(sim_memory_check(item->to, item->bytes));
    if (item->kind == DOWNLOAD || item->kind == COPY)
        TRY(sim_memory_check(item->from, item->bytes));
    if (item->locked &&
        !sim_memory_is_locked(item->kind == UPLOAD ? item->from : item->to, item->bytes))
        return vxg_fail(VXG_ERROR_DEVICE, "a transfer's host memory is not page-locked");
    uintptr_t to = (uintptr_t)item->to, from = (uintptr_t)item->from;
    if (item->kind == COPY && to < from + item->bytes && from < to + item->bytes)
        return vxg_fail(VXG_ERROR_DEVICE, "the two sides of a copy on the device overlap");
    return VXG_OK;
}

static vxg_status perform(const work *item)
{
    TRY(check_ranges(item));
    if (item->kind == POISON)
        sim_poison(item->to, item->bytes);
    else if (item->kind != LAUNCH)
        memcpy(item->to, item->from, item->bytes);
    else if (sim_run_blocks(&item->kernel->program, &item->launch) != VXG_OK)
        return error_prefix("kernel %s", item->kernel->name);
    return VXG_OK;
}

/* Takes work off the stream until it holds fewer than `launches`, or with 0 all. The work is done
 * only as long as `status` is VXG_OK. */
static vxg_status advance(device *self, sim_stream *queue, int launches, vxg_status status)
{
    if (!queue->first || queue->launches < launches)
        return status;
    sim_memory_expose(true);
    for (work *item; (item = queue->first) && queue->launches >= launches;) {
        if (status == VXG_OK)
            status = perform(item);
        queue->first = item->next;
        queue->launches -= item->kind == LAUNCH;
        drop_kernel(item->kernel);
        free(item->kept);
        free(item);
    }
    sim_memory_expose(false);
    if (status == VXG_ERROR_DEVICE_LOST)
        error_save(&((sim_device *)self)->fault, status);
    return status;
}

/* Empties the stream. */
static vxg_status drain(device *self, device_stream *stream, vxg_status status)
{
    sim_stream *queue = (sim_stream *)stream;
    if (status == VXG_OK)
        status = error_restore(&queue->failure);
    queue->failure.status = VXG_OK;
    return advance(self, queue, 0, status);
}

vxg_status sim_run_now(device *self, device_stream *stream, const char *call,
                       vxg_status (*function)(void *data), void *data)
{
    vxg_status status = drain(self, stream, begin_call(self, call, VXG_ERROR_DEVICE));
    if (status != VXG_OK)
        return end_call(status);
    sim_memory_expose(true);
    status = function(data);
    sim_memory_expose(false);
    if (status == VXG_ERROR_DEVICE_LOST)
        error_save(&((sim_device *)self)->fault, status);
    return end_call(status);
}

/* Takes over `kept`. */
static vxg_status enqueue(device_stream *stream, work item)
{
    sim_stream *queue = (sim_stream *)stream;
    work *added = malloc(sizeof *added);
    if (!added) {
        free(item.kept);
        return error_no_memory();
    }
    *added = item;
    if (item.kernel)
        item.kernel->users++;
    queue->launches += item.kind == LAUNCH;
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    return VXG_OK;
}

static vxg_status enqueue_transfer(device_stream *stream, work item)
{
    if (item.bytes == 0)
        return VXG_OK;
    TRY(check_ranges(&item));
    if (item.kind == UPLOAD && !item.locked) {
        if (!(item.kept = malloc(item.bytes)))
            return error_no_memory();
        item.from = memcpy(item.kept, item.from, item.bytes);
    }
    return enqueue(stream, item);
}

static vxg_status transfer(device *self, device_stream *stream, const char *call, work item)
{
    vxg_status status = begin_call(self, call, VXG_ERROR_DEVICE);
    if (status == VXG_OK)
        status = enqueue_transfer(stream, item);
    if (status == VXG_OK && item.kind == DOWNLOAD && !item.locked)
        status = drain(self, stream, VXG_OK);
    return end_call(status);
}

static vxg_status sim_upload(device *self, device_stream *stream, void *to, const void *from,
                             size_t bytes, bool locked)
{
    work item = {.kind = UPLOAD, .to = to, .from = from, .bytes = bytes, .locked = locked};
    return transfer(self, stream, "an upload", item);
}

static vxg_status sim_download(device *self, device_stream *stream, void *to, const void *from,
                               size_t bytes, bool locked)
{
    work item = {.kind = DOWNLOAD, .to = to, .from = from, .bytes = bytes, .locked = locked};
    return transfer(self, stream, "a download", item);
}

static vxg_status sim_copy(device *self, device_stream *stream, void *to, const void *from,
                           size_t bytes)
{
    work item = {.kind = COPY, .to = to, .from = from, .bytes = bytes};
    return transfer(self, stream, "a copy", item);
}

static void sim_poison_later(device *self, device_stream *stream, void *memory, size_t bytes)
{
    (void)self;
    lock_take(&card);
    enqueue(stream, (work){.kind = POISON, .to = memory, .bytes = bytes});
    lock_release(&card);
}

static vxg_status sim_wait(device *self, device_stream *stream)
{
    return end_call(drain(self, stream, begin_call(self, "a wait", VXG_ERROR_DEVICE)));
}

static vxg_status sim_allocate(device *self, size_t bytes, void **memory)
{
    sim_device *sim = (sim_device *)self;
    *memory = NULL;
    vxg_status status = begin_call(self, "an allocation", VXG_ERROR_MEMORY);
    if (status == VXG_OK && sim->capacity &&
        (sim->used > sim->capacity || bytes > sim->capacity - sim->used))
        status = vxg_fail(VXG_ERROR_MEMORY,
                          "out of device memory: %zu bytes are wanted, and %zu of %zu are in use",
                          bytes, sim->used, sim->capacity);
    if (status == VXG_OK)
        status = sim_memory_allocate(bytes, memory);
    if (status == VXG_OK)
        sim->used += bytes;
    return end_call(status);
}

static void sim_release(device *self, void *memory)
{
    lock_take(&card);
    ((sim_device *)self)->used -= sim_memory_release(memory);
    lock_release(&card);
}

static size_t sim_room(device *self)
{
    const sim_device *sim = (sim_device *)self;
    lock_take(&card);
    size_t left = sim->capacity > sim->used ? sim->capacity - sim->used : 0;
    size_t room = sim->capacity ? left : SIZE_MAX / 4;
    lock_release(&card);
    return room;
}

void *sim_allocate_uncounted(size_t bytes)
{
    void *memory = NULL;
    lock_take(&card);
    sim_memory_allocate(bytes, &memory);
    lock_release(&card);
    return memory;
}

void sim_release_uncounted(void *memory)
{
    lock_take(&card);
    sim_memory_release(memory);
    lock_release(&card);
}

static vxg_status sim_lock(device *self, void *host, size_t bytes, bool *ours)
{
    *ours = false;
    vxg_status status = begin_call(self, "page-locking", VXG_ERROR_DEVICE);
    return end_call(status == VXG_OK ? sim_memory_lock(host, bytes, ours) : status);
}

static void sim_unlock(device *self, void *host)
{
    (void)self;
    lock_take(&card);
    sim_memory_unlock(host);
    lock_release(&card);
}

/* Nobody else can queue work on sim, so an adopted stream is like a new one. */
static vxg_status sim_open_stream(device *self, bool adopt, void *handle, device_stream **stream)
{
    (void)adopt, (void)handle;
    *stream = NULL;
    TRY(sim_may_fail(self, "opening a stream"));
    sim_stream *queue = calloc(1, sizeof *queue);
    *stream = (device_stream *)queue;
    return queue ? VXG_OK : error_no_memory();
}

static void sim_close_stream(device *self, device_stream *stream)
{
    lock_take(&card);
    drain(self, stream, VXG_OK);
    lock_release(&card);
    free(stream);
}

static vxg_status sim_compile(device *self, const char *source, const char *entry,
                              device_kernel **kernel)
{
    *kernel = NULL;
    TRY(sim_may_fail(self, "a compilation"));
    size_t name_bytes = strlen(entry) + 1;
    sim_kernel *made = malloc(sizeof *made + name_bytes);
    if (!made)
        return error_no_memory();
    made->users = 1;
    memcpy(made->name, entry, name_bytes);
    vxg_status status = sim_program_load(&made->program, source, entry);
    if (status == VXG_OK)
        *kernel = (device_kernel *)made;
    else
        free(made);
    return status;
}

static void sim_free_kernel(device *self, device_kernel *kernel)
{
    (void)self;
    lock_take(&card);
    drop_kernel((sim_kernel *)kernel);
    lock_release(&card);
}

static vxg_status check_limit(const char *what, size_t value, size_t least, size_t most)
{
    if (value >= least && value <= most)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_DEVICE, "a launch has %zu %s, outside the limits of %zu to %zu",
                    value, what, least, most);
}

vxg_status sim_check_launch(const device_launch *launch, vxg_sim_limits limits)
{
    const unsigned *threads = launch->threads;
    for (int axis = 0; axis < 3; axis++) {
        TRY(check_limit("blocks along an axis", launch->blocks[axis], 1, axis ? 65535 : INT32_MAX));
        TRY(check_limit("threads along an axis", threads[axis], 1,
                        axis < 2 ? SIM_MOST_THREADS : 64));
    }
    bool bounded = limits.threads && limits.threads < SIM_MOST_THREADS;
    TRY(check_limit("threads in a block", (size_t)threads[0] * threads[1] * threads[2], 1,
                    bounded ? limits.threads : SIM_MOST_THREADS));
    TRY(check_limit("bytes of shared memory", launch->shared_bytes, 0, vxg_sim_shared_capacity));
    /* The padding at the end of the entry's parameter may be left out. */
    size_t least = limits.argument_bytes < 16 ? 0 : limits.argument_bytes - 15;
    return check_limit("bytes of arguments", launch->argument_bytes, least, DEVICE_ARGUMENT_BYTES);
}

static vxg_status enqueue_launch(device_stream *stream, sim_kernel *kernel,
                                 const device_launch *launch)
{
    if (sim_check_launch(launch, kernel->program.limits) != VXG_OK ||
        check_limit("bytes of shared memory", launch->shared_bytes, 0,
                    kernel->program.shared_room) != VXG_OK)
        return error_prefix("kernel %s", kernel->name);
    work item = {.kind = LAUNCH, .kernel = kernel, .launch = *launch};
    if (!(item.kept = aligned_alloc(64, DEVICE_ARGUMENT_BYTES)))
        return error_no_memory();
    sim_poison(item.kept, kernel->program.limits.argument_bytes);
    if (launch->argument_bytes)
        memcpy(item.kept, launch->arguments, launch->argument_bytes);
    item.launch.arguments = item.kept;
    return enqueue(stream, item);
}

static vxg_status sim_launch(device *self, device_stream *stream, device_kernel *kernel,
                             const device_launch *launch)
{
    vxg_status status = begin_call(self, "a launch", VXG_ERROR_DEVICE);
    if (status == VXG_OK)
        status = enqueue_launch(stream, (sim_kernel *)kernel, launch);
    sim_stream *queue = (sim_stream *)stream;
    if (status == VXG_OK)
        error_save(&queue->failure,
                   advance(self, queue, MOST_QUEUED_LAUNCHES + 1, error_restore(&queue->failure)));
    return end_call(status);
}

static void sim_simulate(device *self, sim_setting setting, int64_t value)
{
    sim_device *sim = (sim_device *)self;
    lock_take(&card);
    if (setting == SIM_FAILING_CALL)
        sim->calls_until_failure = value;
    if (setting == SIM_CAPACITY)
        sim->capacity = (size_t)value;
    lock_release(&card);
}

static void sim_close(device *self)
{
    free(self);
}

static const device_functions sim_functions = {
    .close = sim_close,
    .allocate = sim_allocate,
    .release = sim_release,
    .room = sim_room,
    .lock = sim_lock,
    .unlock = sim_unlock,
    .open_stream = sim_open_stream,
    .close_stream = sim_close_stream,
    .upload = sim_upload,
    .download = sim_download,
    .copy = sim_copy,
    .compile = sim_compile,
    .free_kernel = sim_free_kernel,
    .launch = sim_launch,
    .plan_fft = sim_plan_fft,
    .free_fft = sim_free_fft,
    .run_fft = sim_run_fft,
    .make_texture = sim_make_texture,
    .free_texture = sim_free_texture,
    .fill_texture = sim_fill_texture,
    .wait = sim_wait,
    .poison = sim_poison_later,
    .simulate = sim_simulate,
};

vxg_status sim_device_open(device **opened)
{
    *opened = NULL;
    TRY(sim_find_compiler());
    sim_device *sim = calloc(1, sizeof *sim);
    if (!sim)
        return error_no_memory();
    sim->base = (device){
        .functions = &sim_functions, .kind = "sim", .description = "a simulated GPU, for tests"};
    *opened = &sim->base;
    return VXG_OK;
}
