/* Filters computed straight from their definitions, in f64. */
#ifndef TESTS_DIRECT_H
#define TESTS_DIRECT_H

#include "support/images.h"

enum { ZEROS, EDGE, PERIODIC };

/* An image's samples as f64, which are quick to reach. */
typedef struct samples {
    const vxg_info *info;
    const double *values;
} samples;

samples samples_of(vxg_image *image);
/* The sample that lies `offset` voxels from another one. */
double neighbour_of(samples image, int64_t sample, const int64_t offset[VXG_AXES], int border);
/* The offset from the centre of a box of its voxel with that number. */
void offset_in_box(const int64_t size[VXG_AXES], int64_t number, int64_t offset[VXG_AXES]);

/* An f64 image on the same grid, with `rule` giving each sample. */
typedef double sample_rule(samples image, int64_t sample, const void *data);
vxg_image *image_by_rule(vxg_image *image, sample_rule *rule, const void *data);

vxg_image *direct_convolution(vxg_image *image, vxg_image *kernel, int border);

#endif
