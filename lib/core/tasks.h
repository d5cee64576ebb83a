/* Parallel work that may fail or be cancelled, for code that knows no context, such as a codec. */
#ifndef CORE_TASKS_H
#define CORE_TASKS_H

#include "core/error.h"

#include <pthread.h>
#include <stdatomic.h>

/* What the calling thread's tasks may use. 0 means every core, and any amount of memory. */
typedef struct task_budget {
    int threads;
    int64_t bytes;
} task_budget;

/* Returns the budget that held before. */
task_budget tasks_set_budget(task_budget budget);
/* The bytes of scratch that the budget allows all workers together. */
int64_t tasks_bytes(void);
/* How many workers it allows, if each needs `bytes` of scratch: from 1 to `most`. */
int tasks_workers(int64_t most, int64_t bytes);

/* No two steps run at once with the same worker number. */
typedef vxg_status task_step(void *data, int64_t task, int worker);

/* One worker takes a task through these steps, of which any may be NULL. */
typedef struct task_steps {
    task_step *first;
    task_step *in_order; /* for one task at a time, in the order of their numbers */
    task_step *last;
} task_steps;

/* Runs tasks 0 to count - 1. A failure stops the later ones, and the earliest task's is returned.
 * The steps share the caller's budget, and heed its cancellation. */
vxg_status tasks_run(int workers, int64_t count, task_steps steps, void *data);

/* Work that goes on beside the caller's, with its budget and its cancellation. It must not move. */
typedef struct background_task {
    vxg_status (*function)(void *data);
    void *data;
    task_budget budget;
    const atomic_bool *cancelled;
    bool has_thread;
    pthread_t thread;
    saved_error failure;
} background_task;

/* Where no thread can be had, the work is done at once. */
void background_start(background_task *self, vxg_status (*function)(void *data), void *data);
/* Waits for it, and returns its outcome. */
vxg_status background_finish(background_task *self);

#endif
