#include "timeline.h"

#include "watch.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { CHART_WIDTH = 40 };

/* In milliseconds from the timeline's start. Those with one name are one phase. */
typedef struct span {
    char *name;
    double start, end;
} span;

static struct {
    pthread_mutex_t lock;
    double start; /* 0 while it is off */
    span *spans;
    size_t count, capacity;
} timeline = {.lock = PTHREAD_MUTEX_INITIALIZER};

void timeline_begin(void)
{
    timeline.start = milliseconds_now();
}

/* Without memory, the span is left out. */
static void add_span(void *user, const char *phase, double start, double end)
{
    (void)user;
    pthread_mutex_lock(&timeline.lock);
    if (timeline.count == timeline.capacity) {
        span *grown = realloc(timeline.spans, (2 * timeline.capacity + 64) * sizeof *grown);
        timeline.spans = grown ? grown : timeline.spans;
        timeline.capacity = grown ? 2 * timeline.capacity + 64 : timeline.capacity;
    }
    char *name = timeline.count < timeline.capacity ? strdup(phase) : NULL;
    if (name)
        timeline.spans[timeline.count++] =
            (span){name, 1e3 * start - timeline.start, 1e3 * end - timeline.start};
    pthread_mutex_unlock(&timeline.lock);
}

void timeline_watch(vxg_context *context)
{
    if (timeline.start > 0)
        vxg_context_set_timeline(context, add_span, NULL);
}

void timeline_note(const char *phase, double start)
{
    if (timeline.start > 0)
        add_span(NULL, phase, start / 1e3, milliseconds_now() / 1e3);
}

static int compare_starts(const void *first, const void *second)
{
    const span *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

/* Prints the phase that begins with this span, and frees the names of all its spans. */
static void print_phase(FILE *to, span *first, double total)
{
    char chart[CHART_WIDTH + 1] = "", *name = first->name;
    memset(chart, '.', CHART_WIDTH);
    double end = 0, busy = 0;
    for (span *one = first; one < timeline.spans + timeline.count; one++) {
        if (!one->name || strcmp(one->name, name) != 0)
            continue;
        busy += fmax(one->end - fmax(one->start, end), 0);
        end = fmax(end, one->end);
        for (int cell = (int)(CHART_WIDTH * fmax(one->start, 0) / total);
             cell < CHART_WIDTH && cell <= CHART_WIDTH * one->end / total; cell++)
            chart[cell] = '#';
        if (one != first)
            free(one->name);
        one->name = NULL;
    }
    fprintf(to, "%8.1f %8.1f %8.1f  %s  %s\n", first->start, end, busy, chart, name);
    free(name);
}

void timeline_end(FILE *to)
{
    if (timeline.start == 0)
        return;
    double total = milliseconds_now() - timeline.start;
    if (timeline.count > 0)
        qsort(timeline.spans, timeline.count, sizeof(span), compare_starts);
    fprintf(to, "%8s %8s %8s  of %.1f ms\n", "from", "to", "busy", total);
    for (size_t i = 0; i < timeline.count; i++)
        if (timeline.spans[i].name)
            print_phase(to, &timeline.spans[i], total);
    free(timeline.spans);
}
