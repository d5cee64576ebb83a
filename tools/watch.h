/* What a person at the terminal gets during a run: progress, and Ctrl-C. */
#ifndef TOOLS_WATCH_H
#define TOOLS_WATCH_H

#include <voxgraft/pipeline.h>

/* Until watch_end, SIGINT, SIGTERM and SIGHUP cancel the pipeline, which may be NULL. A second
 * one ends the process. */
void watch_begin(vxg_pipeline *pipeline);
/* Fails if a signal has arrived since watch_begin. */
vxg_status watch_status(void);
/* Says which of `runs` comes next, from 0, and gives that status. */
vxg_status watch_run(int run, int runs);
/* Shows progress that is not one pipeline's. */
void watch_show(double fraction);
/* Takes the bar away until the next progress, so that a line can be printed. */
void watch_clear(void);
void watch_end(void);

/* On a clock that never jumps. */
double milliseconds_now(void);

#endif
