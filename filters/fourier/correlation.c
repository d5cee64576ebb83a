/* Pearson's correlation of two images at every shift, over the overlap of their masks (Padfield,
 * 2012). Its six sums over that overlap are products of spectra, in f64. */
#include "transform.h"

#include <voxgraft/body.h>

enum { FIXED, MOVING, FIRST_MASK };

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *moving = vxg_job_input_info(job, MOVING);
    vxg_info *out = vxg_job_output_info(job, 0);
    if (moving->dimension != out->dimension)
        return vxg_fail(VXG_ERROR_MISMATCH, "in1 has the dimension %d, but in0 has %d",
                        moving->dimension, out->dimension);
    for (int input = FIRST_MASK; input < vxg_job_inputs(job); input++) {
        const vxg_info *mask = vxg_job_input_info(job, input);
        const vxg_info *image = vxg_job_input_info(job, input - FIRST_MASK);
        for (int axis = 0; mask && axis < VXG_AXES; axis++)
            if (mask->size[axis] != image->size[axis] || mask->dimension != image->dimension)
                return vxg_fail(VXG_ERROR_MISMATCH, "the mask in%d must have the size of in%d",
                                input, input - FIRST_MASK);
    }
    for (int axis = 0; axis < out->dimension; axis++) {
        out->size[axis] += moving->size[axis] - 1;
        for (int row = 0; row < out->dimension; row++)
            out->origin[row] -= out->direction[row][axis] * out->spacing[axis] *
                                (double)(moving->size[axis] - 1) / 2;
    }
    return VXG_OK;
}

/* ---- Each image: its mask, its deviations from its mean, and their squares ---- */

VXG_BODY(measure_inside, (vxg_moments values), {
    if (!COMPONENTS(1) || IN(1) > 0)
        MOMENTS(values, IN(0));
});

/* A sum of squared deviations up to `round_off` belongs to a flat overlap. */
VXG_FINISH(find_round_off, (const double *values, double *mean, double *round_off), {
    *mean = values[0] > 0 ? values[1] : 0;
    *round_off = 2e-13 * (values[2] + 1e-16 * values[0] * *mean * *mean);
});

static vxg_status express_power(vxg_job *job)
{
    return vxg_job_set_expression(
        job, vxg_job_inputs(job) > 1
                 ? "d = b > 0 ? a - mean : 0; power == 0 ? b > 0 : power == 1 ? d : d * d"
                 : "d = a - mean; power == 0 ? 1 : power == 1 ? d : d * d");
}

static const vxg_filter_type deviations = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "deviations",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .output_type = VXG_F64,
    .parameters =
        PARAMETERS({"mean", VXG_REAL, .initial = "0"}, {"power", VXG_REAL, .initial = "0"}),
    .generate_output_information = express_power,
};

typedef struct operand {
    vxg_filter *measured, *spectra[3];
} operand;

/* The fixed image lies at the far end of the shifts, and the moving one at the start. */
static operand add_operand(vxg_job *job, int input, const int64_t size[3])
{
    const vxg_info *info = vxg_job_input_info(job, input);
    const bool has_mask =
        FIRST_MASK + input < vxg_job_inputs(job) && vxg_job_input_info(job, FIRST_MASK + input);
    vxg_filter *image = vxg_job_source(job, input);
    vxg_filter *mask = has_mask ? vxg_job_source(job, FIRST_MASK + input) : NULL;
    int64_t lower[3], upper[3];
    for (int axis = 0; axis < 3; axis++) {
        lower[axis] = input == FIXED ? vxg_job_input_info(job, MOVING)->size[axis] - 1 : 0;
        upper[axis] = size[axis] - info->size[axis] - lower[axis];
    }
    operand made = {.measured = vxg_job_add_body(
                        job, VXG_TRAVERSAL(&measure_inside, &find_round_off), image, mask)};
    for (int power = 0; power < 3; power++) {
        vxg_filter *terms = vxg_add_type(vxg_job_pipeline(job), &deviations, image);
        if (has_mask)
            vxg_connect(terms, 1, mask, 0);
        vxg_set_measured(terms, "mean", made.measured, "mean");
        vxg_set_integer(terms, "power", power);
        vxg_filter *padded = vxg_add(vxg_job_pipeline(job), "constant_pad", terms);
        vxg_set_integers(padded, "pad_lower_bound", info->dimension, lower);
        vxg_set_integers(padded, "pad_upper_bound", info->dimension, upper);
        made.spectra[power] = add_half_spectrum(job, padded);
    }
    return made;
}

/* ---- Both ---- */

static const vxg_filter_type cross_spectrum = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "cross_spectrum",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS({"scale", VXG_REAL, .initial = "1"}),
    .expression = "[a[0] * b[0] + a[1] * b[1], a[1] * b[0] - a[0] * b[1]] * scale",
};

/* The powers of the fixed and the moving image in each sum, from a to f. */
static const int powers[6][2] = {{0, 0}, {1, 0}, {0, 1}, {2, 0}, {0, 2}, {1, 1}};

static const vxg_filter_type coefficient = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "correlation_coefficient",
    .inputs = 6,
    .outputs = 1,
    .parameters = PARAMETERS(
        {"most", VXG_REAL, .initial = "0"}, {"number", VXG_REAL, .initial = "0"},
        {"fraction", VXG_REAL, .initial = "0"}, {"fixed_round_off", VXG_REAL, .initial = "0"},
        {"moving_round_off", VXG_REAL, .initial = "0"}),
    .expression =
        "n = rint(a); needed = max(floor(fraction * rint(most)), min(number, rint(most)));"
        "share = 1 / n; fixed = d - b * b * share; moving = e - c * c * share;"
        "n < 2 || n < needed || fixed <= fixed_round_off || moving <= moving_round_off ? 0"
        ": clamp((f - b * c * share) / (sqrt(fixed) * sqrt(moving)), -1, 1)",
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    const vxg_info *out = vxg_job_output_info(job, 0);
    int64_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = vxg_fft_size(out->size[axis]);
    const operand fixed = add_operand(job, FIXED, size), moving = add_operand(job, MOVING, size);
    vxg_filter *sums[6];
    for (int i = 0; i < 6; i++) {
        vxg_filter *product = vxg_add_type(inner, &cross_spectrum, fixed.spectra[powers[i][FIXED]]);
        vxg_connect(product, 1, moving.spectra[powers[i][MOVING]], 0);
        vxg_set_real(product, "scale", 1 / ((double)size[0] * (double)size[1] * (double)size[2]));
        sums[i] = add_image_of_spectrum(job, product, size[0]);
    }
    vxg_filter *overlap = vxg_add(inner, "minimum_maximum", sums[0]);
    vxg_filter *result = vxg_add_type(inner, &coefficient, NULL);
    for (int i = 0; i < 6; i++)
        vxg_connect(result, i, sums[i], 0);
    vxg_set_measured(result, "most", overlap, "maximum");
    vxg_set_measured(result, "fixed_round_off", fixed.measured, "round_off");
    vxg_set_measured(result, "moving_round_off", moving.measured, "round_off");
    vxg_job_forward(job, "required_number_of_overlapping_pixels", result, "number");
    vxg_job_forward(job, "required_fraction_of_overlapping_pixels", result, "fraction");

    result = vxg_add(inner, "region_of_interest", result);
    vxg_set_integer(result, "index", 0);
    vxg_set_integers(result, "size", out->dimension, out->size);
    result = vxg_add(inner, "change_information", result);
    vxg_set_reals(result, "output_origin", out->dimension, out->origin);
    return vxg_graft(job, 0, result, 0);
}

static const vxg_parameter parameters[] = {
    {"required_number_of_overlapping_pixels", VXG_INTEGER, 0, "0", "[0, inf)",
     .help = "Gives 0 where fewer voxels overlap, unless no shift has more."},
    {"required_fraction_of_overlapping_pixels", VXG_REAL, 0, "0", "[0, 1]",
     .help = "Gives 0 where the overlap is below this share of the largest one."},
    {0}};

#define CORRELATION_FILTER                                                                         \
    .struct_size = sizeof(vxg_filter_type), .inputs = 2, .outputs = 1,                             \
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS, .dimensions = FOURIER_DIMENSIONS,                  \
    .output_type = VXG_F64, .parameters = parameters,                                              \
    .generate_output_information = generate_output_information,                                    \
    .generate_pipeline = generate_pipeline, .tolerance = 1e-5

const vxg_filter_type fft_normalized_correlation_filter = {
    CORRELATION_FILTER,
    .name = "fft_normalized_correlation",
    .help = "The correlation coefficient of in0 and in1 at every shift. A voxel lies where the "
            "centre of in1 then does.",
    .example = "required_fraction_of_overlapping_pixels=0.2 in1=@template , "
               "@in1 ! region_of_interest size=3 ! expression a+sum(index) name=template\n"
               "required_fraction_of_overlapping_pixels=0.2",
};

const vxg_filter_type masked_fft_normalized_correlation_filter = {
    CORRELATION_FILTER,
    .name = "masked_fft_normalized_correlation",
    .help = "Like fft_normalized_correlation, over the voxels at which the masks in2 of in0 and "
            "in3 of in1 are positive.",
    .optional_inputs = 2,
    .example = "required_fraction_of_overlapping_pixels=0.2",
};
