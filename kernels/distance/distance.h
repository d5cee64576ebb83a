/* One pass of the exact distance transform, for the host and the kernels alike.
 *
 * The first pass gives each voxel the squared distance to the nearest contour voxel of its row.
 * Each later one replaces f(i) along a line by the least f(j) + (spacing (i - j))^2, and that j is
 * the source of i. The sign bit of a square says on which side of the contour the voxel lies.
 *
 * Sources never move backwards as i grows. So the sources of two positions, called anchors, bound
 * those of all the positions between them, and anchors that lie ever closer leave few candidates.
 * Neighbouring lines have similar sources. A bundle of them shares one range, and is worked on as a
 * vector, without the branches of a stack of parabolas.
 *
 * Close to the contour no anchors are needed: a result from a small window is final if it is no
 * longer than the way to the first voxel beyond that window. */

/* The voxels of the first pass's input. */
enum { OUTSIDE, ON_CONTOUR, INSIDE };

enum { NOT_LAST, LAST_SQUARED, LAST_ROOT };

#define LONGEST_AXIS (1 << 29)

typedef struct distance_pass {
    /* The image is `outer` blocks of `length` rows of `inner` voxels. No bundle crosses a multiple
     * of `width`, where lines would stop being neighbours. */
    int64_t inner, width, outer;
    int length, ending, inside_is_positive;
    float spacing;
} distance_pass;

/* Both ends are included. It is empty for lines that hold only infinities. */
typedef struct sources {
    int first, last;
} sources;

VXG_INLINE sources sources_between(sources left, sources right)
{
    const sources both = {left.first < right.first ? left.first : right.first,
                          left.last > right.last ? left.last : right.last};
    return both;
}

VXG_INLINE float squared_length(int steps, float spacing)
{
    const float length = (float)steps * spacing;
    return length * length;
}

/* For a voxel that lies `steps` from the contour in its row. */
VXG_INLINE float square_in_row(const distance_pass *pass, int steps, int place)
{
    const float square = steps < LONGEST_AXIS ? squared_length(steps, pass->spacing) : INFINITY;
    return (place != OUTSIDE) == pass->inside_is_positive ? square : -square;
}

/* What a pass stores. Where there is no contour at all, the results are ITK's. */
VXG_INLINE float stored_distance(int ending, float square, float sign)
{
    const float highest = 3.402823466e38F;
    if (ending == LAST_ROOT) {
        /* A GPU takes a slow path for the root of 0. */
        const float root = sqrtf(square == 0 ? 1 : square < highest ? square : highest);
        return copysignf(square == 0 ? 0 : root, sign);
    }
    return ending == LAST_SQUARED && square > highest ? highest : copysignf(square, sign);
}
