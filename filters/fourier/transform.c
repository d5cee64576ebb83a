/* Fourier transforms of images. A spectrum lies on its image's grid, with frequency 0 first. */
#include "transform.h"

#include <inttypes.h>
#include <voxgraft/body.h>

vxg_status require_complex(vxg_job *job)
{
    const int64_t components = vxg_job_input_info(job, 0)->components;
    if (components == 2)
        return VXG_OK;
    return vxg_fail(VXG_ERROR_MISMATCH, "in0 has %" PRId64 " component%s, and must be complex",
                    components, plural(components));
}

/* ---- The steps ---- */

static vxg_status describe_transform(vxg_job *job)
{
    const vxg_fft_kind kind = (vxg_fft_kind)vxg_job_integer(job, "kind");
    vxg_info *out = vxg_job_output_info(job, 0);
    out->components = kind == VXG_FFT_REAL_BACKWARD ? 1 : 2;
    out->kind = kind == VXG_FFT_REAL_BACKWARD ? VXG_KIND_VECTOR : VXG_KIND_COMPLEX;
    out->size[0] = kind == VXG_FFT_REAL_FORWARD    ? out->size[0] / 2 + 1
                   : kind == VXG_FFT_REAL_BACKWARD ? vxg_job_integer(job, "width")
                                                   : out->size[0];
    return VXG_OK;
}

/* The way back to real numbers spoils its input, which it so takes as a second output. */
static vxg_status transform(vxg_job *job)
{
    const vxg_fft_kind kind = (vxg_fft_kind)vxg_job_integer(job, "kind");
    const bool is_back = kind == VXG_FFT_REAL_BACKWARD, is_real = kind >= VXG_FFT_REAL_FORWARD;
    const vxg_view *from = kind == VXG_FFT_REAL_FORWARD
                               ? vxg_job_input(job, 0, VXG_ANY_TYPE)
                               : vxg_job_in_place(job, 0, is_back, VXG_ANY_TYPE);
    const vxg_view *to = is_real ? vxg_job_output(job, 0, VXG_ANY_TYPE) : from;
    const int64_t *size =
        (is_back ? vxg_job_output_info(job, 0) : vxg_job_input_info(job, 0))->size;
    return vxg_job_fft(job, kind, size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1, size, 1, from, to);
}

static const vxg_parameter step_parameters[] = {
    {"kind", VXG_INTEGER, .initial = "1"}, {"width", VXG_INTEGER, .initial = "1"}, {0}};

#define TRANSFORM_STEP(count)                                                                      \
    {                                                                                              \
        .struct_size = sizeof(vxg_filter_type), .name = "fourier_transform", .inputs = 1,          \
        .outputs = (count), .flags = VXG_VECTORS, .parameters = step_parameters,                   \
        .generate_output_information = describe_transform, .generate_data = transform,             \
        .gpu_generate_data = transform                                                             \
    }

static vxg_filter *add_transform(vxg_job *job, vxg_filter *input, vxg_fft_kind kind)
{
    static const vxg_filter_type steps[] = {TRANSFORM_STEP(1), TRANSFORM_STEP(2)};
    vxg_filter *step =
        vxg_add_type(vxg_job_pipeline(job), &steps[kind == VXG_FFT_REAL_BACKWARD], input);
    vxg_set_integer(step, "kind", kind);
    return step;
}

vxg_filter *add_half_spectrum(vxg_job *job, vxg_filter *image)
{
    return add_transform(job, image, VXG_FFT_REAL_FORWARD);
}

vxg_filter *add_image_of_spectrum(vxg_job *job, vxg_filter *spectrum, int64_t width)
{
    vxg_filter *step = add_transform(job, spectrum, VXG_FFT_REAL_BACKWARD);
    vxg_set_integer(step, "width", width);
    return step;
}

/* ---- The filters ---- */

static vxg_filter *add_formula(vxg_job *job, vxg_filter *input, const char *formula)
{
    vxg_filter *step = vxg_add(vxg_job_pipeline(job), "expression", input);
    vxg_set_text(step, "formula", formula);
    vxg_set_integer(step, "output_pixel_type", vxg_job_output_info(job, 0)->type);
    return step;
}

static vxg_filter *add_reals(vxg_job *job)
{
    vxg_filter *cast = vxg_add(vxg_job_pipeline(job), "cast", vxg_job_source(job, 0));
    vxg_set_integer(cast, "output_pixel_type", vxg_job_output_info(job, 0)->type);
    return cast;
}

static vxg_status give_spectrum(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    if (out->components > 1 && out->kind != VXG_KIND_COMPLEX)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "in0 has %" PRId64 " components, and must be scalar or complex",
                        out->components);
    out->components = 2;
    out->kind = VXG_KIND_COMPLEX;
    return give_real_output(job);
}

static vxg_status build_forward(vxg_job *job)
{
    vxg_filter *numbers = vxg_job_input_info(job, 0)->components == 1
                              ? add_formula(job, vxg_job_source(job, 0), "complex(a, 0)")
                              : add_reals(job);
    return vxg_graft(job, 0, add_transform(job, numbers, VXG_FFT_FORWARD), 0);
}

static vxg_status give_image(vxg_job *job)
{
    vxg_job_output_info(job, 0)->components = 1;
    give_real_output(job);
    return require_complex(job);
}

static vxg_status build_inverse(vxg_job *job)
{
    vxg_filter *numbers = add_transform(job, add_reals(job), VXG_FFT_BACKWARD);
    static const char *const formulas[] = {"a[0] / size[0]", "a[0] / (real(size[0]) * size[1])",
                                           "a[0] / (real(size[0]) * size[1] * size[2])"};
    return vxg_graft(
        job, 0, add_formula(job, numbers, formulas[vxg_job_input_info(job, 0)->dimension - 1]), 0);
}

/* As in ITK, it does not keep the image's place in space. */
static vxg_status give_half_spectrum(vxg_job *job)
{
    const vxg_info *in = vxg_job_input_info(job, 0);
    *vxg_job_output_info(job, 0) =
        VXG_INFO(.dimension = in->dimension,
                 .size = {in->size[0] / 2 + 1, in->size[1], in->size[2]});
    return give_spectrum(job);
}

static vxg_status build_half_forward(vxg_job *job)
{
    const int dimension = vxg_job_input_info(job, 0)->dimension;
    double identity[3 * 3] = {0};
    for (int i = 0; i < dimension * dimension; i += dimension + 1)
        identity[i] = 1;
    vxg_filter *spectrum = vxg_add(vxg_job_pipeline(job), "change_information",
                                   add_half_spectrum(job, add_reals(job)));
    vxg_set_real(spectrum, "output_spacing", 1);
    vxg_set_real(spectrum, "output_origin", 0);
    vxg_set_reals(spectrum, "output_direction", dimension * dimension, identity);
    return vxg_graft(job, 0, spectrum, 0);
}

static vxg_status give_image_of_half(vxg_job *job)
{
    vxg_info *out = vxg_job_output_info(job, 0);
    out->size[0] = 2 * (out->size[0] - 1) + vxg_job_integer(job, "actual_x_dimension_is_odd");
    if (out->size[0] == 0)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "a spectrum with one voxel along x needs actual_x_dimension_is_odd=1");
    return give_image(job);
}

/* Frequency 0 along x is its own mirror image, and so is the last one of an even width. What is not
 * symmetric there belongs to no real image, and the libraries would each make something else of it.
 */
VXG_BODY(keep_hermitian_part, (int64_t width, real scale), {
    int64_t mirrored[VXG_AXES] = {INDEX(0)};
    FOR_AXES (axis)
        if (axis > 0)
            mirrored[axis] = INDEX(axis) ? SIZE(axis) - INDEX(axis) : 0;
    const bool is_own_mirror = (INDEX(0) == 0) | (2 * INDEX(0) == width);
    FOR_FIRST (part, 2) {
        const real own = IN(0, STEP(0) * 0, part), other = (1 - 2 * part) * AT(0, mirrored, part);
        OUT(0, part, (is_own_mirror ? (own + other) / 2 : own) * scale);
    }
});

static vxg_status build_half_inverse(vxg_job *job)
{
    const vxg_info *out = vxg_job_output_info(job, 0);
    vxg_filter *spectrum = vxg_job_add_body(
        job, VXG_TRAVERSAL(&keep_hermitian_part, .components = 2), vxg_job_source(job, 0));
    vxg_set_integer(spectrum, "width", out->size[0]);
    vxg_set_real(spectrum, "scale", 1 / (double)vxg_info_samples(out));
    return vxg_graft(job, 0, add_image_of_spectrum(job, spectrum, out->size[0]), 0);
}

#define TRANSFORM_FILTER                                                                           \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .outputs = 1,                             \
    .dimensions = FOURIER_DIMENSIONS, .output_type = VXG_F32, .tolerance = 1e-5

const vxg_filter_type forward_fft_filter = {
    TRANSFORM_FILTER,
    .name = "forward_fft",
    .help = "The complex spectrum of a real or complex image, with frequency 0 first. It is not "
            "scaled.",
    .flags = VXG_VECTORS,
    .generate_output_information = give_spectrum,
    .generate_pipeline = build_forward,
};

const vxg_filter_type inverse_fft_filter = {
    TRANSFORM_FILTER,
    .name = "inverse_fft",
    .help = "Undoes forward_fft, and keeps the real part.",
    .flags = VXG_VECTORS,
    .generate_output_information = give_image,
    .generate_pipeline = build_inverse,
};

const vxg_filter_type real_to_half_hermitian_forward_fft_filter = {
    TRANSFORM_FILTER,
    .name = "real_to_half_hermitian_forward_fft",
    .help = "The first width / 2 + 1 columns of forward_fft, which the others mirror. Its spacing "
            "is 1 and its origin 0.",
    .generate_output_information = give_half_spectrum,
    .generate_pipeline = build_half_forward,
};

const vxg_filter_type half_hermitian_to_real_inverse_fft_filter = {
    TRANSFORM_FILTER,
    .name = "half_hermitian_to_real_inverse_fft",
    .help = "Undoes real_to_half_hermitian_forward_fft.",
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS(
        {"actual_x_dimension_is_odd", VXG_BOOLEAN, .initial = "0",
         .help = "Whether the image had an odd width, which its half spectrum does not tell."}),
    .generate_output_information = give_image_of_half,
    .generate_pipeline = build_half_inverse,
};
