/* The input of the checks on huge images, and what each filter must make of it. */
#ifndef BENCH_HUGE_H
#define BENCH_HUGE_H

#include <voxgraft/voxgraft.h>

/* The input repeats a tile of random values from 1 to 255, whose last slice along each axis is a
 * wall of zeros. The sides are primes, so an offset that has lost a high bit finds other values. */
enum { TILE_X = 83, TILE_Y = 79, TILE_Z = 73 };
uint8_t tile_value(int64_t x, int64_t y, int64_t z);

typedef struct voxel {
    int64_t at[3];       /* in the output */
    const int64_t *size; /* of the input */
} voxel;

typedef struct huge_case {
    const char *name;
    /* It may use @in, and @taps with the values 1 to 6 in 2 x 1 x 3 voxels. SIZE stands for the
     * input's size and PATH for a temporary file's name without its extension. */
    const char *pipeline;
    double (*expected)(voxel where);
    double tolerance;
    const char *numbers;   /* a measurement or a column to check, in place of the output */
    const char *read_back; /* a pipeline that then gives the image to check */
} huge_case;

/* The last has no name. */
extern const huge_case huge_cases[];

#endif
