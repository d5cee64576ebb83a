/* Joseph's projector (1982) and its adjoint, for the host and the kernels alike. Needs ray.h, and
 * an unsigned `cell_number` that can count the cells.
 *
 * Both work on *cells*: a copy of the volume with each face repeated once more, so that no index
 * needs clamping, and with the axis of rotation fastest. The rays of a detector's column then read
 * neighbouring cells, from whichever side they come. */

enum { BITS_OF_2_TO_THE_23 = 0x4B000000 }; /* as an f32 */

enum { PLANES_AT_ONCE = 8 };

typedef struct lattice {
    int64_t size[3];   /* of the volume */
    int64_t stride[3]; /* between cells */
    int64_t order[3];  /* the axes, from the fastest */
    double spacing[3];
} lattice;

/* A ray's course through the planes across its main axis, starting at the source's end. */
typedef struct walk {
    int planes;                 /* 0 if it misses */
    int axes[2];                /* within a plane, the faster first */
    int first_plane, direction; /* in cells, and 1 or -1 */
    float start[2], slope[2];   /* the place in the first plane, in cells, and its change */
    cell_number base, step;     /* the first plane's first cell for crossing_at, and its change */
    cell_number stride[2];      /* within a plane */
    float first_weight, last_weight;
    float length; /* in millimetres from plane to plane */
} walk;

/* Kernels keep arrays in registers only if every subscript is a constant. */
#define OF_AXIS(values, axis) ((axis) == 0 ? (values)[0] : (axis) == 1 ? (values)[1] : (values)[2])

/* Narrows a range of t to the box between the outer voxels' centres. A ray that runs along a face,
 * but for rounding, is inside. */
VXG_INLINE void clip_to_volume(const lattice *cells, const ray *line, double *entry,
                               double *leaving)
{
    const double slack = 1e-9;
    for (int axis = 0; axis < 3; axis++) {
        const double below = -line->start[axis], above = below + (double)(cells->size[axis] - 1);
        if (fabs(line->span[axis]) > slack) {
            const double rate = 1 / line->span[axis];
            const double near = rate * (rate > 0 ? below : above);
            const double far = rate * (rate > 0 ? above : below);
            *entry = near > *entry ? near : *entry;
            *leaving = far < *leaving ? far : *leaving;
        } else if (!(below <= slack && above >= -slack)) {
            *leaving = 0;
        }
    }
}

VXG_INLINE walk walk_of(const lattice *cells, const ray *line)
{
    walk path = {0};
    double entry = 0, leaving = 1, squares = 0;
    clip_to_volume(cells, line, &entry, &leaving);
    if (!(entry < leaving))
        return path;

    const double *span = line->span;
    int main_axis = fabs(span[1]) > fabs(span[0]);
    main_axis = fabs(span[2]) > fabs(OF_AXIS(span, main_axis)) ? 2 : main_axis;
    const double start = OF_AXIS(line->start, main_axis), reach = OF_AXIS(span, main_axis);
    /* With absurd numbers, rounding alone could lead outside the cells. */
    const double distance = fabs(line->start[0]) + fabs(line->start[1]) + fabs(line->start[2]);
    if (!(fabs(reach) > 1e-9 && distance + fabs(span[0]) + fabs(span[1]) + fabs(span[2]) < 1e12))
        return path;
    const double from = start + entry * reach, to = start + leaving * reach, rate = 1 / reach;
    const double first = floor(from + 0.5), last = floor(to + 0.5);
    path.direction = reach > 0 ? 1 : -1;
    path.planes = (int)fabs(last - first) + 1;
    path.first_weight =
        (float)(first == last ? fabs(to - from) : 0.5 + (first - from) * path.direction);
    path.last_weight = (float)(0.5 + (to - last) * path.direction);
    path.first_plane = (int)first + 1;
    path.base = (cell_number)(path.first_plane * OF_AXIS(cells->stride, main_axis));
    path.step = (cell_number)(path.direction * OF_AXIS(cells->stride, main_axis));

    path.axes[0] = (int)(cells->order[0] == main_axis ? cells->order[1] : cells->order[0]);
    path.axes[1] = 3 - main_axis - path.axes[0];
    for (int i = 0; i < 2; i++) {
        const double slope = OF_AXIS(span, path.axes[i]) * rate;
        path.start[i] = (float)(OF_AXIS(line->start, path.axes[i]) + (first - start) * slope + 1);
        path.slope[i] = (float)(slope * path.direction);
        path.stride[i] = (cell_number)OF_AXIS(cells->stride, path.axes[i]);
    }
    path.base -= BITS_OF_2_TO_THE_23 * (path.stride[0] + path.stride[1]);
    for (int axis = 0; axis < 3; axis++)
        squares += span[axis] * cells->spacing[axis] * span[axis] * cells->spacing[axis];
    path.length = (float)(sqrt(squares) * fabs(rate));
    return path;
}

/* Where a ray crosses a plane: the lowest of four cells, and the fractions towards the others. */
typedef struct crossing {
    cell_number cell;
    float fraction[2];
} crossing;

/* `plane` counts from the first, so no error builds up. Adding 2^23 - 0.5 leaves a place's whole
 * part in the sum's low bits, which is far quicker on a GPU than converting. `base` makes up for
 * the high bits. */
VXG_INLINE crossing crossing_at(const walk *path, float plane, cell_number base,
                                cell_number near_stride)
{
    crossing at = {base, {0, 0}};
    for (int i = 0; i < 2; i++) {
        const float place = fmaf(plane, path->slope[i], path->start[i]);
        const union {
            float value;
            uint32_t bits;
        } whole = {place + 8388607.5F};
        at.fraction[i] = place - (whole.value - 8388608.0F);
        at.cell += whole.bits * (i ? path->stride[1] : near_stride);
    }
    return at;
}

VXG_INLINE float value_at(const float *cells, const walk *path, float plane, cell_number base,
                          cell_number near_stride)
{
    const crossing at = crossing_at(path, plane, base, near_stride);
    const float *low = cells + at.cell, *high = (cells + path->stride[1]) + at.cell;
    const float lower = fmaf(at.fraction[0], low[near_stride] - low[0], low[0]);
    const float upper = fmaf(at.fraction[0], high[near_stride] - high[0], high[0]);
    return fmaf(at.fraction[1], upper - lower, lower);
}

VXG_INLINE float sum_planes(const float *cells, const walk *path, int first, int count, float sum,
                            cell_number near_stride)
{
    cell_number base = path->base + (cell_number)first * path->step;
    float plane = (float)first;
    /* A compiler would unroll with the odd planes first, which puts a warp's rays out of step. */
    for (; count >= PLANES_AT_ONCE; count -= PLANES_AT_ONCE)
        for (int i = 0; i < PLANES_AT_ONCE; i++, base += path->step)
            sum += value_at(cells, path, plane++, base, near_stride);
    for (; count > 0; count--, base += path->step)
        sum += value_at(cells, path, plane++, base, near_stride);
    return sum;
}

/* Adds up to `most` of the planes between the two ends to a sum, from number `first` on. */
VXG_INLINE float add_inner_planes(const float *cells, const walk *path, int first, int most,
                                  float sum)
{
    const int left = path->planes - 1 - first, count = left < most ? left : most;
    /* A constant stride spares the usual case two addresses a plane. */
    return path->stride[0] == 1 ? sum_planes(cells, path, first, count, sum, 1)
                                : sum_planes(cells, path, first, count, sum, path->stride[0]);
}

/* The integral, from the sum of all the inner planes. */
VXG_INLINE float finish_integral(const float *cells, const walk *path, float sum)
{
    const int last = path->planes - 1;
    if (last >= 0)
        sum += path->first_weight * value_at(cells, path, 0, path->base, path->stride[0]);
    if (last > 0)
        sum += path->last_weight * value_at(cells, path, (float)last,
                                            path->base + (cell_number)last * path->step,
                                            path->stride[0]);
    return sum * path->length;
}

/* The adjoint: what a pixel gives to four cells of a plane. */
typedef struct shares {
    cell_number cell[4];
    float value[4];
} shares;

VXG_INLINE shares shares_at(const walk *path, int plane, float pixel)
{
    const crossing at = crossing_at(path, (float)plane,
                                    path->base + (cell_number)plane * path->step, path->stride[0]);
    const float weight = plane == 0                  ? path->first_weight
                         : plane == path->planes - 1 ? path->last_weight
                                                     : 1;
    const float all = pixel * path->length * weight;
    const float upper = all * at.fraction[1], lower = all - upper, across = at.fraction[0];
    const cell_number high = at.cell + path->stride[1];
    const shares result = {
        {at.cell, at.cell + path->stride[0], high, high + path->stride[0]},
        {lower - lower * across, lower * across, upper - upper * across, upper * across}};
    return result;
}

/* The number of the voxel that a cell repeats. */
VXG_INLINE int64_t voxel_of_cell(const lattice *cells, const int64_t cell[3])
{
    int64_t voxel = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const int64_t size = cells->size[axis];
        voxel = voxel * size + (cell[axis] < 1 ? 0 : cell[axis] > size ? size - 1 : cell[axis] - 1);
    }
    return voxel;
}

/* The adjoint of that: the sum of the cells that repeat a voxel. */
VXG_INLINE float sum_of_cells(const lattice *cells, const float *values, const int64_t voxel[3])
{
    int64_t first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = voxel[axis] + (voxel[axis] > 0);
        last[axis] = voxel[axis] + 1 + (voxel[axis] == cells->size[axis] - 1);
    }
    float sum = 0;
    for (int64_t z = first[2]; z <= last[2]; z++)
        for (int64_t y = first[1]; y <= last[1]; y++)
            for (int64_t x = first[0]; x <= last[0]; x++)
                sum += values[x * cells->stride[0] + y * cells->stride[1] + z * cells->stride[2]];
    return sum;
}
