/* Searches for the boundaries between several classes of values. Include bins.h first, and
 * define sorted_value(values, i). */
#include "team.h"

enum { MOST_CLASSES = 256 };

/* Values up to the threshold get one label, unless an earlier boundary has decided, and the others
 * another. */
typedef struct boundary {
    double threshold, below, above;
} boundary;

/* ---- Otsu's method for several thresholds, by dynamic programming ---- */

typedef struct otsu_search {
    histogram of;
    int32_t thresholds, first_label, at_midpoint, favours_valleys;
    double *rows; /* thresholds + 3 of them, each as long as the edges */
} otsu_search;

/* The voxels and their moment in the bins before each one. */
VXG_INLINE double *voxels_before(const otsu_search *self)
{
    return self->rows;
}

VXG_INLINE double *moment_before(const otsu_search *self)
{
    return self->rows + self->of.bins + 2;
}

/* For each bin at which the class after a threshold may start, the best merit from there on. */
VXG_INLINE double *best_after(const otsu_search *self, int32_t threshold)
{
    return self->rows + (self->of.bins + 2) * (threshold + 3);
}

/* A class's count times the square of its mean. */
VXG_INLINE double merit(const otsu_search *self, int32_t first, int32_t end)
{
    const double voxels = voxels_before(self)[end] - voxels_before(self)[first];
    const double moment = moment_before(self)[end] - moment_before(self)[first];
    return voxels > 0 ? moment * moment / voxels : 0;
}

/* Each class has at least one bin. */
VXG_INLINE int32_t last_cut(const otsu_search *self, int32_t threshold)
{
    return (int32_t)self->of.bins - self->thresholds + threshold;
}

/* Where a class that starts at `first` best ends, at that threshold. The lowest of equals. */
SHARED_FUNCTION int32_t best_cut(const otsu_search *self, int32_t threshold, int32_t first,
                                 double *most)
{
    int32_t best = first + 1;
    *most = -1;
    for (int32_t cut = first + 1; cut <= last_cut(self, threshold); cut++) {
        const double sum = merit(self, first, cut) + best_after(self, threshold)[cut];
        best = sum > *most ? cut : best;
        *most = sum > *most ? sum : *most;
    }
    return best;
}

/* Ng, "Automatic thresholding for defect detection", 2006, weighs the merit by the voxels that are
 * not in a threshold's bin. That has no recursion, so this tries all cuts after the first that the
 * plain merit does not rule out. It gives the most that it finds from `least` on, or else -1. */
SHARED_FUNCTION double best_in_valleys(const otsu_search *self, int32_t first_cut, double least,
                                       int32_t *best)
{
    int32_t cuts[MOST_CLASSES] = {first_cut};
    double merits[MOST_CLASSES] = {0}, weights[MOST_CLASSES] = {voxels_before(self)[self->of.bins]},
           most = -1;
    for (int32_t depth = 0; depth >= 0 && cuts[0] == first_cut;) {
        const int32_t cut = cuts[depth];
        if (cut > last_cut(self, depth)) {
            cuts[--depth]++;
            continue;
        }
        const double sum = merits[depth] + merit(self, depth ? cuts[depth - 1] : 0, cut);
        const double weight = weights[depth] - (double)self->of.counts[cut - 1];
        const double bound = (sum + best_after(self, depth)[cut]) * weight;
        const bool is_open = bound >= least && bound > most;
        if (is_open && depth < self->thresholds - 1) {
            merits[++depth] = sum;
            weights[depth] = weight;
            cuts[depth] = cut + 1;
            continue;
        }
        for (int32_t i = 0; is_open && i <= depth; i++)
            best[i] = cuts[i];
        most = is_open ? bound : most;
        cuts[depth]++;
    }
    return most;
}

/* Improves on `cuts`, which have the merit `plain`. */
SHARED_FUNCTION void seek_valleys(const otsu_search *self, double plain, int32_t *cuts)
{
    double weight = voxels_before(self)[self->of.bins], *scores = best_after(self, -1);
    for (int32_t i = 0; i < self->thresholds; i++)
        weight -= (double)self->of.counts[cuts[i] - 1];
    const double least = plain * weight * (1 - 1e-12);
    SHARE_OUT (cut, 1, last_cut(self, 0) + 1)
        scores[cut] = best_in_valleys(self, cut, least, cuts);
    MEET();
    int32_t best = 1;
    for (int32_t cut = 2; cut <= last_cut(self, 0); cut++)
        best = scores[cut] > scores[best] ? cut : best;
    if (MEMBER == 0)
        best_in_valleys(self, best, least, cuts);
}

SHARED_FUNCTION void find_otsu_boundaries(const otsu_search *self, boundary *boundaries,
                                          double *listed)
{
    const int32_t bins = (int32_t)self->of.bins;
    const double *edges = self->of.edges, width = (edges[bins] - edges[0]) / bins;
    /* Bins are the unit. Only the weighted merit depends on where 0 lies. */
    const double first = self->favours_valleys && width > 0 ? edges[0] / width + 0.5 : 0;
    double voxels = 0, moment = 0, plain = 0, rest = 0;
    for (int32_t bin = 0; MEMBER == 0 && bin <= bins; bin++) {
        voxels_before(self)[bin] = voxels;
        moment_before(self)[bin] = moment;
        voxels += bin < bins ? (double)self->of.counts[bin] : 0;
        moment += bin < bins ? (double)self->of.counts[bin] * (first + bin) : 0;
    }
    for (int32_t threshold = self->thresholds - 1; threshold >= 0; threshold--) {
        MEET();
        SHARE_OUT (cut, threshold + 1, last_cut(self, threshold) + 1) {
            rest = merit(self, cut, bins);
            if (threshold < self->thresholds - 1)
                best_cut(self, threshold + 1, cut, &rest);
            best_after(self, threshold)[cut] = rest;
        }
    }
    MEET();
    int32_t cuts[MOST_CLASSES];
    for (int32_t i = 0; i < self->thresholds; i++)
        cuts[i] = best_cut(self, i, i ? cuts[i - 1] : 0, i ? &rest : &plain);
    if (self->favours_valleys)
        seek_valleys(self, plain, cuts);
    for (int32_t i = 0; MEMBER == 0 && i < self->thresholds; i++) {
        listed[i] =
            self->at_midpoint ? edges[cuts[i] - 1] / 2 + edges[cuts[i]] / 2 : edges[cuts[i]];
        boundaries[i].threshold = listed[i];
        boundaries[i].below = self->first_label + i;
        boundaries[i].above = self->first_label + i + 1;
    }
}

/* ---- Lloyd's k-means, in which a class is a run of the sorted values ---- */

enum { MOST_ITERATIONS = 201 };

typedef struct kmeans_search {
    const void *values; /* in rising order, with NaN last */
    const double *sums; /* up to each of them */
    int64_t count;
    const double *initial;
    int32_t classes, label_step;
} kmeans_search;

SHARED_FUNCTION int64_t count_up_to(const kmeans_search *self, double threshold)
{
    int64_t count = 0;
    for (int64_t left = self->count; left > 0; left /= 2)
        count +=
            sorted_value(self->values, count + (left - 1) / 2) <= threshold ? (left + 1) / 2 : 0;
    return count;
}

/* One for each class that is the nearest to some value, in rising order. Of two that are as near,
 * the earlier class counts. */
SHARED_FUNCTION int32_t place_boundaries(const kmeans_search *self, const double *means,
                                         boundary *boundaries)
{
    int32_t count = 0;
    for (int32_t own = -1;; count++) {
        int32_t next = -1;
        for (int32_t other = 0; other < self->classes; other++)
            if ((own < 0 || means[other] > means[own]) && (next < 0 || means[other] < means[next]))
                next = other;
        if (own >= 0) {
            const double middle = next < 0 ? INFINITY : means[own] / 2 + means[next] / 2;
            boundaries[count - 1].threshold =
                next >= 0 && next < own ? nextafter(middle, -(double)INFINITY) : middle;
            boundaries[count - 1].below = own;
            boundaries[count - 1].above = next < 0 ? own : next;
        }
        if ((own = next) < 0)
            return count;
    }
}

/* A run of the sorted values, and the sum and the number of those that count. */
typedef struct members {
    int64_t first, end;
    double sum, count;
} members;

/* ITK keeps the values in a k-d tree with leaves of up to 16, and leaves out the median of each
 * node that a boundary passes through. These few can move a mean in its fourth digit, so they are
 * left out here too: those on the way to `threshold`, unless they are also on the way to `earlier`.
 */
SHARED_FUNCTION void leave_out_medians(const kmeans_search *self, int64_t end, double threshold,
                                       double earlier, members *of)
{
    double low = sorted_value(self->values, 0), high = sorted_value(self->values, end - 1);
    for (int64_t first = 0; end - first > 16 && low < threshold && threshold < high;) {
        const int64_t middle = first + (end - first) / 2;
        const double median = sorted_value(self->values, middle);
        if (middle >= of->first && middle < of->end && earlier <= low)
            of->sum -= median, of->count--;
        if (threshold < median)
            end = middle, high = median;
        else
            first = middle + 1, low = median;
    }
}

/* For one thread. A class without a value keeps its mean. */
SHARED_FUNCTION void find_kmeans_boundaries(const kmeans_search *self, boundary *boundaries,
                                            double *means)
{
    for (int32_t i = 0; i < self->classes; i++)
        means[i] = self->initial[i];
    const int64_t finite = count_up_to(self, INFINITY);
    int32_t used = place_boundaries(self, means, boundaries);
    for (int iteration = 0, has_moved = 1; has_moved && iteration < MOST_ITERATIONS; iteration++) {
        has_moved = 0;
        members own = {0, 0, 0, 0};
        for (int32_t i = 0; i < used; i++, own.first = own.end) {
            const double lower = i ? boundaries[i - 1].threshold : -INFINITY;
            if ((own.end = count_up_to(self, boundaries[i].threshold)) == own.first)
                continue;
            own.sum = self->sums[own.end - 1] - (own.first ? self->sums[own.first - 1] : 0);
            own.count = (double)(own.end - own.first);
            leave_out_medians(self, finite, lower, -INFINITY, &own);
            leave_out_medians(self, finite, boundaries[i].threshold, lower, &own);
            double *mean = &means[(int32_t)boundaries[i].below];
            has_moved |= own.count > 0 && *mean != own.sum / own.count;
            *mean = own.count > 0 ? own.sum / own.count : *mean;
        }
        used = place_boundaries(self, means, boundaries);
    }
    for (int32_t i = self->classes - 1; i >= 0; i--) {
        boundaries[i] = boundaries[i < used ? i : used - 1];
        boundaries[i].below *= self->label_step;
        boundaries[i].above *= self->label_step;
    }
}
