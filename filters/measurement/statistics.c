/* Statistics over all samples, summed in f64. The extremes skip NaNs; the rest become NaN. */
#include "measurement/bins.h"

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

VXG_BODY(sum_up_inside, (vxg_minimum lowest, vxg_maximum highest, vxg_sum total, vxg_moments all), {
    const real value = IN(0);
    if (IN(1) == 0)
        return;
    MINIMUM(lowest, value);
    MAXIMUM(highest, value);
    SUM(total, value);
    MOMENTS(all, value);
});

/* For vectors and f64, but not in vector code. */
VXG_BODY(sum_up_any_inside,
         (vxg_minimum lowest, vxg_maximum highest, vxg_sum total, vxg_moments all,
          vxg_moments huge),
         {
             if (IN(1) == 0)
                 return;
             for (int component = 0; component < COMPONENTS(0); component++) {
                 const real value = IN(0, 0, component);
                 MINIMUM(lowest, value);
                 MAXIMUM(highest, value);
                 SUM(total, value);
                 MOMENTS(all, value);
                 if (sizeof value == sizeof(double) && !(fabs(value) < 0x1p400))
                     MOMENTS(huge, value * 0x1p-600);
             }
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
               *variance = count > 1 ? squares / (count - 1) * unit * unit : NAN;
               *sigma = count > 1 ? sqrt(squares / (count - 1)) * unit : NAN;
           });

/* Plain sums of bytes are exact, and so is moving them to the integer nearest to the mean. */
VXG_BODY(sum_up_bytes, (vxg_minimum lowest, vxg_maximum highest, vxg_sum total, vxg_sum squares), {
    MINIMUM(lowest, IN(0));
    MAXIMUM(highest, IN(0));
    SUM(total, IN(0));
    SUM(squares, IN(0) * IN(0));
});

VXG_FINISH(report_bytes,
           (double lowest, double highest, double total, double squares, double count,
            double *minimum, double *maximum, double *mean, double *sigma, double *variance,
            double *sum),
           {
               const double pivot = rint(total / count), rest = total - count * pivot;
               *minimum = lowest, *maximum = highest, *sum = total, *mean = total / count;
               *variance = (squares - pivot * (total + rest) - rest * rest / count) / (count - 1);
               *sigma = sqrt(*variance);
           });

static vxg_status choose_body(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    vxg_traversal *walk = vxg_job_traversal(job);
    if (check_scalar_mask(job) != VXG_OK)
        return VXG_ERROR_MISMATCH;
    if (vxg_job_inputs(job) > 1) {
        bool is_plain = info->components == 1 && info->type != VXG_F64;
        walk->body = is_plain ? &sum_up_inside : &sum_up_any_inside, walk->components = 1;
    } else if (info->type == VXG_F64)
        walk->body = &sum_up_doubles;
    else if (vxg_type_size(info->type) == 1)
        walk->body = &sum_up_bytes, walk->finish = &report_bytes;
    vxg_job_set_value(job, "count", (double)vxg_info_samples(info));
    return vxg_job_set_argument(job, "huge", 0, NULL);
}

const vxg_filter_type statistics_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "statistics",
    .help = "Measures the extremes, mean, sample variance and sum of all values, or of those where "
            "the mask in1 is not 0.",
    .inputs = 1,
    .optional_inputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_MIXED_TYPES,
    .measurements =
        (const char *const[]){"minimum", "maximum", "mean", "sigma", "variance", "sum", NULL},
    .generate_output_information = choose_body,
    .traversal = VXG_TRAVERSAL(&sum_up, &report, .components = VXG_EACH_COMPONENT),
    .tolerance = 1e-12,
};
