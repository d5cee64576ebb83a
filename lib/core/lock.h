/* Locks that a fork cannot cut in two. A child has only the thread that forked, so a lock that
 * another thread held would stay held, over data that is half changed. A fork therefore waits
 * until no other thread is between fork_block and fork_unblock.
 *
 * In between, call none of the program's callbacks, and wait for no thread that has yet to take a
 * lock: either may itself be waiting for the fork. */
#ifndef CORE_LOCK_H
#define CORE_LOCK_H

#include <pthread.h>
#include <stdbool.h>

/* These nest. */
void fork_block(void);
void fork_unblock(void);

/* Forks are blocked while the lock is held. */
void lock_take(pthread_mutex_t *lock);
bool lock_try(pthread_mutex_t *lock);
void lock_release(pthread_mutex_t *lock);

/* dlopen and dlclose, which would leave a child with half a library. */
void *library_open(const char *path, int flags);
void library_close(void *library);

#endif
