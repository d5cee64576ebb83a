/* --timeline: when each phase of a job ran. Before timeline_begin, these do nothing. */
#ifndef TOOLS_TIMELINE_H
#define TOOLS_TIMELINE_H

#include <voxgraft/context.h>

#include <stdio.h>

void timeline_begin(void);
void timeline_watch(vxg_context *context);
/* For a phase of the program's own, from a time of milliseconds_now until now. In any thread. */
void timeline_note(const char *phase, double start);
/* Prints a line for each phase, and forgets them. */
void timeline_end(FILE *to);

#endif
