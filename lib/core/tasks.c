#include "core/tasks.h"

#include "core/cancellation.h"
#include "core/lock.h"
#include "core/region.h"
#include "core/threads.h"

#include <semaphore.h>
#include <stdlib.h>

static _Thread_local task_budget current;

task_budget tasks_set_budget(task_budget budget)
{
    task_budget before = current;
    current = budget;
    return before;
}

static int allowed_threads(void)
{
    return current.threads ? current.threads : threads_available();
}

int64_t tasks_bytes(void)
{
    return current.bytes ? current.bytes : INT64_MAX;
}

int tasks_workers(int64_t most, int64_t bytes)
{
    most = min_i64(most, tasks_bytes() / max_i64(bytes, 1));
    return most > 1 ? (int)min_i64(most, allowed_threads()) : 1;
}

typedef struct task_run {
    task_steps steps;
    void *data;
    int workers;
    task_budget share;
    const atomic_bool *cancelled;
    /* Tasks begin in order, so those that wait for their turn have different remainders here. */
    sem_t *turns;
    pthread_mutex_t failure_lock;
    _Atomic int64_t first_failed;
    saved_error failure;
} task_run;

static void take_step(task_run *run, task_step *step, int64_t task, int worker)
{
    if (!step || task >= run->first_failed)
        return;
    vxg_status status = cancellation_check();
    if (status == VXG_OK)
        status = step(run->data, task, worker);
    if (status == VXG_OK)
        return;
    lock_take(&run->failure_lock);
    if (task < run->first_failed) {
        run->first_failed = task;
        run->failure.status = VXG_OK;
        error_save(&run->failure, status);
    }
    lock_release(&run->failure_lock);
}

static bool run_task(void *data, int64_t task, int worker)
{
    task_run *run = data;
    task_budget own_budget = tasks_set_budget(run->share);
    const atomic_bool *own_flag = cancellation_watch(run->cancelled);
    take_step(run, run->steps.first, task, worker);
    if (run->steps.in_order) {
        while (sem_wait(&run->turns[task % run->workers]) != 0) /* a signal came */
            continue;
        take_step(run, run->steps.in_order, task, worker);
        sem_post(&run->turns[(task + 1) % run->workers]);
    }
    take_step(run, run->steps.last, task, worker);
    cancellation_watch(own_flag);
    tasks_set_budget(own_budget);
    return run->first_failed == INT64_MAX;
}

vxg_status tasks_run(int workers, int64_t count, task_steps steps, void *data)
{
    workers = (int)max_i64(min_i64(workers, count), 1);
    task_run run = {.steps = steps,
                    .data = data,
                    .workers = workers,
                    .share = {(int)max_i64(allowed_threads() / workers, 1),
                              max_i64(tasks_bytes() / workers, 1)},
                    .cancelled = cancellation_flag(),
                    .turns = malloc((size_t)workers * sizeof(sem_t)),
                    .failure_lock = PTHREAD_MUTEX_INITIALIZER,
                    .first_failed = INT64_MAX};
    if (!run.turns)
        return error_no_memory();
    for (int i = 0; i < workers; i++)
        sem_init(&run.turns[i], 0, i == 0);
    threads_run(workers, count, run_task, &run);
    for (int i = 0; i < workers; i++)
        sem_destroy(&run.turns[i]);
    free(run.turns);
    return error_restore(&run.failure);
}

static void *run_in_background(void *data)
{
    background_task *self = data;
    tasks_set_budget(self->budget);
    cancellation_watch(self->cancelled);
    error_save(&self->failure, self->function(self->data));
    return NULL;
}

void background_start(background_task *self, vxg_status (*function)(void *data), void *data)
{
    *self = (background_task){function, data, current, .cancelled = cancellation_flag()};
    self->has_thread = thread_start(&self->thread, run_in_background, self);
    if (!self->has_thread)
        run_in_background(self);
}

vxg_status background_finish(background_task *self)
{
    if (self->has_thread)
        pthread_join(self->thread, NULL);
    return error_restore(&self->failure);
}
