/* The range and the mean of the finite values, as an image of three samples. */
#include "measurement/bins.h"

#include <voxgraft/body.h>

VXG_BODY(sum_finite, (vxg_minimum least, vxg_maximum most, vxg_sum total, vxg_sum count), {
    /* An infinity becomes NaN, which the extremes skip. */
    const real value = IN(0) + IN(0) * 0;
    MINIMUM(least, value);
    MAXIMUM(most, value);
    SUM(total, value == value ? value : 0);
    SUM(count, value == value);
});

VXG_BODY(list_range, (double least, double most, double total, double count), {
    const double mean = fmin(fmax(total / count, least), most);
    OUT(0, count == 0 ? NAN : INDEX(0) == 0 ? least : INDEX(0) == 1 ? most : mean);
});

static vxg_status describe_range(vxg_job *job)
{
    return describe_list(job, VXG_F64, 3);
}

static const vxg_filter_type finite_range = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "finite_range",
    .help = "Lists the lowest, the highest and the mean value.",
    .outputs = 1,
    .parameters =
        PARAMETERS({"least", VXG_REAL, .initial = "0"}, {"most", VXG_REAL, .initial = "0"},
                   {"total", VXG_REAL, .initial = "0"}, {"count", VXG_REAL, .initial = "0"}),
    .generate_output_information = describe_range,
    .traversal = VXG_TRAVERSAL(&list_range),
};

vxg_filter *add_finite_totals(vxg_job *job, vxg_filter *values)
{
    return vxg_job_add_body(job, VXG_TRAVERSAL(&sum_finite, .components = VXG_EACH_COMPONENT),
                            values);
}

vxg_filter *list_finite_range(vxg_job *job, vxg_filter *totals)
{
    vxg_filter *range = vxg_add_type(vxg_job_pipeline(job), &finite_range, NULL);
    for (const vxg_parameter *total = finite_range.parameters; total->name; total++)
        vxg_set_measured(range, total->name, totals, total->name);
    return range;
}

vxg_filter *add_finite_range(vxg_job *job, vxg_filter *values)
{
    return list_finite_range(job, add_finite_totals(job, values));
}
