/* One step for the filters that count a value among each voxel's nearest neighbours, that voxel
 * included, and then change it by a rule. Beyond the border, the edge voxel repeats. */
#ifndef FILTERS_CENSUS_H
#define FILTERS_CENSUS_H

#include "family.h"

/* The values are named by parameters of the composite. */
typedef struct census {
    const char *counted; /* with NULL, the count is 1 where all are alike, and else 0 */
    /* With a count of at least `birth`, this value, or any if it is NULL, becomes `born_as`. */
    const char *born_from, *born_as;
    /* With a count below `survival`, this value becomes `dead`. */
    const char *dying, *dead;
    const char *rest; /* what all others become; NULL leaves them */
    double birth, survival;
} census;

/* Along how many axes a neighbour may be a step away. */
typedef enum census_shape { CENSUS_CROSS = 1, CENSUS_BALL, CENSUS_BOX } census_shape;

static inline bool census_suits(const int64_t radius[VXG_AXES])
{
    return radius[0] == 1 && radius[1] == 1 && radius[2] <= 1 && radius[3] == 0;
}

static inline int census_members(const int64_t radius[VXG_AXES], census_shape shape)
{
    if (shape == CENSUS_CROSS)
        return radius[2] ? 7 : 5;
    return !radius[2] ? 9 : shape == CENSUS_BALL ? 19 : 27;
}

/* For an input of integers, and a radius that suits. The step's parameters are named as the fields.
 */
vxg_filter *add_census(vxg_job *job, vxg_filter *input, const int64_t radius[VXG_AXES],
                       census_shape shape, census rule);

#endif
