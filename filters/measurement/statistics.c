/* Statistics over all samples, summed in f64. The extremes skip NaNs; the rest become NaN. */
#include "family.h"

#include <voxgraft/body.h>

VXG_BODY(sum_up, (vxg_minimum lowest, vxg_maximum highest, vxg_sum total, vxg_moments all), {
    MINIMUM(lowest, IN(0));
    MAXIMUM(highest, IN(0));
    SUM(total, IN(0));
    MOMENTS(all, IN(0));
});

/* The sums of an f64 image may overflow where its mean or sigma would not. So huge values are also
 * summed in a larger unit, in which all others are as good as 0. */
VXG_BODY(sum_up_doubles,
         (vxg_minimum lowest, vxg_maximum highest, vxg_sum total, vxg_moments all,
          vxg_moments huge),
         {
             MINIMUM(lowest, IN(0));
             MAXIMUM(highest, IN(0));
             SUM(total, IN(0));
             MOMENTS(all, IN(0));
             if (!(fabs(IN(0)) < 0x1p400))
                 MOMENTS(huge, IN(0) * 0x1p-600);
         });

VXG_FINISH(report,
           (double lowest, double highest, double total, const double *all, const double *huge,
            double *minimum, double *maximum, double *mean, double *sigma, double *variance,
            double *sum),
           {
               const double count = all[0], share = huge[0] / count;
               const bool has_huge = share > 0 && isfinite(huge[2]),
                          overflows = has_huge && !isfinite(all[2]);
               const double unit = overflows ? 0x1p600 : 1;
               const double squares =
                   overflows ? huge[2] + huge[1] * huge[1] * huge[0] * (1 - share) : all[2];
               *minimum = lowest <= highest ? lowest : NAN;
               *maximum = lowest <= highest ? highest : NAN;
               *sum = has_huge && !isfinite(total) ? huge[1] * huge[0] * 0x1p600 : total;
               /* Round-off in the sum must not move the mean of a constant image. */
               *mean = lowest == highest && !isnan(total) ? lowest
                       : has_huge && isinf(*sum)          ? huge[1] * share * 0x1p600
                                                          : *sum / count;
               *variance = squares / (count - 1) * unit * unit;
               *sigma = sqrt(squares / (count - 1)) * unit;
           });

static vxg_status choose_body(vxg_job *job)
{
    if (vxg_job_input_info(job, 0)->type == VXG_F64)
        vxg_job_traversal(job)->body = &sum_up_doubles;
    return vxg_job_set_argument(job, "huge", 0, NULL);
}

const vxg_filter_type statistics_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "statistics",
    .help = "Measures the extremes, mean, sample variance and sum of all values.",
    .inputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .measurements =
        (const char *const[]){"minimum", "maximum", "mean", "sigma", "variance", "sum", NULL},
    .generate_output_information = choose_body,
    .traversal = VXG_TRAVERSAL(&sum_up, &report, .components = VXG_EACH_COMPONENT),
    .tolerance = 1e-12,
};
