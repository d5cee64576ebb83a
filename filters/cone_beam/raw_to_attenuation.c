/* Turns a detector's counts into line integrals: log((flat - dark) / (count - dark)). */
#include "family.h"

#include <inttypes.h>
#include <voxgraft/body.h>

/* A pixel counts as at least `least` above the dark field, or that share of the flat field if it is
 * less. A dead pixel, whose flat field is no brighter than its dark field, gives 0. */
VXG_BODY(attenuate, (real i0, real i_dark, real least, real least_share), {
    const real flat = COMPONENTS(1) ? IN(1) : i0, dark = COMPONENTS(2) ? IN(2) : i_dark;
    const real share = least_share * (flat - dark), fewest = share < least ? share : least;
    const real arrived = IN(0) - dark < fewest ? fewest : IN(0) - dark;
    OUT(0, flat <= dark ? 0 : log((flat - dark) / arrived));
});

enum { COUNTS, FLAT, DARK };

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
    /* Floats may be fractions of the flat field, which a least count of 1 would wipe out. */
    bool is_given = vxg_job_count(job, "least_count");
    bool has_fractions = !vxg_type_is_integer(vxg_job_input_info(job, COUNTS)->type);
    vxg_job_set_value(job, "least", is_given ? vxg_job_real(job, "least_count") : 1);
    return vxg_job_set_value(job, "least_share",
                             has_fractions && !is_given ? 1.0 / 65535 : INFINITY);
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
    .traversal = VXG_TRAVERSAL(&attenuate, .real = VXG_F32),
    .example = "i0=120 i_dark=0.5",
    .tolerance = 1e-6,
};
