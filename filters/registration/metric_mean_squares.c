/* The mean of the squared differences. */
#include "registration/metric.h"

VXG_BODY_F32(square_differences, (vxg_sum squares, vxg_sum count), {
    const bool counts = !COMPONENTS(2) || IN(2) != 0;
    const real change = IN(1) - IN(0), difference = counts ? change : 0;
    OUT(0, 2 * difference);
    SUM(squares, (double)difference * difference);
    SUM(count, counts);
});

VXG_FINISH(take_mean, (double squares, double count, double *value), { *value = squares / count; });

const vxg_filter_type mean_squares_metric_filter = {
    METRIC(mean_squares),
    .help = "Measures the mean squared difference where in2 is not 0, and gives its derivative.",
    .measurements = (const char *const[]){"value", NULL},
    .traversal = VXG_TRAVERSAL(&square_differences, &take_mean),
};
