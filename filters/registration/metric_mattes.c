/* Minus the mutual information of Mattes and others (2003). In the joint histogram, a fixed value
 * falls into one row, and a moving one is spread over four columns by a cubic B-spline. Two bins at
 * each end are left for that. */
#include "registration/metric.h"

VXG_SHARED_SOURCE(
    binning,
    VXG_INLINE double bins_per_level(double lowest, double highest, int bins) {
        return highest > lowest ? (bins - 4) / (highest - lowest) : 0;
    }

    VXG_INLINE double position_of(double value, double lowest, double highest, int bins) {
        const double width = (highest - lowest) / (bins - 4);
        return fmin(fmax(value / width - (lowest / width - 2), 2.0), bins - 2.0);
    }

    VXG_INLINE int bin_at(double position, int bins) {
        return (int)position < bins - 3 ? (int)position : bins - 3;
    });

VXG_BODY_F32(fill_histogram,
             (int bins, double fixed_minimum, double fixed_maximum, double moving_minimum,
              double moving_maximum),
             {
                 if (COMPONENTS(2) && IN(2) == 0)
                     return;
                 REQUIRE(IN(0) * 0 == IN(1) * 0, "an input holds a NaN or an infinity");
                 const int row =
                     bin_at(position_of(IN(0), fixed_minimum, fixed_maximum, bins), bins);
                 const double position = position_of(IN(1), moving_minimum, moving_maximum, bins);
                 const int column = bin_at(position, bins), bin = row * bins + column;
                 const double t = position - column, s = 1 - t;
                 ADD_TO_BIN(bin - 1, s * s * s * (1.0 / 6));
                 ADD_TO_BIN(bin, 2.0 / 3 - t * t * (1 - t / 2));
                 ADD_TO_BIN(bin + 1, 2.0 / 3 - s * s * (1 - s / 2));
                 ADD_TO_BIN(bin + 2, t * t * t * (1.0 / 6));
             });

/* Goes over the bins. The logarithms lack that of the count, which the derivative does not need. */
VXG_BODY(take_logarithms, (int bins, vxg_sum count, vxg_sum information), {
    const int column = (int)INDEX(0) % bins, first = (int)INDEX(0) - column;
    const real joint = IN(0);
    real in_row = 0, in_column = 0;
    for (int i = 0; i < bins; i++) {
        in_row += ENTRY(0, first + i);
        in_column += ENTRY(0, i * bins + column);
    }
    /* A bin that has just emptied has no slope either, so any finite number will do. */
    const real logarithm = joint > 0 ? log(joint / (in_row * in_column)) : 0;
    OUT(0, logarithm);
    SUM(count, joint);
    SUM(information, joint * logarithm);
});

VXG_FINISH(negate_information, (double count, double information, double *value),
           { *value = -(information / count + log(count)); });

VXG_BODY_F32(differentiate_information,
             (int bins, double fixed_minimum, double fixed_maximum, double moving_minimum,
              double moving_maximum),
             {
                 const real moving = IN(1);
                 const int row =
                     bin_at(position_of(IN(0), fixed_minimum, fixed_maximum, bins), bins);
                 const double position = position_of(moving, moving_minimum, moving_maximum, bins);
                 const int column = bin_at(position, bins), bin = row * bins + column;
                 const real t = (real)(position - column), s = 1 - t;
                 const real before = ENTRY(3, bin - 1), low = ENTRY(3, bin),
                            high = ENTRY(3, bin + 1);
                 const real slope = s * s * (low - before) / 2 +
                                    (1 + 2 * s * t) * (high - low) / 2 +
                                    t * t * (ENTRY(3, bin + 2) - high) / 2;
                 const bool counts = !COMPONENTS(2) || IN(2) != 0;
                 const bool moves = (moving >= moving_minimum) & (moving <= moving_maximum);
                 const double scale = bins_per_level(moving_minimum, moving_maximum, bins);
                 OUT(0, counts & moves ? -slope * scale : 0);
             });

static vxg_status generate_pipeline(vxg_job *job)
{
    static const char *const ends[] = {"fixed_minimum", "fixed_maximum", "moving_minimum",
                                       "moving_maximum"};
    const int64_t bins = vxg_job_integer(job, "number_of_histogram_bins");
    vxg_filter *histogram =
        vxg_job_add_body(job,
                         VXG_TRAVERSAL(&fill_histogram, .source = binning, .bins = bins * bins,
                                       .output_type = VXG_F64),
                         METRIC_INPUTS(job));
    vxg_filter *logarithms = vxg_job_add_body(
        job, VXG_TRAVERSAL(&take_logarithms, &negate_information, .output_type = VXG_F32),
        histogram);
    vxg_filter *slopes = vxg_job_add_body(
        job, VXG_TRAVERSAL(&differentiate_information, .source = binning, .output_type = VXG_F32),
        METRIC_INPUTS(job), logarithms);
    vxg_set_integer(histogram, "bins", bins);
    vxg_set_integer(logarithms, "bins", bins);
    vxg_set_integer(slopes, "bins", bins);
    vxg_filter *ranges[2] = {0};
    for (int i = 0; i < 4; i++) {
        if (vxg_job_count(job, ends[i]))
            continue;
        if (!ranges[i / 2])
            ranges[i / 2] =
                vxg_add(vxg_job_pipeline(job), "minimum_maximum", vxg_job_source(job, i / 2));
        vxg_set_measured(histogram, ends[i], ranges[i / 2], i % 2 ? "maximum" : "minimum");
        vxg_set_measured(slopes, ends[i], ranges[i / 2], i % 2 ? "maximum" : "minimum");
    }
    return vxg_graft(job, 0, slopes, 0);
}

#define END_OF_RANGE(name, text)                                                                   \
    {                                                                                              \
        name, VXG_REAL, VXG_OPTIONAL, .range = "(-inf, inf)", .help = (text)                       \
    }

const vxg_filter_type mattes_mutual_information_metric_filter = {
    METRIC(mattes_mutual_information),
    .help = "Measures minus the mutual information where in2 is not 0, and gives its derivative.",
    .parameters = PARAMETERS(
        {"number_of_histogram_bins", VXG_INTEGER, 0, "50", "[5, 1024]", .help = "For each image."},
        END_OF_RANGE("fixed_minimum", "Where the bins of in0 start; by default at its minimum."),
        END_OF_RANGE("fixed_maximum", "Where they end. A value beyond counts as lying there."),
        END_OF_RANGE("moving_minimum", "Likewise for in1."),
        END_OF_RANGE("moving_maximum", "Likewise.")),
    .measurements = (const char *const[]){"value", NULL},
    .generate_pipeline = generate_pipeline,
};
