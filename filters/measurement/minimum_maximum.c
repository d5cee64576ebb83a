/* The extremes of all samples. They skip NaN, and are NaN if nothing else is there. */
#include "family.h"

#include <voxgraft/body.h>

VXG_BODY(find_extremes, (vxg_minimum lowest, vxg_maximum highest), {
    MINIMUM(lowest, IN(0));
    MAXIMUM(highest, IN(0));
});

VXG_FINISH(report, (double lowest, double highest, double *minimum, double *maximum), {
    *minimum = lowest <= highest ? lowest : NAN;
    *maximum = lowest <= highest ? highest : NAN;
});

const vxg_filter_type minimum_maximum_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "minimum_maximum",
    .help = "Measures the lowest and the highest value.",
    .inputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .measurements = (const char *const[]){"minimum", "maximum", NULL},
    .traversal = VXG_TRAVERSAL(&find_extremes, &report, .components = VXG_EACH_COMPONENT),
};
