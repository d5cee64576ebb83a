/* Minus the square of Pearson's correlation, as in ITK. It is 0 if either image is constant. */
#include "registration/metric.h"

VXG_BODY_F32(sum_products, (vxg_sums sums), {
    const bool counts = !COMPONENTS(2) || IN(2) != 0;
    const real fixed = IN(0), moving = IN(1);
    const double f = counts ? fixed : 0, m = counts ? moving : 0;
    SUM(sums, counts);
    SUM(sums + 1, f);
    SUM(sums + 2, m);
    SUM(sums + 3, f * f);
    SUM(sums + 4, m * m);
    SUM(sums + 5, f * m);
});

/* The derivative is linear in the two samples. */
VXG_FINISH(correlate,
           (const double *sums, double *value, double *correlation, double *by_fixed,
            double *by_moving, double *offset),
           {
               const double count = sums[0], f = sums[1] / count, m = sums[2] / count;
               const double ff = sums[3] / count - f * f, mm = sums[4] / count - m * m;
               const double fm = sums[5] / count - f * m;
               if (ff <= 1e-12 * f * f || mm <= 1e-12 * m * m)
                   return;
               *correlation = fm / sqrt(ff * mm);
               *value = -*correlation * *correlation;
               *by_fixed = -2 * fm / (ff * mm);
               *by_moving = -*by_fixed * fm / mm;
               *offset = -*by_fixed * f - *by_moving * m;
           });

VXG_BODY_F32(differentiate_correlation, (double by_fixed, double by_moving, double offset), {
    const double slope = by_fixed * IN(0) + by_moving * IN(1) + offset;
    OUT(0, !COMPONENTS(2) || IN(2) != 0 ? slope : 0);
});

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *sums = vxg_job_add_body(job, VXG_TRAVERSAL(&sum_products, &correlate, .sums = 6),
                                        METRIC_INPUTS(job));
    vxg_filter *slopes = vxg_job_add_body(
        job, VXG_TRAVERSAL(&differentiate_correlation, .output_type = VXG_F32), METRIC_INPUTS(job));
    vxg_set_measured(slopes, "by_fixed", sums, "by_fixed");
    vxg_set_measured(slopes, "by_moving", sums, "by_moving");
    vxg_set_measured(slopes, "offset", sums, "offset");
    return vxg_graft(job, 0, slopes, 0);
}

const vxg_filter_type correlation_metric_filter = {
    METRIC(correlation),
    .help = "Measures minus the squared correlation where in2 is not 0, and gives its derivative.",
    .measurements = (const char *const[]){"value", "correlation", NULL},
    .generate_pipeline = generate_pipeline,
};
