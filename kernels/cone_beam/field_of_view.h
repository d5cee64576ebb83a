/* The voxels of a row that every view sees, for the host and the kernel alike. */

/* Each view has four bounds, of four numbers b each: it sees the voxel (x, y, z) if
 * b[0] x + b[1] y + b[2] z + b[3] >= 0 for all of them. */
enum { BOUNDS_OF_A_VIEW = 4 };

typedef struct sight {
    int64_t index[4], size[4]; /* of the piece */
    int64_t bounds;
} sight;

/* Gives the first voxel seen, and the one after the last, counted within the piece. */
VXG_INLINE void seen_in_row(const sight *piece, const double *bounds, int64_t row, int64_t seen[2])
{
    const int64_t y = piece->index[1] + row % piece->size[1];
    const int64_t z = piece->index[2] + row / piece->size[1];
    const double start = (double)piece->index[0];
    double low = start, high = start + (double)piece->size[0] - 1;
    for (const double *b = bounds; b < bounds + 4 * piece->bounds && low <= high; b += 4) {
        const double rest = b[1] * (double)y + b[2] * (double)z + b[3];
        if (b[0] * low + rest < 0)
            low = b[0] > 0 ? fmax(low, ceil(-rest / b[0])) : high + 1;
        if (b[0] * high + rest < 0)
            high = b[0] < 0 ? fmin(high, floor(-rest / b[0])) : low - 1;
    }
    seen[0] = low <= high ? (int64_t)(low - start) : 0;
    seen[1] = low <= high ? (int64_t)(high - start) + 1 : 0;
}
