/* Criteria for splitting a histogram in two. Each gives the last bin of the lower class. They
 * follow the variants of ImageJ's Auto Threshold, as ITK does. Include bins.h first. */
#include "team.h"

enum {
    OTSU,
    HUANG,
    INTERMODES,
    ISO_DATA,
    KITTLER_ILLINGWORTH,
    LI,
    MAXIMUM_ENTROPY,
    MOMENTS,
    RENYI_ENTROPY,
    SHANBHAG,
    TRIANGLE,
    YEN
};
enum { NO_SPLIT = -1, MOST_SMOOTHINGS = 10000, WORKING_ROWS = 8 };

/* Floats that span fewer whole numbers are not rounded to them, since nothing would be left. */
enum { FEWEST_LEVELS = 16 };

typedef struct splitting {
    int32_t criterion, group, pixels, at_midpoint;
} splitting;

/* Sums over the bins up to each one, and over those after it. */
typedef struct sides {
    double *lower, *upper;
} sides;

typedef struct tally {
    histogram of;
    int32_t first, last; /* the outer bins that are not empty */
    bool has_levels;     /* whole numbers resolve the range */
    double total;
    sides voxels, sums;
    double *scores, *spare;
} tally;

VXG_INLINE double count_at(const tally *self, int32_t bin)
{
    return (double)self->of.counts[bin];
}

VXG_INLINE double centre_at(const tally *self, int32_t bin)
{
    return self->of.edges[bin] / 2 + self->of.edges[bin + 1] / 2;
}

/* The nearest, for a value beyond the edges. */
SHARED_FUNCTION int32_t bin_at(const tally *self, double value)
{
    const int32_t bins = (int32_t)self->of.bins;
    const double first = self->of.edges[0];
    return value > first
               ? bin_of(self->of.edges, bins, first, bins / (self->of.edges[bins] - first), value)
               : 0;
}

/* `lower` starts with each bin's own term. */
SHARED_FUNCTION void sum_sides(const tally *self, sides to)
{
    MEET();
    double below = 0, above = 0;
    for (int32_t bin = self->last; MEMBER == 0 && bin >= self->first; bin--) {
        to.upper[bin] = above;
        above += to.lower[bin];
    }
    for (int32_t bin = self->first; MEMBER == 0 && bin <= self->last; bin++)
        to.lower[bin] = below += to.lower[bin];
    MEET();
}

#define EACH_BIN(bin) SHARE_OUT (bin, self->first, self->last + 1)
#define EACH_SPLIT(bin) SHARE_OUT (bin, self->first, self->last)

/* A later score must be higher by the margin. */
SHARED_FUNCTION int32_t best_scored(const tally *self, double margin)
{
    MEET();
    int32_t best = self->first;
    double most = -INFINITY;
    for (int32_t bin = self->first; bin < self->last; bin++) {
        const bool is_better = self->scores[bin] - margin > most;
        best = is_better ? bin : best;
        most = is_better ? self->scores[bin] : most;
    }
    MEET();
    return best;
}

/* The most Renyi entropy of order 1/2, 1 or 2 in the two classes together. Order 1 is Kapur, Sahoo
 * and Wong's criterion (1985), and order 2 that of Yen, Chang and Chang (1995). */
SHARED_FUNCTION int32_t most_entropy(const tally *self, double order, double margin)
{
    EACH_BIN (bin) {
        const double count = count_at(self, bin);
        self->sums.lower[bin] = order == 2  ? count * count
                                : order < 1 ? sqrt(count)
                                            : count * log(fmax(count, 1.0));
    }
    sum_sides(self, self->sums);
    EACH_SPLIT (bin) {
        const double below = self->voxels.lower[bin], above = self->voxels.upper[bin];
        const double lower = self->sums.lower[bin], upper = self->sums.upper[bin],
                     pairs = below * above;
        self->scores[bin] = order == 2  ? pairs / (lower * upper) * pairs
                            : order < 1 ? lower * upper / sqrt(pairs)
                                        : log(pairs) - (lower / below + upper / above);
    }
    return best_scored(self, margin);
}

/* Sahoo, Wilkins and Yeager (1997) weigh the three orders' splits. */
SHARED_FUNCTION int32_t renyi_split(const tally *self)
{
    const int32_t a = most_entropy(self, 0.5, 0), b = most_entropy(self, 1, 0),
                  c = most_entropy(self, 2, 0);
    const int32_t lesser = a < b ? a : b, greater = a < b ? b : a;
    const int32_t low = c < lesser ? c : lesser, high = c > greater ? c : greater,
                  middle = a + b + c - low - high;
    const int lean = (high - middle > 5) - (middle - low > 5);
    /* Summed as in ITK, since round-off decides where all three agree. */
    double to_low = 0, to_high = 0;
    for (int32_t bin = self->first; bin <= high; bin++) {
        to_high += count_at(self, bin) / self->total;
        to_low = bin == low ? to_high : to_low;
    }
    const double quarter = (to_high - to_low) / 4;
    return (int32_t)(low * (to_low + quarter * (lean < 0 ? 3 : 1 - lean)) +
                     middle * quarter * (lean ? 1 : 2) +
                     high * (1 - to_high + quarter * (lean > 0 ? 3 : 1 + lean)));
}

/* Shanbhag (1994): the two classes' fuzzy information is as equal as can be. */
SHARED_FUNCTION int32_t shanbhag_split(const tally *self)
{
    EACH_SPLIT (split) {
        const double per_lower = 1 / self->voxels.lower[split],
                     per_upper = 1 / self->voxels.upper[split];
        double gap = 0;
        for (int32_t bin = self->first; bin <= self->last; bin++) {
            const double count = count_at(self, bin), weight = bin > split ? per_upper : per_lower;
            const double beyond =
                bin > split ? self->voxels.upper[bin] : self->voxels.lower[bin] - count;
            if (count > 0)
                gap += (bin > split ? count : -count) * weight * log(1 - beyond * weight / 2);
        }
        self->scores[split] = -fabs(gap);
    }
    return best_scored(self, 0);
}

VXG_INLINE double nearest_level(const tally *self, double value)
{
    return self->has_levels ? floor(value + 0.5) : value;
}

/* Huang and Wang (1995): the least fuzziness, where membership falls with the distance from the
 * class's mean. As in ITK, bin 0 counts as the value 0 in that mean. */
SHARED_FUNCTION int32_t huang_split(const tally *self)
{
    const int32_t span = self->last - self->first;
    double *fuzziness = self->spare;
    EACH_BIN (bin) {
        const double membership = 1 / (1 + (double)(bin - self->first) / span);
        fuzziness[bin - self->first] =
            bin == self->first
                ? 0
                : -membership * log(membership) - (1 - membership) * log(1 - membership);
        self->sums.lower[bin] =
            bin > 0 || !self->has_levels ? centre_at(self, bin) * count_at(self, bin) : 0;
    }
    sum_sides(self, self->sums);
    EACH_SPLIT (split) {
        const double mean =
            nearest_level(self, self->sums.lower[split] / self->voxels.lower[split]);
        const int32_t lower = bin_at(self, mean);
        const int32_t upper =
            bin_at(self, nearest_level(self, self->sums.upper[split] / self->voxels.upper[split]));
        double sum = 0;
        for (int32_t bin = self->first; bin <= self->last; bin++) {
            const int32_t offset = bin - (bin > split ? upper : lower),
                          distance = offset < 0 ? -offset : offset;
            sum += fuzziness[distance < span ? distance : span] * count_at(self, bin);
        }
        const bool is_inside = mean >= self->of.edges[0] && mean <= self->of.edges[self->of.bins];
        self->scores[split] = is_inside ? -sum : -INFINITY;
    }
    return best_scored(self, 0);
}

VXG_INLINE bool is_mode(const double *heights, int32_t bin, int32_t bins)
{
    return bin < bins - 1 && heights[bin] > heights[bin - 1] && heights[bin] > heights[bin + 1];
}

/* Prewitt and Mendelsohn (1966): halfway between the two modes that smoothing leaves. */
SHARED_FUNCTION int32_t intermodes_split(const tally *self)
{
    const int32_t bins = (int32_t)self->of.bins;
    double *heights = self->scores, *smoothed = self->spare;
    SHARE_OUT (bin, 0, bins)
        heights[bin] = count_at(self, bin);
    for (int smoothings = 0; smoothings <= MOST_SMOOTHINGS; smoothings++) {
        MEET();
        int modes = 0;
        for (int32_t first = 1; first < bins - 1; first += MEMBERS)
            modes += MEET_AND_COUNT(is_mode(heights, first + MEMBER, bins));
        if (modes == 2) {
            int32_t sum = 0;
            for (int32_t bin = 1; bin < bins; bin++)
                sum += is_mode(heights, bin, bins) ? bin : 0;
            return sum / 2;
        }
        SHARE_OUT (bin, 0, bins)
            smoothed[bin] = ((bin > 0 ? heights[bin - 1] : 0) + heights[bin] +
                             (bin < bins - 1 ? heights[bin + 1] : 0)) /
                            3;
        double *earlier = heights;
        heights = smoothed;
        smoothed = earlier;
    }
    return NO_SPLIT;
}

/* Where the unit does not matter, bins stand for their numbers, whose sums are exact. */
SHARED_FUNCTION void sum_numbers(const tally *self)
{
    EACH_BIN (bin)
        self->sums.lower[bin] = bin * count_at(self, bin);
    sum_sides(self, self->sums);
}

/* Ridler and Calvard (1978): the first level that reaches the middle between the classes' means. */
SHARED_FUNCTION int32_t iso_data_split(const tally *self)
{
    sum_numbers(self);
    EACH_SPLIT (bin) {
        const double means = self->sums.lower[bin] / self->voxels.lower[bin] +
                             self->sums.upper[bin] / self->voxels.upper[bin];
        self->scores[bin] = count_at(self, bin) > 0 && 2 * bin >= means;
    }
    const int32_t best = best_scored(self, 0);
    return self->scores[best] > 0 ? best
                                  : (int32_t)(self->sums.lower[self->last] / self->total + 0.5);
}

/* Kittler and Illingworth (1986): fits a Gaussian to each class, and moves to where they cross. It
 * stays where that cannot be done. The logarithm's base of 10 is ImageJ's. */
SHARED_FUNCTION int32_t minimum_error_split(const tally *self)
{
    const sides squares = {self->scores, self->spare};
    EACH_BIN (bin)
        squares.lower[bin] = (double)bin * bin * count_at(self, bin);
    sum_sides(self, squares);
    sum_numbers(self);
    int32_t split = (int32_t)(self->sums.lower[self->last] / self->total + 0.5), before = -1;
    for (int32_t turn = 0; split != before && split < self->last && turn < self->of.bins; turn++) {
        const double below = self->voxels.lower[split], above = self->voxels.upper[split];
        const double dark = self->sums.lower[split] / below,
                     bright = self->sums.upper[split] / above;
        const double dark_spread = squares.lower[split] / below - dark * dark;
        const double bright_spread = squares.upper[split] / above - bright * bright;
        const double a = 1 / dark_spread - 1 / bright_spread,
                     b = dark / dark_spread - bright / bright_spread;
        const double c = dark * dark / dark_spread - bright * bright / bright_spread +
                         log10(dark_spread * above * above / (bright_spread * below * below));
        const double root = sqrt(b * b - a * c),
                     crossing = (b > 0 ? (b + root) / a : c / (b - root)) + 0.5;
        if (!(dark_spread > 0 && bright_spread > 0 && crossing >= self->first &&
              crossing < self->last + 1))
            break;
        before = split;
        split = (int32_t)crossing;
    }
    return split;
}

/* Li and Tam (1998): moves to the logarithmic mean of the classes' means, taken above the lowest
 * edge if that is negative. */
SHARED_FUNCTION int32_t li_split(const tally *self)
{
    EACH_BIN (bin)
        self->sums.lower[bin] = centre_at(self, bin) * count_at(self, bin);
    sum_sides(self, self->sums);
    const double zero = fmin(self->of.edges[0], 0.0);
    double level = self->sums.lower[self->last] / self->total, before = INFINITY;
    int32_t split = 0;
    for (int32_t turn = 0;
         fabs(level - before) > (self->has_levels ? 0.5 : 0) && turn <= self->of.bins; turn++) {
        split = bin_at(self, self->has_levels ? trunc(level + 0.5) : level);
        split = split < self->first ? self->first : split < self->last ? split : self->last - 1;
        const double dark = self->sums.lower[split] / self->voxels.lower[split] - zero;
        const double bright = self->sums.upper[split] / self->voxels.upper[split] - zero;
        before = level;
        level = nearest_level(self, (dark - bright) / (log(dark) - log(bright))) + zero;
    }
    return split;
}

/* Tsai (1985): the share of dark voxels with which two levels keep the first three moments. */
SHARED_FUNCTION int32_t moments_split(const tally *self)
{
    sum_numbers(self);
    const double mean = self->sums.lower[self->last] / self->total;
    double second = 0, third = 0;
    for (int32_t bin = self->first; bin <= self->last; bin++) {
        const double squares = (bin - mean) * (bin - mean) * count_at(self, bin);
        second += squares;
        third += squares * (bin - mean);
    }
    const double skewness = third / second * sqrt(self->total / second);
    const double dark = self->total * (1 + skewness / sqrt(skewness * skewness + 4)) / 2;
    EACH_SPLIT (bin)
        self->scores[bin] = self->voxels.lower[bin] > dark || bin == self->last - 1;
    return best_scored(self, 0);
}

/* Zack, Rogers and Latt (1977): just after the bin that lies furthest below a line from the peak to
 * the further of the first and the 99th percentile. The depths are singles, as in ITK. */
SHARED_FUNCTION int32_t triangle_split(const tally *self)
{
    int32_t peak = self->first;
    for (int32_t bin = self->first; bin <= self->last; bin++)
        peak = self->of.counts[bin] > self->of.counts[peak] ? bin : peak;
    const int32_t low = bin_at(self, quantile(&self->of, 0.01)),
                  high = bin_at(self, quantile(&self->of, 0.99));
    const bool rises = abs(peak - low) > abs(peak - high);
    const int32_t start = rises ? low : peak, end = rises ? peak : high;
    const double height = count_at(self, peak),
                 slope = height / (rises ? end - start : start - end);
    EACH_SPLIT (bin) {
        const float line = (float)(slope * (bin - start) + (rises ? 0 : height));
        self->scores[bin] = bin >= start && bin < end ? line - (float)count_at(self, bin)
                            : bin == start            ? 0
                                                      : -INFINITY;
    }
    return start < end ? best_scored(self, 0) + 1 : start + 1;
}

SHARED_FUNCTION int32_t split_by(int32_t criterion, const tally *self)
{
    switch (criterion) {
    case HUANG:
        return huang_split(self);
    case INTERMODES:
        return intermodes_split(self);
    case ISO_DATA:
        return iso_data_split(self);
    case KITTLER_ILLINGWORTH:
        return minimum_error_split(self);
    case LI:
        return li_split(self);
    case MAXIMUM_ENTROPY:
        return most_entropy(self, 1, 1e-5);
    case MOMENTS:
        return moments_split(self);
    case RENYI_ENTROPY:
        return renyi_split(self);
    case SHANBHAG:
        return shanbhag_split(self);
    case TRIANGLE:
        return triangle_split(self);
    default:
        return most_entropy(self, 2, 0);
    }
}

/* Takes each `group` of bins as one, unless all that counts lies in one group. */
SHARED_FUNCTION tally take_tally(const histogram *given, int32_t group, int32_t pixels,
                                 double *rows)
{
    const int64_t pitch = given->bins + 2;
    int32_t first = 0, last = (int32_t)given->bins - 1;
    while (first < last && given->counts[first] == 0)
        first++;
    while (first < last && given->counts[last] == 0)
        last--;
    group = first / group == last / group && first < last ? 1 : group;
    const int32_t bins = (int32_t)given->bins / group;
    int64_t *counts = (int64_t *)(rows + pitch);
    SHARE_OUT (bin, 0, bins + 2)
        rows[bin] = given->edges[bin <= bins ? bin * group : 0];
    SHARE_OUT (bin, 0, bins) {
        counts[bin] = 0;
        for (int32_t part = 0; part < group; part++)
            counts[bin] += given->counts[bin * group + part];
        rows[2 * pitch + bin] = (double)counts[bin];
    }
    tally made = {{rows, counts, bins, false},
                  first / group,
                  last / group,
                  pixels == INTEGER_PIXELS ||
                      given->edges[given->bins] - given->edges[0] >= FEWEST_LEVELS,
                  0,
                  {rows + 2 * pitch, rows + 3 * pitch},
                  {rows + 4 * pitch, rows + 5 * pitch},
                  rows + 6 * pitch,
                  rows + 7 * pitch};
    sum_sides(&made, made.voxels);
    made.total = made.voxels.lower[made.last];
    return made;
}

/* Gives the threshold, which is NaN if nothing counts, and whether the criterion has failed.
 * Neither class is left empty. `rows` has WORKING_ROWS times as many values as there are edges. */
SHARED_FUNCTION void find_threshold(const histogram *given, splitting how, double *rows,
                                    double *results)
{
    int32_t split = 0;
    double threshold = NAN;
    if (how.criterion != OTSU) {
        const tally counted = take_tally(given, how.group, how.pixels, rows);
        split = counted.first < counted.last ? split_by(how.criterion, &counted) : 0;
        const int32_t below_last = split < counted.last ? split : counted.last - 1;
        const double centre =
            centre_at(&counted, below_last > counted.first ? below_last : counted.first);
        threshold = counted.total > 0 ? as_pixel(how.pixels, centre) + 0.0 : NAN;
    } else if (MEMBER == 0) {
        threshold = otsu_threshold(given, how.group, how.at_midpoint, how.pixels);
    }
    if (MEMBER == 0) {
        results[0] = threshold;
        results[1] = split == NO_SPLIT;
    }
}
