#include "memory/compiler.h"

#include "core/lock.h"
#include "core/threads.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Work that nothing waits for leaves the cores to the program, and follows only a slider's latest
 * positions. */
enum { MOST_THREADS = 8, MOST_UNHURRIED_THREADS = 2, MOST_UNHURRIED = 32 };

/* A thread blocks forks for as long as it compiles, so whoever holds a lock may wait for it. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    compilation *scheduled; /* the urgent ones in their order, and then the others, latest first */
    int threads, idle_threads, unhurried_threads;
    bool is_exiting, is_watching_exit;
} all = {.lock = PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER};

static void unschedule(compilation *self)
{
    if (self->state != SCHEDULED)
        return;
    compilation **link = &all.scheduled;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    self->state = UNSCHEDULED;
}

/* Lets go of the lock meanwhile. */
static void compile(compilation *self)
{
    unschedule(self);
    self->state = COMPILING;
    fork_block();
    lock_release(&all.lock);
    error_save(&self->failure, self->device->functions->compile(self->device, self->source,
                                                                self->entry, &self->kernel));
    free(self->source);
    free(self->entry);
    self->source = self->entry = NULL;
    lock_take(&all.lock);
    fork_unblock();
    self->state = COMPILED;
    pthread_cond_broadcast(&all.has_changed);
}

/* ---- Exit and forks ---- */

static void stop(void *unused)
{
    (void)unused;
    lock_take(&all.lock);
    all.is_exiting = true;
    while (all.threads > all.idle_threads)
        pthread_cond_wait(&all.has_changed, &all.lock);
    lock_release(&all.lock);
}

static void stop_at_exit(void)
{
    stop(NULL);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's */
extern int __cxa_thread_atexit_impl(void (*function)(void *), void *data, void *library)
    __attribute__((weak));

/* NVRTC registers destructors while it compiles, and exit runs those before any earlier handler.
 * Only the destructors of the exiting thread's own variables come sooner still. */
static void watch_exit_of_main_thread(void)
{
    static _Thread_local bool has_asked;
    if (!has_asked && __cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(stop, NULL, &all);
    has_asked = true;
}

static void forget_threads(void)
{
    all.threads = all.idle_threads = 0;
}

__attribute__((constructor)) static void watch_process(void)
{
    pthread_atfork(NULL, NULL, forget_threads);
    watch_exit_of_main_thread();
}

/* ---- The threads ---- */

static bool has_work(void)
{
    return all.scheduled && !all.is_exiting &&
           (all.scheduled->is_urgent || all.unhurried_threads < MOST_UNHURRIED_THREADS);
}

static void *work(void *unused)
{
    for (lock_take(&all.lock); has_work(); lock_take(&all.lock)) {
        bool is_unhurried = !all.scheduled->is_urgent;
        all.idle_threads--;
        all.unhurried_threads += is_unhurried;
        compile(all.scheduled);
        all.unhurried_threads -= is_unhurried;
        all.idle_threads++;
        /* For an exit in another thread than the main one. Most of NVRTC's handlers exist now. */
        if (!all.is_watching_exit && !all.is_exiting)
            all.is_watching_exit = atexit(stop_at_exit) == 0;
        lock_release(&all.lock);
    }
    all.threads--;
    all.idle_threads--;
    lock_release(&all.lock);
    return unused;
}

static void insert(compilation *self)
{
    compilation **link = &all.scheduled;
    while (*link && (*link)->is_urgent)
        link = &(*link)->next;
    self->next = *link;
    self->state = SCHEDULED;
    *link = self;
    for (int count = 0; *link && count < MOST_UNHURRIED; link = &(*link)->next)
        count += !(*link)->is_urgent;
    if (*link)
        unschedule(*link);
}

/* Without a thread, the work is done by the first that waits for it. */
void compilation_schedule(compilation *self, bool is_urgent, int threads)
{
    watch_exit_of_main_thread();
    lock_take(&all.lock);
    if (self->state < COMPILING) {
        unschedule(self);
        self->is_urgent |= is_urgent;
        insert(self);
        pthread_t thread;
        if (has_work() && all.threads < threads && all.threads < MOST_THREADS &&
            thread_start(&thread, work, NULL)) {
            pthread_detach(thread);
            all.threads++;
            all.idle_threads++;
        }
    }
    lock_release(&all.lock);
}

void compilation_unschedule(compilation *self)
{
    lock_take(&all.lock);
    unschedule(self);
    lock_release(&all.lock);
}

vxg_status compilation_finish(compilation *self)
{
    if (self->state != COMPILED) {
        lock_take(&all.lock);
        if (self->state < COMPILING)
            compile(self);
        while (self->state != COMPILED)
            pthread_cond_wait(&all.has_changed, &all.lock);
        lock_release(&all.lock);
    }
    return error_restore(&self->failure);
}

void compilation_free(compilation *self)
{
    lock_take(&all.lock);
    unschedule(self);
    while (self->state == COMPILING)
        pthread_cond_wait(&all.has_changed, &all.lock);
    lock_release(&all.lock);
    if (self->kernel)
        self->device->functions->free_kernel(self->device, self->kernel);
    free(self->source);
    free(self->entry);
}
