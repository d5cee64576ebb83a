#include "memory/context.h"

#include "core/error.h"
#include "core/lock.h"
#include "core/region.h"
#include "core/threads.h"
#include "memory/pool.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

typedef struct postponed_release {
    vxg_release *release;
    void *user;
    struct postponed_release *next;
} postponed_release;

static vxg_context *new_context(const char *name, bool in_background)
{
    if (!name)
        name = getenv("VOXGRAFT_DEVICE");
    vxg_context *context = calloc(1, sizeof *context);
    vxg_status status = context
                            ? opening_begin(context, name && *name ? name : "auto", in_background)
                            : error_no_memory();
    if (!context || status != VXG_OK) {
        free(context);
        return error_no_handle();
    }
    context->references = 1;
    context->threads = threads_available();
    context->fusion = context->fast_paths = true;
    const char *checks = getenv("VOXGRAFT_CHECK");
    context->checks = checks && *checks && strcmp(checks, "0") != 0;
    context->compiling =
        name && strcmp(name, "sim") == 0 ? VXG_COMPILE_IN_TURN : VXG_COMPILE_IN_BACKGROUND;
    pthread_mutex_init(&context->lock, NULL);
    kernel_cache_init(&context->kernels);
    return context;
}

vxg_context *vxg_context_new(const char *name)
{
    return new_context(name, false);
}

vxg_context *vxg_context_start(const char *name)
{
    return new_context(name, true);
}

vxg_status vxg_context_wait(vxg_context *context)
{
    return context ? opening_outcome(context) : error_null(__func__, "the context");
}

vxg_context *context_ref(vxg_context *context)
{
    atomic_fetch_add(&context->references, 1);
    return context;
}

void context_unref(vxg_context *context)
{
    if (!context || atomic_fetch_sub(&context->references, 1) != 1)
        return;
    pool_trim(context);
    if (context->default_stream) {
        context->device->functions->wait(context->device, context->default_stream);
        context->device->functions->close_stream(context->device, context->default_stream);
    }
    kernel_cache_free(&context->kernels);
    if (context->device)
        context->device->functions->close(context->device);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

bool context_is_inherited(const vxg_context *context)
{
    const device *owner = context->device;
    return owner && owner->functions->is_inherited && owner->functions->is_inherited(owner);
}

bool context_uses_device(const vxg_context *context)
{
    opening_wait(context);
    return context->device && !(context->falls_back && context_is_inherited(context));
}

vxg_status context_default_stream(vxg_context *context, device_stream **stream)
{
    device *owner = context->device;
    if (!context->default_stream) {
        device_stream *opened = NULL, *none = NULL;
        TRY(owner->functions->open_stream(owner, true, NULL, &opened));
        if (!atomic_compare_exchange_strong(&context->default_stream, &none, opened))
            owner->functions->close_stream(owner, opened);
    }
    *stream = context->default_stream;
    return VXG_OK;
}

vxg_status context_order_streams(const vxg_context *context, void *previous, void *next)
{
    device *owner = context->device;
    return owner->functions->order_streams ? owner->functions->order_streams(owner, previous, next)
                                           : VXG_OK;
}

vxg_status context_wait_for_others(const vxg_context *context)
{
    device *owner = context ? context->device : NULL;
    return owner && owner->functions->wait_for_all ? owner->functions->wait_for_all(owner) : VXG_OK;
}

bool context_postpone_release(vxg_context *context, vxg_release *release, void *user)
{
    lock_take(&context->lock);
    postponed_release *added = context->freed ? NULL : malloc(sizeof *added);
    if (added) {
        *added = (postponed_release){release, user, context->postponed};
        context->postponed = added;
    }
    lock_release(&context->lock);
    return added != NULL;
}

void context_release_postponed(vxg_context *context)
{
    if (!context->postponed)
        return;
    lock_take(&context->lock);
    postponed_release *list = atomic_exchange(&context->postponed, NULL);
    lock_release(&context->lock);
    context_wait_for_others(context);
    for (postponed_release *next; list; list = next) {
        next = list->next;
        list->release(list->user);
        free(list);
    }
}

void vxg_context_free(vxg_context *context)
{
    if (!context)
        return;
    opening_wait(context);
    lock_take(&context->lock);
    context->freed = true;
    bool unused = !context->queues;
    lock_release(&context->lock);
    context_release_postponed(context);
    if (unused)
        pool_trim(context);
    context_unref(context);
}

const char *vxg_context_device(const vxg_context *context)
{
    if (!context)
        return NULL;
    return context_uses_device(context) ? context->device->kind : "cpu";
}

const char *vxg_context_description(const vxg_context *context)
{
    if (context && !context_uses_device(context) && context->device)
        return HOST_DESCRIPTION ", because the child of a fork cannot use its parent's GPU";
    return context ? context->description : NULL;
}

/* The device's page-locked memory comes out of the host's limit, as far as a quarter of it goes. */
static void set_limit(vxg_context *context, side where, int64_t bytes)
{
    if (where == ON_HOST && bytes)
        opening_wait(context);
    device *owner = context->device;
    if (where == ON_HOST && owner && owner->functions->limit_staging) {
        size_t taken = owner->functions->limit_staging(owner, bytes ? (size_t)bytes / 4 : SIZE_MAX);
        bytes -= min_i64((int64_t)taken, bytes / 4);
    }
    context->limit[where] = bytes;
    context->capacity[where] = 0;
    if (bytes)
        pool_shed(context, where, 0);
}

vxg_status context_simulate(vxg_context *context, sim_setting setting, int64_t value)
{
    if (!context_uses_device(context) || !context->device->functions->simulate)
        return vxg_fail(VXG_ERROR_UNSUPPORTED, "this option is for the device \"sim\" alone");
    context->device->functions->simulate(context->device, setting, value);
    context->capacity[ON_DEVICE] = 0;
    return VXG_OK;
}

vxg_status vxg_context_set(vxg_context *context, vxg_option option, int64_t value)
{
    if (!context)
        return error_null(__func__, "the context");
    if (value < 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: %" PRId64 " is negative", __func__, value);
    switch (option) {
    case VXG_OPTION_THREADS:
        if (value > MOST_THREADS)
            return vxg_fail(VXG_ERROR_ARGUMENT, "%" PRId64 " threads are more than the limit of %d",
                            value, MOST_THREADS);
        context->threads = value ? (int)value : threads_available();
        return VXG_OK;
    case VXG_OPTION_FUSION:
        context->fusion = value != 0;
        return VXG_OK;
    case VXG_OPTION_FAST_PATHS:
        context->fast_paths = value != 0;
        return VXG_OK;
    case VXG_OPTION_CHECK:
        context->checks = value != 0;
        return VXG_OK;
    case VXG_OPTION_MEMORY:
        set_limit(context, ON_HOST, value);
        return VXG_OK;
    case VXG_OPTION_DEVICE_MEMORY:
        set_limit(context, ON_DEVICE, value);
        return VXG_OK;
    case VXG_OPTION_HOST_FALLBACK:
        context->falls_back = value != 0;
        return VXG_OK;
    case VXG_OPTION_COMPILING:
        if (value > VXG_COMPILE_GENERAL_ONLY)
            return vxg_fail(VXG_ERROR_ARGUMENT, "%" PRId64 " is no way of compiling", value);
        context->compiling = (vxg_compiling)value;
        return VXG_OK;
    case VXG_OPTION_SIM_FAIL_CALL:
        return context_simulate(context, SIM_FAILING_CALL, value);
    }
    return vxg_fail(VXG_ERROR_ARGUMENT, "%s: %d is not an option", __func__, (int)option);
}

int64_t vxg_context_room(vxg_context *context, bool on_device)
{
    return context ? pool_room(context, on_device ? ON_DEVICE : ON_HOST) : -1;
}

void vxg_context_trim(vxg_context *context)
{
    if (!context)
        return;
    context_release_postponed(context);
    pool_trim(context);
}

int64_t vxg_context_count(const vxg_context *context, vxg_counter counter)
{
    return context && (unsigned)counter < COUNTER_COUNT ? context->counters[counter] : -1;
}
