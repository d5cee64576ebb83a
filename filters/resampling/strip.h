/* The host interpolates a strip of an output row one stage at a time, so that each stage can be
 * vectorised. A stage works on the voxels from `begin` to `end`. */
#ifndef FILTERS_STRIP_H
#define FILTERS_STRIP_H

#include "lookup.h"
#include "vectors.h"

#include <math.h>
#include <stdalign.h>

typedef double real;
typedef int64_t coordinate;
#include "kernels/resampling/resampling.h"

/* Takes in some voxels on either side, since whole vectors are quicker than their remainders. */
#define EACH_VOXEL(i) _Pragma("omp simd") for (int i = begin & -16; i < ((end + 15) & -16); i++)
/* With a constant for the size of a sample, a function is compiled for that size alone. */
#define FOR_SIZE(bytes, function, ...)                                                             \
    ((bytes) == 1   ? function(__VA_ARGS__, 1)                                                     \
     : (bytes) == 2 ? function(__VA_ARGS__, 2)                                                     \
     : (bytes) == 4 ? function(__VA_ARGS__, 4)                                                     \
                    : function(__VA_ARGS__, 8))

enum { STRIP = 256 };

typedef struct strip {
    double x[STRIP]; /* the voxels' indices */
    double position[3][STRIP], fraction[3][STRIP];
    int below[3][STRIP], inside[STRIP];
    unsigned part[3][STRIP];
    int64_t offset[STRIP];            /* of each cell in the view */
    uint64_t pairs[4][2 * STRIP + 8]; /* the samples on a cell's four edges along x */
    double values[STRIP], displacement[3][STRIP];
    int begin, end;
    int64_t ahead; /* from a cell to one that a later strip needs, in samples */
    alignas(CACHE_LINE_BYTES) double results[]; /* of every component */
} strip;

/* The positions of the voxels from `index` on. */
void strip_map(strip *self, const double map[3][4], const int64_t index[3], int dimension);
/* The cell below each position, or the nearest voxel. */
void strip_locate(strip *self, const lookup_axis *axes, int dimension, bool nearest);
/* Prepares to blend in f32 or f64. Returns the number of axes along which to do so: 0, 2 or 3. */
int strip_find_fractions(strip *self, int dimension, vxg_type type);
/* One component at each cell's corners, or for 0 axes at its first corner. */
void strip_gather(strip *self, const vxg_view *view, const lookup_axis *along, int64_t component,
                  int axes);
/* What was gathered, blended into a value for each voxel. */
void strip_blend_f32(strip *self, int axes, float *values);
void strip_blend_f64(strip *self, vxg_type type, int axes, double *values);
/* Gathers and blends in one go. It declines, with false, all but f32 scalars whose cells lie
 * wholly within the view's memory. */
bool strip_read_singles(strip *self, const vxg_view *view, const lookup_axis *along, int axes,
                        float *values);
/* All components of the results, from a B-spline's coefficients. */
void strip_read_spline(strip *self, const vxg_view *view, const lookup_axis *axes);
/* The same for the sums over windows, of f32 or f64. */
void strip_sum_windows(strip *self, const vxg_view *view, const resampling_plan *plan);
/* Changes each offset to that of a voxel with its window's heaviest label. */
void strip_vote(strip *self, const vxg_view *view, const resampling_plan *plan);

#endif
