/* Principal moments and axes in two or three dimensions, by Jacobi's rotations. Those take only
 * arithmetic and roots, so both processors get the same bits. */
#ifndef KERNELS_INERTIA_H
#define KERNELS_INERTIA_H

/* A picture has a third axis of one voxel, with zeros for its steps. */
typedef struct label_space {
    double origin[3], steps[3][3]; /* [coordinate][axis] */
    double spacing[3];
    int32_t dimension;
} label_space;

VXG_INLINE double coordinate_of(const label_space *space, int which, const double index[3])
{
    const double *steps = space->steps[which];
    return steps[0] * index[0] + steps[1] * index[1] + steps[2] * index[2];
}

/* From second moments about the centre in voxels: xx, yy, zz, xy, xz and yz. */
VXG_INLINE void moments_in_space(const label_space *space, const double of[6], double to[3][3])
{
    const double rows[3][3] = {{of[0], of[3], of[4]}, {of[3], of[1], of[5]}, {of[4], of[5], of[2]}};
    for (int i = 0; i < 3; i++) {
        const double half[3] = {coordinate_of(space, i, rows[0]), coordinate_of(space, i, rows[1]),
                                coordinate_of(space, i, rows[2])};
        for (int j = 0; j <= i; j++)
            to[i][j] = to[j][i] = coordinate_of(space, j, half);
    }
}

typedef struct inertia {
    double moments[3]; /* rising */
    double axes[3][3]; /* rows, which make a rotation */
} inertia;

VXG_INLINE bool rotate_away(double matrix[3][3], double axes[3][3], int p, int q)
{
    const double off = matrix[p][q], gap = (matrix[q][q] - matrix[p][p]) / 2;
    if (!(fabs(off) > 0x1p-54 * (fabs(matrix[p][p]) + fabs(matrix[q][q]))))
        return false;
    const double tangent = off / (gap + copysign(sqrt(gap * gap + off * off), gap));
    const double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine;
    const int r = 3 - p - q;
    const double with_p = matrix[r][p], with_q = matrix[r][q];
    matrix[p][p] -= tangent * off;
    matrix[q][q] += tangent * off;
    matrix[p][q] = matrix[q][p] = 0;
    matrix[r][p] = matrix[p][r] = cosine * with_p - sine * with_q;
    matrix[r][q] = matrix[q][r] = sine * with_p + cosine * with_q;
    for (int i = 0; i < 3; i++) {
        const double first = axes[p][i], second = axes[q][i];
        axes[p][i] = cosine * first - sine * second;
        axes[q][i] = sine * first + cosine * second;
    }
    return true;
}

/* The change of sign keeps the axes a rotation. */
VXG_INLINE void put_in_order(inertia *self, int p, int q)
{
    const double moment = self->moments[p];
    if (!(moment > self->moments[q]))
        return;
    self->moments[p] = self->moments[q];
    self->moments[q] = moment;
    for (int i = 0; i < 3; i++) {
        const double part = self->axes[p][i];
        self->axes[p][i] = self->axes[q][i];
        self->axes[q][i] = -part;
    }
}

/* Makes an axis's largest coordinate positive, at the cost of the last axis. */
VXG_INLINE void point_forward(double axis[3], double last[3])
{
    const double wider = fabs(axis[1]) > fabs(axis[0]) ? axis[1] : axis[0];
    const double sign = (fabs(axis[2]) > fabs(wider) ? axis[2] : wider) < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++)
        axis[i] = axis[i] * sign + 0, last[i] = last[i] * sign + 0;
}

VXG_INLINE inertia inertia_of(double matrix[3][3], int dimension)
{
    inertia self = {{0, 0, 0}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int sweep = 0, turns = 1; sweep < 16 && turns; sweep++) {
        turns = rotate_away(matrix, self.axes, 0, 1);
        turns += rotate_away(matrix, self.axes, 0, 2);
        turns += rotate_away(matrix, self.axes, 1, 2);
    }
    /* The round-off of a flat object's least moment is no thickness. */
    const double noise = 1e-14 * (fabs(matrix[0][0]) + fabs(matrix[1][1]) + fabs(matrix[2][2]));
    for (int i = 0; i < 3; i++)
        self.moments[i] = fabs(matrix[i][i]) <= noise ? 0 : matrix[i][i];
    put_in_order(&self, 0, 1);
    if (dimension == 2) {
        point_forward(self.axes[0], self.axes[1]);
        return self;
    }
    put_in_order(&self, 1, 2);
    put_in_order(&self, 0, 1);
    point_forward(self.axes[0], self.axes[2]);
    point_forward(self.axes[1], self.axes[2]);
    return self;
}

typedef struct inertia_columns {
    double *moments[3], *axes[9], *elongation, *flatness;
} inertia_columns;

VXG_INLINE double root_of_ratio(double moment, double smaller_moment)
{
    return smaller_moment == 0 ? 0 : sqrt(moment / smaller_moment);
}

VXG_INLINE void report_inertia(const inertia_columns *to, int64_t row, const inertia *self,
                               int dimension)
{
    for (int i = 0; i < 3 && i < dimension; i++) {
        to->moments[i][row] = self->moments[i];
        for (int j = 0; j < 3 && j < dimension; j++)
            to->axes[i * dimension + j][row] = isnan(self->moments[i]) ? NAN : self->axes[i][j];
    }
    const double flatness = root_of_ratio(self->moments[1], self->moments[0]);
    to->flatness[row] = flatness;
    to->elongation[row] =
        dimension == 2 ? flatness : root_of_ratio(self->moments[2], self->moments[1]);
}

#endif
