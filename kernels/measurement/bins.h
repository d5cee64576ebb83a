/* Histograms, for the host and the kernels alike. A bin holds the values from its own edge up to
 * the next, which only the last bin includes. The includer defines `edge`, a floating-point type.
 */

/* ---- Placing the edges ---- */

enum { EVEN_BINS, OTSU_BINS, MATCHING_BINS, MATCHING_BINS_FROM_MEAN };

enum { INTEGER_PIXELS, SINGLE_PIXELS, DOUBLE_PIXELS };

typedef struct binning {
    double minimum, maximum; /* NaN where the image's own range counts */
    int32_t rule, bins, pixels;
} binning;

VXG_INLINE double as_pixel(int32_t pixels, double value)
{
    return pixels == INTEGER_PIXELS ? trunc(value) : pixels == SINGLE_PIXELS ? (float)value : value;
}

/* `range` is the lowest, the highest and the mean value, or NaNs. */
VXG_INLINE void find_ends(const binning *self, const double range[3], double *lower, double *upper)
{
    *lower = isnan(self->minimum) ? range[0] : self->minimum;
    *upper = isnan(self->maximum) ? range[1] : self->maximum;
    if (self->rule == MATCHING_BINS_FROM_MEAN)
        *lower = as_pixel(self->pixels, range[2]);
    if (self->rule == OTSU_BINS && isnan(self->maximum)) {
        const double raised = *upper + (*upper - *lower) / self->bins / 100;
        *upper = isfinite(raised) ? raised : *upper;
    }
    if (self->rule == EVEN_BINS && !(*lower < *upper)) {
        const double given = isnan(self->minimum) ? *upper : *lower;
        *lower = isnan(given) ? 0 : given - (isnan(self->minimum) ? 0.5 : 0);
        *upper = isnan(given) ? 1 : given + (isnan(self->maximum) ? 0.5 : 0);
    }
}

/* Number bins + 1 is no edge, but the image's lowest value. */
VXG_INLINE double plain_edge(const binning *self, const double range[3], int64_t which)
{
    double lower = 0, upper = 0;
    find_ends(self, range, &lower, &upper);
    if (which == 0 || which >= self->bins)
        return which == 0 ? lower : which == self->bins ? upper : range[0];
    const double half_width = (upper / 2 - lower / 2) / self->bins;
    double placed = 2 * (lower / 2 + (double)which * half_width);

    /* ITK rounds to single precision here, and so do we, unless that loses the width. */
    const float width = ((float)upper - (float)lower) / (float)self->bins;
    if (self->rule != EVEN_BINS && fabs(width / half_width - 2) < 0.5) {
        const float offset = (float)which * width;
        const bool adds_singles = self->rule != OTSU_BINS && self->pixels != DOUBLE_PIXELS;
        placed = adds_singles ? (double)((float)lower + offset) : lower + offset;
    }
    placed = self->rule >= MATCHING_BINS ? as_pixel(self->pixels, placed) : placed;
    return placed < lower ? lower : placed > upper ? upper : placed;
}

/* Matching truncates the edges for integers, and several may then coincide. ITK counts a value on
 * them in whichever bin its bisection meets first, so the edges after that are raised by a half. */
VXG_INLINE double edge_at(const binning *self, const double range[3], int64_t which)
{
    const double value = plain_edge(self, range, which);
    if (self->rule < MATCHING_BINS || self->pixels != INTEGER_PIXELS || which >= self->bins ||
        which == 0 || !(value < range[1]))
        return value;
    int64_t low = 0, high = self->bins - 1, middle = self->bins / 2;
    for (; low < high; middle = (low + high) / 2) {
        const double met = plain_edge(self, range, middle ? middle : self->bins + 1);
        if (met == value)
            break;
        high = value < met ? middle - 1 : high;
        low = value < met ? low : middle + 1;
    }
    return which > middle ? value + 0.5 : value;
}

/* ---- Counting ---- */

/* The last of `bins` edges that is not above the value; the first is not. `scale` is about one over
 * a bin's width, for a guess that is nearly always right or off by one. */
VXG_INLINE int32_t bin_of(const edge *edges, int32_t bins, edge first, edge scale, edge value)
{
    const edge guess = (value - first) * scale;
    int32_t low = guess < (edge)(bins - 1) ? (int32_t)guess : bins - 1, high = low;
    if (value < edges[low]) {
        high = low - 1;
        low = value < edges[high] ? 0 : high;
    } else if (value >= edges[low + 1] && low + 1 < bins) {
        low++;
        high = value < edges[low + 1] ? low : bins - 1;
    }
    while (low < high) {
        const int32_t middle = (low + high + 1) / 2;
        if (value < edges[middle])
            high = middle - 1;
        else
            low = middle;
    }
    return low;
}

typedef struct histogram {
    const double *edges;
    const int64_t *counts;
    int64_t bins;
    bool is_whole; /* the edges were integers, before edge_at raised some */
} histogram;

/* ---- Otsu's threshold ---- */

/* The edge of the split with the most variance between the two classes; the lowest of equals, 0 if
 * there is none, and -1 without any count. Each `group` of bins counts as one. */
VXG_INLINE int32_t best_split(const histogram *self, int32_t group)
{
    const double *edges = self->edges;
    /* Centres are measured from the first edge, in units that cannot overflow. */
    const double origin = edges[0] / 2, half_range = edges[self->bins] / 2 - origin;
    const double unit = half_range > 1e-300 ? ldexp(1.0, -ilogb(half_range)) : 1;
    double all = 0, moment = 0, most = 0;
    int32_t best = 0;
    for (int pass = 0; pass < 2; pass++) {
        double below = 0, moment_below = 0;
        for (int32_t bin = 0; bin < self->bins; bin += group) {
            double count = 0;
            for (int32_t part = bin; part < bin + group; part++)
                count += (double)self->counts[part];
            below += count;
            moment_below += (edges[bin] / 4 + edges[bin + group] / 4 - origin) * unit * count;
            const double gap = moment * below - moment_below * all, pairs = below * (all - below);
            const double between = pairs > 0 ? gap * gap / pairs : 0;
            best = between > most ? bin + group : best;
            most = between > most ? between : most;
        }
        all = below;
        moment = moment_below;
    }
    return all > 0 ? best : -1;
}

/* Grouped bins have one level each. They part what shares a group, such as a mask's 0 and 1. */
VXG_INLINE double otsu_threshold(const histogram *self, int32_t group, bool at_midpoint,
                                 int32_t pixels)
{
    int32_t edge_of_split = best_split(self, group);
    if (edge_of_split < 0)
        return NAN;
    if (edge_of_split == 0 && group > 1 && (edge_of_split = best_split(self, 1)) > 0)
        return self->edges[edge_of_split] - 0.5;
    const double *upper = self->edges + (edge_of_split > 0 ? edge_of_split : group);
    return as_pixel(pixels, at_midpoint ? upper[-group] / 2 + *upper / 2 : *upper) + 0.0;
}

/* ---- Matching ---- */

VXG_INLINE double bound_at(const histogram *self, int64_t which)
{
    return self->is_whole ? floor(self->edges[which]) : self->edges[which];
}

/* Interpolated within its bin, from the nearer end of the histogram. As in ITK, the first bin is
 * taken to reach down to the image's lowest value. */
VXG_INLINE double quantile(const histogram *self, double fraction)
{
    double all = 0, passed = 0;
    for (int64_t bin = 0; bin < self->bins; bin++)
        all += (double)self->counts[bin];
    const bool rises = fraction < 0.5;
    int64_t bin = rises ? 0 : self->bins - 1;
    for (; bin != (rises ? self->bins - 1 : 0); bin += rises ? 1 : -1) {
        const double share = (passed + (double)self->counts[bin]) / all;
        if (rises ? share >= fraction : 1 - share <= fraction)
            break;
        passed += (double)self->counts[bin];
    }
    const double lower = bound_at(self, bin > 0 ? bin : self->bins + 1);
    const double upper = bound_at(self, bin + 1);
    const double inside = (rises ? fraction - passed / all : 1 - passed / all - fraction) /
                          ((double)self->counts[bin] / all) * (upper - lower);
    return rises ? lower + inside : upper - inside;
}

/* The lowest value, the first edge, the quantiles, and then the highest value. */
VXG_INLINE double landmark(const histogram *self, int64_t points, int64_t which)
{
    if (which < 2 || which > points + 1)
        return self->edges[which == 0 ? self->bins + 1 : which == 1 ? 0 : self->bins];
    return quantile(self, (double)(which - 1) * (1 / ((double)points + 1)));
}

/* One for each of the points + 3 landmarks. */
typedef struct segment {
    double from, to, slope;
} segment;

VXG_INLINE segment segment_at(const histogram *source, const histogram *reference, int64_t points,
                              int64_t which)
{
    segment made = {landmark(source, points, which), landmark(reference, points, which), 0};
    const double run = landmark(source, points, which + 1) - made.from;
    if (run != 0)
        made.slope = (landmark(reference, points, which + 1) - made.to) / run;
    return made;
}

/* A step of the bisection that starts at segment 1, with all but the first left. */
VXG_INLINE int32_t narrowed(const segment *segments, int32_t low, int32_t left, double value)
{
    return low + (-(int32_t)(value >= segments[low + left / 2].from) & (left / 2));
}

/* The first quantiles may lie below segment 1, and then have no effect there. Infinities go to the
 * reference's extremes. */
VXG_INLINE double on_segment(const segment *segments, int32_t found, double value)
{
    const int32_t own = found & -(int32_t)(value >= segments[1].from);
    const double run = value - segments[own].from;
    return segments[own].to + (fabs(value) == INFINITY ? 0 : run) * segments[own].slope;
}
