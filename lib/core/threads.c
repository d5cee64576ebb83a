#include "core/threads.h"

#include "core/machine.h"
#include "core/region.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

typedef struct batch {
    struct batch *next;
    thread_task *task;
    void *data;
    int64_t count;
    _Atomic int64_t next_task;
    int workers, joined, helping;
} batch;

/* One pool serves the process, so that many contexts do not crowd the cores. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_work, helper_left;
    batch *open;
    int started, running;
} pool = {
    PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0, 0};

int threads_available(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

static void work_on(batch *work, int worker)
{
    for (int64_t task = work->next_task++; task < work->count; task = work->next_task++)
        if (!work->task(work->data, task, worker))
            work->next_task = work->count;
}

static void *help(void *unused)
{
    pthread_mutex_lock(&pool.lock);
    pool.running++;
    pthread_cond_broadcast(&pool.helper_left);
    for (;;) {
        batch *work = pool.open;
        while (work && (work->joined == work->workers || work->next_task >= work->count))
            work = work->next;
        if (!work) {
            pthread_cond_wait(&pool.has_work, &pool.lock);
            continue;
        }
        int worker = work->joined++;
        work->helping++;
        pthread_mutex_unlock(&pool.lock);
        work_on(work, worker);
        pthread_mutex_lock(&pool.lock);
        work->helping--;
        pthread_cond_broadcast(&pool.helper_left);
    }
    return unused;
}

/* The child of a fork has none of the threads, so it starts again with an empty pool. A fork need
 * therefore not wait for the pool's lock. */
static void reset_after_fork(void)
{
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.has_work, NULL);
    pthread_cond_init(&pool.helper_left, NULL);
    pool.open = NULL;
    pool.started = pool.running = 0;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, reset_after_fork);
}

/* Stacks are never given back, so under `ulimit -v` they get an eighth of what is left. */
static int64_t affordable_helpers(void)
{
    size_t stack_bytes = 0;
    pthread_attr_t defaults;
    if (pthread_attr_init(&defaults) != 0)
        return 0;
    pthread_attr_getstacksize(&defaults, &stack_bytes);
    pthread_attr_destroy(&defaults);
    return machine_mappable_bytes() / 8 / max_i64((int64_t)stack_bytes, 1);
}

bool thread_start(pthread_t *thread, void *(*function)(void *), void *data)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    bool has_started = pthread_create(thread, NULL, function, data) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return has_started;
}

/* With fewer threads than wanted, the work only takes longer. */
static void start_helpers(int64_t wanted)
{
    pthread_t thread;
    while (pool.started < wanted && thread_start(&thread, help, NULL)) {
        pthread_detach(thread);
        pool.started++;
    }
}

void threads_run(int workers, int64_t count, thread_task *task, void *data)
{
    batch work = {.task = task, .data = data, .count = count, .joined = 1};
    work.workers = count < workers ? (int)count : workers;
    if (work.workers <= 1) {
        work_on(&work, 0);
        return;
    }
    pthread_mutex_lock(&pool.lock);
    if (pool.started < work.workers - 1)
        start_helpers(min_i64(work.workers - 1, affordable_helpers()));
    work.next = pool.open;
    pool.open = &work;
    pthread_cond_broadcast(&pool.has_work);
    pthread_mutex_unlock(&pool.lock);

    work_on(&work, 0);

    pthread_mutex_lock(&pool.lock);
    batch **link = &pool.open;
    while (*link != &work)
        link = &(*link)->next;
    *link = work.next;
    /* A thread that is starting may hold a sanitizer's lock, which would hang the child of a fork.
     */
    while (work.helping || pool.running < pool.started)
        pthread_cond_wait(&pool.helper_left, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

enum { COPY_PIECE = 512 << 10 };

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
} copy;

static bool copy_piece(void *data, int64_t piece, int worker)
{
    (void)worker;
    const copy *all = data;
    size_t start = (size_t)piece * COPY_PIECE, left = all->bytes - start;
    memcpy(all->to + start, all->from + start, left < COPY_PIECE ? left : COPY_PIECE);
    return true;
}

void threads_copy(int workers, void *to, const void *from, size_t bytes)
{
    copy all = {to, from, bytes};
    threads_run(workers, (int64_t)((bytes + COPY_PIECE - 1) / COPY_PIECE), copy_piece, &all);
}
