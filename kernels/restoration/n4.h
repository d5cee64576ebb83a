/* The arithmetic of N4, for the host and the kernels alike. The including file defines N4_SUM,
 * which goes before a loop that adds to the variables that it names.
 *
 * Voxels hold logarithms, or NaN if they take no part. A mapping is an n4_bins, and then for each
 * bin and one more how far it lies above its sharpened value. */

typedef struct n4_bins {
    float lowest, scale, last; /* the lowest voxel, the bins for each unit, and the last bin */
} n4_bins;

enum { N4_RESIDUALS = 3 };
/* The histogram counts in fixed point, so that the order does not matter. */
enum { N4_FRACTION_BITS = 16, N4_ONE = 1 << N4_FRACTION_BITS };

typedef struct n4_settings {
    int64_t bins, padded, level;
    double full_width, noise;
} n4_settings;

/* A change is the factor that a step has applied to a voxel, less 1. */
typedef struct n4_totals {
    double count, changes, squares, lowest, highest;
} n4_totals;

VXG_INLINE n4_totals n4_merge(n4_totals a, n4_totals b)
{
    const n4_totals both = {a.count + b.count, a.changes + b.changes, a.squares + b.squares,
                            b.lowest < a.lowest ? b.lowest : a.lowest,
                            b.highest > a.highest ? b.highest : a.highest};
    return both;
}

/* The measurements are the level, and the coefficient of variation of those factors. */
VXG_INLINE void n4_conclude(n4_totals all, const n4_settings *settings, float *mapping,
                            double *measurements)
{
    const double range = all.highest - all.lowest, mean = all.changes / all.count;
    const double squares = all.squares - mean * all.changes;
    const double last = (double)(settings->bins - 1);
    const n4_bins bins = {(float)all.lowest, range > 1e-12 ? (float)(last / range) : 0,
                          (float)last};
    *(n4_bins *)mapping = bins;
    measurements[0] = (double)settings->level;
    measurements[1] =
        squares > 0 && all.count > 1 ? sqrt(squares / (all.count - 1)) / (1 + mean) : 0;
}

/* In bins. NaN gets the last one, so no value leads outside a table. */
VXG_INLINE float n4_position(float value, n4_bins bins)
{
    const float position = (value - bins.lowest) * bins.scale;
    return position < bins.last ? position : bins.last;
}

VXG_INLINE float n4_residual(float value, n4_bins bins, const float *residuals)
{
    const float position = n4_position(value, bins);
    const int bin = (int)position;
    const float below = residuals[bin], above = residuals[bin + 1];
    return (value == value ? 1.0F : 0.0F) * (below + (above - below) * (position - (float)bin));
}

/* The step of a control point. One that the voxels hardly reach stays, at ITK's limit. */
VXG_INLINE float n4_step(float numerator, float denominator)
{
    return denominator > 1.1920929e-8F ? numerator / denominator : 0;
}

/* ---- Sharpening: a Wiener filter takes a Gaussian out of the padded histogram, and each bin maps
 * to the mean of the values that this Gaussian would blur into it. Each stage has `padded` items,
 * which may run at once. Its arrays are periodic, and those that slide hold two periods. ---- */

enum { N4_STAGES = 5, N4_PERIODS_OF_WORK = 8 };

/* Of an even function, from its first half. */
VXG_INLINE double n4_transform(const double *values, const double *cosines, int period, int k)
{
    double sum = 0;
    N4_SUM(sum)
    for (int n = 1; n < period / 2; n++)
        sum += values[n] * cosines[(n * k) & (period - 1)];
    return values[0] + 2 * sum + (k % 2 ? -values[period / 2] : values[period / 2]);
}

VXG_INLINE void n4_sharpen(int stage, int item, const n4_settings *settings,
                           const int64_t *histogram, double *work, float *mapping)
{
    const int64_t length = settings->padded;
    const int period = (int)length, bins = (int)settings->bins, margin = (period - bins) / 2;
    double *gaussian = work, *wiener = gaussian + 2 * length, *cosines = wiener + 2 * length;
    double *counts = cosines + length, *gains = counts + length, *sharp = gains + length;
    const double scale = ((const n4_bins *)mapping)->scale, pi = 3.141592653589793,
                 ln2 = 0.6931471805599453;
    const double width = scale > 0 ? settings->full_width * scale : 1;
    double sum = 0, moment = 0;
    if (stage == 0) {
        const double distance = (item < period / 2 ? item : period - item) / width;
        const double exponent = 4 * ln2 * distance * distance;
        gaussian[item] = gaussian[item + period] =
            exponent < 400 ? 2 * sqrt(ln2 / pi) / width * exp(-exponent) : 0;
        cosines[item] = cos(2 * pi * item / period);
        counts[item] = item < bins ? (double)histogram[item] : 0;
    } else if (stage == 1 && item <= period / 2) {
        const double gain = n4_transform(gaussian, cosines, period, item);
        gains[item] = gain / (gain * gain + settings->noise);
    } else if (stage == 2 && item <= period / 2) {
        wiener[item] = wiener[period - item] = wiener[period + item] =
            wiener[item ? 2 * period - item : 0] = n4_transform(gains, cosines, period, item);
    } else if (stage == 3) {
        const double *taps = wiener + period + margin - item;
        N4_SUM(sum)
        for (int bin = 0; bin < bins; bin++)
            sum += counts[bin] * taps[bin];
        sharp[item] = sum > 0 ? sum : 0;
    } else if (stage == 4 && item <= bins) {
        const int middle = margin + (item < bins ? item : bins - 1);
        const double *taps = gaussian + period - middle;
        N4_SUM(sum, moment)
        for (int n = 0; n < period; n++) {
            sum += sharp[n] * taps[n];
            moment += sharp[n] * taps[n] * (middle - n);
        }
        mapping[N4_RESIDUALS + item] = sum > 0 && scale > 0 ? (float)(moment / sum / scale) : 0;
    }
}
