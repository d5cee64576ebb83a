#include "../measurement/bins.h"
#include "criteria.h"

// One block. Without `rows`, they lie in shared memory.
__global__ void __launch_bounds__(256)
    choose_split(histogram of, splitting how, double *rows, double *results)
{
    extern __shared__ double shared_rows[];
    find_threshold(&of, how, rows ? rows : shared_rows, results);
}
