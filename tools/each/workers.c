#include "workers.h"

#include "../command.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    /* Each case uses all cores for most of its time, so a few fill the gaps. */
    LEAST_WORKERS = 2,
    MOST_WORKERS = 4,
    CORES_PER_WORKER = 4,
    /* Cases that may be running, or waiting for their turn to be printed. */
    SLOTS = 2 * MOST_WORKERS,
    /* A guess at what a case holds at once, for each sample that it reads. */
    BYTES_PER_SAMPLE = 16,
    PAUSE_NANOSECONDS = 50 * 1000 * 1000
};

typedef struct slot {
    vxg_pipeline *pipeline; /* while it can be cancelled */
    _Atomic double progress;
    bool is_ready;
    case_outcome outcome;
} slot;

struct workers {
    const each_request *request;
    const path_templates *paths;
    char *const *cases;
    int count, step;
    pthread_t threads[MOST_WORKERS];
    int thread_count;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    slot slots[SLOTS];
    int begun, taken, working_threads;
    int64_t room, claimed; /* in bytes */
    int64_t last_claim;
    bool is_ending;
};

static void note_progress(void *user, double fraction)
{
    ((slot *)user)->progress = fraction;
}

static void announce_and_unlock(workers *self)
{
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

/* A case that wants more than there is runs alone. Idle buffers serve only their own size, so
 * those of other shapes are freed. */
static vxg_status claim_memory(workers *self, slot *own, vxg_pipeline *pipeline, int64_t bytes)
{
    pthread_mutex_lock(&self->lock);
    while (self->claimed > 0 && bytes > self->room - self->claimed && !self->is_ending)
        pthread_cond_wait(&self->changed, &self->lock);
    bool is_ending = self->is_ending, differs = bytes != self->last_claim;
    self->claimed += bytes;
    self->last_claim = bytes;
    own->pipeline = pipeline;
    pthread_mutex_unlock(&self->lock);
    if (differs)
        vxg_context_trim(self->request->context);
    return is_ending ? vxg_fail(VXG_ERROR_CANCELLED, "cancelled") : VXG_OK;
}

static vxg_status attempt(workers *self, slot *own, const char *path, bool runs_alone)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(self->request->context);
    int64_t samples = 0, bytes = 0;
    vxg_status status = pipeline
                            ? case_prepare(self->request, self->paths, path, pipeline, &samples)
                            : vxg_last_status();
    if (status == VXG_OK) {
        int64_t most = INT64_MAX / (2 * MOST_WORKERS);
        bytes =
            runs_alone || samples > most / BYTES_PER_SAMPLE ? most : BYTES_PER_SAMPLE * samples + 1;
        vxg_set_progress(pipeline, note_progress, own);
        status = claim_memory(self, own, pipeline, bytes);
    }
    if (status == VXG_OK)
        status = case_compute(self->request, path, pipeline, &own->outcome);
    char *error = status == VXG_OK ? NULL : strdup(vxg_last_error());
    pthread_mutex_lock(&self->lock);
    own->pipeline = NULL;
    pthread_mutex_unlock(&self->lock);
    vxg_pipeline_free(pipeline);
    if (status != VXG_OK)
        case_outcome_free(&own->outcome);
    own->outcome.error = error;
    pthread_mutex_lock(&self->lock);
    self->claimed -= bytes;
    announce_and_unlock(self);
    return status;
}

static void *work(void *data)
{
    workers *self = data;
    pthread_mutex_lock(&self->lock);
    while (self->begun < self->count && !self->is_ending) {
        if (self->begun == self->taken + SLOTS) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        slot *own = &self->slots[self->begun % SLOTS];
        const char *path = self->cases[self->begun++ * self->step];
        pthread_mutex_unlock(&self->lock);
        /* Its neighbours may have taken the memory that it lacked. */
        if (attempt(self, own, path, false) == VXG_ERROR_MEMORY) {
            case_outcome_free(&own->outcome);
            attempt(self, own, path, true);
        }
        pthread_mutex_lock(&self->lock);
        own->is_ready = true;
        pthread_cond_broadcast(&self->changed);
    }
    self->working_threads--;
    announce_and_unlock(self);
    return NULL;
}

static int count_workers(int threads)
{
    cpu_set_t allowed;
    if (threads == 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        threads = CPU_COUNT(&allowed);
    int count = threads / CORES_PER_WORKER;
    return threads == 1            ? 1
           : count < LEAST_WORKERS ? LEAST_WORKERS
           : count < MOST_WORKERS  ? count
                                   : MOST_WORKERS;
}

static void limit_room(workers *self, int64_t bytes)
{
    pthread_mutex_lock(&self->lock);
    self->room = bytes > 0 && bytes < self->room ? bytes : self->room;
    pthread_mutex_unlock(&self->lock);
}

/* The first cases read their files while the device starts. */
workers *workers_start(const each_request *request, const path_templates *paths,
                       const string_list *cases, int first, int step)
{
    workers *self = malloc(sizeof *self);
    if (!self) {
        fail_no_memory();
        return NULL;
    }
    *self = (workers){request,
                      paths,
                      first < cases->count ? cases->items + first : NULL,
                      .count = (cases->count - first + step - 1) / step,
                      .step = step,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER,
                      .room = vxg_context_room(request->context, false)};
    limit_room(self, request->device_memory);
    pthread_mutex_lock(&self->lock);
    for (int i = count_workers(request->threads); i > 0; i--)
        self->thread_count +=
            pthread_create(&self->threads[self->thread_count], NULL, work, self) == 0;
    self->working_threads = self->thread_count;
    pthread_mutex_unlock(&self->lock);
    if ((self->thread_count ? vxg_context_wait(request->context) : fail_no_memory()) != VXG_OK) {
        workers_end(self);
        return NULL;
    }
    limit_room(self, vxg_context_room(request->context, true));
    return self;
}

static void pause_until_change(workers *self)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_nsec += PAUSE_NANOSECONDS;
    limit.tv_sec += limit.tv_nsec / 1000000000;
    limit.tv_nsec %= 1000000000;
    pthread_cond_timedwait(&self->changed, &self->lock, &limit);
}

bool workers_take(workers *self, case_outcome *outcome)
{
    pthread_mutex_lock(&self->lock);
    slot *next = &self->slots[self->taken % SLOTS];
    if (!next->is_ready)
        pause_until_change(self);
    bool is_ready = next->is_ready;
    if (is_ready) {
        *outcome = next->outcome;
        *next = (slot){0};
        self->taken++;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return is_ready;
}

double workers_progress(workers *self)
{
    double sum = 0;
    for (int i = 0; i < SLOTS; i++)
        sum += self->slots[i].progress;
    return sum;
}

/* An update that has not begun yet forgets a cancellation, so it is repeated. */
void workers_end(workers *self)
{
    pthread_mutex_lock(&self->lock);
    self->is_ending = true;
    pthread_cond_broadcast(&self->changed);
    while (self->working_threads > 0) {
        for (int i = 0; i < SLOTS; i++)
            if (self->slots[i].pipeline)
                vxg_cancel(self->slots[i].pipeline);
        pause_until_change(self);
    }
    pthread_mutex_unlock(&self->lock);
    for (int i = 0; i < self->thread_count; i++)
        pthread_join(self->threads[i], NULL);
    for (int i = 0; i < SLOTS; i++)
        case_outcome_free(&self->slots[i].outcome);
    free(self);
}
