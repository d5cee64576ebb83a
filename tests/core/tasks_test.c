#include "support/runner.h"

#include "core/cancellation.h"
#include "core/tasks.h"

#include <unistd.h>

enum { TASKS = 200 };

typedef struct record {
    int64_t held[8], order[TASKS];
    int count;
    int64_t first_to_fail;
    atomic_bool cancelled;
} record;

static vxg_status hold(void *data, int64_t task, int worker)
{
    record *self = data;
    usleep((unsigned)(task * 7 % 5 * 100));
    self->held[worker] = task;
    return task >= self->first_to_fail ? vxg_fail(VXG_ERROR_IO, "task %d.", (int)task) : VXG_OK;
}

static vxg_status note(void *data, int64_t task, int worker)
{
    (void)task;
    record *self = data;
    self->order[self->count++] = self->held[worker];
    return VXG_OK;
}

START_TEST(turns_keep_their_order_up_to_the_first_failure)
{
    record seen = {.first_to_fail = _i ? 57 : TASKS};
    vxg_status status = tasks_run(8, TASKS, (task_steps){.first = hold, .in_order = note}, &seen);
    if (_i)
        assert_fails(status, VXG_ERROR_IO, "task 57.");
    else
        assert_ok(status);
    ck_assert_int_eq(seen.count, seen.first_to_fail);
    for (int i = 0; i < seen.count; i++)
        ck_assert_int_eq(seen.order[i], i);
}

static vxg_status cancel_in_turn(void *data, int64_t task, int worker)
{
    ((record *)data)->cancelled = task == 20;
    return note(data, task, worker);
}

START_TEST(all_workers_heed_the_callers_cancellation)
{
    record seen = {.first_to_fail = TASKS};
    cancellation_watch(&seen.cancelled);
    assert_fails(
        tasks_run(8, TASKS, (task_steps){.first = hold, .in_order = cancel_in_turn}, &seen),
        VXG_ERROR_CANCELLED, "cancelled");
    ck_assert_int_eq(seen.count, 21);
    cancellation_watch(NULL);
}

static vxg_status count_workers(void *data, int64_t task, int worker)
{
    (void)worker;
    ((int *)data)[task] = tasks_workers(100, task ? 250 : 0);
    return VXG_OK;
}

START_TEST(tasks_within_tasks_share_the_budget)
{
    task_budget before = tasks_set_budget((task_budget){.threads = 12, .bytes = 1000});
    ck_assert_int_eq(tasks_workers(100, 0), 12);
    ck_assert_int_eq(tasks_workers(100, 300), 3);
    ck_assert_int_eq(tasks_workers(100, 5000), 1);
    int inner[2] = {0};
    assert_ok(tasks_run(2, 2, (task_steps){.first = count_workers}, inner));
    ck_assert_mem_eq(inner, ((int[]){6, 2}), sizeof inner);
    tasks_set_budget(before);
}

TESTS(tasks)
{
    ADD_LOOP(turns_keep_their_order_up_to_the_first_failure, 2);
    ADD(all_workers_heed_the_callers_cancellation);
    ADD(tasks_within_tasks_share_the_budget);
}
