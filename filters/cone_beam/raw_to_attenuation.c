/* Turns a detector's counts into line integrals: log((flat - dark) / (count - dark)). */
#include "family.h"

#include "kernels/cone_beam/raw_to_attenuation.cu.h"
#include "kernels/cone_beam/raw_to_attenuation.h"

#include <inttypes.h>

enum { COUNTS, FLAT, DARK, VIEWS_FOR_A_THREAD = 8 };

static vxg_status generate_output_information(vxg_job *job)
{
    const int64_t *size = vxg_job_input_info(job, COUNTS)->size;
    for (int input = FLAT; input <= DARK; input++) {
        const vxg_info *field = vxg_job_input_info(job, input);
        if (field && (field->size[0] != size[0] || field->size[1] != size[1] ||
                      vxg_info_samples(field) != size[0] * size[1]))
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "the %s field in%d must be one view of %" PRId64 " x %" PRId64
                            " pixels; mean_projection averages several",
                            input == FLAT ? "flat" : "dark", input, size[0], size[1]);
    }
    if (vxg_job_inputs(job) == 1 && vxg_job_real(job, "i0") <= vxg_job_real(job, "i_dark"))
        return vxg_fail(VXG_ERROR_ARGUMENT, "i0 must be greater than i_dark");
    return VXG_OK;
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    const vxg_region *piece = vxg_job_region(job);
    vxg_region pixels = {{piece->index[0], piece->index[1]},
                         {piece->size[0], piece->size[1], 1, 1}};
    for (int input = FLAT; input <= DARK; input++)
        if (vxg_job_input_info(job, input))
            vxg_job_request(job, input, &pixels);
    return vxg_job_request_around(job, COUNTS, NULL);
}

typedef struct converting {
    const vxg_view *inputs[3], *out;
    calibration given;
} converting;

static converting converting_for(vxg_job *job)
{
    converting work = {
        .out = vxg_job_output(job, 0, VXG_F32),
        .given = {(float)vxg_job_real(job, "i0"), (float)vxg_job_real(job, "i_dark"), 1, INFINITY}};
    /* Floats may be fractions of the flat field, which a least count of 1 would wipe out. */
    if (vxg_job_count(job, "least_count"))
        work.given.least = (float)vxg_job_real(job, "least_count");
    else if (!vxg_type_is_integer(vxg_job_input_info(job, COUNTS)->type))
        work.given.least_share = 1.0F / 65535;
    for (int input = COUNTS; input <= DARK; input++)
        if (vxg_job_input_info(job, input))
            work.inputs[input] = vxg_job_input(job, input, VXG_ANY_TYPE);
    return work;
}

static void convert_row(void *data, int64_t row, void *scratch)
{
    const converting *self = data;
    const vxg_view *const *inputs = self->inputs;
    int64_t width = self->out->region.size[0], in_view = row % self->out->region.size[1] * width;
    float *values = (float *)self->out->write + row * width, *flat = scratch, *dark = flat + width;
    vxg_load(inputs[COUNTS], row * width, width, VXG_F32, values);
    if (inputs[FLAT])
        vxg_load(inputs[FLAT], in_view, width, VXG_F32, flat);
    if (inputs[DARK])
        vxg_load(inputs[DARK], in_view, width, VXG_F32, dark);
    for (int64_t i = 0; i < width; i++)
        values[i] = attenuation(values[i], inputs[FLAT] ? flat[i] : self->given.flat,
                                inputs[DARK] ? dark[i] : self->given.dark, &self->given);
}

static vxg_status generate_data(vxg_job *job)
{
    converting work = converting_for(job);
    if (!work.out)
        return vxg_job_status(job);
    int64_t width = work.out->region.size[0];
    return vxg_job_parallel(job, work.out->samples / width, 2 * (size_t)width * sizeof(float),
                            convert_row, &work);
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    converting work = converting_for(job);
    if (!work.out)
        return vxg_job_status(job);
    int64_t pixels = work.out->region.size[0] * work.out->region.size[1];
    vxg_kernel *kernel = vxg_job_kernel(job, raw_to_attenuation_cu, "convert");
    vxg_define(kernel, "VIEWS", VIEWS_FOR_A_THREAD);
    vxg_define(kernel, "HAS_FLAT", work.inputs[FLAT] != NULL);
    vxg_define(kernel, "HAS_DARK", work.inputs[DARK] != NULL);
    for (int input = COUNTS; input <= DARK; input++)
        vxg_pass_input(kernel, work.inputs[work.inputs[input] ? input : COUNTS]);
    vxg_pass_view(kernel, work.out);
    vxg_pass_integer(kernel, pixels);
    vxg_pass_integer(kernel, work.out->samples);
    vxg_pass_struct(kernel, &work.given, sizeof work.given);
    return vxg_launch_over(kernel, pixels * parts(work.out->samples / pixels, VIEWS_FOR_A_THREAD));
}

const vxg_filter_type raw_to_attenuation_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "raw_to_attenuation",
    .help = "Turns counts into line integrals. Optional: in1 a flat field, in2 a dark field.",
    .inputs = 1,
    .optional_inputs = 2,
    .outputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .output_type = VXG_F32,
    .parameters = PARAMETERS(
        {"i0", VXG_REAL, 0, "65535", "(-inf, inf)", .help = "The count in air, without in1."},
        {"i_dark", VXG_REAL, 0, "0", "(-inf, inf)", .help = "The count in darkness, without in2."},
        {"least_count", VXG_REAL, VXG_OPTIONAL, .range = "(0, inf)",
         .help = "A pixel counts as at least this far above the dark field; by default 1, and for "
                 "floats at most 1/65535 of the flat field."}),
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .example = "i0=120 i_dark=0.5",
    .tolerance = 1e-6,
};
