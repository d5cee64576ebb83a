/* A small pool of worker threads. Several threads may use it at once, and it survives a fork. */
#ifndef CORE_THREADS_H
#define CORE_THREADS_H

#include <pthread.h>
#include <voxgraft/status.h>

/* The cores that this process may run on. */
int threads_available(void);

/* Starts a thread outside the pool. Signals are for the program's own threads, so it gets none. */
bool thread_start(pthread_t *thread, void *(*function)(void *), void *data);

/* Does one task, and returns false to abandon those not yet begun. Worker 0 is the caller, and no
 * two tasks run at once with the same worker number. */
typedef bool thread_task(void *data, int64_t task, int worker);

/* Runs tasks 0 to count - 1 on at most `workers` threads, and returns when they are done. */
void threads_run(int workers, int64_t count, thread_task *task, void *data);

/* memcpy on several threads. */
void threads_copy(int workers, void *to, const void *from, size_t bytes);

#endif
