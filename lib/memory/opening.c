#include "memory/opening.h"

#include "core/lock.h"
#include "core/threads.h"
#include "memory/timeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The N of "cuda:N", or -1. */
static int cuda_ordinal(const char *name)
{
    if (strcmp(name, "cuda") == 0)
        return 0;
    if (strncmp(name, "cuda:", 5) != 0)
        return -1;
    size_t digits = strspn(name + 5, "0123456789");
    return digits > 0 && digits < 6 && !name[5 + digits] ? (int)strtol(name + 5, NULL, 10) : -1;
}

static vxg_status open_device(vxg_context *context, const char *name)
{
    device *opened = NULL;
    if (strcmp(name, "auto") == 0) {
        if (cuda_device_open(0, &opened) != VXG_OK) {
            snprintf(context->description, sizeof context->description, "%s, because %.400s",
                     HOST_DESCRIPTION, vxg_last_error());
            return VXG_OK;
        }
    } else if (strcmp(name, "sim") == 0) {
        TRY(sim_device_open(&opened));
    } else if (cuda_ordinal(name) >= 0) {
        TRY(cuda_device_open(cuda_ordinal(name), &opened));
    }
    snprintf(context->description, sizeof context->description, "%s",
             opened ? opened->description : HOST_DESCRIPTION);
    context->device = opened;
    return VXG_OK;
}

static void take(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0) /* a signal came */
        continue;
}

/* The child of a fork would wait for this thread for ever, so forks wait for it instead. */
static void *open_in_background(void *data)
{
    vxg_context *context = data;
    device_opening *self = &context->opening;
    fork_block();
    sem_post(&self->begun);
    self->has_failed = error_save(&self->failure, open_device(context, self->name)) != VXG_OK;
    self->end = timeline_now();
    sem_post(&self->done);
    fork_unblock();
    return NULL;
}

vxg_status opening_begin(vxg_context *context, const char *name, bool in_background)
{
    bool is_host = strcmp(name, "cpu") == 0;
    context->falls_back = strcmp(name, "auto") == 0;
    if (!is_host && !context->falls_back && strcmp(name, "sim") != 0 && cuda_ordinal(name) < 0)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "unknown device \"%s\": choose auto, cpu, cuda, cuda:N or sim", name);
    device_opening *self = &context->opening;
    snprintf(self->name, sizeof self->name, "%s", name);
    sem_init(&self->begun, 0, 0);
    sem_init(&self->done, 0, 0);
    self->start = timeline_now();
    pthread_t thread;
    if (!in_background || is_host || !thread_start(&thread, open_in_background, context))
        return open_device(context, name);
    pthread_detach(thread);
    take(&self->begun);
    self->is_awaited = true;
    return VXG_OK;
}

void opening_wait(const vxg_context *context)
{
    device_opening *self = (device_opening *)&context->opening;
    if (self->is_awaited) {
        take(&self->done);
        sem_post(&self->done); /* for others who wait */
        if (atomic_exchange(&self->is_awaited, false) && context->timeline)
            context->timeline(context->timeline_user, "start the device", self->start, self->end);
    }
}

vxg_status opening_outcome(const vxg_context *context)
{
    opening_wait(context);
    return error_restore(&context->opening.failure);
}
