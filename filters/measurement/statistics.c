/* Statistics over all samples, summed in f64. The extremes skip NaNs; the rest become NaN. */
#include "family.h"

#include <voxgraft/body.h>

VXG_BODY(sum_up, (vxg_minimum lowest, vxg_maximum highest, vxg_sum total, vxg_moments all), {
    MINIMUM(lowest, IN(0));
    MAXIMUM(highest, IN(0));
    SUM(total, IN(0));
    MOMENTS(all, IN(0));
});

VXG_FINISH(report,
           (double lowest, double highest, double total, const double *all, double *minimum,
            double *maximum, double *mean, double *sigma, double *variance, double *sum),
           {
               *minimum = lowest <= highest ? lowest : NAN;
               *maximum = lowest <= highest ? highest : NAN;
               /* Round-off in the sum must not move the mean of a constant image. */
               *mean = lowest == highest && !isnan(total) ? lowest : total / all[0];
               *variance = all[2] / (all[0] - 1);
               *sigma = sqrt(*variance);
               *sum = total;
           });

const vxg_filter_type statistics_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "statistics",
    .help = "Measures the extremes, mean, sample variance and sum of all values.",
    .inputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .measurements =
        (const char *const[]){"minimum", "maximum", "mean", "sigma", "variance", "sum", NULL},
    .traversal = VXG_TRAVERSAL(&sum_up, &report, .components = VXG_EACH_COMPONENT),
    .tolerance = 1e-12,
};
