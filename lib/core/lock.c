#include "core/lock.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 50 };

static atomic_int blocking_threads;
static _Thread_local int depth;
/* While a fork waits, threads that come later queue behind it, so that they cannot starve it. */
static atomic_bool is_forking;
static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;

void fork_block(void)
{
    if (depth++ > 0)
        return;
    for (blocking_threads++; is_forking; blocking_threads++) {
        blocking_threads--;
        pthread_mutex_lock(&fork_lock);
        pthread_mutex_unlock(&fork_lock);
    }
}

void fork_unblock(void)
{
    if (--depth == 0)
        blocking_threads--;
}

static void before_fork(void)
{
    pthread_mutex_lock(&fork_lock);
    is_forking = true;
    while (blocking_threads > (depth > 0))
        usleep(POLL_MICROSECONDS);
}

static void after_fork(void)
{
    is_forking = false;
    pthread_mutex_unlock(&fork_lock);
}

/* The count may include a thread that was about to queue. */
static void after_fork_in_child(void)
{
    blocking_threads = depth > 0;
    after_fork();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

void lock_take(pthread_mutex_t *lock)
{
    fork_block();
    pthread_mutex_lock(lock);
}

bool lock_try(pthread_mutex_t *lock)
{
    fork_block();
    bool is_taken = pthread_mutex_trylock(lock) == 0;
    if (!is_taken)
        fork_unblock();
    return is_taken;
}

void lock_release(pthread_mutex_t *lock)
{
    pthread_mutex_unlock(lock);
    fork_unblock();
}

void *library_open(const char *path, int flags)
{
    fork_block();
    void *library = dlopen(path, flags);
    fork_unblock();
    return library;
}

void library_close(void *library)
{
    fork_block();
    dlclose(library);
    fork_unblock();
}
