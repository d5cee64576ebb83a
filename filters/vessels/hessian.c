/* Second derivatives by central differences, and the measure of Frangi and others (1998) that
 * Antiga (2007) has extended from vessels to blobs and plates. */
#include "hooks.h"

#include <voxgraft/body.h>

enum { MOST_SCALES = 64 };

/* `rates` are 1 / spacing, times sigma if the derivatives are normalised. */
VXG_BODY(differentiate_twice, (const real *rates), {
    FOR_AXES (i) {
        FOR_AXES (j) {
            const vxg_step a = STEP(i), b = STEP(j);
            if (j == i)
                OUT(0, i * DIMENSION - i * (i + 1) / 2 + j,
                    ((IN(0, a) - IN(0)) - (IN(0) - IN(0, -a))) * (rates[i] * rates[i]));
            if (j > i)
                OUT(0, i * DIMENSION - i * (i + 1) / 2 + j,
                    ((IN(0, a + b) - IN(0, a - b)) - (IN(0, b - a) - IN(0, -a - b))) *
                        (rates[i] * rates[j] / 4));
}
}
});

/* In three dimensions, Newton's method finds the eigenvalue that lies furthest from the others.
 * What is left of the matrix without it gives their distance, which the cubic would give to only
 * half the digits where they are close, as they are in a vessel.
 *
 * Their order jumps, so it has the same bits on both processors. With a `flip` of -1 it is by
 * magnitude, and with 1 by value. The sorted eigenvalues are e[] times `unit`; in two dimensions
 * e[0] is 0. Then the last argument runs. Pasting it to `nothing` keeps its text as it stands, for
 * the kernel. */
#define EIGENVALUE_BODY(name, parameters, flip, nothing, ...)                                      \
    VXG_BODY(name, parameters, {                                                                   \
        if (DIMENSION < 2 || DIMENSION > 3)                                                        \
            return;                                                                                \
        /* Off the diagonal, o[i] lies in neither row i nor column i. */                           \
        real d[VXG_AXES] = {0}, o[VXG_AXES] = {0}, e[3] = {0}, unit = 0, total = 0;                \
        FOR_AXES (i) {                                                                             \
            const int j = (i + 1) % DIMENSION;                                                     \
            const vxg_step a = STEP(i), b = STEP(j);                                               \
            d[i] = ((IN(0, a) - IN(0)) - (IN(0) - IN(0, -a))) * (rates[i] * rates[i]);             \
            const real mixed = ((IN(0, a + b) - IN(0, a - b)) - (IN(0, b - a) - IN(0, -a - b))) *  \
                               (rates[i] * rates[j] / 4);                                          \
            o[(i + 2) % 3] = mixed;                                                                \
            unit += fabs(d[i]) + fabs(mixed);                                                      \
        }                                                                                          \
        const real least = sizeof(real) == sizeof(float) ? (real)1e-37 : (real)1e-307;             \
        const real shrink = 1 / (unit + least);                                                    \
        FOR_AXES (i) {                                                                             \
            total += d[i] *= shrink;                                                               \
            o[(i + 2) % 3] *= shrink;                                                              \
        }                                                                                          \
        const real mean = total * ((real)1 / DIMENSION);                                           \
        real centre = mean, squares = 0;                                                           \
        if (DIMENSION == 3) {                                                                      \
            real size = (real)1e-36;                                                               \
            FOR_AXES (i) {                                                                         \
                d[i] -= mean;                                                                      \
                size = fma(d[i], d[i], fma(2 * o[i], o[i], size));                                 \
            }                                                                                      \
            size *= (real)1 / 6;                                                                   \
            const real spread = sqrt(size), inverse = 1 / spread;                                  \
            FOR_AXES (i)                                                                           \
                d[i] *= inverse, o[i] *= inverse;                                                  \
            real determinant = fma(2 * o[0] * o[1], o[2], d[0] * d[1] * d[2]);                     \
            FOR_AXES (i)                                                                           \
                determinant = fma(-d[i] * o[i], o[i], determinant);                                \
            /* The roots now solve x^3 - 3 x = determinant. This guess is good to 2e-4. */         \
            const real r = fabs(determinant);                                                      \
            real x = fma(fma(fma((real)0.00236063, r, (real)-0.02056825), r, (real)0.1656685), r,  \
                         (real)1.7320508);                                                         \
            x -= fma(fma(x, x, (real)-3), x, -r) / fma(3 * x, x, (real)-3);                        \
            if (sizeof(real) == sizeof(double))                                                    \
                x -= fma(fma(x, x, (real)-3), x, -r) / fma(3 * x, x, (real)-3);                    \
            x = copysign(x, determinant);                                                          \
            const real share = x / fma(2 * x, x, (real)-2), shift = x * x - 3;                     \
            FOR_AXES (i) {                                                                         \
                const int j = (i + 1) % 3, k = (i + 2) % 3;                                        \
                const real along = fma(d[i], d[i] + x, fma(o[j], o[j], fma(o[k], o[k], shift)));   \
                const real on = fma(-share, along, d[i] + x / 2);                                  \
                const real off = fma(-share, fma(o[i], x - d[i], o[j] * o[k]), o[i]);              \
                squares = fma(on / 2, on, fma(off, off, squares));                                 \
            }                                                                                      \
            squares *= size;                                                                       \
            e[0] = fma(x, spread, mean);                                                           \
            centre = fma(x, -spread / 2, mean);                                                    \
        } else {                                                                                   \
            squares = fma(d[0] - mean, d[0] - mean, o[2] * o[2]);                                  \
        }                                                                                          \
        e[1] = centre - sqrt(squares);                                                             \
        e[2] = centre + sqrt(squares);                                                             \
        /* Of two with one magnitude the negative one comes first, whatever the round-off. */      \
        const real nudge = sizeof(real) == sizeof(float) ? (real)1e-6 : (real)2e-15;               \
        FOR_AXES (swap) {                                                                          \
            const int i = DIMENSION == 2 ? 1 : swap % 2;                                           \
            const real a = e[i], b = e[i + 1];                                                     \
            const bool is_sorted =                                                                 \
                fmax(a + nudge, (flip) * (a + nudge)) <= fmax(b + nudge, (flip) * (b + nudge));    \
            e[i] = is_sorted ? a : b;                                                              \
            e[i + 1] = is_sorted ? b : a;                                                          \
        }                                                                                          \
        do                                                                                         \
            nothing##__VA_ARGS__ while (0);                                                        \
    })

EIGENVALUE_BODY(find_eigenvalues, (const real *rates, real flip), flip, , {
    FOR_AXES (i)
        OUT(0, i, e[(i + 3 - DIMENSION) % 3] * unit);
});

EIGENVALUE_BODY(find_objectness,
                (const real *rates, int kept, real side, real alpha_rate, real beta_rate,
                 real gamma_rate, real gain, real scales),
                -1, , {
                    /* The object curves towards `side` along all but the `kept` first eigenvectors.
                     */
                    const real is_blob = kept == 0, is_tube = kept == 1, is_plate = kept == 2;
                    const bool fits = (side * is_blob * e[0] >= 0) &
                                      (side * (1 - is_plate) * e[1] >= 0) & (side * e[2] > 0);
                    const real blob = fast_divide(e[0] * e[0], fabs(e[1] * e[2]) + least);
                    const real tube = fast_divide(e[1] * e[1], e[2] * e[2] + least);
                    const real strength = fma(e[0], e[0], fma(e[1], e[1], e[2] * e[2])) *
                                          (unit * gamma_rate) * (unit * gamma_rate);
                    const real log2_of_e = (real)1.4426950408889634;
                    const real flaw = is_tube * blob + is_plate * tube,
                               merit = is_blob * blob + is_tube * tube;
                    real measure = gain * fast_exp2(flaw * (beta_rate * -log2_of_e));
                    FOR_SIDES (which) {
                        /* 1 - exp(-t), which for a faint object needs its series. A rate of 0 makes
                         * it 1. */
                        const real t = which < 0 ? merit * alpha_rate : strength;
                        const real series =
                            t *
                            fma(fma(fma(t, (real)-1 / 24, (real)1 / 6), t, (real)-0.5), t, (real)1);
                        const real closed = 1 - fast_exp2(t * -log2_of_e);
                        const bool is_small =
                            t < (sizeof(real) == sizeof(float) ? (real)0.06 : (real)1e-3);
                        const real is_left_out = (which < 0 ? alpha_rate : gamma_rate) == 0;
                        measure *= (is_small ? series : closed) + is_left_out;
                    }
                    measure *= fma(scales * unit, fabs(e[2]), 1 - scales);
                    /* The last term is NaN beside a voxel that is not finite. */
                    OUT(0, (fits ? measure : 0) + 0 * unit);
                });

/* ---- At one scale ---- */

/* The discrete Gaussian is the one that goes with these differences (Lindeberg, 1990). */
static vxg_filter *add_at_scale(vxg_job *job, const vxg_body *body, int components, double sigma,
                                bool normalizes)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    vxg_filter *image = vxg_job_source(job, 0);
    if (sigma > 0) {
        image = vxg_add(vxg_job_pipeline(job), "cast", image);
        vxg_set_integer(image, "output_pixel_type", vxg_job_output_info(job, 0)->type);
        image = vxg_add(vxg_job_pipeline(job), "discrete_gaussian", image);
        vxg_set_real(image, "variance", sigma * sigma);
        vxg_set_real(image, "maximum_error", 1e-4);
    }
    double rates[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        rates[axis] = (normalizes && sigma > 0 ? sigma : 1) / info->spacing[axis];
    vxg_filter *step = vxg_job_add_body(
        job, VXG_TRAVERSAL(body, .radius = {1, 1, 1}, .components = components), image);
    vxg_set_reals(step, "rates", VXG_AXES, rates);
    return step;
}

static vxg_filter *add_derivatives(vxg_job *job, const vxg_body *body, int components)
{
    return add_at_scale(job, body, components, vxg_job_real(job, "sigma"),
                        vxg_job_integer(job, "normalize_across_scale"));
}

static vxg_status give_tensors(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    out->components = out->dimension * (out->dimension + 1) / 2;
    out->kind = VXG_KIND_SYMMETRIC_TENSOR;
    return give_real_output(job);
}

static vxg_status build_hessian(vxg_job *job)
{
    vxg_filter *entries =
        add_derivatives(job, &differentiate_twice, (int)vxg_job_output_info(job, 0)->components);
    vxg_filter *tensors = vxg_add(vxg_job_pipeline(job), "change_information", entries);
    vxg_set_text(tensors, "kind", "symmetric_tensor");
    return vxg_graft(job, 0, tensors, 0);
}

static vxg_status give_one_per_axis(vxg_job *job)
{
    vxg_job_output_info(job, 0)->components = vxg_job_input_info(job, 0)->dimension;
    return give_real_output(job);
}

static vxg_status build_eigenvalues(vxg_job *job)
{
    vxg_filter *step = add_derivatives(job, &find_eigenvalues, VXG_ONE_PER_AXIS);
    vxg_set_real(step, "flip", vxg_job_integer(job, "order") == 0 ? -1 : 1);
    return vxg_graft(job, 0, step, 0);
}

static vxg_status check_object_dimension(vxg_job *job)
{
    const int dimension = vxg_job_input_info(job, 0)->dimension;
    const int object = (int)vxg_job_integer(job, "object_dimension");
    if (object >= dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT, "object_dimension=%d must be below the image's %d",
                        object, dimension);
    return give_real_output(job);
}

/* 1 / (2 width^2), within the range of f32. */
static double rate_of(double width)
{
    return width == 0 ? 0 : fmin(0.5 / (width * width), 1e37);
}

/* As in ITK, an alpha or a gamma of 0 leaves out its factor, and a beta of 0 makes its factor 0. */
static vxg_filter *add_objectness(vxg_job *job, double sigma)
{
    const int64_t object = vxg_job_integer(job, "object_dimension");
    const int64_t kept = object + 3 - vxg_job_input_info(job, 0)->dimension;
    const double beta = vxg_job_real(job, "beta"), gamma = vxg_job_real(job, "gamma");
    vxg_filter *step = add_at_scale(job, &find_objectness, 1, sigma, true);
    vxg_set_integer(step, "kept", kept);
    vxg_set_real(step, "side", vxg_job_integer(job, "bright_object") ? -1 : 1);
    vxg_set_real(step, "alpha_rate", kept < 2 ? rate_of(vxg_job_real(job, "alpha")) : 0);
    vxg_set_real(step, "beta_rate", rate_of(beta));
    vxg_set_real(step, "gamma_rate", gamma == 0 ? 0 : sqrt(0.5) / gamma);
    vxg_set_real(step, "gain", object == 0 || beta != 0);
    vxg_job_forward(job, "scale_objectness_measure", step, "scales");
    return step;
}

static vxg_status build_objectness(vxg_job *job)
{
    return vxg_graft(job, 0, add_objectness(job, 0), 0);
}

/* ---- Over several scales ---- */

static const vxg_filter_type choose_scale = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "choose_scale",
    .help = "Gives sigma where the measure in1 beats the best so far, in2, and else in0.",
    .inputs = 3,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES,
    .output_type = VXG_F32,
    .parameters =
        PARAMETERS({"sigma", VXG_REAL, .initial = "0"}, {"is_first", VXG_BOOLEAN, .initial = "0"}),
    .expression = "b > (is_first ? 0 : c) ? sigma : is_first ? 0 : a",
};

static vxg_status build_vesselness(vxg_job *job)
{
    const int count = vxg_job_count(job, "sigmas");
    if (count < 1 || count > MOST_SCALES)
        return vxg_fail(VXG_ERROR_ARGUMENT, "sigmas has %d values, and needs 1 to %d", count,
                        MOST_SCALES);
    double sigmas[MOST_SCALES];
    vxg_job_reals(job, "sigmas", count, sigmas);
    vxg_filter *best = NULL, *scale = NULL;
    for (int i = 0; i < count; i++) {
        vxg_filter *measure = add_objectness(job, sigmas[i]);
        scale = vxg_add_type(vxg_job_pipeline(job), &choose_scale, i ? scale : measure);
        vxg_connect(scale, 1, measure, 0);
        vxg_connect(scale, 2, i ? best : measure, 0);
        vxg_set_real(scale, "sigma", sigmas[i]);
        vxg_set_integer(scale, "is_first", i == 0);
        best = i ? vxg_add(vxg_job_pipeline(job), "maximum", best) : measure;
        if (i > 0)
            vxg_connect(best, 1, measure, 0);
    }
    vxg_graft(job, 0, best, 0);
    return vxg_graft(job, 1, scale, 0);
}

/* ---- The filters ---- */

#define HESSIAN_FILTER                                                                             \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .dimensions = VXG_BIT(2) | VXG_BIT(3),    \
    .output_type = VXG_F32, .tolerance = 1e-4

#define SCALE_PARAMETERS                                                                           \
    {"sigma",    VXG_REAL,                                                                         \
     0,          "0",                                                                              \
     "[0, inf)", .help = "The width of a Gaussian that smooths the image first, in millimetres."}, \
    {                                                                                              \
        "normalize_across_scale", VXG_BOOLEAN,                                                     \
            .initial = "0", .help = "Multiplies by the square of sigma, unless that is 0."         \
    }

#define OBJECTNESS_PARAMETERS(scales)                                                              \
    {"alpha",                                                                                      \
     VXG_REAL,                                                                                     \
     0,                                                                                            \
     "0.5",                                                                                        \
     "[0, inf)",                                                                                   \
     .help = "A larger one is stricter with objects of a higher dimension, such as plates."},      \
        {"beta",                                                                                   \
         VXG_REAL,                                                                                 \
         0,                                                                                        \
         "0.5",                                                                                    \
         "[0, inf)",                                                                               \
         .help = "A smaller one is stricter with objects of a lower dimension, such as blobs."},   \
        {"gamma", VXG_REAL,   0,                                                                   \
         "5",     "[0, inf)", .help = "Second derivatives well below this count as noise."},       \
        {"scale_objectness_measure", VXG_BOOLEAN, .initial = (scales),                             \
         .help =                                                                                   \
             "Multiplies the measure, which is from 0 to 1, by the largest eigenvalue's size."},   \
        {"object_dimension",                                                                       \
         VXG_INTEGER,                                                                              \
         0,                                                                                        \
         "1",                                                                                      \
         "[0, 2]",                                                                                 \
         .help = "0 for blobs, 1 for vessels and lines, and 2 for plates."},                       \
    {                                                                                              \
        "bright_object", VXG_BOOLEAN,                                                              \
            .initial = "1", .help = "Whether objects are brighter than their surroundings."        \
    }

const vxg_filter_type hessian_filter = {
    HESSIAN_FILTER,
    .name = "hessian",
    .help = "The second derivatives along the image's axes, per square millimetre, as a symmetric "
            "tensor.",
    .outputs = 1,
    .parameters = PARAMETERS(SCALE_PARAMETERS),
    .generate_output_information = give_tensors,
    .generate_pipeline = build_hessian,
};

const vxg_filter_type hessian_eigenvalues_filter = {
    HESSIAN_FILTER,
    .name = "hessian_eigenvalues",
    .help = "The eigenvalues of the image's Hessian, as a component for each axis.",
    .outputs = 1,
    .parameters =
        PARAMETERS(SCALE_PARAMETERS, {"order", VXG_CHOICE, 0, "magnitude", "magnitude|value",
                                      .help = "What rises from the first component to the last."}),
    .generate_output_information = give_one_per_axis,
    .generate_pipeline = build_eigenvalues,
};

const vxg_filter_type objectness_measure_filter = {
    HESSIAN_FILTER,
    .name = "objectness_measure",
    .help = "How much each voxel is like a vessel, a blob or a plate, by the eigenvalues of the "
            "Hessian. It does not smooth.",
    .outputs = 1,
    .parameters = PARAMETERS(OBJECTNESS_PARAMETERS("1")),
    .generate_output_information = check_object_dimension,
    .generate_pipeline = build_objectness,
};

const vxg_filter_type vesselness_filter = {
    HESSIAN_FILTER,
    .name = "vesselness",
    .help = "Frangi's filter: the highest objectness_measure over several scales. Output 1 is the "
            "sigma that gave it, or 0 where none responds.",
    .outputs = 2,
    .parameters = PARAMETERS({"sigmas", VXG_REAL, VXG_LIST, "1,2,4", "(0, inf)",
                              .help = "The widths of the Gaussians, in millimetres. Each finds "
                                      "vessels of about 1.4 times that radius."},
                             OBJECTNESS_PARAMETERS("0")),
    .generate_output_information = check_object_dimension,
    .generate_pipeline = build_vesselness,
    .example = "sigmas=1,1.5",
};
