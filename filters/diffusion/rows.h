/* The arithmetic of an iteration on the host, for a part of a row. */
#ifndef FILTERS_DIFFUSION_ROWS_H
#define FILTERS_DIFFUSION_ROWS_H

#include "iteration.h"

typedef struct row_functions {
    /* Takes the iteration as its data. */
    window_function *step;
    /* The sum of |gradient|^2. The four rows at the corners do not matter. */
    double (*sum_squared_gradients)(const iteration *self, const window_row *row);
} row_functions;

extern const row_functions diffusion_rows_f32, diffusion_rows_f64;

#endif
