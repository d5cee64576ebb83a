/* The density of the Shepp-Logan phantom at a voxel, for the host and the kernel alike. */
enum { ELLIPSOID_COUNT = 10 };

typedef struct ellipsoid {
    double inverse_radii[3], centre[3];
    double cosine, sine; /* of its turn about y */
    double density;
} ellipsoid;

/* Takes a vector into the frame where the ellipsoid is a ball of radius 1. */
VXG_INLINE void into_ellipsoid(const ellipsoid *part, double x, double y, double z, double own[3])
{
    own[0] = (x * part->cosine + z * part->sine) * part->inverse_radii[0];
    own[1] = y * part->inverse_radii[1];
    own[2] = (z * part->cosine - x * part->sine) * part->inverse_radii[2];
}

VXG_INLINE double phantom_density(const ellipsoid *parts, double x, double y, double z)
{
    double density = 0;
    for (const ellipsoid *part = parts; part < parts + ELLIPSOID_COUNT; part++) {
        double own[3];
        into_ellipsoid(part, x - part->centre[0], y - part->centre[1], z - part->centre[2], own);
        const double inside = density + part->density;
        density = own[0] * own[0] + own[1] * own[1] + own[2] * own[2] <= 1 ? inside : density;
    }
    return density;
}
