/* The affine map of a linear transform's parameters, for the host and the kernels alike. A pose has
 * three rows: the factors of x, y and z, and then a constant. */
#ifndef KERNELS_REGISTRATION_POSE_H
#define KERNELS_REGISTRATION_POSE_H

enum { TRANSLATION, EULER, VERSOR, VERSOR_RIGID, SIMILARITY, AFFINE, BSPLINE, DISPLACEMENT_FIELD };
enum { POSE_ENTRIES = 12 };

typedef struct pose_frame {
    int kind, axes, count;      /* of the parameters */
    int turns_about_x_first;    /* for EULER in 3-D, where y is first otherwise */
    double lever[3];            /* from the transform's centre to where the points count from */
    double outer[POSE_ENTRIES]; /* takes the result, which counts from that centre */
} pose_frame;

/* Multiplies from the left by a rotation. */
VXG_INLINE void turn_about(int axis, double angle, double matrix[3][3])
{
    const int first = (axis + 1) % 3, second = (axis + 2) % 3;
    const double cosine = cos(angle), sine = sin(angle);
    for (int column = 0; column < 3; column++) {
        const double a = matrix[first][column], b = matrix[second][column];
        matrix[first][column] = cosine * a - sine * b;
        matrix[second][column] = sine * a + cosine * b;
    }
}

VXG_INLINE void turn_by_versor(const double *versor, double matrix[3][3])
{
    const double squares = versor[0] * versor[0] + versor[1] * versor[1] + versor[2] * versor[2];
    const double real = sqrt(fmax(1 - squares, 0.0)), twice = 2 / fmax(squares, 1.0);
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        matrix[a][a] = 1 - twice * (versor[b] * versor[b] + versor[c] * versor[c]);
        matrix[a][b] = twice * (versor[a] * versor[b] - versor[c] * real);
        matrix[b][a] = twice * (versor[a] * versor[b] + versor[c] * real);
    }
}

VXG_INLINE void pose_of(const pose_frame *frame, const double *parameters, double *pose)
{
    const int kind = frame->kind, axes = frame->axes;
    const bool has_scale_last = kind == SIMILARITY && axes == 3;
    const double scale = kind != SIMILARITY ? 1 : parameters[has_scale_last ? 6 : 0];
    double matrix[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, own[3][4];
    if (kind == AFFINE) {
        for (int i = 0; i < axes * axes; i++)
            matrix[i / axes][i % axes] = parameters[i];
    } else if (kind != TRANSLATION && axes == 2) {
        turn_about(2, parameters[kind == SIMILARITY], matrix);
    } else if (kind == EULER) {
        const int first = !frame->turns_about_x_first;
        turn_about(first, parameters[first], matrix);
        turn_about(!first, parameters[!first], matrix);
        turn_about(2, parameters[2], matrix);
    } else if (kind != TRANSLATION) {
        turn_by_versor(parameters, matrix);
    }
    const int translation = frame->count - axes - has_scale_last;
    for (int row = 0; row < 3; row++) {
        own[row][3] = row < axes && kind != VERSOR ? parameters[translation + row] : 0;
        for (int column = 0; column < 3; column++) {
            own[row][column] = scale * matrix[row][column];
            own[row][3] += own[row][column] * frame->lever[column];
        }
    }
    for (int i = 0; i < POSE_ENTRIES; i++) {
        const double *row = frame->outer + (i - i % 4);
        pose[i] = row[0] * own[0][i % 4] + row[1] * own[1][i % 4] + row[2] * own[2][i % 4] +
                  (i % 4 == 3 ? row[3] : 0);
    }
}

/* The pose's derivative by one parameter. Central differences are good to ten digits here. */
VXG_INLINE void pose_slopes(const pose_frame *frame, const double *parameters, int which,
                            double *slopes)
{
    const double half_step = 0x1p-17;
    double changed[POSE_ENTRIES] = {0}, below[POSE_ENTRIES];
    for (int i = 0; i < frame->count; i++)
        changed[i] = parameters[i] - (i == which ? half_step : 0);
    pose_of(frame, changed, below);
    changed[which] = parameters[which] + half_step;
    pose_of(frame, changed, slopes);
    for (int i = 0; i < POSE_ENTRIES; i++)
        slopes[i] = (slopes[i] - below[i]) / (2 * half_step);
}

VXG_INLINE void list_pose(const pose_frame *frame, const double *parameters, float *entries)
{
    double pose[POSE_ENTRIES];
    pose_of(frame, parameters, pose);
    for (int i = 0; i < POSE_ENTRIES; i++)
        entries[i] = (float)pose[i];
}

/* `sums` has the metric's derivative by each entry of the pose, times the count that follows. */
VXG_INLINE double derivative_by(const pose_frame *frame, const double *parameters,
                                const double *sums, int which)
{
    double slopes[POSE_ENTRIES], total = 0;
    pose_slopes(frame, parameters, which, slopes);
    for (int i = 0; i < POSE_ENTRIES; i++)
        total += slopes[i] * sums[i];
    return total / sums[POSE_ENTRIES];
}

#endif
