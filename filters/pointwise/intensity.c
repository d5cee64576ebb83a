/* Filters that map intensities onto another range. As in ITK, the ends of that range are held in
 * the pixel type, and an integer result is truncated.
 *
 * Lines are computed in f64 and in ITK's order of operations: in f32, the two terms would cancel
 * for a narrow range far from 0, and in another order an integer could be one level off. */
#include "pointwise/constants.h"
#include "pointwise/interval.h"

#include <inttypes.h>
#include <math.h>

#define FINITE "(-inf, inf)"

#define OUTPUT_MINIMUM                                                                             \
    {                                                                                              \
        "output_minimum", VXG_REAL, 0, "0", FINITE,                                                \
            .help = "The low end of the output. ITK's C++ default is the type's lowest."           \
    }
#define OUTPUT_MAXIMUM                                                                             \
    {                                                                                              \
        "output_maximum", VXG_REAL, 0, "255", FINITE,                                              \
            .help = "The high end of the output. ITK's C++ default is the type's highest."         \
    }

/* The default of 255 adapts to i8. Any other end that saturated would change the slope unseen. */
static vxg_status check_output_ends(vxg_job *job)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    if (check_fill_value(job, "output_minimum", type) != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    if (vxg_job_is_pending(job, "output_maximum") || vxg_job_real(job, "output_maximum") == 255)
        return VXG_OK;
    return check_fill_value(job, "output_maximum", type);
}

/* Gives `line`, which takes `low` to `bottom` and `high` to `top` but for round-off. */
#define LINE                                                                                       \
    "bottom = output(output_minimum); top = output(output_maximum);"                               \
    "slope = high > low ? (f64(top) - f64(bottom)) / (f64(high) - f64(low)) : 0;"                  \
    "line = f64(a) * slope + (f64(bottom) - f64(low) * slope);"

static vxg_status choose_inversion(vxg_job *job)
{
    if (check_wrapped(job, "maximum") != VXG_OK)
        return VXG_ERROR_ARGUMENT;
    return vxg_job_set_expression(job, has_integers(job) ? WRAPPED("maximum") " - a"
                                                         : "pixel(maximum) - a");
}

const vxg_filter_type invert_intensity_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "invert_intensity",
    .help = "Subtracts each value from a maximum. Integers wrap.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC,
    .parameters = PARAMETERS({"maximum", VXG_REAL, 0, "255", FINITE,
                              .help = "What 0 becomes. ITK's C++ default is the type's highest."}),
    .generate_output_information = choose_inversion,
};

const vxg_filter_type sigmoid_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "sigmoid",
    .help = "Maps values onto a range by the curve 1 / (1 + exp((beta - value) / alpha)).",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS(
        {"alpha", VXG_REAL, 0, "1", FINITE, .help = "The width of the rise; negative for a fall."},
        {"beta", VXG_REAL, 0, "0", FINITE, .help = "The value at the middle of the rise."},
        OUTPUT_MINIMUM, OUTPUT_MAXIMUM),
    .generate_output_information = check_output_ends,
    .expression = "bottom = f64(output(output_minimum)); top = f64(output(output_maximum));"
                  "(top - bottom) * (1 / (1 + exp((beta - a) / alpha))) + bottom",
    .example = "alpha=10 beta=50 output_maximum=100",
    .tolerance = 1e-6,
};

static vxg_status check_window(vxg_job *job)
{
    vxg_status status = check_interval(job, "window_minimum", "window_maximum");
    return status == VXG_OK ? check_output_ends(job) : status;
}

const vxg_filter_type intensity_windowing_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "intensity_windowing",
    .help = "Maps a window of values linearly onto a range, and other values onto its ends.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS(
        {"window_minimum", VXG_REAL, 0, "0", FINITE,
         .help = "What becomes output_minimum. ITK's C++ default is the type's lowest."},
        {"window_maximum", VXG_REAL, 0, "255", FINITE,
         .help = "What becomes output_maximum. ITK's C++ default is the type's highest."},
        OUTPUT_MINIMUM, OUTPUT_MAXIMUM),
    .generate_output_information = check_window,
    /* The window keeps its ends, even beyond an integer type's range. */
    .expression = "has_fractions = pixel(0.5) != 0;"
                  "low = has_fractions ? pixel(window_minimum) : window_minimum;"
                  "high = has_fractions ? pixel(window_maximum) : window_maximum;" LINE
                  "real(a) <= low ? bottom : real(a) >= high ? top : output(line)",
    .example = "window_minimum=20 window_maximum=70 output_maximum=100",
};

/* ---- Mappings that depend on the whole image ---- */

typedef vxg_filter *scalar_mapping(vxg_job *job, vxg_filter *input);

/* As in SimpleITK, each component of a vector image is measured and mapped by itself. */
static vxg_status map_components(vxg_job *job, scalar_mapping *map)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0);
    int64_t components = vxg_job_input_info(job, 0)->components;
    if (components == 1)
        return vxg_graft(job, 0, map(job, source), 0);
    if (components > VXG_MAX_INPUTS)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %" PRId64 " components, and may have %d",
                        components, VXG_MAX_INPUTS);
    vxg_filter *composed = vxg_add(inner, "compose", NULL);
    vxg_set_integer(composed, "kind", vxg_job_input_info(job, 0)->kind);
    for (int index = 0; index < components; index++) {
        vxg_filter *component = vxg_add(inner, "vector_index_selection_cast", source);
        vxg_set_integer(component, "index", index);
        vxg_connect(composed, index, map(job, component), 0);
    }
    return vxg_graft(job, 0, composed, 0);
}

static const vxg_filter_type rescale_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "rescale_intensity",
    .help = "Maps a known range of values onto another.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"low", VXG_REAL, .initial = "0"}, {"high", VXG_REAL, .initial = "0"},
                             OUTPUT_MINIMUM, OUTPUT_MAXIMUM),
    .expression = LINE "clamp(output(line), bottom, top)",
};

static vxg_filter *rescale(vxg_job *job, vxg_filter *input)
{
    vxg_filter *range = vxg_add(vxg_job_pipeline(job), "minimum_maximum", input);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &rescale_step, input);
    vxg_set_measured(step, "low", range, "minimum");
    vxg_set_measured(step, "high", range, "maximum");
    vxg_job_forward(job, "output_minimum", step, "output_minimum");
    vxg_job_forward(job, "output_maximum", step, "output_maximum");
    return step;
}

static vxg_status check_output_range(vxg_job *job)
{
    vxg_status status = check_interval(job, "output_minimum", "output_maximum");
    return status == VXG_OK ? check_output_ends(job) : status;
}

static vxg_status rescale_components(vxg_job *job)
{
    return map_components(job, rescale);
}

const vxg_filter_type rescale_intensity_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "rescale_intensity",
    .help = "Maps the image's own range of values linearly onto another.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .parameters = PARAMETERS(OUTPUT_MINIMUM, OUTPUT_MAXIMUM),
    .generate_output_information = check_output_range,
    .generate_pipeline = rescale_components,
};

static vxg_status check_sigma(vxg_job *job)
{
    /* These two are measured only in a mask, which may hold one voxel or none. */
    bool is_known = !vxg_job_is_pending(job, "lowest") && !vxg_job_is_pending(job, "highest");
    if (is_known && isnan(vxg_job_real(job, "lowest")))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the mask in1 is empty, or holds only NaN");
    bool is_single = vxg_info_samples(vxg_job_input_info(job, 0)) == 1 ||
                     (is_known && vxg_job_real(job, "lowest") == vxg_job_real(job, "highest"));
    if (is_single || (!vxg_job_is_pending(job, "sigma") && vxg_job_real(job, "sigma") == 0))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the values are all the same, so no scale gives them a variance of 1");
    return VXG_OK;
}

static const vxg_filter_type normalize_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "normalize",
    .help = "Takes away a known mean and standard deviation.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F64,
    .parameters =
        PARAMETERS({"mean", VXG_REAL, .initial = "0"}, {"sigma", VXG_REAL, .initial = "1"},
                   {"lowest", VXG_REAL, .initial = "0"}, {"highest", VXG_REAL, .initial = "1"}),
    .generate_output_information = check_sigma,
    .expression = "(a - mean) * (1 / sigma)",
};

static vxg_filter *normalize(vxg_job *job, vxg_filter *input)
{
    vxg_filter *statistics = vxg_add(vxg_job_pipeline(job), "statistics", input);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &normalize_step, input);
    if (vxg_job_inputs(job) > 1) {
        vxg_connect(statistics, 1, vxg_job_source(job, 1), 0);
        vxg_set_measured(step, "lowest", statistics, "minimum");
        vxg_set_measured(step, "highest", statistics, "maximum");
    }
    vxg_set_measured(step, "mean", statistics, "mean");
    vxg_set_measured(step, "sigma", statistics, "sigma");
    return step;
}

static vxg_status normalize_components(vxg_job *job)
{
    return map_components(job, normalize);
}

const vxg_filter_type normalize_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "normalize",
    .help = "Shifts and scales to a mean of 0 and a variance of 1, which with a mask in1 are those "
            "where it is not 0. A constant image is refused.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX | VXG_MIXED_TYPES,
    .output_type = VXG_F64,
    .generate_pipeline = normalize_components,
    .tolerance = 1e-12,
};

static vxg_status check_sum(vxg_job *job)
{
    if (!vxg_job_is_pending(job, "sum") && vxg_job_real(job, "sum") == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the values add up to 0, which no scale changes");
    return VXG_OK;
}

static const vxg_filter_type scale_sum_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "normalize_to_constant",
    .help = "Scales a known sum to a constant.",
    .inputs = 1,
    .outputs = 1,
    .output_type = VXG_F64,
    .parameters =
        PARAMETERS({"sum", VXG_REAL, .initial = "1"}, {"constant", VXG_REAL, .initial = "1"}),
    .generate_output_information = check_sum,
    .expression = "a * (constant / sum)",
};

static vxg_filter *scale_sum(vxg_job *job, vxg_filter *input)
{
    vxg_filter *statistics = vxg_add(vxg_job_pipeline(job), "statistics", input);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &scale_sum_step, input);
    vxg_set_measured(step, "sum", statistics, "sum");
    vxg_job_forward(job, "constant", step, "constant");
    return step;
}

static vxg_status scale_sums_of_components(vxg_job *job)
{
    return map_components(job, scale_sum);
}

const vxg_filter_type normalize_to_constant_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "normalize_to_constant",
    .help = "Scales the values so that they add up to a constant. A sum of 0 is refused.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_REFUSES_COMPLEX,
    .output_type = VXG_F64,
    .parameters = PARAMETERS({"constant", VXG_REAL, 0, "1", FINITE, .help = "The output's sum."}),
    .generate_pipeline = scale_sums_of_components,
    .tolerance = 1e-12,
};
