#include "../measurement/bins.h"

VXG_INLINE double sorted_value(const void *values, int64_t i)
{
    return ((const sample *)values)[i];
}

#include "classes.h"

__global__ void search_otsu(otsu_search search, double *boundaries, double *listed)
{
    find_otsu_boundaries(&search, (boundary *)boundaries, listed);
}

__global__ void search_kmeans(kmeans_search search, double *boundaries, double *means)
{
    find_kmeans_boundaries(&search, (boundary *)boundaries, means);
}

__global__ void take_boundary(const double *boundaries, int which, double *measurements)
{
    *(boundary *)measurements = ((const boundary *)boundaries)[which];
}
