/* Minus the mean of the squared correlations in a window around each sample (Avants and others,
 * 2008). The derivative is exact: a sample takes part in the windows of all its neighbours. */
#include "registration/metric.h"

VXG_BODY(multiply_samples, (), {
    const bool counts = !COMPONENTS(2) || IN(2) != 0;
    const real fixed = IN(0), moving = IN(1), f = counts ? fixed : 0, m = counts ? moving : 0;
    OUT(0, 0, counts);
    OUT(0, 1, f);
    OUT(0, 2, m);
    OUT(0, 3, f * f);
    OUT(0, 4, m * m);
    OUT(0, 5, f * m);
});

/* A window's share of the derivative is linear in a sample's two values. This writes the factors.
 * As in ITK, a flat window counts as a perfect match. Without the noise in the covariance, a
 * steeper moving image would beat an equal one. */
VXG_BODY(correlate_windows, (real noise_variance, vxg_sum squares, vxg_sum count), {
    const bool counts = !COMPONENTS(1) || IN(1) != 0;
    const real each = 1 / IN(0), f = IN(0, 0, 1) * each, m = IN(0, 0, 2) * each;
    const real ff = IN(0, 0, 3) * each - f * f + noise_variance;
    const real mm = IN(0, 0, 4) * each - m * m + noise_variance;
    const real covariance = IN(0, 0, 5) * each - f * m;
    const real fm = covariance + copysign(noise_variance, covariance);
    const bool is_flat = (ff <= (real)1e-12 * f * f) | (mm <= (real)1e-12 * m * m);
    const real ratio = fm / (ff * mm), by_fixed = -2 * ratio * each;
    const real by_moving = -by_fixed * fm / mm;
    OUT(0, 0, counts & !is_flat ? by_fixed : 0);
    OUT(0, 1, counts & !is_flat ? by_moving : 0);
    OUT(0, 2, counts & !is_flat ? -by_fixed * f - by_moving * m : 0);
    SUM(squares, !counts ? 0 : is_flat ? 1 : ratio * fm);
    SUM(count, counts);
});

VXG_FINISH(negate_mean, (double squares, double count, double *value),
           { *value = -squares / count; });

VXG_BODY(differentiate_windows, (), {
    const real slope = IN(3, 0, 0) * IN(0) + IN(3, 0, 1) * IN(1) + IN(3, 0, 2);
    OUT(0, !COMPONENTS(2) || IN(2) != 0 ? slope : 0);
});

/* With zeros beyond the edges. The window's size cancels out of the result. */
static vxg_filter *add_window_means(vxg_job *job, vxg_filter *values)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *padded = vxg_add(inner, "constant_pad", values);
    vxg_filter *means = vxg_add(inner, "mean", padded), *cropped = vxg_add(inner, "crop", means);
    vxg_set_integer(padded, "pad_lower_bound", 1);
    vxg_set_integer(padded, "pad_upper_bound", 1);
    vxg_job_forward(job, "radius", means, "radius");
    vxg_set_integer(cropped, "lower_boundary_crop_size", 1);
    vxg_set_integer(cropped, "upper_boundary_crop_size", 1);
    return cropped;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *products = vxg_job_add_body(
        job, VXG_TRAVERSAL(&multiply_samples, .components = 6, .output_type = VXG_F64),
        METRIC_INPUTS(job));
    vxg_filter *factors =
        vxg_job_add_body(job, VXG_TRAVERSAL(&correlate_windows, &negate_mean, .components = 3),
                         add_window_means(job, products), source_or_null(job, 2));
    vxg_filter *slopes =
        vxg_job_add_body(job, VXG_TRAVERSAL(&differentiate_windows, .output_type = VXG_F32),
                         METRIC_INPUTS(job), add_window_means(job, factors));
    return vxg_graft(job, 0, slopes, 0);
}

const vxg_filter_type local_correlation_metric_filter = {
    METRIC(local_correlation),
    .help = "Measures minus the mean squared correlation in windows, and gives its derivative.",
    .parameters = PARAMETERS(
        {"radius", VXG_INTEGER, VXG_PER_AXIS, "2", "[0, 1000]", .help = "Of a window, in samples."},
        {"noise_variance", VXG_REAL, 0, "0", "[0, inf)",
         .help = "Added to the variances and covariance, so that faint windows pull less."}),
    .measurements = (const char *const[]){"value", NULL},
    .generate_pipeline = generate_pipeline,
};
