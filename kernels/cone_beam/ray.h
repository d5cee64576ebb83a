/* The ray through a detector's pixel, for the host and the kernels alike. */

/* One view. */
typedef struct pose {
    double to_target[3]
                    [4]; /* from the view's frame to the coordinates that the rays are wanted in */
    double source[3];    /* in the view's frame, as is the next */
    double detector[3];  /* its point (u, v) = (0, 0), were it flat */
} pose;

/* What all views share. */
typedef struct detector {
    double to_uv[2][3]; /* from (column, row, 1) */
    double radius;      /* 0 if it is flat */
    int64_t is_parallel;
    int64_t size[3]; /* columns, rows and views */
} detector;

/* The points start + t * span, from the source at t = 0 to the pixel at t = 1. */
typedef struct ray {
    double start[3], span[3];
} ray;

VXG_INLINE ray ray_of_pixel(const detector *panel, const pose *view, int64_t column, int64_t row)
{
    double from[3] = {view->source[0], view->source[1], view->source[2]};
    double to[3] = {view->detector[0], view->detector[1], view->detector[2]};
    for (int axis = 0; axis < 2; axis++)
        to[axis] += panel->to_uv[axis][0] * (double)column + panel->to_uv[axis][1] * (double)row +
                    panel->to_uv[axis][2];
    if (panel->is_parallel) {
        from[0] = to[0];
        from[1] = to[1];
    } else if (panel->radius != 0) {
        const double angle = to[0] / panel->radius;
        to[0] = panel->radius * sin(angle);
        to[2] += panel->radius * (1 - cos(angle));
    }
    ray result;
    for (int axis = 0; axis < 3; axis++) {
        const double *m = view->to_target[axis];
        result.start[axis] = m[0] * from[0] + m[1] * from[1] + m[2] * from[2] + m[3];
        result.span[axis] =
            m[0] * (to[0] - from[0]) + m[1] * (to[1] - from[1]) + m[2] * (to[2] - from[2]);
    }
    return result;
}
