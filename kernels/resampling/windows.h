/* The interpolators that weigh a window of voxels by a product of one weight for each axis, for the
 * host and the kernel alike. It follows resampling.h. */

#ifdef __CUDA_ARCH__
#define EACH_TAP(tap, count) _Pragma("unroll") for (int tap = 0; tap < (count); tap++)
#else
#define EACH_TAP(tap, count) _Pragma("GCC unroll 10") for (int tap = 0; tap < (count); tap++)
#endif

typedef struct window_taps {
    coordinate offsets[MOST_TAPS];
    real weights[MOST_TAPS];
} window_taps;

/* Formula 7.1.28 of Abramowitz and Stegun, which is within 3e-7. That is enough for a vote, is
 * quick, and has the same bits on both processors. */
VXG_INLINE double rough_erf(double x)
{
    const double a = fabs(x), high = 0.0001520143 + a * (0.0002765672 + a * 0.0000430638);
    double power = 1 + a * (0.0705230784 + a * (0.0422820123 + a * (0.0092705272 + a * high)));
    EACH_TAP(squaring, 4) power *= power;
    return copysign(1 - 1 / power, x);
}

VXG_INLINE double gaussian_integral(int window, double voxels)
{
    const double root_of_half = 0.70710678118654752440;
    return window == GAUSSIAN ? erf(voxels * (root_of_half / 0.8))
                              : rough_erf(voxels * root_of_half);
}

/* Each of the next three gives the first tap, counted from the voxel below the position. */

/* By the recurrence of Cox and de Boor. A spline of even order is centred on the nearest voxel. */
VXG_INLINE int weigh_by_spline(int order, double t, double *weights)
{
    const int shift = order % 2 == 0 && t >= 0.5;
    t += order % 2 == 0 ? 0.5 - shift : 0;
    weights[0] = 1;
    EACH_TAP(lower, order)
    {
        const int degree = lower + 1;
        double before = 0;
        EACH_TAP(tap, degree + 1)
        {
            const double own = tap < degree ? weights[tap] : 0;
            weights[tap] = ((t + (degree - tap)) * before + (tap + 1 - t) * own) * (1.0 / degree);
            before = own;
        }
    }
    return shift - order / 2;
}

/* A voxel weighs what the Gaussian holds over its width, if it lies in the image and within reach.
 */
VXG_INLINE int weigh_by_gaussian(int window, double t, int below, int length, double *weights)
{
    const double reach = window == GAUSSIAN ? 3.2 : 1;
    const int first = (int)floor(t + 0.5 - reach), end = (int)ceil(t + 0.5 + reach);
    double before = gaussian_integral(window, first - 0.5 - t), sum = 0;
    EACH_TAP(tap, count_taps(window))
    {
        const int index = first + tap;
        const double after = gaussian_integral(window, index + 0.5 - t);
        const bool counts = index < end && (unsigned)(below + index) < (unsigned)length;
        sum += weights[tap] = counts ? after - before : 0;
        before = after;
    }
    /* Whole votes add up exactly, so round-off breaks no tie. */
    EACH_TAP(tap, count_taps(window))
    weights[tap] = window == GAUSSIAN ? weights[tap] / sum : rint(weights[tap] * 0x1p16);
    return first;
}

/* As in ITK, the weights are not scaled to a sum of 1. */
VXG_INLINE int weigh_by_sinc(int window, double t, double *weights)
{
    const double pi = 3.14159265358979323846, radius = MOST_TAPS / 2.0;
    const double step_cosine = 0.95105651629515357212, step_sine = 0.30901699437494742410;
    const double wave = sin(pi * (t < 0.5 ? t : 1 - t)) * (1 / pi);
    /* Of pi x / (2 radius), which falls by pi / 10 from tap to tap. */
    double cosine = cos(pi / MOST_TAPS * (t + 4)), sine = sin(pi / MOST_TAPS * (t + 4));
    EACH_TAP(tap, MOST_TAPS)
    {
        const double x = t + (4 - tap), angle = x * (pi / radius),
                     doubled = 2 * cosine * cosine - 1;
        const double shape = window == HAMMING    ? 0.54 + 0.46 * doubled
                             : window == COSINE   ? cosine
                             : window == WELCH    ? 1 - x * x * (1 / (radius * radius))
                             : window == BLACKMAN ? 0.34 + (0.5 + 0.16 * doubled) * doubled
                             : fabs(x) < 1e-3     ? 1 - angle * angle / 6
                                                  : 2 * sine * cosine / angle;
        weights[tap] = x == 0 ? 1 : shape * (tap % 2 ? -wave : wave) / x;
        const double turned = cosine * step_cosine + sine * step_sine;
        sine = sine * step_cosine - cosine * step_sine;
        cosine = turned;
    }
    return -4;
}

/* Beyond the edges a spline is mirrored, and the others repeat the edge voxel. */
VXG_INLINE void find_window_taps(int window, double position, place at, const lookup_axis *axis,
                                 window_taps *found)
{
    double weights[MOST_TAPS] = {0};
    /* A vote takes the rounded position, so that round-off in a grid breaks no tie. */
    const bool votes = window == LABEL_LINEAR || window == LABEL_GAUSSIAN;
    const double t = votes || at.part == 0 ? at.part * 0x1p-32 : position - at.below;
    const int first = at.below + (window <= HIGHEST_ORDER  ? weigh_by_spline(window, t, weights)
                                  : window == LABEL_LINEAR ? weigh_by_spline(1, t, weights)
                                  : window >= HAMMING      ? weigh_by_sinc(window, t, weights)
                                                           : weigh_by_gaussian(window, t, at.below,
                                                                               axis->length, weights));
    EACH_TAP(tap, count_taps(window))
    {
        const int index = window <= HIGHEST_ORDER
                              ? reflected(first + tap - axis->first, axis->last - axis->first)
                              : index_in_view(first + tap, axis);
        found->offsets[tap] = (coordinate)index * (coordinate)axis->stride;
        found->weights[tap] = (real)weights[tap];
    }
}

/* The axes that an image lacks have one tap. It sums along y and z first, so that the columns along
 * x fill vectors. With `is_packed`, those lie side by side. */
#define DEFINE_WINDOW_SUM(prefix, name, T)                                                         \
    prefix real name(const T *image, const window_taps *x, const window_taps *y,                   \
                     const window_taps *z, int taps, int dimension, bool is_packed)                \
    {                                                                                              \
        real columns[MOST_TAPS] = {0}, sum = 0;                                                    \
        for (int slice = 0; slice < (dimension > 2 ? taps : 1); slice++) {                         \
            EACH_ROW(row, dimension > 1 ? taps : 1)                                                \
            {                                                                                      \
                const T *line = image + z->offsets[slice] + y->offsets[row];                       \
                const real weight = z->weights[slice] * y->weights[row];                           \
                EACH_TAP(tap, taps)                                                                \
                columns[tap] += weight * line[is_packed ? x->offsets[0] + tap : x->offsets[tap]];  \
            }                                                                                      \
        }                                                                                          \
        EACH_TAP(tap, taps) sum += x->weights[tap] * columns[tap];                                 \
        return sum;                                                                                \
    }
#ifdef __CUDA_ARCH__
#define EACH_ROW EACH_TAP
#else
#define EACH_ROW(row, count) for (int row = 0; row < (count); row++)
#endif

/* Gives the offset of a voxel whose label has the most weight. As in ITK, a tie goes to the lower
 * label for 2 taps, and for 3 to the one whose voxels end first in memory. */
#define DEFINE_VOTE(prefix, name, T)                                                               \
    prefix coordinate name(const T *image, const window_taps *x, const window_taps *y,             \
                           const window_taps *z, int taps, int dimension)                          \
    {                                                                                              \
        const int count = taps * (dimension > 1 ? taps : 1) * (dimension > 2 ? taps : 1);          \
        real weights[27] = {0}, most = 0;                                                          \
        T labels[27] = {0};                                                                        \
        bool are_alike = true;                                                                     \
        for (int i = 0, slice = 0; slice < (dimension > 2 ? taps : 1); slice++) {                  \
            EACH_ROW(row, dimension > 1 ? taps : 1)                                                \
            {                                                                                      \
                EACH_TAP(column, taps)                                                             \
                {                                                                                  \
                    labels[i] = image[x->offsets[column] + y->offsets[row] + z->offsets[slice]];   \
                    weights[i] = x->weights[column] * y->weights[row] * z->weights[slice];         \
                    are_alike &= labels[i++] == labels[0];                                         \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        coordinate winner = x->offsets[0] + y->offsets[0] + z->offsets[0];                         \
        if (are_alike)                                                                             \
            return winner;                                                                         \
        T leader = labels[0];                                                                      \
        unsigned counted = 0, leading = 0; /* sets of taps */                                      \
        EACH_ROW(i, count)                                                                         \
        {                                                                                          \
            if (counted >> i & 1 || weights[i] == 0)                                               \
                continue;                                                                          \
            real votes = 0;                                                                        \
            unsigned voters = 0;                                                                   \
            EACH_ROW(other, count)                                                                 \
            {                                                                                      \
                const bool agrees =                                                                \
                    other >= i && labels[other] == labels[i] && weights[other] > 0;                \
                votes += agrees ? weights[other] : 0;                                              \
                voters |= (unsigned)agrees << other;                                               \
            }                                                                                      \
            counted |= voters;                                                                     \
            if (votes > most ||                                                                    \
                (votes == most && (taps == 2 ? labels[i] < leader : voters < leading))) {          \
                most = votes;                                                                      \
                leader = labels[i];                                                                \
                leading = voters;                                                                  \
                winner = x->offsets[i % taps] + y->offsets[i / taps % taps] +                      \
                         z->offsets[i / taps / taps];                                              \
            }                                                                                      \
        }                                                                                          \
        return winner;                                                                             \
    }
