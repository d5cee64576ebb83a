/* The parts of a reduction that depend on its summary alone. Include it after the header that
 * defines `summary`, no_summary, merge_summaries and report_summary. */

static vxg_status describe(vxg_job *job)
{
    return describe_summaries(job, sizeof(summary));
}

static void report(const void *summaries, int64_t stretch_count, double count, double setting,
                   double *measurements)
{
    summary all = no_summary();
    for (int64_t stretch = 0; stretch < stretch_count; stretch++)
        all = merge_summaries(all, ((const summary *)summaries)[stretch]);
    report_summary(all, count, setting, measurements);
}
