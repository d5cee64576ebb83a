/* How far in0 is from the reference in1, over all samples. Sums are in f64. A NaN in either image
 * makes every measurement NaN. */
#include "pixel_values.h"

#include <voxgraft/body.h>

VXG_BODY(subtract,
         (vxg_sum squares, vxg_sum sum, vxg_maximum largest, vxg_minimum lowest,
          vxg_maximum highest),
         {
             const double distance = fabs((double)IN(0) - IN(1));
             SUM(squares, distance * distance);
             SUM(sum, distance);
             MAXIMUM(largest, distance);
             MINIMUM(lowest, IN(1));
             MAXIMUM(highest, IN(1));
         });

/* Integers of 64 bits are subtracted before they are rounded to f64. */
VXG_BODY(subtract_integers,
         (bool is_signed, vxg_sum squares, vxg_sum sum, vxg_maximum largest, vxg_minimum lowest,
          vxg_maximum highest),
         {
             const uint64_t a = IN_INTEGER(0), b = IN_INTEGER(1), sign = (uint64_t)is_signed << 63;
             const double distance = (double)((a ^ sign) > (b ^ sign) ? a - b : b - a);
             SUM(squares, distance * distance);
             SUM(sum, distance);
             MAXIMUM(largest, distance);
             (void)lowest, (void)highest; /* the type gives the range */
         });

VXG_FINISH(report,
           (double squares, double sum, double largest, double lowest, double highest, double count,
            double peak, double type_range, double *rmse, double *mean_absolute,
            double *maximum_absolute, double *psnr),
           {
               const double range = peak > 0         ? peak
                                    : type_range > 0 ? type_range
                                                     : highest - lowest;
               *rmse = sqrt(squares / count);
               *mean_absolute = sum / count;
               *maximum_absolute = isnan(sum) ? sum : largest;
               *psnr = *rmse == 0 ? INFINITY : 20 * log10(range / *rmse);
           });

static vxg_status generate_output_information(vxg_job *job)
{
    vxg_type a = vxg_job_input_info(job, 0)->type, b = vxg_job_input_info(job, 1)->type;
    bool is_signed = vxg_type_lowest(a) < 0 || vxg_type_lowest(b) < 0;
    bool fit_one_type = vxg_type_is_integer(a) && vxg_type_is_integer(b) &&
                        !(is_signed && (a == VXG_U64 || b == VXG_U64));
    if (fit_one_type && (is_wide_integer(a) || is_wide_integer(b)))
        vxg_job_traversal(job)->body = &subtract_integers;
    vxg_job_set_value(job, "is_signed", is_signed);
    vxg_job_set_value(job, "type_range",
                      vxg_type_is_integer(b) ? vxg_type_highest(b) - vxg_type_lowest(b) : 0);
    return vxg_job_set_value(job, "count", (double)vxg_info_samples(vxg_job_input_info(job, 0)));
}

const vxg_filter_type compare_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "compare",
    .help = "Measures how far in0 is from the reference in1.",
    .inputs = 2,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES,
    .parameters = PARAMETERS({"peak", VXG_REAL, VXG_OPTIONAL, .range = "(0, inf)",
                              .help = "The signal's range, for psnr. By default the range of in1's "
                                      "integer type, or of its values if they are floats."}),
    .measurements =
        (const char *const[]){"rmse", "mean_absolute", "maximum_absolute", "psnr", NULL},
    .generate_output_information = generate_output_information,
    .traversal = VXG_TRAVERSAL(&subtract, &report, .components = VXG_EACH_COMPONENT),
    .tolerance = 1e-12, /* the sums are added in another order */
};
