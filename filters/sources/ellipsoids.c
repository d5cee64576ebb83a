#include "sources/ellipsoids.h"

#include <math.h>

static const struct {
    double radii[3], centre[3], degrees, density;
} ellipsoids[ELLIPSOID_COUNT] = {
    {{0.69, 0.90, 0.92}, {0, 0, 0}, 0, 2},
    {{0.6624, 0.88, 0.874}, {0, 0, 0}, 0, -0.98},
    {{0.41, 0.21, 0.16}, {-0.22, -0.25, 0}, 108, -0.02},
    {{0.31, 0.22, 0.11}, {0.22, -0.25, 0}, 72, -0.02},
    {{0.21, 0.50, 0.25}, {0, -0.25, 0.35}, 0, 0.02},
    {{0.046, 0.046, 0.046}, {0, -0.25, 0.10}, 0, 0.02},
    {{0.046, 0.02, 0.023}, {-0.08, -0.25, -0.65}, 0, 0.01},
    {{0.046, 0.02, 0.023}, {0.06, -0.25, -0.65}, 90, 0.01},
    {{0.056, 0.1, 0.04}, {0.06, 0.625, -0.105}, 90, 0.02},
    {{0.056, 0.1, 0.056}, {0, 0.625, 0.1}, 0, -0.02},
};

void shepp_logan_ellipsoids(ellipsoid filled[ELLIPSOID_COUNT])
{
    for (int number = 0; number < ELLIPSOID_COUNT; number++) {
        ellipsoid *part = &filled[number];
        for (int axis = 0; axis < 3; axis++) {
            part->inverse_radii[axis] = 1 / ellipsoids[number].radii[axis];
            part->centre[axis] = ellipsoids[number].centre[axis];
        }
        part->cosine = cos(ellipsoids[number].degrees * M_PI / 180);
        part->sine = sin(ellipsoids[number].degrees * M_PI / 180);
        part->density = ellipsoids[number].density;
    }
}
