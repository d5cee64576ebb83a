/* The sums behind `compare`, for the host and the kernels alike. */
typedef struct summary {
    double squares, absolutes, largest;
    double lowest, highest; /* of in1 */
} summary;

VXG_INLINE summary no_summary(void)
{
    summary none = {0, 0, 0, INFINITY, -INFINITY};
    return none;
}

VXG_INLINE summary merge_summaries(summary a, summary b)
{
    a.squares += b.squares;
    a.absolutes += b.absolutes;
    a.largest = b.largest > a.largest ? b.largest : a.largest;
    a.lowest = b.lowest < a.lowest ? b.lowest : a.lowest;
    a.highest = b.highest > a.highest ? b.highest : a.highest;
    return a;
}

/* A `peak` of 0 stands for the range of in1's values. */
VXG_INLINE void report_summary(summary all, double count, double peak, double *measurements)
{
    const double rmse = sqrt(all.squares / count);
    measurements[0] = rmse;
    measurements[1] = all.absolutes / count;
    measurements[2] = isnan(all.absolutes) ? all.absolutes : all.largest;
    measurements[3] =
        rmse == 0 ? INFINITY : 20 * log10((peak > 0 ? peak : all.highest - all.lowest) / rmse);
}
