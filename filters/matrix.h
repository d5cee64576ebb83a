/* Dense matrices of doubles on the host, row by row. */
#ifndef FILTERS_MATRIX_H
#define FILTERS_MATRIX_H

#include "family.h"

/* In a data hook. Each of the `rows` holds as many coefficients, and then a value for each of the
 * `sides`, which the solutions replace. False if the matrix is singular, or the job has failed. */
bool matrix_solve(vxg_job *job, int64_t rows, int64_t sides, double *system);

/* The eigenvectors of a symmetric matrix, as unit rows, by rising eigenvalue. */
void matrix_eigen(int size, const double matrix[VXG_AXES][VXG_AXES], double values[VXG_AXES],
                  double vectors[VXG_AXES][VXG_AXES]);

#endif
