/* What the tests of reconstructions and watersheds share. */
#ifndef TESTS_RELIEFS_H
#define TESTS_RELIEFS_H

#include "support/images.h"

enum { MOST_NEIGHBOURS = 80 };

/* Fills `found`, and gives their number. */
int neighbours_of(const vxg_info *info, int64_t voxel, bool is_full, int64_t *found);
double *values_of(vxg_image *image);
/* A corridor of 0 that winds through walls of 9, from the first voxel on, in f32. */
vxg_image *winding_corridor(int width, int height);

#endif
