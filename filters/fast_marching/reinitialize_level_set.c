/* The signed distance from a level of the input. The voxels beside it get theirs by linear
 * interpolation, and a front marches from those at a speed of 1, to both sides at once. */
#include "fast_marching/marching.h"
#include "hooks.h"

#include <float.h>

/* The distance to the plane through the nearest crossing along each axis, and infinity without any.
 */
VXG_BODY(measure_crossings, (real level_set_value), {
    const real here = IN(0) - level_set_value;
    REQUIRE(fabs(here) < INFINITY, "in0 holds a NaN or an infinity");
    real squares = 0;
    FOR_AXES (axis) {
        real nearness = 0;
        FOR_SIDES (side) {
            const real other = IN(0, side * STEP(axis)) - level_set_value;
            nearness =
                fmax(nearness, (here > 0 ? other <= 0 : other >= 0) ? fabs(here - other) : 0);
        }
        nearness /= here * SPACING(axis);
        squares += nearness * nearness;
    }
    OUT(0, here == 0 ? 0 : 1 / sqrt(squares));
});

VXG_BODY(hold_seeds, (), { OUT(0, IN(0) == INFINITY); });

VXG_BODY(give_sign, (real level_set_value, real stop, real unreached), {
    const real distance = IN(1) <= stop ? IN(1) : unreached;
    OUT(0, IN(0) > level_set_value ? distance : -distance);
});

static vxg_status generate_pipeline(vxg_job *job)
{
    const double largest = vxg_job_output_info(job, 0)->type == VXG_F64 ? DBL_MAX : FLT_MAX;
    const bool is_narrow = vxg_job_integer(job, "narrow_banding");
    const double stop =
        is_narrow ? fmin(vxg_job_real(job, "output_narrow_bandwidth") / 2 + 2, largest) : largest;
    vxg_filter *input = vxg_job_source(job, 0);
    vxg_filter *seeds =
        vxg_job_add_body(job, VXG_TRAVERSAL(&measure_crossings, .radius = {1, 1, 1}), input);
    vxg_filter *distances =
        add_march(job, seeds, vxg_job_add_body(job, VXG_TRAVERSAL(&hold_seeds), seeds));
    vxg_set_real(distances, "stopping_value", stop);
    vxg_filter *result = vxg_job_add_body(job, VXG_TRAVERSAL(&give_sign), input, distances);
    vxg_set_real(result, "stop", stop);
    vxg_set_real(result, "unreached", is_narrow ? largest : largest / 2);
    return vxg_graft(job, 0, result, 0);
}

const vxg_filter_type reinitialize_level_set_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "reinitialize_level_set",
    .help = "Gives the distance in millimetres from a level of in0, negative below that level.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .parameters = PARAMETERS(
        {"level_set_value", VXG_REAL, 0, "0", "(-inf, inf)", .help = "That level."},
        {"narrow_banding", VXG_BOOLEAN, .initial = "0",
         .help = "Measures only within a band, and gives the type's largest magnitude beyond."},
        {"output_narrow_bandwidth", VXG_REAL, 0, "12", "[0, inf)",
         .help = "The band reaches half of this and 2 mm more to each side."},
        {"input_narrow_bandwidth", VXG_REAL, 0, "12", "[0, inf)",
         .help = "Has no effect, as in SimpleITK: the level is sought in all of in0."}),
    .generate_output_information = give_real_output,
    .generate_pipeline = generate_pipeline,
    .example = "level_set_value=90",
};
