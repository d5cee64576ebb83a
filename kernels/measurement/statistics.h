/* The sums behind `statistics`, for the host and the kernels alike. The variance comes from
 * deviations from a pivot that lies among the values, so a large mean cancels nothing. */
typedef struct summary {
    double count, sum;
    double pivot, deviations, squares; /* sums of value - pivot, and of its square */
    double lowest, highest;
} summary;

VXG_INLINE summary no_summary(void)
{
    summary none = {0, 0, 0, 0, 0, INFINITY, -INFINITY};
    return none;
}

VXG_INLINE summary with_pivot(summary moved, double pivot)
{
    const double shift = moved.pivot - pivot, before = moved.deviations;
    moved.deviations += moved.count * shift;
    moved.squares += shift * (before + moved.deviations);
    moved.pivot = pivot;
    return moved;
}

VXG_INLINE summary merge_summaries(summary a, summary b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    if (a.pivot != b.pivot) {
        const double mean = (a.sum + b.sum) / (a.count + b.count);
        a = with_pivot(a, mean);
        b = with_pivot(b, mean);
    }
    a.count += b.count;
    a.sum += b.sum;
    a.deviations += b.deviations;
    a.squares += b.squares;
    a.lowest = b.lowest < a.lowest ? b.lowest : a.lowest;
    a.highest = b.highest > a.highest ? b.highest : a.highest;
    return a;
}

VXG_INLINE void report_summary(summary all, double count, double setting, double *measurements)
{
    (void)setting;
    const double mean = all.sum / count;
    const double scatter = all.squares - all.deviations * (all.deviations / count);
    const double variance = (scatter < 0 ? 0 : scatter) / (count - 1);
    const bool has_numbers = all.lowest <= all.highest;
    measurements[0] = has_numbers ? all.lowest : NAN;
    measurements[1] = has_numbers ? all.highest : NAN;
    /* Round-off in the sum must not move the mean of a constant image. */
    measurements[2] = all.lowest == all.highest && !isnan(mean) ? all.lowest : mean;
    measurements[3] = sqrt(variance);
    measurements[4] = variance;
    measurements[5] = all.sum;
}
