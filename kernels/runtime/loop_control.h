/* How the device ends a loop by itself, for the host and the kernel alike. */
#ifndef KERNELS_LOOP_CONTROL_H
#define KERNELS_LOOP_CONTROL_H

enum { LOOP_VARIABLES = 16, LOOP_REPORTS = 16, LOOP_HISTORY = 64 };

typedef struct loop_state {
    int64_t iterations, has_stopped, has_failed;
} loop_state;

/* Iterations take turns with the states, so that no block reads what another writes. */
typedef struct loop_record {
    loop_state states[2];
    double history[LOOP_HISTORY][LOOP_REPORTS]; /* of the last iterations, in a ring */
} loop_record;

typedef struct loop_control {
    int64_t turn, is_first, most_iterations;
    double tolerance; /* of the first report */
    int64_t report_count, result_count;
    const double *reports[LOOP_REPORTS];
    const char *variables[LOOP_VARIABLES];
    char *results[LOOP_VARIABLES];
    int64_t bytes[LOOP_VARIABLES];
} loop_control;

#endif
