/* A coarse search for the rigid pose from which a registration starts. */
#ifndef FILTERS_REGISTRATION_LINEAR_SEARCH_H
#define FILTERS_REGISTRATION_LINEAR_SEARCH_H

#include "registration/pyramid.h"

/* These run in a data hook. */

/* Narrows a pyramid's range to leave out outliers, makes its levels run from 0 to 1, and finds the
 * centroid of its edges, which does not depend on the contrast. */
vxg_status look_over(vxg_job *job, pyramid *self, double centroid[VXG_AXES]);

/* Replaces `map`, which leads from the fixed image to the moving one, by the best one that differs
 * from it by a rigid motion. It follows up
 * so many starts, from 2 to 64. To win, a distant one must be better by the factor `margin`. */
vxg_status search_pose(vxg_job *job, const pyramid *fixed, const pyramid *moving,
                       const double *fixed_centroid, const double *moving_centroid, int starts,
                       double margin, vxg_affine *map);

#endif
