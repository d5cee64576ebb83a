/* The density of the Shepp-Logan phantom at a voxel, for the host and the kernel alike. */
enum { ELLIPSOID_COUNT = 10 };

typedef struct ellipsoid {
    double inverse_radii[3], centre[3];
    double cosine, sine; /* of its turn about y */
    double density;
} ellipsoid;

typedef struct phantom {
    ellipsoid parts[ELLIPSOID_COUNT];
    int64_t index[4], size[4]; /* of the piece to draw */
    /* The voxel with index i lies at origin + steps * i, in the phantom's units. */
    double origin[3], steps[3][3];
} phantom;

/* Takes a vector into the frame where the ellipsoid is a ball of radius 1. */
VXG_INLINE void into_ellipsoid(const ellipsoid *part, double x, double y, double z, double own[3])
{
    own[0] = (x * part->cosine + z * part->sine) * part->inverse_radii[0];
    own[1] = y * part->inverse_radii[1];
    own[2] = (z * part->cosine - x * part->sine) * part->inverse_radii[2];
}

VXG_INLINE double phantom_density(const phantom *drawn, int64_t voxel)
{
    double point[3] = {drawn->origin[0], drawn->origin[1], drawn->origin[2]}, density = 0;
    for (int axis = 0; axis < 3; voxel /= drawn->size[axis++])
        for (int row = 0; row < 3; row++)
            point[row] +=
                drawn->steps[row][axis] * (double)(drawn->index[axis] + voxel % drawn->size[axis]);
    for (int number = 0; number < ELLIPSOID_COUNT; number++) {
        const ellipsoid *part = &drawn->parts[number];
        double own[3];
        into_ellipsoid(part, point[0] - part->centre[0], point[1] - part->centre[1],
                       point[2] - part->centre[2], own);
        if (own[0] * own[0] + own[1] * own[1] + own[2] * own[2] <= 1)
            density += part->density;
    }
    return density;
}
