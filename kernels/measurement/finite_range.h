/* The range and the mean of the finite values, for the host and the kernels alike. */
typedef struct summary {
    double count, sum, lowest, highest;
} summary;

VXG_INLINE summary no_summary(void)
{
    summary none = {0, 0, INFINITY, -INFINITY};
    return none;
}

VXG_INLINE summary merge_summaries(summary a, summary b)
{
    a.count += b.count;
    a.sum += b.sum;
    a.lowest = b.lowest < a.lowest ? b.lowest : a.lowest;
    a.highest = b.highest > a.highest ? b.highest : a.highest;
    return a;
}

VXG_INLINE void report_summary(summary all, double count, double setting, double *results)
{
    (void)count, (void)setting;
    results[0] = all.count > 0 ? all.lowest : NAN;
    results[1] = all.count > 0 ? all.highest : NAN;
    results[2] = all.count > 0 ? fmin(fmax(all.sum / all.count, all.lowest), all.highest) : NAN;
}
