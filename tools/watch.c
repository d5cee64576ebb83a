#include "watch.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* A job that ends sooner shows no progress at all. */
enum { QUIET_MILLISECONDS = 500, BAR_WIDTH = 40 };

static vxg_pipeline *_Atomic watched;
static atomic_bool interrupted;

static struct {
    double start;
    bool is_shown;
    int run, runs;
    int percent; /* as drawn; -1 while nothing is */
} bar;

double milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static void cancel(int signal_number)
{
    (void)signal_number;
    interrupted = true;
    vxg_pipeline *pipeline = watched;
    if (pipeline)
        vxg_cancel(pipeline);
}

static void cancel_on(int signal_number)
{
    struct sigaction action;
    sigaction(signal_number, NULL, &action);
    if (action.sa_handler == SIG_IGN) /* as under nohup */
        return;
    action = (struct sigaction){.sa_handler = cancel, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(signal_number, &action, NULL);
}

static void draw_progress(void *user, double fraction)
{
    (void)user;
    int percent = (int)(100 * (bar.run + fraction) / bar.runs);
    if (percent == bar.percent || milliseconds_now() - bar.start < QUIET_MILLISECONDS)
        return;
    bar.percent = percent;
    char cells[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = 100 * i < percent * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r%s %3d%%", cells, percent);
}

void watch_begin(vxg_pipeline *pipeline)
{
    watched = pipeline;
    cancel_on(SIGINT);
    cancel_on(SIGTERM);
    cancel_on(SIGHUP);
    /* A reader that has gone then fails the run, which says so and removes its temporary files. */
    signal(SIGPIPE, SIG_IGN);

    bar.start = milliseconds_now();
    bar.runs = 1;
    bar.percent = -1;
    bar.is_shown = isatty(STDERR_FILENO);
    if (bar.is_shown && pipeline)
        vxg_set_progress(pipeline, draw_progress, NULL);
}

vxg_status watch_status(void)
{
    return interrupted ? vxg_fail(VXG_ERROR_CANCELLED, "cancelled") : VXG_OK;
}

vxg_status watch_run(int run, int runs)
{
    bar.run = run;
    bar.runs = runs;
    return watch_status();
}

void watch_show(double fraction)
{
    if (bar.is_shown)
        draw_progress(NULL, fraction);
}

void watch_clear(void)
{
    if (bar.percent >= 0)
        fprintf(stderr, "\r%*s\r", BAR_WIDTH + 7, ""); /* the percentage and an echoed ^C too */
    bar.percent = -1;
}

void watch_end(void)
{
    watched = NULL;
    watch_clear();
}
