/* The host interpolates a strip of an output row one stage at a time, so that each stage can be
 * vectorised. A stage works on the voxels from `begin` to `end`. */
#ifndef FILTERS_STRIP_H
#define FILTERS_STRIP_H

#include "lookup.h"

#include <math.h>

typedef double real;
typedef int64_t coordinate;
#include "kernels/resampling.h"

#define INLINED static inline __attribute__((always_inline))
#define EACH_VOXEL(i) _Pragma("omp simd") for (int i = begin; i < end; i++)
/* With a constant for the size of a sample, a function is compiled for that size alone. */
#define FOR_SIZE(bytes, function, ...)                                                             \
    ((bytes) == 1   ? function(__VA_ARGS__, 1)                                                     \
     : (bytes) == 2 ? function(__VA_ARGS__, 2)                                                     \
     : (bytes) == 4 ? function(__VA_ARGS__, 4)                                                     \
                    : function(__VA_ARGS__, 8))

enum { STRIP = 256 };

typedef struct strip {
    int begin, end;
    double position[3][STRIP], fraction[3][STRIP];
    float single_fraction[3][STRIP];
    int cell[3][STRIP], inside[STRIP]; /* cells count from the view's start */
    unsigned part[3][STRIP];
    uint64_t pairs[4][2 * STRIP]; /* the samples on a cell's four edges along x */
    double values[STRIP], displacement[3][STRIP];
    double results[]; /* of every component */
} strip;

INLINED int64_t offset_of(const strip *self, int i, const int64_t strides[3])
{
    return self->cell[0][i] * strides[0] + self->cell[1][i] * strides[1] +
           self->cell[2][i] * strides[2];
}

/* The positions of the voxels from `index` on. */
void strip_map(strip *self, const double map[3][4], const int64_t index[3]);
/* The cell below each position, or the nearest voxel. Returns how many lie inside. */
int strip_locate(strip *self, const lookup_axis *axes, int dimension, bool nearest);
/* In f32 or f64. Returns the number of axes along which to blend: 0, 2 or 3. */
int strip_find_fractions(strip *self, const lookup_axis *along, vxg_type type);
/* One component at each cell's corners, or for 0 axes at its first corner. */
void strip_gather(strip *self, const vxg_view *view, const lookup_axis *along, int64_t component,
                  int axes);
/* What was gathered, blended into a value for each voxel. */
void strip_blend_f32(strip *self, int axes, float *values);
void strip_blend_f64(strip *self, vxg_type type, int axes, double *values);
/* All components of the results, from a B-spline's coefficients. */
void strip_read_spline(strip *self, const vxg_view *view, const lookup_axis *axes);

#endif
