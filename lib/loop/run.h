/* One run of a loop. */
#ifndef LOOP_RUN_H
#define LOOP_RUN_H

#include "loop/loop.h"
#include "memory/recording.h"

enum { LONGEST_CYCLE = 12 };

/* The last iterations, each with where the variables lay when it began. */
typedef struct loop_cycle {
    recording recordings[LONGEST_CYCLE];
    hash starts[LONGEST_CYCLE];
    int64_t recorded; /* how many have followed each other */
    LIST(block *) held;
} loop_cycle;

typedef struct loop_run {
    vxg_job *job;
    const vxg_loop *loop;
    int64_t most, begun; /* iterations that may run, and that have been run or queued */
    double tolerance;
    loop_pieces pieces;
    vxg_image *variables[LOOP_VARIABLES], *scalars[LOOP_VARIABLES];

    const vxg_filter *watched; /* or NULL */
    bool reports_each;         /* iteration, and not the last alone */
    vxg_image *record;         /* a loop_record, if the device decides when to stop */
    loop_control control;
    int64_t counted, next_look;        /* iterations that the host knows to count */
    double reported[LOOP_REPORTS + 1]; /* by the last of those */
    bool has_stopped;

    loop_cycle cycle;
} loop_run;

/* stopping.c */
vxg_status stopping_begin(loop_run *run);
/* After an iteration's filters, while they still hold their measurements. */
vxg_status stopping_end_iteration(loop_run *run);
/* If the device decides, and it is time or `now`: waits to see whether it has stopped. */
vxg_status stopping_look(loop_run *run, bool now);
/* A measurement, as an image of one value. */
vxg_status loop_take_measurement(measurement_link from, vxg_image **value);

/* cycle.c */
/* These bracket an iteration. */
vxg_status cycle_begin_recording(loop_run *run);
void cycle_end_recording(loop_run *run, bool is_repeatable);
/* If the variables lie where they lay some iterations ago: replays those as often as it can. */
vxg_status cycle_replay(loop_run *run);
void cycle_free(loop_run *run);

#endif
