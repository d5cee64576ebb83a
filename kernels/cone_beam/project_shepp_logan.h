/* The Shepp-Logan phantom's integral along a ray. Needs ray.h and shepp_logan.h. */

typedef struct exposure {
    ellipsoid parts[ELLIPSOID_COUNT];
    detector panel;
    double scale;
} exposure;

/* The fraction of a ray that lies in an ellipsoid, which is a unit ball in its own frame. */
VXG_INLINE double fraction_inside(const ellipsoid *part, const ray *line)
{
    double start[3], span[3], a = 0, b = 0, c = -1;
    into_ellipsoid(part, line->start[0] - part->centre[0], line->start[1] - part->centre[1],
                   line->start[2] - part->centre[2], start);
    into_ellipsoid(part, line->span[0], line->span[1], line->span[2], span);
    for (int axis = 0; axis < 3; axis++) {
        a += span[axis] * span[axis];
        b += span[axis] * start[axis];
        c += start[axis] * start[axis];
    }
    if (!(b * b > a * c))
        return 0;
    const double root = sqrt(b * b - a * c), entry = root + b < 0 ? -root - b : 0;
    const double leaving = root - b < a ? root - b : a;
    return leaving > entry ? (leaving - entry) / a : 0;
}

/* The poses give rays in the phantom's units. */
VXG_INLINE float phantom_integral(const exposure *self, const pose *view, int64_t column,
                                  int64_t row)
{
    const ray line = ray_of_pixel(&self->panel, view, column, row);
    const double *span = line.span;
    double sum = 0;
    for (int number = 0; number < ELLIPSOID_COUNT; number++)
        sum += self->parts[number].density * fraction_inside(&self->parts[number], &line);
    return (float)(sum * self->scale *
                   sqrt(span[0] * span[0] + span[1] * span[1] + span[2] * span[2]));
}
