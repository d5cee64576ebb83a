/* An optimiser's settings, and the layout of its state. */
#ifndef KERNELS_REGISTRATION_OPTIMISER_STATE_H
#define KERNELS_REGISTRATION_OPTIMISER_STATE_H

enum { REGULAR_STEP, LBFGS, ADAM };
enum { MOST_SHIFTS = 12, MOST_PAIRS = 12 };

typedef struct optimiser_settings {
    int method, memory; /* the pairs of vectors that L-BFGS keeps */
    int64_t iterations;
    double rate, least_step, relaxation;
    double shifts[MOST_SHIFTS]; /* mm for a unit of each parameter; of all, if there are more */
} optimiser_settings;

/* The state is a row of doubles: these, the value in each iteration, and then the vectors. */
typedef struct optimiser_scalars {
    double iteration, value, rate, step, pairs, weights[2];
} optimiser_scalars;

enum { OPTIMISER_SCALARS = sizeof(optimiser_scalars) / sizeof(double) };
enum { BEST, GRADIENT, STEP, HISTORY };

#endif
